import type { Warning } from "../../errors.js";
import type { ChatMessage } from "../../model/types.js";
import type { ExampleId, RolloutInfo } from "../../rollout/rollout.js";

export interface CaseResult {
  question: string;
  what: string;
  /** The verdicts that are right. Absent for a question of the user's own, whose verdict need only be readable. */
  expected?: { min: number; max: number };
  verdict: number | null;
  /** Why there is no verdict. */
  reason?: string;
}

export interface JudgeCheck {
  /** `judge`, or the names of the passes that ask it. */
  name: string;
  /** The kind of server, where the judge has one. */
  dialect?: string;
  /** How its requests had to be changed, such as by dropping a field. */
  changes: string[];
  /** Retries and re-asks included. */
  calls: number;
  /** The median time to a verdict on a short text. */
  latencyMs?: number;
  cases: CaseResult[];
  /** `unknown` where the server's token counts cannot tell. Absent if the judge failed before it could be tried. */
  longText?: { words: number; outcome: "whole" | "cut" | "refused" | "unknown" };
}

/** One row of the file as a check sees it. */
export interface RowCheck {
  exampleId: ExampleId;
  messages: ChatMessage[];
  /** The response without its reasoning. */
  answer: string;
  /** How many characters were split off as reasoning. */
  reasoningLength: number;
  info: RolloutInfo;
  /** Absent if the rows could not be scored. */
  reward?: number | null;
  reason?: string;
}

/** What one of the reward's checks made of the rows that were scored. */
export interface CheckTrial {
  name: string;
  scored: number;
  skipped: number;
  failed: number;
  /** Its scores, or for a pass that has none its multipliers. Absent if it scored no row. */
  scores?: { min: number; mean: number; max: number };
  /** Why it first failed, or else why it was first skipped. */
  reason?: string;
}

export interface SetupCheck {
  /** True when there are no problems. */
  fit: boolean;
  /** Why the set-up is not fit to train on, each with its cure. */
  problems: Warning[];
  warnings: Warning[];
  judges: JudgeCheck[];
  /** The names of the reward's checks. */
  checks: string[];
  /** With a file: how many rollouts it has, the first few, and how each check did. */
  file?: { rollouts: number; rows: RowCheck[]; trials: CheckTrial[] };
}
