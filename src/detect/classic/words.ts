import { flat } from "../flat.js";
import { isSpace, withoutFences } from "./python-text.js";

const LAST_SPACE = 0x3000;
const SOLID = new Uint8Array(LAST_SPACE + 1).fill(1);
for (const [from, to] of [
  [0, 0xa0],
  [0x1680, 0x1680],
  [0x2000, 0x205f],
  [LAST_SPACE, LAST_SPACE],
] as const) {
  for (let code: number = from; code <= to; code++) if (isSpace(code)) SOLID[code] = 0;
}

export function classicWords(original: string): number {
  const text = flat(withoutFences(original).text());
  const table = SOLID;
  let words = 0;
  let previous = 0;
  for (let index = 0, length = text.length; index < length; index++) {
    const code = text.charCodeAt(index);
    const solid = code > LAST_SPACE ? 1 : (table[code] as number);
    words += solid & ~previous;
    previous = solid;
  }
  return words;
}
