// What a rubric offers. engine.ts makes one from a plan.

import { z } from "zod";
import type { RuleSet } from "../detect/index.js";
import type { CallEstimate } from "../judge/types.js";
import type { Rollout, RolloutInput, TrainingStep } from "../rollout/rollout.js";
import type { Advantage } from "./advantages.js";
import type { GroupResult, RolloutResult, RolloutScore, ScoreOutput, StepDisplay } from "./results.js";

export interface Progress {
  done: number;
  total: number;
  unscored: number;
  judgeCalls: number;
}

/** What `onUnscored` may do with a rollout whose verdict could not be had. */
export type OnUnscored = "null" | "throw" | "mean" | "classic" | number;

export interface GroupStepOptions {
  /** False leaves out all that needs the siblings, for rollouts whose siblings are unknown. */
  groupRules?: boolean;
  /** Overrides the rubric's own setting. */
  onUnscored?: OnUnscored;
  /** Overrides the rubric's own setting for this batch. */
  maxUnscoredShare?: number;
  /** For a trainer that cannot take null: a reward that would be null is the mean of its scored siblings, if any. */
  requireNumbers?: boolean;
}

export interface ScoreOptions extends Omit<GroupStepOptions, "onUnscored"> {
  /** The training step of the rollouts that name none themselves. */
  step?: TrainingStep;
  /** False keeps this batch out of the rubric's log. */
  log?: boolean;
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
  /** Above 0, the judge is asked afresh, past any cache: each number is another sample of its noise. */
  sample?: number;
  /** Has each group's per-rollout step done elsewhere, such as by a worker's `scoreMembers` with these `options`. */
  via?: (
    group: Rollout[],
    signal: AbortSignal,
    options: Pick<MembersOptions, "sample" | "groupRules" | "earlier">,
  ) => Promise<RolloutScore[]>;
}

export type RolloutStepOptions = Pick<ScoreOptions, "signal" | "sample" | "onProgress">;

export interface MembersOptions extends RolloutStepOptions, Pick<ScoreOptions, "groupRules" | "via"> {
  /** Scores that the rollouts have from this rubric, by position. For those, only checks that read the group are run. */
  earlier?: readonly (RolloutScore | null | undefined)[];
  /** Told of each score as soon as it is known. */
  onScore?: (score: RolloutScore) => void;
}

/** `Known` names the passes that every result is sure to have. */
export interface Rubric<Known extends string = never> {
  readonly rules: RuleSet;
  /** The names of the passes and group rules in use, in order. */
  readonly passes: readonly string[];
  /** What each of them says of itself, for those that say anything. */
  readonly displays: Readonly<Record<string, StepDisplay>>;
  /** Whether a check reads the texts of a whole group, so that `scoreRollout` cannot finish a rollout. */
  readonly readsGroups: boolean;
  readonly concurrency: number;
  readonly onUnscored: OnUnscored;
  readonly advantage: Advantage;
  readonly maxUnscoredShare?: number;
  /** The least and the most reward that it can give. An end is infinite under `scale: "any"` in a sum. */
  readonly range: { min: number; max: number };
  /** The weight of each check that has a part in the reward. */
  readonly weights: Readonly<Record<string, number>>;
  /** The folder in which `score`, or a server, keeps every batch. */
  readonly log?: string;
  /** Both steps. Throws a BatchError, which carries the results so far, when a batch must stop. */
  score(rollouts: readonly RolloutInput[], options?: ScoreOptions): Promise<ScoreOutput<Known>>;
  /** The per-rollout step alone. */
  scoreRollout(rollout: RolloutInput, options?: RolloutStepOptions): Promise<RolloutScore<Known>>;
  /** The per-rollout step for whole groups. Knowing the siblings can spare calls that `scoreRollout` must make. */
  scoreMembers(rollouts: readonly RolloutInput[], options?: MembersOptions): Promise<RolloutScore<Known>[]>;
  /** The per-rollout step with no call, for a sibling that cannot be waited for: verdicts that it needs fail. */
  scoreUnjudged(rollout: RolloutInput): RolloutScore<Known>;
  /** The pure group step alone: group rules, filling in, advantages. Finished results can be given again. */
  scoreGroups(scores: readonly RolloutScore[], options?: GroupStepOptions): ScoreOutput<Known>;
  /** The same for the members of one group, with no summary and no limit on the unscored. */
  finishGroup(
    scores: readonly RolloutScore[],
    options?: GroupStepOptions,
  ): { results: RolloutResult[]; group?: GroupResult };
  /** Loads what the checks need and tries their services, such as a sandbox. The first batch does so otherwise. */
  ready(): Promise<void>;
  /** The rollout that scoring reads from this row. It throws as `check` does. */
  read(row: unknown, label?: string): Rollout;
  /** Throws the InputError that scoring this rollout would, at no cost. `label` starts the field's path. */
  check(rollout: unknown, label?: string): asserts rollout is Rollout;
  /** The most that these rollouts can need if no call fails. Makes no call. */
  estimate(rollouts: readonly RolloutInput[]): CallEstimate & { cost?: number };
  /** Every setting that can change a reward, as plain JSON with no keys. */
  describe(): Record<string, unknown>;
}

export const rubricSchema = z.custom<Rubric>(
  (value) => typeof (value as Partial<Rubric> | null | undefined)?.scoreGroups === "function",
  "expected a rubric from createRubric",
);
