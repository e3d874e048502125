import { randomUUID } from "node:crypto";

import type { Job } from "bullmq";
import { InputError, messageOf } from "../../errors.js";
import type { Rubric } from "../../reward/types.js";
import { createAlarm } from "../alarm.js";
import type { QueueWorker } from "./connect.js";
import { JOBS, type JobData, type JobReply, settingsOf, toFault } from "./job.js";
import type { Link } from "./link.js";
import { enrol } from "./roll-call.js";
import { scoreJob } from "./score-job.js";

const IDLE_MS = 1000;
const REPLY_TTL_MS = 600_000;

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
  }).on("error", () => {});
  const inHand = new Map<Job<JobData>, { cancel: AbortController; done: Promise<void> }>();
  let rollouts = 0;
  let stopping = false;
  let listening = false;
  const alarm = createAlarm();

  const idle = link.duplicate();

  async function handle(job: Job<JobData>, signal: AbortSignal): Promise<void> {
    const size = job.data.rollouts?.length ?? 1;
    rollouts += size;
    const outcome = await scoreJob(rubric, settings, job, signal).then(
      (scores) => ({ scores, judge: judge as string }),
      (error: unknown) => ({ fault: toFault(error) }),
    );
    rollouts -= size;
    alarm.ring();
    if (!signal.aborted) {
      if ("fault" in outcome) link.notify("fault", `A job failed: ${outcome.fault.message}`);
      const reply = JSON.stringify({ id: job.id as string, ...outcome } satisfies JobReply);
      const { replyTo } = job.data;
      await link.patiently(link.redis.multi().rpush(replyTo, reply).pexpire(replyTo, REPLY_TTL_MS).exec());
    }
    await link.patiently(job.moveToCompleted(null, id, false));
  }

  /** BullMQ's own wait cannot be ended by hand, and in an outage it reconnects even after close(). */
  async function listenForJob(): Promise<void> {
    listening = true;
    if (await idle.bzpopmin(bull.toKey("marker"), 10).catch(() => null)) alarm.ring();
    listening = false;
  }

  async function fetchJobs(): Promise<void> {
    while (!stopping) {
      // Twice the calls in flight keeps the judge busy, and leaves the rest to other workers.
      if (rollouts >= 2 * rubric.concurrency) {
        await alarm.sleep(IDLE_MS);
        continue;
      }
      const job = await bull.getNextJob(id, { block: false }).catch((error: unknown) => {
        link.notify("fetch", `Cannot fetch a job: ${messageOf(error)}`);
      });
      if (!job) {
        if (!listening) void listenForJob();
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
  link.messages.on("cancel", onCancel);
  const renew = async (): Promise<void> => {
    const renewals = [...inHand.keys()].map((job) => job.extendLock(id, link.leaseMs));
    // After a long outage the jobs are another worker's, or their senders have given up.
    await link.patiently(Promise.all(renewals)).catch(() => {
      for (const { cancel } of inHand.values()) cancel.abort();
    });
  };
  link.every(link.leaseMs / 4, renew, gone.signal);
  await bull.startStalledCheckTimer();
  const fetching = fetchJobs();

  let closed: Promise<void> | undefined;
  const close = async (): Promise<void> => {
    stopping = true;
    alarm.ring();
    idle.disconnect();
    if (link.redis.status === "ready") await link.patiently(fetching).catch(() => {});
    await Promise.all([...inHand.values()].map(({ done }) => done));
    gone.abort();
    link.messages.off("cancel", onCancel);
    if (link.redis.status === "ready") await link.patiently(leave()).catch(() => {});
    await bull.close(true);
  };
  return { close: () => (closed ??= close()) };
}
