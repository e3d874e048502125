import { z } from "zod";
import { REASONING_FORMATS } from "../detect/index.js";
import { isRecord } from "../json.js";
import type { JudgeOrOptions } from "../judge/reward-judges.js";
import type { Judge } from "../judge/types.js";
import { budgetSchema, pricesSchema } from "../model/budget.js";
import type { Slot } from "../model/types.js";
import { TOOL_FORMATS } from "../rollout/tool-calls.js";
import { callable, kept } from "../validate.js";

export const share = z.number().min(0).max(1);
export const passName = z
  .string()
  .regex(/^[A-Za-z][\w-]*$/, "expected a letter, then letters, digits, _ or -");
export const judgeSchema = kept<Judge>(() => z.looseObject({ ask: callable() }));
/** The options are checked when the judge is made. */
const judgeOrOptions = kept<JudgeOrOptions>((value) =>
  isRecord(value) && !("ask" in value) && Object.keys(value).length > 0 ? z.unknown() : judgeSchema,
);

export const scaleSchema = z
  .strictObject({ min: z.int(), max: z.int() })
  .refine(({ min, max }) => max > min && max - min <= 100, "max must be above min, by at most 100");

const words = z.string().min(1).max(200);
export const displaySchema = z.strictObject({
  label: words.optional(),
  note: words.optional(),
  cure: words.optional(),
  optional: z.boolean().optional(),
  scale: z.strictObject({ min: z.number(), max: z.number() }).optional(),
  finds: words.optional(),
  measures: z.enum(["words", "refusal", "groupShare", "rank"]).optional(),
  classes: z
    .strictObject({
      positive: words,
      negative: words,
      threshold: z.number(),
      otherNames: z.strictObject({ positive: z.array(words), negative: z.array(words) }).optional(),
    })
    .optional(),
});

export const onErrorSchema = z.union(
  [z.enum(["throw", "unscored"]), share],
  'expected "throw", "unscored" or a number from 0 to 1',
);
/** The options that hold for any reward, whatever its checks. */
export const engineOptionsSchema = z.strictObject({
  judge: judgeOrOptions.optional(),
  /** Further judges, which a check can name. */
  judges: z.record(z.string(), judgeOrOptions).optional(),
  rules: z.enum(["standard", "classic"]).default("standard"),
  /** Judge calls in flight, over all passes and all concurrent calls of this rubric. */
  concurrency: z.int().positive().default(32),
  /** An outer limit, such as one shared between machines, that each attempt also takes. */
  limiter: callable<Slot>().optional(),
  schedule: z.enum(["thrifty", "eager", "combined", "group"]).default("thrifty"),
  /** Take a verdict from the rollout's own `passes`, where it is a saved row that holds one for the same question. */
  reuse: z.boolean().default(false),
  /** Make even the calls that cannot change a reward. */
  exhaustive: z.boolean().default(false),
  onUnscored: z
    .union(
      [z.enum(["null", "throw", "mean", "classic"]), z.number()],
      'expected "null", "throw", "mean", "classic" or a number',
    )
    .default("null"),
  /** For a rollout whose own text makes a check fail. By default that check counts at its worst score. */
  ownFaultReward: z.number().optional(),
  maxUnscoredShare: share.optional(),
  combine: z
    .enum(["mean", "sum"])
    .default("mean")
    .describe("How weighted checks add up. A sum is in your own units."),
  cutOff: z
    .enum(["least", "unscored", "score"])
    .optional()
    .describe(
      "What a response that was cut off gets. By default the least; under the style preset, its score.",
    ),
  advantage: z
    .union(
      [z.enum(["grpo", "dr-grpo", "rloo", "gdpo"]), z.strictObject({ passAtK: z.int().positive() })],
      'expected "grpo", "dr-grpo", "rloo", "gdpo" or { passAtK }',
    )
    .default("grpo"),
  epsilon: z.number().min(0).default(1e-4),
  reasoning: z
    .union(
      [
        z.enum(REASONING_FORMATS),
        z.strictObject({
          open: z.string().min(1),
          close: z.string().min(1),
          startsInside: z.boolean().optional(),
        }),
      ],
      `expected { open, close } or ${REASONING_FORMATS.join(", ")}`,
    )
    .optional(),
  /** How tool calls and results are written, where a completion holds them as plain text. */
  toolFormat: z.enum(TOOL_FORMATS).optional(),
  /** For the life of the rubric. */
  budget: budgetSchema.optional(),
  prices: pricesSchema.optional(),
});

export type EngineSettings = Omit<z.output<typeof engineOptionsSchema>, "judge" | "judges"> & {
  judge?: Judge;
  judges?: Record<string, Judge>;
};
