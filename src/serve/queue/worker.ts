import { randomUUID } from "node:crypto";
import type { Job } from "bullmq";
import { InputError, messageOf, RollgradeError } from "../../errors.js";
import { checkVersion } from "../../formats.js";
import type { RolloutScore } from "../../reward/results.js";
import type { Rubric } from "../../reward/rubric.js";
import { createAlarm } from "../alarm.js";
import type { RedisConnection } from "./connection.js";
import type { Described } from "./job.js";
import { described, differences, JOBS, type JobData, type JobReply, toFault } from "./job.js";
import { registerWorker } from "./worker-registry.js";

export interface QueueWorker {
  /** Takes no more jobs, and finishes those in hand. */
  close(): Promise<void>;
}

const IDLE_MS = 1000;
const REPLY_TTL_MS = 600_000;

export async function startWorker(connection: RedisConnection, rubric: Rubric): Promise<QueueWorker> {
  await rubric.ready();
  const own = described(rubric);
  const { judge } = own.settings;
  if (!judge) throw new InputError("rubric: a worker needs a real judge, not workersJudge()");
  const id = randomUUID();
  const gone = new AbortController();
  const leave = await registerWorker(connection, { id, ...own }, gone.signal);
  // Jobs are fetched by hand, because BullMQ counts jobs and what matters is how many rollouts they hold.
  const bull = new connection.bullmq.Worker<JobData>(JOBS, null, {
    connection: connection.redis,
    prefix: connection.key("bull"),
    lockDuration: connection.leaseMs,
    stalledInterval: Math.ceil(connection.leaseMs / 4),
    maxStalledCount: Number.MAX_SAFE_INTEGER,
  }).on("error", () => {});
  const inHand = new Map<Job<JobData>, { cancel: AbortController; done: Promise<void> }>();
  let rollouts = 0;
  let stopping = false;
  const alarm = createAlarm();

  async function handle(job: Job<JobData>, signal: AbortSignal): Promise<void> {
    const size = job.data.rollouts?.length ?? 1;
    rollouts += size;
    const outcome = await scoreJob(rubric, own, job, signal).then(
      (scores) => ({ scores, judge: judge as string }),
      (error: unknown) => ({ fault: toFault(error) }),
    );
    rollouts -= size;
    alarm.ring();
    if (!signal.aborted) {
      if ("fault" in outcome) connection.notify("fault", `A job failed: ${outcome.fault.message}`);
      const reply = JSON.stringify({ id: job.id as string, ...outcome } satisfies JobReply);
      const { replyTo } = job.data;
      await connection.withTimeout(
        connection.redis.multi().rpush(replyTo, reply).pexpire(replyTo, REPLY_TTL_MS).exec(),
      );
    }
    await connection.withTimeout(job.moveToCompleted(null, id, false));
  }

  async function fetchJobs(): Promise<void> {
    while (!stopping) {
      // Twice the calls in flight keeps the judge busy, and leaves the rest to other workers.
      if (rollouts >= 2 * rubric.concurrency) {
        await alarm.sleep(IDLE_MS);
        continue;
      }
      const job = await bull.getNextJob(id, { block: false }).catch((error: unknown) => {
        connection.notify("fetch", `Cannot fetch a job: ${messageOf(error)}`);
      });
      if (!job) {
        await alarm.sleep(IDLE_MS);
        continue;
      }
      const cancel = new AbortController();
      // If Redis has lost the job or the reply, the sender sends it again.
      const done = handle(job, cancel.signal).catch(() => {});
      inHand.set(job, { cancel, done: done.finally(() => inHand.delete(job)) });
    }
  }

  const onCancel = (jobId: string): void => {
    for (const [job, { cancel }] of inHand) if (job.id === jobId) cancel.abort();
  };
  // Not BullMQ's own wait for a job, which cannot be ended by hand and in an outage reconnects even after close().
  connection.messages.on("cancel", onCancel).on("job", alarm.ring);
  const renew = async (): Promise<void> => {
    const renewals = [...inHand.keys()].map((job) => job.extendLock(id, connection.leaseMs));
    // After a long outage the jobs are another worker's, or their senders have given up.
    await connection.withTimeout(Promise.all(renewals)).catch(() => {
      for (const { cancel } of inHand.values()) cancel.abort();
    });
  };
  connection.every(connection.leaseMs / 4, renew, gone.signal);
  await bull.startStalledCheckTimer();
  const fetching = fetchJobs();

  let closed: Promise<void> | undefined;
  const close = async (): Promise<void> => {
    stopping = true;
    alarm.ring();
    if (connection.redis.status === "ready") await connection.withTimeout(fetching).catch(() => {});
    await Promise.all([...inHand.values()].map(({ done }) => done));
    gone.abort();
    connection.messages.off("cancel", onCancel).off("job", alarm.ring);
    if (connection.redis.status === "ready") await connection.withTimeout(leave()).catch(() => {});
    await bull.close(true);
  };
  return { close: () => (closed ??= close()) };
}

/** A job that was in the hands of this many workers as they died may be what kills them. */
const MAX_DEATHS = 4;

async function scoreJob(
  rubric: Rubric,
  own: Described,
  { data, stalledCounter }: Job<JobData>,
  signal: AbortSignal,
): Promise<RolloutScore[]> {
  checkVersion("queue job", data.formatVersion, "A job", "the workers");
  const differing = differences(own, data).join(", ");
  if (differing) {
    throw new RollgradeError(
      `The sender and a worker have other settings for: ${differing}. Give all the same flags and config.`,
    );
  }
  if (stalledCounter >= MAX_DEATHS) throw new RollgradeError(`${MAX_DEATHS} workers died on these rollouts.`);
  const { rollouts, whole, sample, groupRules = whole, earlier } = data;
  return rubric.scoreMembers(rollouts, { signal, sample, groupRules, earlier });
}
