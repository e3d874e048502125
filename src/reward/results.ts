import type { Span } from "../detect/index.js";
import type { Warning } from "../errors.js";
import type { FailureKind, VerdictEvidence } from "../judge/types.js";
import type { Spend } from "../model/budget.js";
import type { ExampleId, TrainingStep } from "../rollout/rollout.js";

/** How the report, the audit, `calibrate` and the metrics present a step. */
export interface StepDisplay {
  /** Its name in words. */
  label?: string;
  /** A sentence for the chart of where reward is lost. */
  note?: string;
  /** What to try if it gives most of a batch 0. */
  cure?: string;
  /** It is no mistake if it runs on no rollout of a batch. */
  optional?: boolean;
  /** The range of its `value`. By default, its question's scale. */
  scale?: { min: number; max: number };
  /** What its `found` means, as a noun: "list". It gets a filter, a share, a trend and a metric. */
  finds?: string;
  /** What its `value` is: the answer's words, how far it declines, the share of its group that has what it finds, or a rank among its siblings. */
  measures?: "words" | "refusal" | "groupShare" | "rank";
  /** The two classes that people would label, and the least `value` of the positive one. */
  classes?: {
    positive: string;
    negative: string;
    threshold: number;
    otherNames?: { positive: string[]; negative: string[] };
  };
}

export type Range = { min: number; max: number };

export type OutcomeCode =
  /** Skipped: its `when` or its `prepare` leaves the example out. */
  | "not-chosen"
  | "not-applicable"
  /** Skipped once it had seen the response. If it scores a sibling, that counts as the response's own fault. */
  | "opted-out"
  /** Skipped: it could not change a reward. */
  | "not-needed"
  /** Skipped: it needs the whole group, or the group step, and has not had that. */
  | "needs-group"
  /** The example lacks what it needs. It is skipped if the check is optional, and has failed otherwise. */
  | "missing-input"
  /** Failed: its number is off its scale, which is a mistake in the reward. */
  | "off-scale"
  /** Failed through the response's own fault, so it counts at its worst score. */
  | "own-fault"
  /** Failed, and its `onError` says that this is never the response's fault. */
  | "excused"
  /** Threw at once, again and again, before any rollout had passed. It is the response's own fault if a sibling passes. */
  | "keeps-failing"
  /** Done: the response refuses a prompt that should be answered, or is incoherent. */
  | "refuses"
  | "incoherent";

/** One factor of a reward, with its evidence. */
export interface PassResult extends VerdictEvidence {
  status: "done" | "skipped" | "failed";
  /** What it measured, such as a count of words or a judge's verdict. Null unless done. */
  value: number | null;
  /** 1 when skipped. Null when failed, unless the failure counts at its worst. */
  multiplier: number | null;
  /** What a check or a weighted step gave, in 0..1. A weighted step's multiplier is 1: it counts through `weighted`. */
  score?: number;
  weight?: number;
  /** For a check with a `scale`: its score on that scale, which is what a sum takes. */
  scaled?: number;
  /** What the combiner needs to know of it besides its number. Code reads this, and never `reason`. */
  code?: OutcomeCode;
  /** Why it was skipped, failed, or settled without a call. */
  reason?: string;
  failure?: FailureKind;
  /** Where it has failed: the scores that it could have given, and the code that goes with the lowest. */
  range?: Range & { code?: OutcomeCode };
  /** What a detector found. Spans index the rollout's response, reasoning included. */
  found?: boolean;
  kinds?: string[];
  spans?: Span[];
  /** The text of the first span, where it gave 0. */
  excerpt?: string;
  /** For a checklist, or a check of several instructions: the verdict on each. */
  criteria?: { text: string; score: number; points?: number; reason?: string; asked?: string }[];
  /** For `length`: the requirement's name, and its full-credit band if it has one. */
  requirement?: string;
  band?: { min: number; max: number };
  /** What it was before the group step, where that has written over some of it. */
  observed?: PassResult;
  /** On finished results, unless it is one that the stored format implies. */
  display?: StepDisplay;
}

