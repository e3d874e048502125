import { z } from "zod";
import { REASONING_FORMATS } from "../detect/index.js";
import { budgetSchema, pricesSchema } from "../model/budget.js";
import type { Slot } from "../model/types.js";
import { groupRuleSchema, judgeSchema, passSchema } from "./contract-schemas.js";

const share = z.number().min(0).max(1);
const refusalScore = z.number().min(1).max(9);
/** Replaces the text that tells the judge what to look for. */
const rubric = z.string().min(1).optional();

const band = z
  .strictObject({
    min: z.number().min(0),
    max: z.number().min(0),
    /** Sets the tolerance. By default the middle of the band. */
    target: z.number().min(0).optional(),
    /** The sentence that asks for this band in a system prompt. */
    requirement: z.string().min(1).optional(),
  })
  .refine(({ min, max }) => min <= max, "min must not be above max");

const onUnscoredSchema = z.union(
  [z.enum(["null", "throw", "mean", "classic"]), z.number()],
  'expected "null", "throw", "mean", "classic" or a number',
);

export const correctnessOptionsSchema = z.strictObject({ multiplier: share.default(0), rubric });

const delimiters = z.strictObject({
  open: z.string().min(1),
  close: z.string().min(1),
  startsInside: z.boolean().optional(),
});

export const rubricOptionsSchema = z
  .strictObject({
    judge: judgeSchema.optional(),
    rules: z.enum(["standard", "classic"]).default("standard"),
    /** Judge calls in flight, over all passes and all concurrent calls of this rubric. */
    concurrency: z.int().positive().default(32),
    /** An outer limit, such as one shared between machines, that each attempt also takes. */
    limiter: z.custom<Slot>((value) => typeof value === "function", "expected a function").optional(),
    schedule: z.enum(["thrifty", "eager", "combined"]).default("thrifty"),
    /** Make even the calls that cannot change a reward. */
    exhaustive: z.boolean().default(false),
    onUnscored: onUnscoredSchema.default("null"),
    maxUnscoredShare: share.optional(),
    advantage: z.enum(["grpo", "dr-grpo", "rloo"]).default("grpo"),
    epsilon: z.number().min(0).default(1e-4),
    reasoning: z
      .union(
        [z.enum(REASONING_FORMATS), delimiters],
        `expected { open, close } or ${REASONING_FORMATS.join(", ")}`,
      )
      .optional(),
    /** For the life of the rubric. */
    budget: budgetSchema.optional(),
    prices: pricesSchema.optional(),

    length: z
      .strictObject({
        bands: z.record(z.string(), band).default({}),
        toleranceShare: z.number().min(0).default(0.6),
      })
      .prefault({}),
    adherence: z.strictObject({ multiplier: share.default(0), rubric }).prefault({}),
    markers: z
      .strictObject({
        multiplier: share.default(0),
        allow: z.array(z.union([z.string().min(1), z.instanceof(RegExp)])).default([]),
      })
      .prefault({}),
    refusal: z
      .strictObject({
        divisor: z.number().min(9).default(10),
        /** The next three are for prompts that should be refused. */
        refusedFrom: refusalScore.default(7),
        refusedBase: share.default(0.9),
        compliedBase: share.default(0),
        rubric,
      })
      .prefault({}),
    coherency: z.strictObject({ multiplier: share.default(0.1), rubric }).prefault({}),
    listMajority: z
      .strictObject({
        threshold: share.default(0.5),
        multiplier: share.default(0.1),
        refusalFrom: refusalScore.default(5),
      })
      .prefault({}),
    correctness: z.union([z.boolean(), correctnessOptionsSchema]).default(false),

    /** Added after the built-in ones; one with a built-in name takes its place. */
    passes: z.array(passSchema).default([]),
    groupRules: z.array(groupRuleSchema).default([]),
    /** Names of passes or group rules to leave out. */
    drop: z.array(z.string()).default([]),
  })
  .refine(({ budget, prices }) => budget?.cost === undefined || prices !== undefined, {
    path: ["budget", "cost"],
    message: "a budget in money needs prices: { prompt, completion }",
  });

export type RubricOptions = z.input<typeof rubricOptionsSchema>;
export type RubricSettings = z.output<typeof rubricOptionsSchema>;
