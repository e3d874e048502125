import { stripInvisible, WIDE_BLANKS } from "../invisible.js";
import { flatCopy } from "../scan.js";

/** A sort of character without which a detector can skip a whole search. */
export interface Sign {
  bit: number;
  characters: RegExp;
}

// The four lowest bits of a character's entry hold its class.
const sign = (place: number, characters: RegExp): Sign => ({ bit: 16 << place, characters });

export const SIGNS = {
  /** Rare line endings, and all that is invisible. */
  disguise: sign(0, /[\v\f\x85\u2028\u2029]/),
  wideBlank: sign(1, new RegExp(`[${WIDE_BLANKS.join("")}]`)),
  ampersand: sign(2, /&/),
  carriageReturn: sign(3, /\r/),
  fence: sign(4, /[`~]/),
  angle: sign(5, /</),
  curly: sign(6, /\{/),
  square: sign(7, /[[【〖〔⟦]/),
  fullWidthBracket: sign(8, /[＜＞｛｝［］]/),
  bullet: sign(9, /[•●▪◦‣]/),
  wideNumbering: sign(10, /[）．、①-⑳❶-➓]|\u20e3/),
  closingSquare: sign(11, /]/),
};

/** What one pass over a text finds: its words, and the bits of the signs that it holds. */
export interface Census {
  words: number;
  signs: number;
}

// The classes of character. Those from `FIRST_UNSPACED` on are the rows of `UNSPACED`.
const [SPACE, LETTER, OTHER, INVISIBLE, FIRST_UNSPACED] = [0, 1, 2, 3, 4];
// The states of the count. Those from 2 on are inside a run of the script of that number.
const [BETWEEN_WORDS, IN_WORD] = [0, 1];

/**
 * Scripts without spaces, in hundredths of a word: for a character that opens a run of its script, and for
 * one that continues it. Fitted to `Intl.Segmenter`, which is too slow to ask and differs between runtimes.
 */
const UNSPACED: readonly { script: number; opens: number; continues: number; characters: RegExp }[] = [
  {
    script: 2,
    opens: 100,
    continues: 95,
    characters: /[的了在和是与與或及而也都就把被将將我你您他她它这這那并並但很]/,
  },
  { script: 2, opens: 72, continues: 52, characters: /[\p{sc=Han}\p{sc=Yi}]/u },
  { script: 3, opens: 78, continues: 83, characters: /[はがをにのもへやでと]/ },
  { script: 3, opens: 55, continues: 45, characters: /\p{sc=Hiragana}/u },
  { script: 4, opens: 60, continues: 15, characters: /[\p{sc=Katakana}ーｰ]/u },
  { script: 5, opens: 100, continues: 21, characters: /[\p{sc=Thai}\p{sc=Lao}]/u },
  { script: 6, opens: 100, continues: 15, characters: /[\p{sc=Khmer}\p{sc=Myanmar}]/u },
];

// White space, and the punctuation that stands for it in scripts that have none.
const SEPARATOR = /[\s\x85、。，．：；！？（）「」『』【】《》〈〉・་།។၊။፡።]/;

function classify(character: string): number {
  if (stripInvisible(character) === "") return INVISIBLE;
  if (SEPARATOR.test(character)) return SPACE;
  if (!/[\p{L}\p{N}\p{M}]/u.test(character)) return OTHER;
  const row = UNSPACED.findIndex(({ characters }) => characters.test(character));
  if (row >= 0) return FIRST_UNSPACED + row;
  return /\p{M}/u.test(character) ? OTHER : LETTER;
}

export function entryOf(character: string): number {
  const kind = classify(character);
  let entry = kind === INVISIBLE ? kind | SIGNS.disguise.bit : kind;
  for (const { bit, characters } of Object.values(SIGNS)) if (characters.test(character)) entry |= bit;
  return entry;
}

const UNSEEN = 1 << 30;
/**
 * Each code unit's class and signs, filled in on first sight: working out all of them would slow the import.
 * A pair counts by its first half, which is enough to tell an emoji but no other character.
 */
const ENTRIES = new Int32Array(0x10000)
  .fill(UNSEEN)
  .fill(OTHER, 0xd83c, 0xd83f)
  .fill(INVISIBLE, 0xdc00, 0xe000);
const RARE_PAIR = /[\ud800-\ud83b\ud83f-\udbff][\udc00-\udfff]?/g;
/** A character of each class, to stand for those that the table cannot hold. */
const STAND_INS = " x#\u200b的漢はあア";

/** Fills in the entries that a text needs, and gives it back with no character that can have none. */
function learn(source: string): string {
  const text = flatCopy(source.replace(RARE_PAIR, (pair) => STAND_INS.charAt(classify(pair)) || "x"));
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    if (ENTRIES[code] === UNSEEN) ENTRIES[code] = entryOf(text.charAt(index));
  }
  return text;
}

function step(state: number, kind: number): [hundredths: number, next: number] {
  const row = UNSPACED[kind - FIRST_UNSPACED];
  if (row) return [row.script === state ? row.continues : row.opens, row.script];
  if (kind === LETTER) return [state === IN_WORD ? 0 : 100, IN_WORD];
  return [0, kind === INVISIBLE || (kind === OTHER && state === IN_WORD) ? state : BETWEEN_WORDS];
}

/** `step` for each state and class, packed so that the count needs no branch. */
const STEPS = Uint16Array.from({ length: 128 }, (_, index) => {
  const [hundredths, next] = step(index >> 4, index & 15);
  return (hundredths << 8) | (next << 4);
});

/** The signs of the text that was last counted. */
let signsSeen = 0;

// V8 compiles a hot loop before the code after it has ever run, and throws that away on each call that gets there.
// So this function ends with its loop.
function countHundredths(text: string): number {
  const entries = ENTRIES;
  const steps = STEPS;
  let hundredths = 0;
  let packed = 0;
  let signs = 0;
  for (let index = 0, length = text.length; index < length; index++) {
    const entry = entries[text.charCodeAt(index)] as number;
    signs |= entry;
    packed = steps[(packed & 0xf0) | (entry & 15)] as number;
    hundredths += packed >> 8;
  }
  signsSeen = signs;
  return hundredths;
}

export function takeCensus(text: string): Census {
  const words = Math.round(countHundredths(text) / 100);
  return signsSeen & UNSEEN ? takeCensus(learn(text)) : { words, signs: signsSeen };
}
