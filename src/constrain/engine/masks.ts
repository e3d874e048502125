import type { Vocabulary } from "../../tokens/vocabulary.js";
import { type Automaton, DEAD } from "./automaton.js";
import { allow } from "./bit-mask.js";
import { indexOf, isPlainByte, MAX_PLAIN_LENGTH, type TokenIndex } from "./token-index.js";

const CACHE_BYTES = 32 * 2 ** 20;
/** Past this many states for plain text of one length, a walk over the tokens is the cheaper way. */
const MAX_PLAIN_STATES = 16;

/** For each run of lead bytes, the range of each byte of the character: well-formed UTF-8 beyond ASCII. */
const TAIL = [0x80, 0xbf] as const;
const SPELLINGS: (readonly [number, number])[][] = [
  [[0, 0x7f]],
  [[0xc2, 0xdf], TAIL],
  [[0xe0, 0xe0], [0xa0, 0xbf], TAIL],
  [[0xe1, 0xec], TAIL, TAIL],
  [[0xed, 0xed], [0x80, 0x9f], TAIL],
  [[0xee, 0xef], TAIL, TAIL],
  [[0xf0, 0xf0], [0x90, 0xbf], TAIL, TAIL],
  [[0xf1, 0xf3], TAIL, TAIL, TAIL],
  [[0xf4, 0xf4], [0x80, 0x8f], TAIL, TAIL],
];

/** The masks of an automaton's states, with the most recently used kept. */
export class Masks {
  readonly #index: TokenIndex;
  readonly #cache = new Map<number, Uint32Array>();
  readonly #afterPlain = new Map<number, Set<number>>();
  /** SPELLINGS of plain characters, with one byte standing for each class. */
  readonly #plainSpellings: number[][][];

  constructor(
    readonly automaton: Automaton,
    readonly vocabulary: Vocabulary,
  ) {
    this.#index = indexOf(vocabulary);
    const samples = ([first, last]: readonly [number, number]): number[] => {
      const bytes = Array.from({ length: last - first + 1 }, (_, offset) => first + offset).filter(
        isPlainByte,
      );
      return [...new Map(bytes.map((byte) => [automaton.classOf[byte], byte])).values()];
    };
    this.#plainSpellings = SPELLINGS.map((ranges) => ranges.map(samples));
  }

  /** The caller must not change the mask. */
  of(state: number): Uint32Array {
    const mask = this.#cache.get(state) ?? this.#compute(state);
    this.#cache.delete(state);
    if (this.#cache.size * mask.byteLength > CACHE_BYTES)
      this.#cache.delete(this.#cache.keys().next().value ?? 0);
    this.#cache.set(state, mask);
    return mask;
  }

  #compute(state: number): Uint32Array {
    const { plain, others, plainUpTo } = this.#index;
    const room = this.#roomForPlainText(state);
    const mask = (plainUpTo[room ?? 0] as Uint32Array).slice();
    if (room === undefined) plain.walk(this.automaton, state, mask);
    others.walk(this.automaton, state, mask);
    if (this.automaton.isComplete(state)) for (const id of this.vocabulary.eos) allow(mask, id);
    return mask;
  }

  /** The length up to which all plain text may follow and beyond which none may, if there is one. */
  #roomForPlainText(from: number): number | undefined {
    let states = new Set([from]);
    for (let length = 0; length < MAX_PLAIN_LENGTH; length++) {
      const next = new Set<number>();
      for (const state of states) for (const to of this.#afterPlainCharacter(state)) next.add(to);
      if (next.has(DEAD)) return next.size === 1 ? length : undefined;
      if (next.size > MAX_PLAIN_STATES) return undefined;
      states = next;
    }
    return MAX_PLAIN_LENGTH;
  }

  /** The states that one plain character can lead to; cut short once they hold both DEAD and another. */
  #afterPlainCharacter(from: number): Set<number> {
    const known = this.#afterPlain.get(from);
    if (known) return known;
    const reached = new Set<number>();
    for (const spelling of this.#plainSpellings) {
      let states = new Set([from]);
      for (const bytes of spelling) {
        const next = new Set<number>();
        for (const state of states) {
          for (const byte of bytes) next.add(state === DEAD ? DEAD : this.automaton.next(state, byte));
        }
        states = next;
      }
      for (const state of states) reached.add(state);
      if (reached.has(DEAD) && reached.size > 1) break;
    }
    this.#afterPlain.set(from, reached);
    return reached;
  }
}
