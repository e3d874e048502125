// Most responses are ASCII, and their census is the detectors' largest cost. Read as bytes,
// they can be taken two at a time with no branch, which is several times faster than by characters.

import { type Census, entryOf } from "./characters.js";

const ENCODER = new TextEncoder();
/** Scratch space: nothing in it outlives a call. */
const BYTES = new Uint8Array(1 << 15);
const PAIRS = new Uint16Array(BYTES.buffer);

/**
 * What two characters do, in two bits for starting outside a word and two above them for starting inside one:
 * whether they start a word (1), and whether they end inside one (2). Their signs are in the bits above.
 */
function tabulate(): Uint16Array {
  const table = new Uint16Array(0x8000);
  const characters = Array.from({ length: 128 }, (_, code) => String.fromCharCode(code));
  const isLetter = characters.map((character) => /[A-Za-z\d]/.test(character));
  const isSpace = characters.map((character) => /\s/.test(character));
  const signs = characters.map((character) => entryOf(character) & ~15);
  for (let first = 0; first < 128; first++) {
    for (let second = 0; second < 128; second++) {
      let entry = (signs[first] as number) | (signs[second] as number);
      for (let before = 0; before < 2; before++) {
        const between = isLetter[first] || (before === 1 && !isSpace[first]);
        const after = isLetter[second] || (between && !isSpace[second]);
        const starts = (between && before === 0) || (after && !between);
        entry |= ((starts ? 1 : 0) | (after ? 2 : 0)) << (before * 2);
      }
      // Going through the scratch space gives the index in this machine's byte order.
      BYTES[0] = first;
      BYTES[1] = second;
      table[PAIRS[0] as number] = entry;
    }
  }
  return table;
}

let effects: Uint16Array | undefined;

/** As `takeCensus`, or `undefined` if the text is not ASCII or is very long. */
export function asciiCensus(text: string): Census | undefined {
  const { length } = text;
  if (length >= BYTES.length) return undefined;
  effects ??= tabulate();
  const { read, written } = ENCODER.encodeInto(text, BYTES);
  if (read !== length || written !== length) return undefined;
  BYTES[length] = 32;
  const words = countWords(effects, (length + 1) >> 1);
  return { words, signs: signsSeen };
}

let signsSeen = 0;

/** It ends with its loop, for the reason that `countHundredths` does. */
function countWords(table: Uint16Array, count: number): number {
  const pairs = PAIRS;
  let words = 0;
  let effect = 0;
  let signs = 0;
  for (let index = 0; index < count; index++) {
    const entry = table[pairs[index] as number] as number;
    signs |= entry;
    effect = entry >> (effect & 2);
    words += effect & 1;
  }
  signsSeen = signs;
  return words;
}
