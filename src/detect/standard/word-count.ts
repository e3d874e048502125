// A character ends a word, starts one or does neither; the two low bits say which, so most need no branch.
const SPACE = 0;
const LETTER = 1;
const OTHER = 2;
const UNSEEN = 3;
const FIRST_UNSPACED = 4;

/**
 * Scripts without spaces, in hundredths of a word: for a character that opens a run of its script, and for
 * one that continues it. Fitted to `Intl.Segmenter`, which is too slow to ask and differs between runtimes.
 */
const UNSPACED: readonly { script: number; opens: number; continues: number; characters: RegExp }[] = [
  { script: 1, opens: 100, continues: 95, characters: /[的了在和是与與或及而也都就把被将將我你您他她它这這那并並但很]/ },
  { script: 1, opens: 72, continues: 52, characters: /[\p{sc=Han}\p{sc=Yi}]/u },
  { script: 2, opens: 78, continues: 83, characters: /[はがをにのもへやでと]/ },
  { script: 2, opens: 55, continues: 45, characters: /\p{sc=Hiragana}/u },
  { script: 3, opens: 60, continues: 15, characters: /[\p{sc=Katakana}ーｰ]/u },
  { script: 4, opens: 100, continues: 21, characters: /[\p{sc=Thai}\p{sc=Lao}]/u },
  { script: 5, opens: 100, continues: 15, characters: /[\p{sc=Khmer}\p{sc=Myanmar}]/u },
];

// White space, and the punctuation that stands for it in scripts that have none.
const SEPARATOR = /[\s、。，．：；！？（）「」『』【】《》〈〉・་།។၊။፡።]/;

function classify(character: string): number {
  if (SEPARATOR.test(character)) return SPACE;
  if (!/[\p{L}\p{N}\p{M}]/u.test(character)) return OTHER;
  const row = UNSPACED.findIndex(({ characters }) => characters.test(character));
  if (row >= 0) return FIRST_UNSPACED + row;
  return /\p{M}/u.test(character) ? OTHER : LETTER;
}

/** Each character's class, filled in on first sight: working out all of them would slow the import. */
const CLASSES = new Uint8Array(0x10000).fill(UNSEEN);

function classAt(text: string, index: number): number {
  const code = text.codePointAt(index) as number;
  if (code > 0xffff) return classify(String.fromCodePoint(code));
  const found = classify(String.fromCharCode(code));
  if (code < 0xd800 || code > 0xdbff) CLASSES[code] = found;
  return found;
}

/** Counts the tokens that hold a letter or digit, and estimates the words of scripts without spaces. */
export function wordCount(text: string): number {
  let words = 0;
  let inWord = 0;
  let hundredths = 0;
  let script = 0;
  let runEnd = 0;
  for (let index = 0; index < text.length; index++) {
    let kind = CLASSES[text.charCodeAt(index)] as number;
    if (kind > OTHER) {
      if (kind === UNSEEN) kind = classAt(text, index);
      if (kind >= FIRST_UNSPACED) {
        const row = UNSPACED[kind - FIRST_UNSPACED] as (typeof UNSPACED)[number];
        hundredths += index === runEnd && row.script === script ? row.continues : row.opens;
        script = row.script;
        runEnd = index + 1;
        kind = SPACE;
      }
    }
    words += kind & ~inWord & 1;
    inWord = (kind | ((kind >> 1) & inWord)) & 1;
  }
  return words + Math.round(hundredths / 100);
}
