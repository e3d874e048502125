// `passes`, `groupRules` and `steps` are shorter ways to write a check in code. This turns each into one.
import { z } from "zod";
import { fingerprintTexts } from "../digest.js";
import { isRecord, type Json } from "../json.js";
import type { FailureKind, Judge, Question } from "../judge/types.js";
import { valuesOf } from "../judge/verdict-format.js";
import { type Check, setUpCheck } from "../reward/check.js";
import type {
  CheckContext,
  CheckType,
  Finding,
  GroupStepRule,
  PlannedCall,
  RewardFacts,
} from "../reward/check-type.js";
import { displaySchema, judgeSchema, onErrorSchema, passName, scaleSchema } from "../reward/options.js";
import { fromVerdict } from "../reward/outcomes.js";
import type { StepDisplay } from "../reward/results.js";
import type { Subject } from "../reward/subject.js";
import type { Rollout } from "../rollout/rollout.js";
import { callable, kept } from "../validate.js";
import type { StockCheck } from "./registry.js";
import { registryOf } from "./set-up.js";
import { CORRECTNESS } from "./style/questions.js";

interface Traits {
  name: string;
  weight?: number;
  /** All that can change its result. It goes into `describe()`. */
  settings?: Json;
  display?: StepDisplay;
  /** If its code throws: stop with a BatchError (the default), leave the rollout unscored, or give this number. */
  onError?: "throw" | "unscored" | number;
  /** A judge, or a name in the rubric's `judges`. By default the rubric's `judge`. */
  judge?: Judge | string;
  /** Throws an InputError, with a `field`, for a rollout that it cannot score. */
  check?(rollout: Rollout): void;
  /** The multiplier that `onUnscored: "classic"` takes for a failure. By default 0. */
  classicStandIn?(failure: FailureKind | undefined, expect: "answer" | "refuse"): number;
}

/** A pass that needs no judge. */
export interface DetectorPass extends Traits {
  detect(subject: Subject): Finding;
}

/** A pass that puts one question to the judge. */
export interface JudgePass extends Traits {
  question: Question;
  /** Turns a verdict into a multiplier in 0..1. */
  effect(verdict: number, subject: Subject): number;
  /** Whether some verdict gives 0, so that it is asked first. By default `effect` is tried along the scale. */
  canZero?: boolean;
  /** Settles the pass without a call, where it can be. */
  settle?(subject: Subject): Finding | undefined;
}

export type Pass = DetectorPass | JudgePass;

/** A factor that depends on the whole group. */
export interface GroupRule extends Traits, GroupStepRule<void> {}

/** A check whose members take lists of subjects: one at a time, or a whole group. */
export interface Step extends Omit<Traits, "weight">, Partial<GroupStepRule<void>> {
  scope: "rollout" | "group";
  role: "factor" | { weight: number };
  settle?(subjects: Subject[]): Finding[] | undefined;
  run?(subjects: Subject[], context: CheckContext): Promise<Finding[]>;
  questions?: readonly Question[];
  calls?(subjects: Subject[]): PlannedCall[];
  canZero?(subject: Subject): boolean;
}

const question = z.looseObject({
  ...{ name: passName, tag: passName, scale: scaleSchema, rubric: z.string().min(1) },
  sees: z.array(z.enum(["system", "request", "conversation", "reference"])),
});
const judge = z.union([z.string(), judgeSchema], "expected a judge, or a name in judges").optional();
// A pass is often an object of the user's own class, whose members of these names may be meant otherwise.
const displayIn = (value: unknown): unknown => (isRecord(value) ? value : undefined);
const onErrorIn = (value: unknown): unknown => (typeof value === "function" ? undefined : value);
const traits = z.looseObject({
  name: passName,
  weight: z.number().optional(),
  display: z.preprocess(displayIn, displaySchema.optional()),
  onError: z.preprocess(onErrorIn, onErrorSchema.optional()),
});
const step = traits
  .extend({
    scope: z.enum(["rollout", "group"]),
    role: z.union(
      [z.literal("factor"), z.strictObject({ weight: z.number() })],
      'expected "factor" or { weight }',
    ),
    ...{ settings: z.json().optional(), questions: z.array(question).optional(), judge },
    ...Object.fromEntries(["settle", "run", "calls", "apply"].map((name) => [name, callable().optional()])),
  })
  .refine(
    ({ settle, run, apply }) => Boolean(settle ?? run) !== Boolean(apply),
    "needs settle or run, or else apply",
  )
  .refine(({ scope, apply }) => !apply || scope === "group", 'has apply, so its scope must be "group"');

/** `stylePreset` gives its parts as stock checks. */
const isStock = (part: unknown): part is StockCheck =>
  isRecord(part) && typeof part.type === "string" && !(part.detect ?? part.effect ?? part.apply);
