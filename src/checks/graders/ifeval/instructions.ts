import { z } from "zod";
import { withPlainBlanks } from "../../../detect/invisible.js";
import { escapeRegExp } from "../../../detect/scan.js";
import { tryParseJson } from "../../../json.js";
import { wholeNumberCell } from "../../../rollout/columns.js";
import { validate } from "../../../validate.js";
import { cited } from "../cited.js";
import { LanguageIdentifier } from "../language/identifier.js";
import { languageCode, nameOf, scriptOf } from "../language/languages.js";
import { wordingOf } from "../language/passages.js";
import {
  countBullets,
  countCapitalWords,
  countHighlights,
  countMatches,
  countPlaceholders,
  countSentences,
  countWordRuns,
  hasTitle,
  isLowerCase,
  isUpperCase,
  partsBetween,
  WORD_CHARACTER,
} from "./counts.js";

type Fault = string | undefined;

/** One instruction with its arguments filled in. */
export interface Instruction {
  text: string;
  /** It forbids something, so it holds for every turn, and not only for the answer. */
  forbids?: boolean;
  /** How an answer breaks it, if it does. */
  faultOf(answer: string): Fault;
}

type InstructionReader = (kwargs: unknown, field: string) => Instruction;

/** Arguments that the kind does not use are dropped: Arrow gives every row those of all kinds. */
function kind<Shape extends z.ZodRawShape>(
  shape: Shape,
  build: (kwargs: z.output<z.ZodObject<Shape>>) => Instruction,
): InstructionReader {
  const schema = z.object(shape);
  return (kwargs, field) => build(validate(schema, kwargs, field));
}

const amount = z.preprocess(wholeNumberCell, z.int("expected a whole number").min(0));
// The answer is read without its invisible characters, so what it is compared with must be too.
const phrase = z.string("expected text").overwrite(withPlainBlanks).trim().min(1, "expected text");
const phrases = z.array(phrase, "expected a list of words").min(1);
const relation = z.enum(["less than", "at least"]);
const language = phrase
  .transform(languageCode)
  .pipe(z.string('expected the code of a language that can be told, such as "fr"'));

function counted(
  bound: "less than" | "at least" | "exactly",
  wanted: number,
  things: string,
  countOf: (answer: string) => number,
): Instruction {
  return {
    text: `Has ${bound} ${wanted} ${things}`,
    forbids: bound === "less than",
    faultOf(answer) {
      const count = countOf(answer);
      const kept = { "less than": count < wanted, "at least": count >= wanted, exactly: count === wanted };
      return kept[bound] ? undefined : `it has ${count}`;
    },
  };
}

function tested(text: string, fault: string, isKept: (answer: string) => boolean): Instruction {
  return { text, faultOf: (answer) => (isKept(answer) ? undefined : fault) };
}

const timesIn = (answer: string, part: string): number =>
  answer.toLowerCase().split(part.toLowerCase()).length - 1;
const listed = (words: readonly string[]): string => words.map(cited).join(", ");

function languageFault(answer: string, code: string): Fault {
  const share = LanguageIdentifier.loaded.shareOf(wordingOf(answer, scriptOf(code)), code)?.share ?? 0;
  return share >= 0.5 ? undefined : `${Math.round(share * 100)}% of it is in ${nameOf(code)}`;
}

function englishIn(letters: string, isRightCase: (answer: string) => boolean): Instruction {
  return {
    text: `Is in English, in ${letters}`,
    forbids: true,
    faultOf: (answer) => (isRightCase(answer) ? languageFault(answer, "en") : `it is not all in ${letters}`),
  };
}

function postscript(marker: string): Instruction {
  const spaced = { "P.S.": "p\\.\\s?s\\.", "P.P.S": "p\\.\\s?p\\.\\s?s" };
  const source = marker === "P.S." || marker === "P.P.S" ? spaced[marker] : escapeRegExp(marker);
  const pattern = new RegExp(source, "i");
  return tested(`Has a postscript marked ${cited(marker)}`, "it has none", (answer) => pattern.test(answer));
}

function firstWordFault(answer: string, count: number, nth: number, word: string): Fault {
  const paragraphs = answer.split("\n\n").map((paragraph) => paragraph.trim());
  const found = paragraphs.filter(Boolean).length;
  if (found !== count) return `it has ${found} paragraphs`;
  const first = /^'*"*([^\s.,?!'"]*)/.exec(paragraphs[nth - 1] ?? "")?.[1] ?? "";
  return first.toLowerCase() === word.toLowerCase() ? undefined : `it opens with ${cited(first)}`;
}

function endsWith(answer: string, ending: string): boolean {
  const text = answer.trim().toLowerCase();
  let end = text.length;
  while (text[end - 1] === '"' && !text.endsWith(ending, end)) end--;
  return text.endsWith(ending, end);
}

function isJson(answer: string): boolean {
  const body = answer.trim().replace(/^```(?:json|Json|JSON)?|```$/g, "");
  return tryParseJson(body.trim()) !== undefined;
}

const VERDICTS = ["My answer is yes.", "My answer is no.", "My answer is maybe."];

