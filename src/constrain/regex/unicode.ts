import { ANY_CHAR, type CharSet, charSet, codePoint, type Range, union } from "../language/char-set.js";

// Finding a property's members means testing a million code points, and the answer never changes.
const known = new Map<string, CharSet>();

/** The characters with a Unicode property, as `\p{…}` names it. Throws a SyntaxError for an unknown one. */
export function withProperty(property: string): CharSet {
  const set = known.get(property) ?? matching(new RegExp(`\\p{${property}}+`, "gu"), ANY_CHAR);
  known.set(property, set);
  return set;
}

/** `set`, and each character that differs from one in it only by case. */
export function inAnyCase(set: CharSet): CharSet {
  const members = set.map((range) => range.map((code) => `\\u{${code.toString(16)}}`).join("-")).join("");
  return union(set, matching(new RegExp(`[${members}]+`, "giu"), withProperty("Cased")));
}

const CHUNK = 4096;

function matching(runs: RegExp, candidates: CharSet): CharSet {
  const found: Range[] = [];
  for (const [first, last] of candidates) {
    for (let start = first; start <= last; start += CHUNK) {
      const codes: number[] = [];
      for (let code = start; code <= last && codes.length < CHUNK; code++) codes.push(code);
      for (const [run] of String.fromCodePoint(...codes).matchAll(runs)) {
        found.push([codePoint(run), codePoint([...run.slice(-2)].at(-1) ?? run)]);
      }
    }
  }
  return charSet(found);
}
