import type { ParsedText } from "../../../detect/detectors.js";
import { kindOfLine } from "../../../detect/standard/code-lines.js";
import { withoutHidden } from "../../../detect/standard/hidden.js";
import { visible } from "../../../detect/standard/visible.js";
import { SCRIPTS } from "./languages.js";

/** Words in one script, enough of them to tell a language by. `size` is in Latin letters or their worth. */
export interface Passage {
  script: string;
  text: string;
  size: number;
}

/** A text's words. Asides are quoted names, terms in another script and stray lines of code. */
export interface Wording {
  passages: Passage[];
  asides: Passage[];
}

/** A passage ends with the first sentence that brings it to `LEAST_SIZE`, or in mid-sentence at `MOST_SIZE`. */
const [LEAST_SIZE, MOST_SIZE] = [60, 160];
/** A quotation or a stretch of another script that is larger than this is no name or term. */
const NAME_SIZE = 32;
const LETTER_WORTH: Record<string, number> = { Han: 2.5, Hangul: 2 };

const lettersOf = (script: string): string =>
  script === "Han" ? "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}ー" : `\\p{sc=${script}}`;
const wordIn = (letters: string): RegExp => new RegExp(`[${letters}][${letters}\\p{M}]{0,39}`, "uy");
const LETTER = /\p{L}/gu;
const SENTENCE_END = /[.!?\n。！？।]/g;
let scripts: { script: string; word: RegExp }[] | undefined;

const ADDRESS = /(?:https?:\/\/|www\.)[!-~]+|(?<![\w.+-])[\w.+-]{1,64}@[\w.-]+/g;
const TEX_COMMAND = /\\[A-Za-z]+(?:\{[a-z*]{1,12}\})?/g;
const QUOTATION = /"[^"\n]{1,80}"|[“„«「『《][^“”„«»「」『』《》\n]{1,80}[”“»」』》]/g;

/** What a reader is shown of the prose. A sentence in backticks is prose too. */
export function shownProse(parsed: ParsedText): string {
  const sentences = parsed
    .code()
    .flatMap(({ kind, start, end }) => (kind === "inline" ? parsed.text.slice(start + 1, end - 1) : []))
    .filter((code) => kindOfLine(code) === "sentence");
  return [visible(withoutHidden(parsed.prose(), [])).text(), ...sentences].join("\n");
}

type Word = Passage & { opens: boolean };

/** Where the next match ends, or 0. */
function endOf(pattern: RegExp, text: string, from: number): number {
  pattern.lastIndex = from;
  return pattern.test(text) ? pattern.lastIndex : 0;
}

/** Each word of a text, and whether a sentence ends before it. A lone letter is a variable or a list's head. */
function wordsOf(text: string): Word[] {
  scripts ??= SCRIPTS.map((script) => ({ script, word: wordIn(lettersOf(script)) }));
  const words: Word[] = [];
  let current = scripts[0];
  let stop = endOf(SENTENCE_END, text, 0);
  for (let end = endOf(LETTER, text, 0); end > 0; end = endOf(LETTER, text, end)) {
    const start = end - ((text.codePointAt(end - 2) ?? 0) > 0xffff ? 2 : 1);
    // Most words are in the script of the one before.
    const inSame = current ? endOf(current.word, text, start) : 0;
    if (!inSame) current = scripts.find(({ word }) => endOf(word, text, start));
    if (current) end = current.word.lastIndex;
    const script = current?.script ?? "unknown";
    if (end - start === 1 && (script === "Latin" || script === "Greek")) continue;
    const opens = stop > 0 && stop <= start;
    if (opens) stop = endOf(SENTENCE_END, text, end);
    words.push({
      script,
      text: text.slice(start, end),
      size: (end - start) * (LETTER_WORTH[script] ?? 1),
      opens,
    });
  }
  return words;
}

export const sizeOf = (passages: readonly Passage[]): number =>
  passages.reduce((sum, { size }) => sum + size, 0);

function extend(passage: Passage, { text, size }: Passage): void {
  passage.text += ` ${text}`;
  passage.size += size;
}

/** Joins words into passages, script by script. Lines are joined too, so that short ones hide nothing. */
function passagesOf(words: readonly Word[]): Passage[] {
  const passages: Passage[] = [];
  const latest = new Map<string, Passage>();
  for (const word of words) {
    const passage = latest.get(word.script);
    if (passage && passage.size < (word.opens ? LEAST_SIZE : MOST_SIZE)) extend(passage, word);
    else {
      passages.push(word);
      latest.set(word.script, word);
    }
  }
  return passages;
}

/** Cuts a text into passages. Short stretches that are not in `script` are set aside. */
export function wordingOf(text: string, script?: string): Wording {
  const asides: string[] = [];
  const setAside = (part: string): string => {
    asides.push(part);
    return " ";
  };
  const plain = text
    .normalize("NFKC")
    .replace(ADDRESS, " ")
    .replace(/^.+$/gm, (line) =>
      /[={}]/.test(line) && /^[\0-\x7f]*$/.test(line) && kindOfLine(line) === "code" ? setAside(line) : line,
    )
    .replace(TEX_COMMAND, " ")
    .replace(QUOTATION, (quoted) => (sizeOf(wordsOf(quoted)) <= NAME_SIZE ? setAside(quoted) : quoted));

  const words = wordsOf(plain);
  const [main, terms]: [Word[], Word[]] = [[], []];
  for (let start = 0, end = 0; start < words.length; start = end) {
    const its = words[start]?.script;
    while (words[end]?.script === its) end++;
    const stretch = words.slice(start, end);
    const isTerm = script !== undefined && its !== script && sizeOf(stretch) <= NAME_SIZE;
    for (const word of stretch) (isTerm ? terms : main).push(word);
  }
  return { passages: passagesOf(main), asides: passagesOf([...terms, ...wordsOf(asides.join("\n"))]) };
}
