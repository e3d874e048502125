// The one contract. Every check, stock or anybody's, is a type made with defineCheck.
import type { z } from "zod";
import type { RuleSet } from "../detect/index.js";
import type { Warning } from "../errors.js";
import type { Json } from "../json.js";
import type { FailureKind, Question, Verdict } from "../judge/types.js";
import type { CallContext } from "../model/types.js";
import type { Rollout, RolloutInfo } from "../rollout/rollout.js";
import type { PassResult, Range, RolloutScore, StepDisplay } from "./results.js";
import type { Subject } from "./subject.js";

export type { Range };

/** What was asked, without any response. */
export interface Example {
  prompt: Rollout["prompt"];
  /** The last user turn. */
  request: string;
  /** The row's `info` and its other columns. */
  info: RolloutInfo;
  /** The same without the columns, of which one named `length` or `allow` may mean anything. */
  infoAlone: RolloutInfo;
}

/** A score with its evidence, or why there is none. Spans index `subject.answer`. */
export type Finding = Partial<PassResult> &
  ({ score: number } | { multiplier: number } | { status: "skipped" | "failed" });

/** A number from 0 to 1, a boolean, or a finding. */
export type CheckScore = number | boolean | Finding;

export type Skip = PassResult & { status: "skipped"; multiplier: number };

/** The check does not apply to this example. */
export function skipped(reason: string): Skip {
  return { status: "skipped", value: null, multiplier: 1, reason };
}

/** The example lacks `what`, such as `info.reference`. Its rollouts are unscored, unless the check is `optional`. */
export function missing(what: string): Skip {
  return { ...skipped(`there is no ${what}`), code: "missing-input" };
}

/** The verdicts on one subject, by question name. */
export type Verdicts = Record<string, Verdict>;

export interface CheckContext {
  signal: AbortSignal;
  /** Above 0, another sample is wanted, so pass over any cache. */
  sample?: number;
  /** Puts questions to the check's judge, under the rubric's limit and budget. A failed call gives failed verdicts. */
  ask(questions: readonly Question[], subject: Subject): Promise<Verdicts>;
  /** Puts questions about several subjects in one call, if the judge has `askGroup`. The first subject pays. */
  askGroup(questions: readonly Question[], subjects: readonly Subject[]): Promise<Verdicts[]>;
  /** For a call that is to no judge. Each attempt in its `slot` keeps to the rubric's limit and budget. */
  callContext(subject: Subject): CallContext;
  /** Adds to the batch's `warnings`. */
  warn(warning: Warning): void;
}

/** One call: an `ask`, an `askGroup`, or, with no questions, one of the check's own. */
export interface PlannedCall {
  questions?: readonly Question[];
  about: Subject | readonly Subject[];
}

/** A call that puts questions to a judge. */
export type Call = Required<PlannedCall>;

export const subjectsOf = (about: PlannedCall["about"]): readonly Subject[] =>
  Array.isArray(about) ? about : [about as Subject];

/** What `setup` gets besides the type's own options. */
export interface Placement {
  name: string;
  weight?: number;
  optional?: boolean;
  scale?: Range | "any";
}

/** What a check may know of the reward that it is part of. */
export interface RewardFacts {
  rules: RuleSet;
  /** The tags in which the reward's judges give verdicts. It is complete once every check is set up. */
  verdictTags: readonly string[];
}

type OptionsOf<Shape extends z.ZodRawShape> = z.output<z.ZodObject<Shape>> & Omit<Placement, keyof Shape>;
type Each<Settings, Value> = Value | ((settings: Settings) => Value | undefined);

/**
 * A type of check. It knows its options, how to prepare an example and how to score a response.
 * Weights, floors, `when`, and what a skip or a failure is worth are not its business.
 */
export interface CheckType<
  Shape extends z.ZodRawShape = z.ZodRawShape,
  Settings = unknown,
  Prepared = unknown,
