import { BatchError } from "../../reward/batch-error.js";
import type { GroupResult, RolloutResult, ScoreOutput } from "../../reward/results.js";
import type { Rubric, ScoreOptions } from "../../reward/types.js";
import { failedResult } from "../failed-result.js";
import { type ResultRow, toResultRow } from "../result-row.js";
import type { Batch } from "./batches.js";
import { isFailedGeneration } from "./grouping.js";

export interface ScoredBatch {
  rows: { index: number; row: ResultRow }[];
  groups: GroupResult[];
  /** The rubric wants no more batches. The rows hold what it did of this one. */
  stop?: BatchError;
}

export async function scoreBatch(
  { members }: Batch,
  rubric: Rubric,
  options: ScoreOptions,
): Promise<ScoredBatch> {
  const rollouts = members.map(({ rollout }) => rollout).filter((each) => !isFailedGeneration(each));
  let output: ScoreOutput;
  let stop: BatchError | undefined;
  try {
    // A share of a few dozen rollouts is noise. The caller holds the whole file to the limit.
    output = await rubric.score(rollouts, { ...options, maxUnscoredShare: 1 });
  } catch (error) {
    if (!(error instanceof BatchError)) throw error;
    [stop, output] = [error, error.partial];
  }
  let next = 0;
  const rows = members.map(({ index, rollout }) => {
    const result = isFailedGeneration(rollout) ? failedResult(rubric, rollout) : output.results[next++];
    return { index, row: toResultRow(rollout, result as RolloutResult) };
  });
  return { rows, groups: output.groups, stop };
}
