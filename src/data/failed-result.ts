import { skipped } from "../reward/passes/skipped.js";
import type { PassResults, RolloutResult } from "../reward/results.js";
import type { Rollout } from "../reward/rollout.js";
import type { Rubric } from "../reward/types.js";

/** The result of a failed generation. `onUnscored` fills in no number: there is no response that it could be for. */
export function failedResult(
  rubric: Rubric,
  { exampleId, info, error }: Pick<Rollout, "exampleId" | "info"> & { error?: string },
): RolloutResult {
  const passes = rubric.passes.map((name) => [name, skipped("nothing was generated")]);
  return {
    exampleId,
    status: "unscored",
    reward: null,
    reason: `Generation failed: ${error}`,
    failure: "error",
    advantage: 0,
    expect: info?.expect ?? "answer",
    passes: Object.fromEntries(passes) as PassResults,
  };
}
