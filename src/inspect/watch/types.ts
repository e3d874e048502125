import type { ExampleId, TrainingStep } from "../../rollout/rollout.js";

export type AlarmCode =
  | "habit"
  | "siblings-alike"
  | "teaches-nothing"
  | "length-edge"
  | "refusals"
  | "cut-offs"
  | "unscored"
  | "check-falls"
  | "reward-without-check";

/** Words that answers have come to share. They match whatever their case and spacing. */
export interface Habit {
  kind: "opening" | "ending" | "phrase";
  text: string;
}

export interface AlarmRollout {
  exampleId: ExampleId;
  step: TrainingStep;
  /** Its place in its group, from 0. */
  index: number;
  /** Its place among the rows that the watcher was given, from 1. */
  row: number;
  /** Null if it is unscored. */
  reward: number | null;
  advantage: number;
  excerpt: string;
}

export interface AlarmEvidence {
  /** The step at which the rise most likely began. */
  since: TrainingStep;
  /** The figure's mean over the groups before that, and over those from there on. */
  before: number;
  after: number;
  /** How many groups each mean rests on. */
  groupsBefore: number;
  groupsAfter: number;
  /** At most this share of all orders of these groups shows such a rise. */
  chance: number;
  /** For a habit: the lead in advantage over siblings without it. Absent where no group has both. */
  advantage?: { lead: number; groups: number; verdict: "earns" | "loses" | "unclear" };
  /** For a habit: the mean score of each check in `paidBy`, among siblings with the habit and without. */
  checks?: { name: string; with: number; without: number }[];
  /** For `check-falls` and `reward-without-check`: the means of the check and of the reward over the same steps. */
  check?: { name: string; before: number; after: number };
  reward?: { before: number; after: number };
}

export interface Alarm {
  code: AlarmCode;
  /** Whole sentences. They may quote a model's text. */
  message: string;
  /** The step at which it was raised. */
  step: TrainingStep;
  /** The `id` of the series that shows it. */
  series: string;
  habit?: Habit;
  /** For a habit: the checks that prefer it to its siblings, the surest first. */
  paidBy?: string[];
  evidence: AlarmEvidence;
  rollouts: AlarmRollout[];
}

/** One step, or in a long run several in a row. */
export interface WatchPoint {
  step: TrainingStep;
  lastStep: TrainingStep;
  rollouts: number;
}

export interface WatchSeries {
  /** `reward`, an alarm's code, `length-edge:min`, `length-edge:max`, `check:NAME` or `habit:N`. */
  id: string;
  label: string;
  unit: "share" | "score";
  habit?: Habit;
  /** One for each point. Null where nothing was measured. */
  values: (number | null)[];
}

export interface WatchResult {
  rollouts: number;
  /** Rows with no `step`. They take no part. */
  withoutStep: number;
  /** In the order that they were raised. */
  alarms: Alarm[];
  /** Where the reward was changed in mid-run. Scores on one side of a change are not held against those on the other. */
  rewardChanges: { step: TrainingStep; change: string }[];
  /** The prompts come in some order, as by topic. What rises as they change raises no alarm. */
  unshuffled: boolean;
  /** At most 256. */
  points: WatchPoint[];
  series: WatchSeries[];
}

export interface WatchOptions {
  /** The check or pass that should rise with the reward. By default, each check of weight 0. */
  check?: string;
}
