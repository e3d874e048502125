import type { Judge, Verdict } from "../../judge/types.js";
import type { RubricOptions } from "../../reward/options.js";
import { createRubric } from "../../reward/rubric.js";
import type { Rubric } from "../../reward/types.js";

/** A rubric that pays for one question only, yet words it exactly as the full rubric would. */
export function singlePassRubric(options: RubricOptions, pass: string): Rubric {
  return createRubric({
    ...options,
    judge: options.judge && askingOnly(pass, options.judge),
    correctness: options.correctness || pass === "correctness",
    drop: [...(options.drop ?? []), "length", "markers", "listMajority"],
    exhaustive: true,
  });
}

function askingOnly(pass: string, judge: Judge): Judge {
  return {
    takesSlots: true,
    async ask(questions, transcript, context) {
      if (!questions.some(({ name }) => name === pass)) {
        return Object.fromEntries(
          questions.map(({ name }): [string, Verdict] => [name, { status: "skipped" }]),
        );
      }
      const { slot, ...unlimited } = context;
      if (judge.takesSlots || !slot) return judge.ask(questions, transcript, context);
      return slot(() => judge.ask(questions, transcript, unlimited));
    },
  };
}
