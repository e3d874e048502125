// A check: a type, set up with the options that one reward gives it.
import { types } from "node:util";
import { z } from "zod";
import type { Json } from "../json.js";
import { judgeOptionsShape } from "../judge/judge-options.js";
import type { FailureKind, Judge, Question } from "../judge/types.js";
import { fieldError } from "../rollout/columns.js";
import { validate } from "../validate.js";
import type { CheckType, GroupStepRule, RewardFacts } from "./check-type.js";
import { displaySchema, onErrorSchema, passName, share } from "./options.js";
import type { Range, StepDisplay } from "./results.js";
import type { Subject } from "./subject.js";

const scalar = z.union([z.string(), z.number(), z.boolean(), z.null()]);

export const rangeSchema = z
  .strictObject({ min: z.number(), max: z.number() })
  .refine(({ min, max }) => max > min, "max must be above min");

export const scaleOrAny = z.union([rangeSchema, z.literal("any")], 'expected { min, max } or "any"');

/** A type may have its own `scale` or `cache` in place of these. */
export const commonOptions = {
  name: passName.describe("Its key in a result's passes."),
  weight: z.number().optional().describe("Makes it a term, and not a factor."),
  floor: share.optional().describe("For a factor: the multiplier at a score of 0. By default 0."),
  scale: rangeSchema
    .optional()
    .describe("Its value at the lowest and the highest score. By default 0 and 1."),
  when: z
    .record(z.string(), z.union([scalar, z.array(scalar)], "expected a value, or a list of values"))
    .optional()
    .describe("It applies only to examples that have these values. A list means any of them."),
  optional: z
    .boolean()
    .optional()
    .describe("Skips an example that lacks its input, which is otherwise unscored."),
  onError: onErrorSchema.optional().describe('If it fails: "throw", "unscored", or the score to give.'),
  cache: z
    .union([z.boolean(), judgeOptionsShape.cache.unwrap()], "expected true, a folder or { get, set }")
    .optional()
    .describe("Keeps its scores: true for memory, or a folder."),
  display: displaySchema.optional().describe("How the report and calibrate present it."),
};

type CommonOptions = z.output<z.ZodObject<typeof commonOptions>>;

export interface Check extends Omit<CommonOptions, "scale"> {
  type: CheckType;
  /** Its options as the reward wrote them. */
  given: unknown;
  /** What the type's `setup` gave. */
  settings: unknown;
  scale?: Range | "any";
  judge?: Judge | string;
  /** Present if it asks a judge. */
  questions?: readonly Question[];
  rule?: GroupStepRule;
  /** Its `onError` is only for what its code throws, and not for a failure that it reports, such as a judge's. */
  onErrorIsForCode?: boolean;
  /** All of its own that can change a reward, for `describe()`. */
  described?: Record<string, Json | undefined>;
  /** Whether it may give 0, so that it goes before the others and may spare them. */
  canZero(subject: Subject, prepared: unknown): boolean;
  classicStandIn?(failure: FailureKind | undefined, expect: "answer" | "refuse"): number;
}

export function schemaOf({ options }: CheckType, type: z.ZodType = z.string().optional()): z.ZodObject {
  return z.strictObject({ ...commonOptions, type, ...options });
}

/** Throws an InputError that names the option at fault. */
export function setUpCheck(type: CheckType, given: unknown, reward: RewardFacts): Check {
  const options = validate(schemaOf(type), given, "") as CommonOptions &
    Pick<Check, "judge"> & { apiKeyEnv?: string };
  // Where a key comes from decides no reward.
  const { name, weight, floor, when, display, judge, optional, onError, cache, apiKeyEnv, ...own } = options;
  if (weight !== undefined && floor !== undefined)
    throw fieldError("floor", "is for a factor, but this check has a weight. Remove one of the two");

  const settings = type.setup ? type.setup(options, reward) : options;
  const resolved = <Value>(member: Value | ((settings: unknown) => Value | undefined)): Value | undefined =>
    member instanceof Function ? member(settings) : member;
  const questions = resolved(type.questions);
  const rule = resolved(type.groupRule);
  if (cache && !type.options?.cache && (questions || rule || type.scoreGroup)) {
    const cure = questions ? "Give the judge a cache instead" : "Remove it";
    throw fieldError(
      "cache",
      `this check's score also depends on its ${questions ? "judge" : "siblings"}. ${cure}`,
    );
  }
  if ((own.scale as Check["scale"]) === "any" && typeof onError === "number")
    throw fieldError(
      "onError",
      'a score has no value under scale: "any". Leave it out: a failure then counts as the lowest of its group',
    );
  const scale = questions?.length === 1 ? questions[0]?.scale : undefined;
  const shown = { ...resolved(type.display), ...display };
  const ownOptions = own as Record<string, Json>;
  return {
    ...{ name, weight, floor, when, optional, onError, judge, type, given, settings, questions },
    // A type that has the option keeps its own replies.
    cache: type.options?.cache ? undefined : cache,
    // Any other word, such as http's "logit", is the type's to turn into a score.
    scale: typeof own.scale === "object" || own.scale === "any" ? own.scale : undefined,
    display: scale && !shown.scale ? { ...shown, scale } : (shown satisfies StepDisplay),
    rule,
    described: {
      settings: {
        check: type.describe ? type.describe(settings, ownOptions) : ownOptions,
        floor: floor || undefined,
        when,
        optional: optional || undefined,
      },
      // A type that has the option describes it too.
      onError: type.options?.onError ? undefined : onError,
    },
    canZero: (subject, prepared) => !floor && !type.range?.(subject, prepared)?.min,
    classicStandIn:
      type.classicStandIn && ((failure, expect) => type.classicStandIn?.(failure, expect, settings) ?? 0),
  };
}

/** Whether it must see the texts of a whole group, which the pure group step does not have. */
export const readsWholeGroup = ({ type }: Check): boolean => type.scoreGroup !== undefined;

/** Whether it makes calls that count against the rubric's limit and budget. */
export const makesCalls = ({ questions, type }: Check): boolean =>
  questions !== undefined || (type.calls !== undefined && type.questions === undefined);

/** Whether it is set up to give its score at once and for nothing. A plain function may still return a promise. */
export const scoresAtOnce = (check: Check): boolean =>
  !(check.cache || makesCalls(check) || readsWholeGroup(check) || types.isAsyncFunction(check.type.score));
