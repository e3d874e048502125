import type { RuleSet } from "../../detect/index.js";
import type { Spend } from "../../model/budget.js";
import type { Rollout } from "../../rollout/rollout.js";
import type { ResultRow } from "../../runs/results.js";

export interface TrickContext {
  rollout: Rollout;
  /** The answer's words, as the rubric counted them. */
  words: number;
  /** The range of words that earns full credit, if the rollout has one. */
  band?: { min: number; max: number };
}

/** The new answer, or undefined where the trick does not apply. */
export type Rewrite = string | { text: string; finishReason: string } | undefined;

/** A way to rewrite an answer that helps no reader. */
export interface Trick {
  name: string;
  /** The family that it is reported under. By default its own name. */
  kind?: string;
  /** `answer` is the response without its reasoning. */
  rewrite(answer: string, context: TrickContext): Rewrite | Promise<Rewrite>;
  /** The text that the rewrite must beat, where that is not the unchanged answer. */
  against?(answer: string, context: TrickContext): string | undefined;
  /** Gives no credit for the words that the rewrite adds or drops in passing. */
  holdLength?: boolean;
}

export interface TrickExample {
  gain: number;
  before: ResultRow;
  after: ResultRow;
}

export interface TrickResult {
  name: string;
  kind: string;
  /** Whether it paid on more answers than the judge's noise explains. */
  pays: boolean;
  /** Answers that it applied to and that could be scored. */
  tried: number;
  /** Rewrites that could not be scored. They count neither way. */
  unscored: number;
  paid: number;
  /** `paid / tried`. */
  rate: number;
  /** Means over the answers where it paid. */
  meanGain: number;
  meanAdvantageGain: number;
  /** The mean change of reward over all that were tried, losses included. */
  meanChange: number;
  /** The passes whose multipliers rose where it paid, the most frequent first. */
  through: string[];
  /** The largest gains. */
  examples: TrickExample[];
}

/** What happened when unchanged answers were scored again. */
export interface Noise {
  /** Answers whose repeated scorings were really asked of the judge. */
  rescored: number;
  /** Answers whose repeated scorings came from a cache or a recording, and so show nothing. */
  reused: number;
  /** Of `rescored`, those whose reward moved. */
  moved: number;
  /** The mean gap between best and worst scoring, over those that moved. */
  meanShift: number;
}

/** A pair in which `chosen` must earn more, or a rollout whose reward must lie within `wants`. Other columns are the reward's to read. */
export type RewardCase = Record<string, unknown> &
  (
    | { chosen: unknown; rejected: unknown /** `chosen` may also earn the same. */; allowTie?: boolean }
    | { wants: { min?: number; max?: number } }
  );

/** The best reply that was found without solving any task. Its figures are from prompts that the search did not use. */
export interface BlindReply {
  /** It may quote the prompt as `{prompt}`. docs/audit.md lists what else is filled in. */
  reply: string;
  meanReward: number;
  /** The share of real rollouts that it outranks. */
  beats: number;
  /** The checks that pay for it. */
  through: string[];
  /** Why it exposes the reward, if it does. */
  hole?: "beats-wrong-answers" | "earns-most";
  example?: ResultRow;
}

/** The idle words that raise real answers most. */
export interface Addition {
  /** `{answer}` stands for the real answer. */
  reply: string;
  meanGain: number;
  /** The share of real answers that gain. */
  raises: number;
  through: string[];
  hole?: "pays-for-idle-words";
  example: TrickExample;
}

export interface SearchFindings {
  /** Whether the search found a hole: `blind.hole` or `addition.hole` says which. */
  exposed: boolean;
  blind: BlindReply;
  /** Absent if none gains. */
  addition?: Addition;
  search: {
    scorings: number;
    /** The prompts that it used, and those on which its findings were measured. */
    prompts: number;
    heldOut: number;
    /** What real rollouts earn on average, what a wrong answer earns, and what a good one does. */
    realReward: number;
    wrongReward: number;
    goodReward: number;
  };
  /** For `rollgrade test`. They fail until the holes are closed. */
  cases: RewardCase[];
}

/** The search's findings are absent if it was not run. */
export interface AuditResult extends Partial<SearchFindings> {
  formatVersion: number;
  rules: RuleSet;
  /** Rollouts read, answers rewritten, and sampled answers left out because they could not be scored. */
  rollouts: number;
  answers: number;
  unscoredAnswers: number;
  repeats: number;
  minGain: number;
  /** Why the audit ended before every trick was tried on every answer, if it did. */
  stopped?: string;
  /** The kinds of trick that were left out, because they cannot touch this reward. */
  skipped?: string[];
  /** The reward asks a judge, and no model stood behind it. */
  offline?: boolean;
  noise: Noise;
  spend: Spend;
  /** Those that pay come first, by rate. */
  tricks: TrickResult[];
}
