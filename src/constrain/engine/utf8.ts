import { type CharSet, complement, intersect } from "../language/char-set.js";

/** A point within the UTF-8 spelling of one character of a set. */
export interface ByteStep {
  readonly kind: "bytes";
  /** What follows `byte`: more bytes, the `end` of the character, or undefined if no member is spelt so. */
  after(byte: number): ByteStep | "end" | undefined;
}

/** For each length of spelling: its first lead byte, and the code points for which it is the shortest. */
const FORMS = [
  { lead: 0xf0, remaining: 3, codes: [[0x10000, 0x10ffff]] },
  { lead: 0xe0, remaining: 2, codes: [[0x800, 0xffff]] },
  { lead: 0xc0, remaining: 1, codes: [[0x80, 0x7ff]] },
  { lead: 0, remaining: 0, codes: [[0, 0x7f]] },
] as const;

/** Spells character sets in UTF-8, on demand. Steps that allow the same endings are the same object. */
export class Utf8Speller {
  readonly #steps = new Map<string, ByteStep>();
  readonly #firstSteps = new Map<CharSet, ByteStep>();

  firstStep(set: CharSet): ByteStep {
    const step =
      this.#firstSteps.get(set) ??
      this.#step(`${set}`, (byte) => {
        const { lead, remaining, codes } = FORMS.find((form) => byte >= form.lead) ?? FORMS[3];
        return this.#narrow(intersect(set, codes), byte - lead, remaining);
      });
    this.#firstSteps.set(set, step);
    return step;
  }

  /** Keeps the members whose bits above the `remaining` bytes equal `high`, and drops those bits. */
  #narrow(set: CharSet, high: number, remaining: number): ByteStep | "end" | undefined {
    const base = high << (6 * remaining);
    const members = intersect(set, [[base, base + 64 ** remaining - 1]]);
    if (members.length === 0) return undefined;
    if (remaining === 0) return "end";
    const endings: CharSet = members.map(([first, last]) => [first - base, last - base]);
    return this.#step(`${remaining}:${endings}`, (byte) =>
      byte >> 6 === 2 ? this.#narrow(endings, byte & 63, remaining - 1) : undefined,
    );
  }

  #step(key: string, find: ByteStep["after"]): ByteStep {
    const known = this.#steps.get(key);
    if (known) return known;
    const found = new Array<ReturnType<ByteStep["after"]> | null>(256).fill(null);
    const after: ByteStep["after"] = (byte) => {
      if (found[byte] === null) found[byte] = find(byte);
      return found[byte] ?? undefined;
    };
    const step: ByteStep = { kind: "bytes", after };
    this.#steps.set(key, step);
    return step;
  }
}

const NON_ASCII = complement([[0, 0x7f]]);

/** Where the rules of UTF-8 itself tell one byte from the one before it. */
const UTF8_BREAKS = [0x80, 0x90, 0xa0, 0xc0, 0xc2, 0xe0, 0xe1, 0xed, 0xee, 0xf0, 0xf1, 0xf4, 0xf5];

/** Numbers the bytes from 0 up, so that neighbours which none of `sets` tells apart share a number. */
export function byteClasses(sets: readonly CharSet[]): Uint8Array {
  const breaks = new Set(UTF8_BREAKS);
  for (const [first, last] of sets.flat()) {
    if (first < 0x80) breaks.add(first).add(Math.min(last + 1, 0x80));
  }
  const splitsNonAscii = sets.some((set) => !["", `${NON_ASCII}`].includes(`${intersect(set, NON_ASCII)}`));
  let current = 0;
  return Uint8Array.from({ length: 256 }, (_, byte) =>
    byte > 0 && (breaks.has(byte) || (splitsNonAscii && byte > 0x80)) ? ++current : current,
  );
}
