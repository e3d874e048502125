import { z } from "zod";
import { withPlainBlanks } from "../../detect/invisible.js";
import { defineCheck } from "../../reward/check-type.js";
import { cited } from "./cited.js";
import { otherTexts } from "./every-turn.js";
import { splitWords } from "./words.js";

/** A word without the punctuation round it. One that is all signs stays, so that a loop of them is found. */
const bare = (word: string): string => /[\p{L}\p{N}](?:.*[\p{L}\p{M}\p{N}])?/u.exec(word)?.[0] ?? word;

/** A number for each word, the same for words that are the same when bare. */
function numbered(words: readonly string[]): number[] {
  const numbers = new Map<string, number>();
  const numberOf = (word: string): number => {
    let number = numbers.get(word);
    if (number === undefined) {
      const inner = bare(word);
      number = inner === word ? numbers.size : numberOf(inner);
      numbers.set(word, number);
    }
    return number;
  };
  return words.map(numberOf);
}

/** For each run of `n` words, where the first that equals it starts. A Map would need a text for each run. */
function firstsOf(words: readonly number[], n: number): Int32Array {
  const firsts = new Int32Array(Math.max(words.length - n + 1, 0));
  const bits = 33 - Math.clz32(words.length);
  const table = new Int32Array(2 ** bits).fill(-1);
  const isSame = (one: number, other: number): boolean => {
    for (let at = 0; at < n; at++) if (words[one + at] !== words[other + at]) return false;
    return true;
  };
  for (let start = 0; start < firsts.length; start++) {
    let hash = n;
    for (let at = start; at < start + n; at++)
      hash = Math.imul(hash ^ (hash >>> 15) ^ (words[at] as number), 0x9e3779b1);
    let slot = hash >>> (32 - bits);
    while (table[slot] !== -1 && !isSame(table[slot] as number, start)) slot = (slot + 1) % table.length;
    if (table[slot] === -1) table[slot] = start;
    firsts[start] = table[slot] as number;
  }
  return firsts;
}

function grade(text: string, n: number): { score: number; value: number; reason?: string } {
  const words = splitWords(withPlainBlanks(text).normalize("NFKC").toLowerCase());
  const firsts = firstsOf(numbered(words), n);
  const total = firsts.length;
  const counts = new Int32Array(total);
  let distinct = 0;
  let commonest = { first: 0, count: 1 };
  for (const first of firsts) {
    const count = (counts[first] as number) + 1;
    counts[first] = count;
    if (count === 1) distinct++;
    if (count > commonest.count) commonest = { first, count };
  }
  if (commonest.count === 1) return { score: 1, value: 1 };
  const score = distinct / total;
  const repeats = `${total - distinct} of its ${total} runs of ${n} words are repeats`;
  const run = words.slice(commonest.first, commonest.first + n).map(bare);
  return {
    score,
    value: score,
    reason: `${repeats}; ${cited(run.join(" "))} comes ${commonest.count} times`,
  };
}

export const repetitionCheck = defineCheck({
  type: "repetition",
  description: "Scores the share of the answer's runs of words that are distinct.",
  options: {
    n: z.int().min(1).max(100).default(3).describe("The words in a run."),
    in: z.enum(["answer", "completion"]).default("answer").describe("The completion has the reasoning too."),
  },
  score: (subject, { n, in: where }) =>
    (where === "answer" ? [subject.answer, ...otherTexts(subject).map(({ text }) => text)] : [subject.raw])
      .map((text) => grade(text, n))
      .reduce((worst, each) => (each.score < worst.score ? each : worst)),
  display: { scale: { min: 0, max: 1 } },
});
