import { type RowEntry, stageOf } from "../data/run-index.js";
import { RollgradeError } from "../errors.js";
import type { EvalProgress, EvalRow } from "./types.js";

type Row = Partial<Pick<EvalRow, "reward" | "status" | "error" | "reason">>;

export interface ProgressTracker {
  add(rows: readonly Row[]): void;
  /** Stops a long job as soon as its unscored share can no longer end within `limit`. */
  checkUnscoredShare(limit: number | undefined): void;
}

/** Counts finished rows and tells `onProgress`, first of those that an earlier process finished. */
export function trackProgress(
  total: number,
  onProgress: ((progress: EvalProgress) => void) | undefined,
  earlier: readonly RowEntry[] = [],
): ProgressTracker {
  const counts = { failed: 0, generated: 0, unscored: 0, scored: 0 };
  let rewards = 0;
  let reason = "Retry them, or raise the limit.";
  const snapshot = (): EvalProgress => ({
    done: counts.failed + counts.generated + counts.unscored + counts.scored,
    total,
    unscored: counts.unscored,
    errors: counts.failed,
    meanReward: counts.scored > 0 ? rewards / counts.scored : null,
  });
  const count = (rows: readonly Pick<RowEntry, "stage" | "reward">[]): void => {
    for (const { stage, reward } of rows) {
      counts[stage]++;
      if (stage === "scored") rewards += reward ?? 0;
    }
    onProgress?.(snapshot());
  };
  count(earlier);
  return {
    add(rows) {
      reason = rows.find((row) => stageOf(row) === "unscored")?.reason ?? reason;
      count(rows.map((row) => ({ stage: stageOf(row), reward: row.reward ?? null })));
    },
    checkUnscoredShare(limit = 1) {
      const generated = total - counts.failed;
      if (counts.unscored === 0 || counts.unscored / generated <= limit) return;
      throw new RollgradeError(
        `${counts.unscored} of ${generated} rollouts are unscored, more than maxUnscoredShare allows. ${reason}`,
      );
    },
  };
}
