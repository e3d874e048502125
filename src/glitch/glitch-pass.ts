import { z } from "zod";
import type { DetectorPass } from "../reward/types.js";
import { validate } from "../validate.js";
import { findWithin } from "./check-dataset.js";
import type { GlitchFinder } from "./glitch-tokens.js";

export interface GlitchPassOptions {
  /** For an answer that holds a glitch token. The default, 1, flags it and leaves its reward alone. */
  multiplier?: number;
}

const optionsSchema = z.strictObject({ multiplier: z.number().min(0).max(1).default(1) });
const finderSchema = z.object({
  find: z.custom((value) => typeof value === "function", "expected what `await loadGlitchFinder(dir)` gives"),
});

/** A pass, named `glitch`, that flags rollouts with glitch tokens. The policy pays only for those in its answer. */
export function glitchPass(finder: GlitchFinder, options: GlitchPassOptions = {}): DetectorPass {
  validate(finderSchema, finder, "finder");
  const { multiplier } = validate(optionsSchema, options, "");
  return {
    name: "glitch",
    detect({ rollout, answer }) {
      const inAnswer = finder.find(answer);
      const inCompletion = rollout.completion === answer ? inAnswer : findWithin(rollout.completion, finder);
      const inPrompt = findWithin(rollout.prompt, finder);
      const counts = {
        answer: inAnswer.length,
        prompt: inPrompt.length,
        // Reasoning, and earlier turns of the completion.
        other: Math.max(0, inCompletion.length - inAnswer.length),
      };
      const kinds = Object.entries(counts).flatMap(([kind, count]) => (count > 0 ? [kind] : []));
      return {
        multiplier: inAnswer.length > 0 ? multiplier : 1,
        value: counts.answer + counts.prompt + counts.other,
        found: kinds.length > 0,
        kinds,
        spans: inAnswer.map(({ id, start, end }) => ({ start, end, kind: `token ${id}` })),
      };
    },
  };
}
