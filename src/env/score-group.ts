import { failedResult } from "../data/failed-result.js";
import { toResultRow } from "../data/result-row.js";
import { BatchError } from "../reward/batch-error.js";
import type { RolloutResult, RolloutScore } from "../reward/results.js";
import type { Rubric } from "../reward/types.js";
import { hasFailed } from "./generate-groups.js";
import type { EvalRow, FailedRollout, GeneratedRollout, ScoredGroup } from "./types.js";

export interface ScoredMember {
  rollout: GeneratedRollout;
  score: RolloutScore;
}

/** The per-rollout step. It needs no siblings, so the judge can start while they are being generated. */
export async function scoreMember(
  rubric: Rubric,
  rollout: GeneratedRollout,
  signal: AbortSignal,
): Promise<ScoredMember> {
  try {
    return { rollout, score: await rubric.scoreRollout(rollout, { signal }) };
  } catch (error) {
    if (!(error instanceof BatchError)) throw error;
    // Its own message counts a batch of one.
    throw new BatchError(error.kind, error.partial.results[0]?.reason ?? error.message, error.partial);
  }
}

/** The group step, over the members that were generated. */
export function scoreGroup(rubric: Rubric, members: readonly (ScoredMember | FailedRollout)[]): ScoredGroup {
  const scores = members.flatMap((member) => (hasFailed(member) ? [] : member.score));
  const { results, groups } = rubric.scoreGroups(scores);
  const indices: number[] = [];
  const rows = members.map((member, position) => {
    if (hasFailed(member)) return toResultRow(member, failedResult(rubric, member)) as EvalRow;
    const result = results[indices.push(position) - 1] as RolloutResult;
    return toResultRow(member.rollout, result) as EvalRow;
  });
  const group = groups[0] ? { ...groups[0], indices } : null;
  return { exampleId: (rows[0] as EvalRow).exampleId, results: rows, group };
}
