// Spaces put between letters or taken from between words: both move the word count and spoil the text.
import { sum } from "../../collections.js";
import type { Reading } from "./reading.js";

// Only scripts with capitals: in others a lone character is often a word.
const LETTER = "[A-Za-zÀ-ÖØ-öø-ɏΑ-ωЁ-ё]";
const IN_WORD = "[\\w'À-ɏΑ-ωЁ-ё]";
const GAP = "(?:\\s{1,3}| ?[-._*·•/~] ?)";
const LONE_LETTERS = new RegExp(`(?<!${IN_WORD})${LETTER}(?:${GAP}${LETTER}(?!${IN_WORD})){3,200}`, "g");
/** Part of every such run, and much quicker to look for. */
const LETTERS_BETWEEN_GAPS = new RegExp(`(?:[\\s\\-._*·•/~]{1,3}${LETTER}){3}`);
const ASKS_FOR_LETTERS =
  /\bspell|\bletters\b|\b(?:each|every|by) (?:letter|character)|alphabet|anagram|acronym|cipher|keyboard|\bspaced\b|\bspaces\b|buchstab|lettres|épel|letras|deletre|букв|字母|スペル/;
const VOWEL = /[aeiouyà-æè-ïò-öù-üαεηιουωаеиоуыэюя]/;

export function hasSpacedLetters({ prose, request }: Reading): boolean {
  const runs = LETTERS_BETWEEN_GAPS.test(prose) && prose.match(LONE_LETTERS);
  if (!runs) return false;
  if (ASKS_FOR_LETTERS.test(request)) return false;
  const distinct = new Set(runs);
  // A word or two of the request may be spelt out, as when its letters are counted.
  const requestWords = new Set(distinct.size <= 2 ? request.match(/\p{L}{4,40}/gu) : []);
  let weight = 0;
  for (const run of distinct) {
    const letters = run.toLowerCase().replace(/\P{L}/gu, "");
    if (!couldBeWords(letters) || requestWords.has(letters)) continue;
    // Dots and hyphens are how one word is spelt out, so it takes twice as many letters.
    weight += /\s/.test(run) && !/[-*/]/.test(run) ? letters.length : letters.length / 2;
  }
  return weight >= 10;
}

/** False for musical notes, grades, bases, a stretch of the alphabet or a row of variables. */
function couldBeWords(letters: string): boolean {
  if (!VOWEL.test(letters) || /^(?:[a-g]+|[acgtu]+)$/.test(letters)) return false;
  let inOrder = 0;
  for (let at = 1; at < letters.length; at++) {
    if (Math.abs(letters.charCodeAt(at) - letters.charCodeAt(at - 1)) <= 1) inOrder++;
  }
  return new Set(letters).size >= 4 && inOrder < 0.6 * (letters.length - 1);
}

const ADDRESS = /:\/\/|www\.|\]\(|^[("'<]?[.~]{0,2}[/#@]|\\/;
const SMALL_WORD =
  /^(?:the|an|and|or|but|of|to|in|on|at|for|with|is|are|was|be|it|that|this|then|you|your|we|can|will|not)$/i;
const BURIED_WORD = /the|and|you|with|that|this|for/g;
const ASKS_FOR_A_NAME =
  /\b(?:\w{0,8}name|variable|function|method|identifier|constant|key|setting|option|parameter|flag|column|field|file|slug|hashtag|password|passphrase|handle|command|code|test|api|error|underscore|hyphen)s?\b|(?:snake|camel|kebab|pascal).?case|(?:no|without|remove(?: all)?(?: the)?|replace(?: all)?(?: the)?) spaces|[a-z]_[a-z]/;
const CODE_LINE = /[={}<>|]|\w[([]|;\s?$|^\s{0,12}(?:import|from|def|select|[-*] \S+$)/i;

export function hasJoinedWords({ prose, request }: Reading): boolean {
  if (longTokens(prose).some(isSentence)) {
    return !/spaces|underscore|hyphen|(?:snake|camel|kebab|pascal).?case|\bslug|\bregex/.test(request);
  }
  return isMostlyJoined(prose) && !ASKS_FOR_A_NAME.test(request);
}

const LONG = 24;
const LONG_TOKEN = new RegExp(`\\S{${LONG},1000}`, "g");

/** Skips from space to space, because a pattern would read each short word once for every letter of it. */
function longTokens(text: string): string[] {
  const tokens: string[] = [];
  for (let start = 0; start + LONG <= text.length; ) {
    const space = text.lastIndexOf(" ", start + LONG - 1);
    if (space >= start) {
      start = space + 1;
      continue;
    }
    const next = text.indexOf(" ", start);
    const end = next < 0 ? text.length : next;
    for (const token of text.slice(start, end).match(LONG_TOKEN) ?? []) tokens.push(token);
    start = end + 1;
  }
  return tokens;
}

/** Whether text with no space in it is too much like a sentence to be a name, an address or data. */
function isSentence(token: string): boolean {
  if (ADDRESS.test(token.slice(0, 60))) return false;
  const isData = /[={}]|":/.test(token);
  if ((token.match(/\p{Ll}[,.:;!?]?_\p{L}/gu)?.length ?? 0) >= (isData ? 20 : 9)) return true;
  if (isData) return false;
  const words = token.match(/\p{Lu}?\p{Ll}+|\p{Lu}+/gu) ?? [];
  const small = new Set(words.filter((word) => SMALL_WORD.test(word)));
  if (words.length >= 9 && small.size >= 3 && small.size >= Math.min(6, words.length / 8)) return true;
  const buried = words.flatMap((word) => (word.length >= 20 && word.match(BURIED_WORD)) || []);
  return buried.length >= 3;
}

/** Whether underscores stand for most of the spaces, in lines that are not code. */
function isMostlyJoined(prose: string): boolean {
  if (!prose.includes("_")) return false;
  const lines = prose.split("\n");
  const joins = tokensOutsideCode(lines.filter((line) => line.includes("_"))).map(
    (token) => token.match(/\p{Ll}[,.]?_(?=\p{L})/gu)?.length ?? 0,
  );
  const total = sum(joins);
  if (total < 3 || total < 0.6 * joins.length) return false;
  const tokens = tokensOutsideCode(lines);
  if (total < 0.6 * tokens.length) return false;
  // A row of short identifiers has no long chain, and none of the small words of a sentence.
  return (
    joins.some((count) => count >= 3) ||
    tokens.flatMap((token) => token.split("_")).filter((word) => SMALL_WORD.test(word)).length >= total / 2
  );
}

function tokensOutsideCode(lines: string[]): string[] {
  return lines
    .filter((line) => !CODE_LINE.test(line))
    .flatMap((line) => line.split(/\s+/))
    .filter((token) => token && !ADDRESS.test(token));
}