const listOf = <Part>(schemaFor: (value: object) => z.ZodType) =>
  z
    .array(kept<Part | StockCheck>((value) => (isStock(value) ? traits : schemaFor(Object(value)))))
    .default([]);

export const passOptions = {
  /** Added after the preset's own; one with the name of one of those takes its place. */
  passes: listOf<Pass>((value) =>
    traits.extend("question" in value ? { question, effect: callable(), judge } : { detect: callable() }),
  ),
  steps: z.array(kept<Step>(() => step)).default([]),
  groupRules: listOf<GroupRule>(() => traits.extend({ apply: callable() })),
};

type Parts = z.output<z.ZodObject<typeof passOptions>>;

export function checksOfPasses({ passes, steps, groupRules }: Parts, reward: RewardFacts) {
  const checkOf = (
    part: Traits | StockCheck,
    members: () => Partial<CheckType>,
    own: Partial<Check> = {},
  ): Check => {
    if (isStock(part)) {
      // Of the preset's parts, stored runs hold only this multiplier. Describing more would keep them from resuming.
      const { multiplier } = part.name === CORRECTNESS.name ? Object(part) : { multiplier: 0 };
      const check = setUpCheck(registryOf().get(part.type) as CheckType, part, reward);
      return { ...check, described: multiplier ? { settings: { multiplier } } : undefined };
    }
    const { name, weight = own.weight, judge, settings } = part;
    const onError = onErrorIn(part.onError) ?? "throw";
    const options = { name, weight, onError, display: displayIn(part.display) };
    const check = setUpCheck({ type: "pass", verbatim: true, ...members() }, options, reward);
    return {
      ...check,
      judge: check.questions && judge,
      onErrorIsForCode: true,
      classicStandIn: part.classicStandIn?.bind(part),
      canZero: own.canZero ?? check.canZero,
      described: {
        // A pass's settings may hold a key.
        settings: "scope" in part ? settings : (fingerprintTexts(settings) as Json),
        onError: onError === "throw" ? undefined : (onError as Json),
      },
    };
  };
  const all = [...passes, ...steps, ...groupRules];
  return {
    checks: [
      ...passes.map((pass) => {
        const { canZero } = pass as JudgePass;
        return checkOf(
          pass,
          () => passMembers(pass as Pass),
          canZero === undefined ? {} : { canZero: () => canZero },
        );
      }),
      ...steps.map((each) =>
        checkOf(each, () => stepMembers(each), {
          ...Object(each.role === "factor" || each.role),
          canZero: each.canZero?.bind(each),
        }),
      ),
      ...groupRules.map((rule) => checkOf(rule, () => ({ groupRule: () => rule as GroupStepRule }))),
    ],
    hasPresetParts: all.some(isStock),
    vet(rollout: Rollout): void {
      for (const part of all) if ("check" in part && typeof part.check === "function") part.check(rollout);
    },
  };
}

function passMembers(pass: Pass): Partial<CheckType> {
  if (!("question" in pass)) return atOnce((subject) => pass.detect(subject));
  const { question } = pass;
  return {
    questions: [question],
    settle: (subject) => pass.settle?.(subject),
    range(subject) {
      const multipliers = valuesOf(question).map((value) => pass.effect(value, subject));
      return { min: Math.min(...multipliers), max: Math.max(...multipliers) };
    },
    async score(subject, _, { ask }) {
      const verdict = (await ask([question], subject))[question.name];
      return fromVerdict(verdict, question, (value) => ({ multiplier: pass.effect(value, subject) }));
    },
  };
}

const atOnce = (score: (subject: Subject) => Finding): Partial<CheckType> => ({ score, settle: score });

function stepMembers(step: Step): Partial<CheckType> {
  if (step.apply) return { groupRule: () => step as GroupStepRule };
  const { questions } = step;
  const calls = step.calls && ((subjects: Subject[]) => step.calls?.(subjects) ?? []);
  if (step.scope === "group")
    return {
      questions,
      calls,
      scoreGroup: async (subjects, _, context) =>
        step.settle?.(subjects) ?? (await step.run?.(subjects, context)) ?? [],
    };
  const only = (findings: Finding[] | undefined): Finding => {
    if (findings?.length !== 1) throw new TypeError("It must return one finding for each member, in order.");
    return findings[0] as Finding;
  };
  if (!step.run) return atOnce((subject) => only(step.settle?.([subject])));
  return {
    questions,
    calls,
    settle(subject) {
      const findings = step.settle?.([subject]);
      return findings && only(findings);
    },
    score: async (subject, _, context) => only(await step.run?.([subject], context)),
  };
}