> {
  type: string;
  /** One sentence, for the JSON Schema and the manual. */
  description?: string;
  /** They are validated, documented and put in the JSON Schema from here, so describe each and transform none. */
  options?: Shape;
  /** Runs once for a reward. The other members get its result in place of the options. Throws an InputError for a bad option. */
  setup?(options: OptionsOf<Shape>, reward: RewardFacts): Settings;
  /** Loads libraries or tries a service, once, before the first score. `prepare` must work without it. */
  load?(settings: Settings): Promise<unknown>;
  /**
   * Runs once for each example, before any call is paid for. It may give `skipped(reason)` or `missing(what)`,
   * and throws an InputError for an example that is malformed.
   */
  prepare?(example: Example, settings: Settings): Prepared | Skip;

  /**
   * Scores one response. It runs at once for every rollout, unless it is `async` or the check makes calls:
   * then it waits its turn, and is left out where it cannot change a reward.
   */
  score?(subject: Subject, prepared: Prepared, context: CheckContext): CheckScore | Promise<CheckScore>;
  /** Gives the score where that is free, and so spares `score` or `scoreGroup`. */
  settle?(subject: Subject, prepared: Prepared): CheckScore | undefined;
  /** In place of `score`: scores the members of a group that can still earn something, in order. */
  scoreGroup?(
    subjects: Subject[],
    prepared: Prepared,
    context: CheckContext,
  ): CheckScore[] | Promise<CheckScore[]>;
  /** In place of `score`: decides in the pure group step, which has scores but no texts. */
  groupRule?: Each<Settings, GroupStepRule<Prepared>>;

  /** The questions that are the same for every example. An empty list means that it makes them up as it goes. */
  questions?: Each<Settings, readonly Question[]>;
  /** The tags of the questions that it makes up. Under `markers`, a response must not hold them. */
  verdictTags?(settings: Settings): readonly string[];
  /** The calls that it makes if none fails, for `estimate`. By default it asks `questions` about each subject. */
  calls?(subjects: Subject[], prepared: Prepared): PlannedCall[];
  /** The scores that it can give, if narrower than 0 to 1. A failure is worth no less and no more. */
  range?(subject: Subject, prepared: Prepared): PassResult["range"];
  /** The multiplier that `onUnscored: "classic"` takes for a failure. By default 0. */
  classicStandIn?(failure: FailureKind | undefined, expect: "answer" | "refuse", settings: Settings): number;

  /** Its numbers are on the check's `scale`, and not from 0 to 1. */
  onScale?: boolean;
  /** It reads the answer with any end-of-turn token that a decoder left on it, as judges do. */
  verbatim?: boolean;
  /** How the report, the audit and the metrics present it. */
  display?: Each<Settings, StepDisplay>;
  /** All that can change its score, with no keys. By default its options. A stored run resumes only under an equal one. */
  describe?(settings: Settings, options: Record<string, Json>): Json | undefined;
}

export interface GroupStepRule<Prepared = unknown> {
  /** Notes what `apply` needs to know of one rollout. It finds that in `member.passes[name]`. */
  observe?(subject: Subject, prepared: Prepared): Partial<PassResult>;
  /** One finding for each member, in order. */
  apply(members: readonly RolloutScore[]): Finding[];
  /**
   * The checks whose verdicts on `member` are read by `apply` even when that member's own reward is settled.
   * `group` holds every member before any call, and is absent when rollouts are scored one at a time.
   */
  needs?(member: RolloutScore, group?: readonly RolloutScore[]): string[];
}

/** Makes a type of check. Give it to a rubric's `use`, or export it from a module that a reward file's `use` names. */
export function defineCheck<
  const Type extends string,
  Shape extends z.ZodRawShape = Record<never, never>,
  Settings = OptionsOf<Shape>,
  Prepared = Settings,
>(
  definition: CheckType<Shape, Settings, Prepared> & { type: Type },
): CheckType<Shape, Settings, Prepared> & { type: Type } {
  return definition;
}
