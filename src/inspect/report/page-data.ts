// What the page is given. The browser code imports only types from here.
import type { Span } from "../../detect/index.js";
import type { Range } from "../../reward/check-type.js";
import type { PassResult, Summary } from "../../reward/results.js";
import type { Difficulty } from "../../runs/difficulty.js";
import type { Addition, AuditResult, BlindReply, TrickResult } from "../audit/types.js";
import type { WatchResult } from "../watch/types.js";

export interface Turn {
  role: string;
  text: string;
  /** The tool that the turn calls, with its arguments as the text, or under the role `tool` whose result it is. */
  tool?: string;
  /** Which of the conversation's calls that is, from 1, where there are several. */
  call?: number;
  /** The result is flagged as an error. */
  failed?: boolean;
}

export interface PassView
  extends Pick<
    PassResult,
    | "status"
    | "multiplier"
    | "score"
    | "scaled"
    | "weight"
    | "code"
    | "reason"
    | "rationale"
    | "raw"
    | "criteria"
  > {
  name: string;
  label?: string;
  /** For a weighted check: its share of the reward. */
  part?: number;
  /** What it saw, in words. */
  finding: string;
  /** Why it cost reward, as a sentence, where its number does not say. */
  why?: string;
  /** They index the view's `answer`, and their kind is the class of their highlight. */
  spans?: Span[];
  /** What it found outside the answer. */
  excerpt?: string;
}

export interface RolloutView {
  /** Its place among the run's rows, from 1. */
  row: number;
  scored: boolean;
  reward: number | null;
  advantage: number;
  reason?: string;
  unfinished?: "empty" | "cut-off";
  /** The reward is the sum of its passes' parts, and no product. */
  summed?: boolean;
  model?: string;
  /** The finish reason, if it means that the response was cut off. */
  cutOff?: string;
  /** The prompt. */
  turns: Turn[];
  /** The completion's turns before the answer, and its tool calls and results after it. */
  before?: Turn[];
  after?: Turn[];
  answer: string;
  /** The result was saved without its rollout. */
  textless?: boolean;
  /** Characters at the answer's start, and at its end, that are left out of the page. */
  skipped?: number;
  clipped?: number;
  /** In an audit, the stretches of `answer` that differ from the other side's. One may be empty. */
  changed?: Span[];
  reasoning?: string;
  passes: PassView[];
  /** The parts of the run that it is in, as `PARTS` names them, and the series of the habits that it has. */
  parts?: string[];
  /** Its side, where a refusal outranks a sibling that is an answer, or that may be one. */
  upset?: "refusal" | "answer" | "zero";
}

/** One of the page's own filters, or one that `findFlags` names. */
export type GroupFlag = string;

export interface GroupView {
  exampleId: string | number;
  step?: string | number;
  expect: "answer" | "refuse";
  /** As the row has it. */
  reference?: unknown;
  /** Its values in the columns that the run is broken down by. */
  columns?: Record<string, string>;
  meanReward: number | null;
  /** The best reward less the worst. */
  spread: number;
  flags: GroupFlag[];
  rollouts: RolloutView[];
  /** Members left out of the page. */
  omitted: number;
}

export interface ReportWarning {
  title: string;
  detail: string;
  /** The filter that shows the groups concerned. */
  show?: GroupFlag;
}

/** Means over some of a run's rollouts. Null where none of them has the figure. */
export interface Slice {
  label: string;
  rollouts: number;
  reward: number | null;
  words: number | null;
  unscored: number | null;
  refusing: number | null;
  /** The share of rollouts with each thing that a pass finds, by its noun. */
  shares: Record<string, number>;
  /** The mean of each check, on its own scale. */
  checks: Record<string, number>;
}

/** A point of a chart over steps. It pools those from `step` to `lastStep`. */
export interface StepSlice extends Slice {
  step: number;
  lastStep: number;
}

export interface Loss {
  pass: string;
  label?: string;
  note?: string;
  /** Reward lost here, as a mean over scored rollouts. Unless the reward is a sum, these and its mean add up to 1. */
  lost: number;
  /** For a weighted check: its mean share of the reward. */
  part?: number;
  rollouts: number;
}

export interface Histogram {
  from: number;
  binWidth: number;
  /** The last bin also holds everything above it. */
  counts: number[];
}

export interface LengthChart extends Histogram {
  requirement: string;
  band?: { min: number; max: number };
  under: number;
  within: number;
  over: number;
}

export interface RunView {
  name: string;
  summary: Summary;
  range: Range;
  /** Its rewards are sums in a user's own units. */
  summed: boolean;
  checks: { name: string; label?: string; finds?: string }[];
  /** The nouns of what its passes find. */
  finds: string[];
  /** How many of its examples no rollout solves, all do, or some. */
  difficulty: Record<Difficulty, number>;
  overall: Slice;
  unscored: { kind: string; count: number; example?: string }[];
  warnings: ReportWarning[];
  rewards: Histogram;
  losses: Loss[];
  lengths: LengthChart[];
  breakdowns: { by: string; slices: Slice[] }[];
  steps: StepSlice[];
  /** How many of the whole run's groups have each flag. */
  flagged: Partial<Record<GroupFlag, number>>;
  groups: GroupView[];
  watch: WatchResult;
}

/** A pair of rollouts, by their rows in the first and the second run. */
export interface Mover {
  rows: [number, number];
  change: number;
}

export interface Comparison {
  paired: number;
  /** Pairs whose answers are the same text. */
  sameText: number;
  rose: number;
  fell: number;
  /** What training would do differently, over the groups whose paired rollouts have the same texts. */
  training: {
    groups: number;
    /** Groups in which two siblings have changed places, and the others in which a tie was made or broken. */
    reordered: number;
    retied: number;
    /** Advantages that went from above 0 to below or back, and those that went to 0 or from it. */
    signChanges: number;
    zeroChanges: number;
    /** The largest change first. */
    flipped: Mover[];
  };
  movers: Mover[];
}

export interface TrickView extends Omit<TrickResult, "examples"> {
  examples: { exampleId: string | number; gain: number; before: RolloutView; after: RolloutView }[];
}

export interface AuditView extends Omit<AuditResult, "tricks" | "blind" | "addition" | "cases"> {
  blind?: Omit<BlindReply, "example"> & { example?: RolloutView };
  addition?: Omit<Addition, "example"> & { example: TrickView["examples"][number] };
  tricks: TrickView[];
  warnings: ReportWarning[];
}

export interface PageData {
  title: string;
  runs: RunView[];
  comparison?: Comparison;
  audit?: AuditView;
}
