import type { ExampleId } from "../reward/rollout.js";
import { digest } from "./digest.js";
import type { Batch } from "./generate.js";
import { type GroupJob, generateGroups } from "./generate-groups.js";
import type { RunOptions } from "./generate-options.js";
import type { ExampleSets } from "./load-examples.js";
import { saveRun, scoreUnlessScored } from "./save-run.js";
import type { GeneratedRollout, RunOutput } from "./types.js";

/** Generates and scores the batch into a run folder, or goes on with the run that is there. */
export function runEvaluation(
  batch: Batch,
  sets: ExampleSets,
  { out, rollouts = 1, shuffleSeed, retry = false }: RunOptions,
): Promise<RunOutput> {
  const { rubric, policy, groups } = batch;
  const options = { ...sets.settings, examples: groups.size, rollouts, shuffleSeed, ...policy.settings };
  const promptHash = digest([...groups.values()].map(({ example }) => example.prompt));
  return saveRun({
    out,
    rubric,
    metadata: { kind: "eval", ...sets.origin, promptHash, options },
    exampleIds: [...groups.keys()],
    groupSize: rollouts,
    retry,
    onProgress: batch.onProgress,
    work: (run) =>
      generateGroups(
        run.remaining.map((id) => groups.get(id) as GroupJob),
        {
          ...batch,
          hasWorked: run.hasRollouts,
          salvage: (id: ExampleId) => run.salvage(id) as Promise<Map<number, GeneratedRollout>>,
          onGenerated: run.keep,
          finish: (rollout, signal) => scoreUnlessScored(rubric, rollout, signal),
        },
      ),
  });
}