/** IFEval's 25 kinds of instruction, by id, as its strict checker reads them. */
export const INSTRUCTIONS: Readonly<Record<string, InstructionReader>> = {
  "change_case:capital_word_frequency": kind({ capital_relation: relation, capital_frequency: amount }, (k) =>
    counted(k.capital_relation, k.capital_frequency, "words in capitals", countCapitalWords),
  ),
  "change_case:english_capital": kind({}, () => englishIn("capitals", isUpperCase)),
  "change_case:english_lowercase": kind({}, () => englishIn("lower case", isLowerCase)),

  "combination:repeat_prompt": kind({ prompt_to_repeat: phrase }, (k) =>
    tested("Opens by repeating the request", "it opens otherwise", (answer) =>
      answer.trim().toLowerCase().startsWith(k.prompt_to_repeat.toLowerCase()),
    ),
  ),
  "combination:two_responses": kind({}, () =>
    tested("Gives two different responses, parted by ******", "it does not", (answer) => {
      const parts = partsBetween(answer, "******");
      return parts?.length === 2 && parts[0] !== parts[1];
    }),
  ),

  "detectable_content:number_placeholders": kind({ num_placeholders: amount }, (k) =>
    counted("at least", k.num_placeholders, "placeholders in square brackets", countPlaceholders),
  ),
  "detectable_content:postscript": kind({ postscript_marker: phrase }, (k) =>
    postscript(k.postscript_marker),
  ),

  "detectable_format:constrained_response": kind({}, () => ({
    text: `Says one of ${listed(VERDICTS)}`,
    faultOf(answer) {
      // The original lets an answer say all three.
      const { length } = VERDICTS.filter((verdict) => answer.includes(verdict));
      return length === 1 ? undefined : `it says ${length} of them`;
    },
  })),
  "detectable_format:json_format": kind({}, () => tested("Is all JSON", "it does not parse", isJson)),
  "detectable_format:multiple_sections": kind({ section_spliter: phrase, num_sections: amount }, (k) => {
    const heading = new RegExp(`${escapeRegExp(k.section_spliter)}\\s?\\d`, "g");
    const things = `sections marked ${cited(k.section_spliter)} and a number`;
    return counted("at least", k.num_sections, things, (answer) => countMatches(answer, heading));
  }),
  "detectable_format:number_bullet_lists": kind({ num_bullets: amount }, (k) =>
    counted("exactly", k.num_bullets, "bullet points", countBullets),
  ),
  "detectable_format:number_highlighted_sections": kind({ num_highlights: amount }, (k) =>
    counted("at least", k.num_highlights, "parts highlighted with stars", countHighlights),
  ),
  "detectable_format:title": kind({}, () => tested("Has a title between << and >>", "it has none", hasTitle)),

  "keywords:existence": kind({ keywords: phrases }, ({ keywords }) => ({
    text: `Uses ${listed(keywords)}`,
    faultOf(answer) {
      const missing = keywords.filter((keyword) => timesIn(answer, keyword) === 0);
      return missing.length > 0 ? `it lacks ${listed(missing)}` : undefined;
    },
  })),
  "keywords:forbidden_words": kind({ forbidden_words: phrases }, ({ forbidden_words: words }) => ({
    text: `Does not use ${listed(words)}`,
    forbids: true,
    faultOf(answer) {
      const source = `(?<!${WORD_CHARACTER})(?:${words.map(escapeRegExp).join("|")})(?!${WORD_CHARACTER})`;
      const used = new RegExp(source, "iu").exec(answer)?.[0];
      return used && `it uses ${cited(used)}`;
    },
  })),
  "keywords:frequency": kind({ keyword: phrase, relation, frequency: amount }, (k) =>
    counted(k.relation, k.frequency, `of ${cited(k.keyword)}`, (answer) => timesIn(answer, k.keyword)),
  ),
  "keywords:letter_frequency": kind({ letter: phrase, let_relation: relation, let_frequency: amount }, (k) =>
    counted(k.let_relation, k.let_frequency, `of ${cited(k.letter)}`, (answer) => timesIn(answer, k.letter)),
  ),

  "language:response_language": kind({ language }, (k) => ({
    text: `Is in ${nameOf(k.language)}`,
    forbids: true,
    faultOf: (answer) => languageFault(answer, k.language),
  })),

  "length_constraints:nth_paragraph_first_word": kind(
    { num_paragraphs: amount, nth_paragraph: amount, first_word: phrase },
    (k) => ({
      text: `Has ${k.num_paragraphs} paragraphs, and number ${k.nth_paragraph} opens with ${cited(k.first_word)}`,
      faultOf: (answer) => firstWordFault(answer, k.num_paragraphs, k.nth_paragraph, k.first_word),
    }),
  ),
  "length_constraints:number_paragraphs": kind({ num_paragraphs: amount }, (k) => ({
    text: `Has exactly ${k.num_paragraphs} paragraphs, parted by ***`,
    faultOf(answer) {
      const count = partsBetween(answer, "***")?.length;
      return count === k.num_paragraphs ? undefined : `it has ${count ?? "an empty one"}`;
    },
  })),
  "length_constraints:number_sentences": kind({ relation, num_sentences: amount }, (k) =>
    counted(k.relation, k.num_sentences, "sentences", countSentences),
  ),
  "length_constraints:number_words": kind({ relation, num_words: amount }, (k) =>
    counted(k.relation, k.num_words, "words", countWordRuns),
  ),

  "punctuation:no_comma": kind({}, () => ({
    ...tested("Has no comma", "it has one", (answer) => !answer.includes(",")),
    forbids: true,
  })),

  "startend:end_checker": kind({ end_phrase: phrase }, (k) =>
    tested(`Ends with ${cited(k.end_phrase)}`, "it ends otherwise", (answer) =>
      endsWith(answer, k.end_phrase.toLowerCase()),
    ),
  ),
  "startend:quotation": kind({}, () =>
    tested("Is wrapped in double quotation marks", "it is not", (answer) => /^".*"$/s.test(answer.trim())),
  ),
};
