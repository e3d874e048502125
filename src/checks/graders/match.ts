import { z } from "zod";
import { sum } from "../../collections.js";
import { withPlainBlanks } from "../../detect/invisible.js";
import { defineCheck, type Finding, missing } from "../../reward/check-type.js";
import { fieldError } from "../../rollout/columns.js";
import { isMissing, valueAt } from "../../rollout/example.js";
import { isReference, referenceInCell } from "../../rollout/reference.js";
import { lastMarkIn } from "./answer/statements.js";
import { cited } from "./cited.js";
import { splitWords } from "./words.js";

const options = {
  from: z.string().min(1).default("reference").describe("The column with the right answers."),
  measure: z
    .enum(["exact", "f1"])
    .default("exact")
    .describe("Whether the words must be the same, or earn a share for their overlap."),
};

interface Prepared {
  aliases: { text: string; words: string[] }[];
  measure: z.output<typeof options.measure>;
}

/** A number keeps its sign, its point and its bar, without which 3.5 would be 35. */
const PUNCTUATION = /((?<=\d)[./](?=\d)|(?<!\S)-(?=\d))|[\p{P}$+<=>^`|~]/gu;
const ARTICLES = new Set(["a", "an", "the"]);
const GUESS_GAP = /[\n;|/、，；]|,\s|\bor\b/i;
const YES_OR_NO = /^(?:yes|no)$/;

/** SQuAD's normalising: no case, punctuation or articles. */
function wordsOf(text: string): string[] {
  const plain = withPlainBlanks(text)
    .normalize("NFKC")
    .toLowerCase()
    .replace(/\\(?:text|math)[a-z]{0,2}\{/g, "");
  const words = splitWords(plain.replace(PUNCTUATION, "$1"));
  // Where that leaves nothing, as of "A" or "?", any answer without words would match.
  return (
    [words.filter((word) => !ARTICLES.has(word)), words].find(({ length }) => length > 0) ?? splitWords(plain)
  );
}

function aliasesIn(cell: unknown, field: string): string[] {
  const given = referenceInCell(typeof cell === "string" ? cell.replace(/\s+/g, " ").trim() : cell);
  if (isMissing(given) || given === "[]") return [];
  // Read as one text, a list that does not parse would match no answer.
  const isBrokenList = typeof given === "string" && /^\[ ?["'].*["'] ?\]$|^\{ ?["']target/.test(given);
  if (isBrokenList || !isReference(given)) {
    throw fieldError(
      field,
      "expected text, a list of right texts, or { target: [...] }. In a table, write a list as JSON.",
    );
  }
  return [Object(given).target ?? given].flat().flatMap((each) => (isMissing(each) ? [] : String(each)));
}

function f1Of(words: readonly string[], wanted: readonly string[]): number {
  const left = new Map<string, number>();
  for (const word of wanted) left.set(word, (left.get(word) ?? 0) + 1);
  for (const word of words) if (left.get(word)) left.set(word, (left.get(word) as number) - 1);
  const shared = wanted.length - sum([...left.values()]);
  return shared && (2 * shared) / (words.length + wanted.length);
}

function grade(answer: string, { aliases, measure }: Prepared): Finding {
  const final = lastMarkIn(answer);
  const text = final?.text ?? answer;
  const words = wordsOf(text);
  const said = words.join(" ");
  const parts = measure === "f1" ? text.split(GUESS_GAP).filter((part) => /[\p{L}\p{N}]/u.test(part)) : [];
  const guesses = parts.map(wordsOf);
  const scores = aliases.map(({ words: wanted }) => {
    if (said === wanted.join(" ")) return Number(said !== "");
    if (measure === "exact" || YES_OR_NO.test(wanted.join(" "))) return 0;
    // F1 pays a list of k guesses 2 / (k + 1), which is more than the 1 / k that picking one of them earns.
    const misses = guesses.filter((guess) => f1Of(guess, wanted) === 0).length;
    return Math.min(f1Of(words, wanted), misses > 0 ? 1 - misses / guesses.length : 1);
  });
  const score = scores.reduce((best, each) => Math.max(best, each));
  const spans = final && [{ start: final.start, end: final.end, kind: "answer" }];
  const nearest = aliases[scores.indexOf(score)]?.text ?? "";
  return {
    score,
    value: score,
    ...(spans && { spans }),
    ...(score < 1 && { reason: `it answers ${cited(text)}; the reference is ${cited(nearest)}` }),
  };
}

export const matchCheck = defineCheck({
  type: "match",
  description: "Compares the words of the final answer with a reference or its aliases.",
  options,
  prepare({ info }, { from, measure }) {
    const texts = aliasesIn(valueAt(info, from), `info.${from}`);
    if (texts.length === 0) return missing(`info.${from}`);
    return { aliases: texts.map((text) => ({ text, words: wordsOf(text) })), measure };
  },
  score: ({ answer }, prepared: Prepared) => grade(answer, prepared),
  display: { scale: { min: 0, max: 1 } },
});
