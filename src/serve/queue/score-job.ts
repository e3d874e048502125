import type { Job } from "bullmq";
import { RollgradeError } from "../../errors.js";
import { BatchError } from "../../reward/batch-error.js";
import type { RolloutScore } from "../../reward/results.js";
import type { Rollout } from "../../reward/rollout.js";
import type { Rubric } from "../../reward/types.js";
import { differences, JOB_FORMAT_VERSION, type JobData, type Settings } from "./job.js";

/** A job that was in the hands of this many workers as they died may be what kills them. */
const MAX_DEATHS = 4;

export async function scoreJob(
  rubric: Rubric,
  settings: Settings,
  { data, stalledCounter }: Job<JobData>,
  signal: AbortSignal,
): Promise<RolloutScore[]> {
  if (data.formatVersion > JOB_FORMAT_VERSION) {
    throw new RollgradeError(`A worker was sent a job of format ${data.formatVersion}. Upgrade the workers.`);
  }
  const differing = differences(settings, data.settings).join(", ");
  if (differing) {
    throw new RollgradeError(
      `The sender and a worker have other settings for: ${differing}. Give all the same flags and config.`,
    );
  }
  if (stalledCounter >= MAX_DEATHS) throw new RollgradeError(`${MAX_DEATHS} workers died on these rollouts.`);
  const options = { signal, sample: data.sample };
  if (data.whole) return rubric.scoreMembers(data.rollouts, options);
  return rubric.scoreRollout(data.rollouts[0] as Rollout, options).then(
    (one) => [one],
    (error: unknown) => {
      // The sender raises it again, with its results.
      if (error instanceof BatchError) return error.partial.results;
      throw error;
    },
  );
}