/** Keyed by the checks' names, in the rubric's order. Those in `Known` are sure to be there. */
export type PassResults<Known extends string = never> = Record<Known, PassResult> &
  Record<string, PassResult>;

/** What the per-rollout step gives and the group step takes. Plain JSON. */
export interface RolloutScore<Known extends string = never> {
  exampleId: ExampleId;
  /** The rollout's training step, if it has one. */
  step?: TrainingStep;
  status: "scored" | "unscored";
  /** Null when unscored, unless what is known of it, or `onUnscored`, gives it a number. */
  reward: number | null;
  /** Each weighted check's share of the reward. They add up to it. */
  parts?: Record<string, number>;
  /** Why it is unscored, or what failed or was unfinished though it is scored. */
  reason?: string;
  failure?: FailureKind;
  expect: "answer" | "refuse";
  /** The response is empty or was cut off, and the reward is the least there is, or null, whatever its passes gave. */
  unfinished?: "empty" | "cut-off";
  passes: PassResults<Known>;
  /** Where the answer lies in the response, if reasoning was split off. */
  answerSpan?: { start: number; end: number };
  /** The answer itself, only where it is no single slice of the response. Spans then index this text. */
  splicedAnswer?: string;
  /** Absent when no judge call was made. */
  spend?: Spend;
  /** What looked mistaken while this rollout was scored. The output gathers these. */
  rewardWarnings?: Warning[];
}

export interface RolloutResult<Known extends string = never> extends RolloutScore<Known> {
  advantage: number;
}

export interface GroupResult {
  exampleId: ExampleId;
  step?: TrainingStep;
  /** Positions of the group's rollouts in the input. */
  indices: number[];
  size: number;
  scored: number;
  /** Null where the list step does not apply. */
  listShare: number | null;
  penalised: boolean;
  /** Every member has a list, so the penalty cannot push against lists. */
  allListed?: boolean;
  /** All its advantages are 0. */
  teachesNothing: boolean;
  teachesNothingBecause?: "equal-rewards" | "too-few-scored";
  meanReward: number | null;
}

export interface PassSummary {
  done: number;
  skipped: number;
  failed: number;
  /** Means over the rollouts where the pass was done. */
  meanValue: number | null;
  meanMultiplier: number | null;
  meanScore?: number;
}

export interface Summary {
  rollouts: number;
  scored: number;
  unscored: number;
  /** Over scored rollouts. */
  meanReward: number | null;
  groups: number;
  groupsPenalised: number;
  groupsTeachingNothing: number;
  passes: Record<string, PassSummary>;
  /** Unscored rollouts by kind of failure. */
  unscoredReasons: Record<string, number>;
  judge: Spend & { reusedVerdicts: number };
}

/** `rewards`, `advantages` and `results` are in input order; `groups` in order of first appearance. */
export interface ScoreOutput<Known extends string = never> {
  rewards: (number | null)[];
  advantages: number[];
  results: RolloutResult<Known>[];
  groups: GroupResult[];
  summary: Summary;
  warnings: Warning[];
  /** Flat numbers for a training log. */
  metrics: Record<string, number>;
}

/** Starts the reason of a rollout whose generation failed. No pass's name has a space, so no other reason does. */
export const GENERATION_FAILED = "Generation failed: ";

/** Such a rollout is unscored, and takes no part in its group. */
export function isFailedGeneration({ reason }: Pick<RolloutScore, "reason">): boolean {
  return reason?.startsWith(GENERATION_FAILED) === true;
}

/** The name of the first pass whose display says that it measures this. */
export function passThatMeasures(
  what: NonNullable<StepDisplay["measures"]>,
  passes: Record<string, PassResult>,
  displays: Readonly<Record<string, StepDisplay>>,
): string | undefined {
  return Object.keys(passes).find((name) => (passes[name]?.display ?? displays[name])?.measures === what);
}

/** The number to log for a pass. A weighted pass's multiplier is always 1, so it gives its score. */
export function figureOf({ weight, multiplier, score }: PassResult): number | null {
  return weight === undefined ? multiplier : (score ?? null);
}
