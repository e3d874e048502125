import { readResults } from "../data/results.js";
import { type ResumedRun, type RunPlan, resumeRun } from "../data/run-resume.js";
import type { RolloutScore } from "../reward/results.js";
import type { Rubric } from "../reward/types.js";
import { type ScoredMember, scoreGroup, scoreMember } from "./score-group.js";
import { summarise } from "./summarise.js";
import { trackProgress } from "./track-progress.js";
import type { EvalProgress, FailedRollout, GeneratedRollout, RunOutput } from "./types.js";

export interface RunJob extends RunPlan {
  out: string;
  rubric: Rubric;
  metadata: { kind: "eval" | "rescore"; options: Record<string, unknown>; [field: string]: unknown };
  onProgress?: (progress: EvalProgress) => void;
  /** Yields the members of each of the run's remaining groups. */
  work(run: ResumedRun): AsyncIterable<(ScoredMember | FailedRollout)[]>;
}

/** Does what is missing of a run, writing each group as it finishes. */
export async function saveRun(job: RunJob): Promise<RunOutput> {
  const { out, rubric, metadata } = job;
  const options = { ...metadata.options, rubric: describeRubric(rubric) };
  const run = await resumeRun(out, { ...metadata, options }, job);
  try {
    const progress = trackProgress(job.exampleIds.length * job.groupSize, job.onProgress, run.finished);
    progress.checkUnscoredShare(rubric.maxUnscoredShare);
    for await (const members of job.work(run)) {
      const { exampleId, results } = scoreGroup(rubric, members);
      await run.finishGroup(exampleId, results);
      progress.add(results);
      progress.checkUnscoredShare(rubric.maxUnscoredShare);
    }
  } catch (error) {
    // Whatever stopped the run is the news, and the pending file still holds what closing would have merged.
    await run.close({ complete: false }).catch(() => {});
    throw error;
  }
  await run.close({ complete: true });
  return { ...(await summarise(readResults(out))), resumed: run.finished.length };
}

/** Scores a rollout, unless it was salvaged from this run with its verdicts. */
export async function scoreUnlessScored(
  rubric: Rubric,
  rollout: GeneratedRollout,
  signal: AbortSignal,
): Promise<ScoredMember> {
  const saved = rollout as GeneratedRollout & RolloutScore;
  return saved.status === "scored" ? { rollout, score: saved } : scoreMember(rubric, rollout, signal);
}

/** A model judge's id is JSON. Unpacked, a refusal to resume can name the one setting that changed. */
function describeRubric(rubric: Rubric): Record<string, unknown> {
  const description = rubric.describe();
  try {
    return { ...description, judge: JSON.parse(description.judge as string) };
  } catch {
    return description;
  }
}
