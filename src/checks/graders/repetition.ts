import { z } from "zod";
import { withPlainBlanks } from "../../detect/invisible.js";
import { defineCheck } from "../../reward/check-type.js";
import { cited } from "./cited.js";
import { otherTexts } from "./every-turn.js";
import { splitWords } from "./words.js";

/** A word without the punctuation round it. One that is all signs stays, so that a loop of them is found. */
const bare = (word: string): string => /[\p{L}\p{N}](?:.*[\p{L}\p{M}\p{N}])?/u.exec(word)?.[0] ?? word;

function grade(text: string, n: number): { score: number; value: number; reason?: string } {
  const words = splitWords(withPlainBlanks(text).normalize("NFKC").toLowerCase()).map(bare);
  const total = words.length - n + 1;
  const counts = new Map<string, number>();
  let commonest = { run: "", count: 1 };
  for (let start = 0; start < total; start++) {
    const run = words.slice(start, start + n).join(" ");
    const count = (counts.get(run) ?? 0) + 1;
    counts.set(run, count);
    if (count > commonest.count) commonest = { run, count };
  }
  if (commonest.count === 1) return { score: 1, value: 1 };
  const score = counts.size / total;
  const repeats = `${total - counts.size} of its ${total} runs of ${n} words are repeats`;
  return {
    score,
    value: score,
    reason: `${repeats}; ${cited(commonest.run)} comes ${commonest.count} times`,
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
