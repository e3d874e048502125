import type { RolloutResult } from "../reward/results.js";
import type { Rollout } from "../reward/rollout.js";

export const RESULT_FORMAT_VERSION = 1;

/** One line of a results file: a rollout, its result, and whatever other columns it came with. */
export interface ResultRow extends RolloutResult, Rollout {
  formatVersion: number;
  /** Set on a row whose generation failed. It is unscored and outside its group's statistics. */
  error?: string;
  [column: string]: unknown;
}

export function toResultRow(rollout: Rollout, result: RolloutResult): ResultRow {
  // A row that is scored again must not keep any part of its earlier result.
  const { reason, failure, answerSpan, splicedAnswer, spend, ...kept } = rollout as Rollout &
    Partial<RolloutResult>;
  return { formatVersion: RESULT_FORMAT_VERSION, ...kept, ...result };
}
