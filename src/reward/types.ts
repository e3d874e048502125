import type { RuleSet } from "../detect/index.js";
import type { CallEstimate, Question, Transcript } from "../judge/types.js";
import type { PassResult, RolloutScore, ScoreOutput } from "./results.js";
import type { Rollout, RolloutInfo } from "./rollout.js";

/** One rollout, made ready for passes to read. */
export interface Subject {
  rollout: Rollout;
  info: RolloutInfo;
  /** The response without its reasoning. */
  answer: string;
  transcript: Transcript;
}

/** A multiplier in 0..1 with any evidence. Spans index `subject.answer`. */
export type Finding = Partial<Omit<PassResult, "multiplier">> & { multiplier: number };

/** A pass that needs no judge. All of these run before any call is paid for. */
export interface DetectorPass {
  name: string;
  detect(subject: Subject): Finding;
  /** Throws an InputError, with a `field`, for a rollout that this pass cannot score. */
  check?(rollout: Rollout): void;
}

/** A pass that puts one question to the judge. */
export interface JudgePass {
  name: string;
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
export interface GroupRule {
  name: string;
  /** Notes what the rule needs to know of one rollout; `apply` finds it in `member.passes[name]`. */
  observe?(subject: Subject): Partial<PassResult>;
  /** One finding per member, in order. */
  apply(members: readonly RolloutScore[]): Finding[];
  /**
   * The passes whose verdicts on `member` the rule reads even when that member's own reward is settled.
   * `group` holds every member before any call, and is absent when rollouts are scored one at a time.
   */
  needs?(member: RolloutScore, group?: readonly RolloutScore[]): string[];
}

export interface Progress {
  done: number;
  total: number;
  unscored: number;
  judgeCalls: number;
}

export interface ScoreOptions {
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
  /** Overrides the rubric's own setting for this batch. */
  maxUnscoredShare?: number;
  /** Above 0, the judge is asked afresh, past any cache: each number is another sample of its noise. */
  sample?: number;
  /** Has each group's per-rollout step done elsewhere, such as by a worker's `scoreMembers`. */
  via?: (group: Rollout[], signal: AbortSignal) => Promise<RolloutScore[]>;
}

export type RolloutStepOptions = Pick<ScoreOptions, "signal" | "sample" | "onProgress">;

/** What `onUnscored` may do with a rollout whose verdict could not be had. */
export type OnUnscored = "null" | "throw" | "mean" | "classic" | number;

export interface GroupStepOptions {
  /** False leaves the group rules out, for rollouts whose siblings are unknown. */
  groupRules?: boolean;
  /** Overrides the rubric's own setting. */
  onUnscored?: OnUnscored;
}

export interface Rubric {
  readonly rules: RuleSet;
  /** The names of the passes and group rules in use, in order. */
  readonly passes: readonly string[];
  readonly concurrency: number;
  readonly maxUnscoredShare?: number;
  /** Both steps. Throws a BatchError, which carries the results so far, when a batch must stop. */
  score(rollouts: readonly Rollout[], options?: ScoreOptions): Promise<ScoreOutput>;
  /** The per-rollout step alone. */
  scoreRollout(rollout: Rollout, options?: RolloutStepOptions): Promise<RolloutScore>;
  /** The per-rollout step for whole groups. Knowing the siblings can spare calls that `scoreRollout` must make. */
  scoreMembers(rollouts: readonly Rollout[], options?: RolloutStepOptions): Promise<RolloutScore[]>;
  /** The per-rollout step with no call, for a sibling that cannot be waited for: verdicts that it needs fail. */
  scoreUnjudged(rollout: Rollout): RolloutScore;
  /** The pure group step alone: group rules, filling in, advantages. Finished results can be given again. */
  scoreGroups(scores: readonly RolloutScore[], options?: GroupStepOptions): ScoreOutput;
  /** Throws the InputError that scoring this rollout would, at no cost. `label` starts the field's path. */
  check(rollout: unknown, label?: string): asserts rollout is Rollout;
  /** The most that these rollouts can need if no call fails. Makes no call. */
  estimate(rollouts: readonly Rollout[]): CallEstimate & { cost?: number };
  /** Every setting that can change a reward, as plain JSON with no keys. */
  describe(): Record<string, unknown>;
}
