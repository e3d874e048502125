import { readText } from "../../../detect/detectors.js";
import type { LanguageIdentifier } from "./identifier.js";
import { CODES, nameOf } from "./languages.js";
import { type Passage, shownProse, sizeOf, wordingOf } from "./passages.js";

const LEAST_REQUEST_SIZE = 8;
/** A request's instructions stand at its start or its end, so the middle of a long one is not read. */
const REQUEST_END = 2000;

/** "What does … mean?" is short enough to pass for a term inside the foreign words that it asks about. */
const ENGLISH_QUESTION = /\b(?:what|who|how|why|explain|define|summari[sz]e|please|mean)\b/i;
const TRANSLATE = /translat|übersetz|tradu[cziç]|перев[еео]д|перевест|翻[译譯訳]|[英和]訳|英文|中文|번역/i;
const askingPatterns = new Map<string, RegExp>();

const englishNames = (codes: readonly string[]): string =>
  [...codes.map((code) => nameOf(code)), "Bengali", "Mandarin", "Farsi"].join("|");

/** Russian and its like decline a language's name, so its ending is left open. */
const stemsOf = (names: readonly string[]): string =>
  `(?<!\\p{sc=Latin})(?:${names.map((name) => name.replace(/(?<=[а-яі]{4})[а-яі]{2}$/, "")).join("|")})`;

/** Whether a request may be asking for an answer in a language other than its own. */
export function asksForOther(request: string, spoken: string): boolean {
  let pattern = askingPatterns.get(spoken);
  if (!pattern) {
    const others = CODES.filter((code) => code !== spoken);
    const english = englishNames(others);
    const sources = [
      `\\b(?:in|into|to|using|use|only|speak) (?:\\w+ )?(?:${english})\\b(?! (?!only|lang|please|and|with|for|about)[a-z]{4})`,
      `\\b(?:${english}) (?:language|version|only)`,
    ];
    if (spoken !== "en") sources.push(stemsOf(others.map((code) => nameOf(code, spoken))));
    pattern = new RegExp(sources.join("|"), "iu");
    askingPatterns.set(spoken, pattern);
  }
  return TRANSLATE.test(request) || pattern.test(request);
}

const namingPatterns = new Map<string, RegExp[]>();

/** Whether a system prompt in `spoken` may set a language other than `wanted`. There are many ways to, so any name counts. */
export function maySetOther(system: string, wanted: string, spoken = "en"): boolean {
  const key = `${wanted} ${spoken}`;
  let patterns = namingPatterns.get(key);
  if (!patterns) {
    const others = CODES.filter((code) => code !== wanted);
    const names = others.flatMap((code) => [
      nameOf(code, code),
      ...(spoken === "en" ? [] : [nameOf(code, spoken)]),
    ]);
    // In English the capital tells Polish from polish.
    patterns = [new RegExp(`\\b(?:${englishNames(others)})\\b`), new RegExp(stemsOf(names), "iu")];
    namingPatterns.set(key, patterns);
  }
  return asksForOther(system, wanted) || patterns.some((pattern) => pattern.test(system));
}

function mainScript(passages: readonly Passage[]): string | undefined {
  const scripts = [...new Set(passages.map(({ script }) => script))];
  const sizeIn = (script: string) => sizeOf(passages.filter((passage) => passage.script === script));
  return scripts.sort((a, b) => sizeIn(b) - sizeIn(a))[0];
}

/** The request's language, if it has one beyond doubt. A wrong guess would punish every right answer. */
export function languageOfRequest(request: string, identifier: LanguageIdentifier): string | undefined {
  const prose = shownProse(readText(request)).replace(/\s+/g, (gap) => (gap.includes("\n") ? "\n" : " "));
  const isLong = prose.length > 2 * REQUEST_END;
  const text = isLong ? `${prose.slice(0, REQUEST_END)}\n${prose.slice(-REQUEST_END)}` : prose;
  const all = wordingOf(text).passages;
  // Latin terms are at home in any script, but not the other way round.
  const script =
    mainScript(all.filter((passage) => passage.script !== "Latin" && passage.size >= LEAST_REQUEST_SIZE)) ??
    "Latin";
  const { passages, asides } = wordingOf(text, script);
  if (script !== "Latin" && asides.some((aside) => ENGLISH_QUESTION.test(aside.text))) return undefined;
  const own = passages.filter((passage) => passage.script === script);
  const size = sizeOf(own);
  if (size < LEAST_REQUEST_SIZE || size < sizeOf(passages)) return undefined;
  const { languages, isSure } = identifier.guess({ script, size, text: own.map((p) => p.text).join(" ") });
  const [language] = languages;
  if (!isSure || !language) return undefined;
  // An instruction in one language may stand before or after a text in another.
  const lines = text.split("\n").flatMap((line) => wordingOf(line, script).passages);
  const dissents = [lines[0], lines.at(-1)].some((passage) => {
    const guess = passage && identifier.guess(passage);
    return guess?.isSure && !guess.languages.includes(language);
  });
  return dissents ? undefined : language;
}

const DATA =
  /\b(?:JSON|CSV|TSV|YAML|XML)\b|\b(?:only|just) (?:the |a |with the |with a )?(?:code|number|letter)\b|\b(?:code|number|letter) only\b/i;

/** Whether a request asks for a reply that need have no words. */
export const asksForData = (request: string): boolean => DATA.test(request);
