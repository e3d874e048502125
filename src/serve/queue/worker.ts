import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Job } from "bullmq";
import { InputError, messageOf, RollgradeError } from "../../errors.js";
import { BatchError } from "../../reward/batch-error.js";
import type { RolloutScore } from "../../reward/results.js";
import type { Rollout } from "../../reward/rollout.js";
import type { Rubric } from "../../reward/types.js";
import {
  differences,
  JOB_FORMAT_VERSION,
  JOBS,
  type JobData,
  type JobReply,
  settingsOf,
  toFault,
} from "./job.js";
import type { Link } from "./link.js";
import { enrol } from "./roll-call.js";

/** A job that was in the hands of this many workers as they died may be what kills them. */
const MAX_DEATHS = 4;
const REPLY_TTL_MS = 600_000;

export interface QueueWorker {
  /** Takes no more jobs, and finishes those in hand. */
  close(): Promise<void>;
}

export async function startWorker(link: Link, rubric: Rubric): Promise<QueueWorker> {
  const settings = settingsOf(rubric);
  const { judge } = settings;
  if (!judge) throw new InputError("rubric: a worker needs a real judge, not workersJudge()");
  const id = randomUUID();
  const gone = new AbortController();
  const leave = await enrol(link, { id, settings }, gone.signal);
  // Jobs are fetched by hand, because BullMQ counts jobs and what matters is how many rollouts they hold.
  const bull = new link.bullmq.Worker<JobData>(JOBS, null, {
    connection: link.redis,
    prefix: link.key("bull"),
    lockDuration: link.leaseMs,
    stalledInterval: Math.ceil(link.leaseMs / 4),
    maxStalledCount: Number.MAX_SAFE_INTEGER,
    drainDelay: 1,
  }).on("error", () => {});
  const inHand = new Map<Job<JobData>, { cancel: AbortController; done: Promise<void> }>();
  let rollouts = 0;
  let stopping = false;
  let onRoom = (): void => {};

  async function score({ data, stalledCounter }: Job<JobData>, signal: AbortSignal): Promise<RolloutScore[]> {
    if (data.formatVersion > JOB_FORMAT_VERSION) {
      throw new RollgradeError(
        `A worker was sent a job of format ${data.formatVersion}. Upgrade the workers.`,
      );
    }
    const differing = differences(settings, data.settings).join(", ");
    if (differing) {
      throw new RollgradeError(
        `The sender and a worker have other settings for: ${differing}. Give all the same flags and config.`,
      );
    }
    if (stalledCounter >= MAX_DEATHS)
      throw new RollgradeError(`${MAX_DEATHS} workers died on these rollouts.`);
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

  async function handle(job: Job<JobData>, signal: AbortSignal): Promise<void> {
    const size = job.data.rollouts?.length ?? 1;
    rollouts += size;
    const outcome = await score(job, signal).then(
      (scores) => ({ scores, judge: judge as string }),
      (error: unknown) => ({ fault: toFault(error) }),
    );
    rollouts -= size;
    onRoom();
    if (!signal.aborted) {
      if ("fault" in outcome) link.notify("fault", `A job failed: ${outcome.fault.message}`);
      const reply = JSON.stringify({ id: job.id as string, ...outcome } satisfies JobReply);
      const { replyTo } = job.data;
      await link.patiently(link.redis.multi().rpush(replyTo, reply).pexpire(replyTo, REPLY_TTL_MS).exec());
    }
    await link.patiently(job.moveToCompleted(null, id, false));
  }

  async function fetchJobs(): Promise<void> {
    while (!stopping) {
      // Twice the calls in flight keeps the judge busy, and leaves the rest to other workers.
      if (rollouts >= 2 * rubric.concurrency) {
        await new Promise<void>((resolve) => {
          onRoom = resolve;
        });
        continue;
      }
      const job = await bull.getNextJob(id).catch(async (error: unknown) => {
        link.notify("fetch", `Cannot fetch a job: ${messageOf(error)}`);
        await sleep(500);
      });
      if (!job) continue;
      const cancel = new AbortController();
      // If Redis has lost the job or the reply, the sender sends it again.
      const done = handle(job, cancel.signal).catch(() => {});
      inHand.set(job, { cancel, done: done.finally(() => inHand.delete(job)) });
    }
  }

  const onCancel = (jobId: string): void => {
    for (const [job, { cancel }] of inHand) if (job.id === jobId) cancel.abort();
  };
  link.messages.on("cancel", onCancel);
  const renew = (): Promise<unknown> =>
    Promise.all([...inHand.keys()].map((job) => job.extendLock(id, link.leaseMs)));
  link.every(link.leaseMs / 4, renew, gone.signal);
  await bull.startStalledCheckTimer();
  const fetching = fetchJobs();

  let closed: Promise<void> | undefined;
  const close = async (): Promise<void> => {
    stopping = true;
    onRoom();
    await link.patiently(fetching).catch(() => {});
    await Promise.all([...inHand.values()].map(({ done }) => done));
    gone.abort();
    link.messages.off("cancel", onCancel);
    if (link.redis.status === "ready") await leave();
    await bull.close(true);
  };
  return { close: () => (closed ??= close()) };
}
