import type { Span } from "../detect/index.js";
import type { FailureKind, VerdictEvidence } from "../judge/types.js";
import type { Spend } from "../model/budget.js";
import type { ExampleId } from "./rollout.js";

/** One factor of a reward, with its evidence. */
export interface PassResult extends VerdictEvidence {
  status: "done" | "skipped" | "failed";
  /** Words for `length`, 0 or 1 for `markers`, the share for `listMajority`, a judge's verdict. Null unless done. */
  value: number | null;
  /** 1 when skipped, null when failed. */
  multiplier: number | null;
  /** Why it was skipped, failed, or settled without a call. */
  reason?: string;
  failure?: FailureKind;
  /** What a detector found. Spans index the rollout's response, reasoning included. */
  found?: boolean;
  kinds?: string[];
  spans?: Span[];
  /** For `length`: the requirement's name, and its full-credit band if it has one. */
  requirement?: string;
  band?: { min: number; max: number };
}

type BuiltInPass = "length" | "adherence" | "markers" | "refusal" | "coherency" | "listMajority";

/** Keyed by pass name, in the rubric's order. A pass that the rubric drops is absent. */
export type PassResults = Record<BuiltInPass, PassResult> & Record<string, PassResult>;

/** What the per-rollout step gives and the group step takes. Plain JSON. */
export interface RolloutScore {
  exampleId: ExampleId;
  status: "scored" | "unscored";
  /** The product of the passes' multipliers. Null when unscored, unless a number was filled in. */
  reward: number | null;
  reason?: string;
  failure?: FailureKind;
  expect: "answer" | "refuse";
  passes: PassResults;
  /** Where the answer lies in the response, if reasoning was split off. */
  answerSpan?: { start: number; end: number };
  /** The answer itself, only where it is no single slice of the response. Spans then index this text. */
  splicedAnswer?: string;
  /** Absent when no judge call was made. */
  spend?: Spend;
}

export interface RolloutResult extends RolloutScore {
  advantage: number;
}

export interface GroupResult {
  exampleId: ExampleId;
  /** Positions of the group's rollouts in the input. */
  indices: number[];
  size: number;
  scored: number;
  /** Null where the list step does not apply. */
  listShare: number | null;
  penalised: boolean;
  teachesNothing: boolean;
  teachesNothingBecause?: "equal-rewards" | "all-listed" | "too-few-scored";
  meanReward: number | null;
}

export interface PassSummary {
  done: number;
  skipped: number;
  failed: number;
  /** Means over the rollouts where the pass was done. */
  meanValue: number | null;
  meanMultiplier: number | null;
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
export interface ScoreOutput {
  rewards: (number | null)[];
  advantages: number[];
  results: RolloutResult[];
  groups: GroupResult[];
  summary: Summary;
}
