import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../errors.js";
import type { UnavailableError } from "../errors.js";
import { JOB_FORMAT_VERSION, JOBS, type JobData, type JobReply } from "./job.js";
import type { Link } from "./link.js";
import { liveWorkers } from "./roll-call.js";

const ABSENT = `
  local absent = {}
  for at, key in ipairs(KEYS) do if redis.call('EXISTS', key) == 0 then table.insert(absent, at - 1) end end
  return absent`;
const CHECK_AT_ONCE = 1000;

type Order = Omit<JobData, "formatVersion" | "replyTo">;

export type Dispatch = (order: Order, signal?: AbortSignal) => Promise<JobReply>;

interface Outstanding {
  data: JobData;
  /** Absent from Redis at the last check. Once is no loss: its reply may be on the way. */
  missed: boolean;
  settle(outcome: JobReply | Error): void;
}

/** Sends jobs and waits for their replies. It keeps each job until then, so Redis may lose anything. */
export function createDispatcher(link: Link): Dispatch {
  const { redis, closed, notify } = link;
  const replyTo = link.key(`replies:${link.id}`);
  const queue = new link.bullmq.Queue<JobData>(JOBS, {
    connection: redis,
    prefix: link.key("bull"),
    streams: { events: { maxLen: 100 } },
    defaultJobOptions: { removeOnComplete: true, removeOnFail: true },
  }).on("error", () => {});
  const absent = link.script<number[]>(ABSENT);
  const outstanding = new Map<string, Outstanding>();
  let sent = 0;

  const failAll = (error: Error): void => {
    for (const job of outstanding.values()) job.settle(error);
  };

  function add(id: string, job: Outstanding): void {
    job.missed = false;
    link.patiently(queue.add("score", job.data, { jobId: id })).catch(job.settle);
  }

  async function cancel(id: string): Promise<void> {
    if (!(await queue.remove(id))) await redis.publish(link.key("all"), `cancel ${id}`);
  }

  async function receive(): Promise<void> {
    const reader = link.duplicate();
    while (!closed.aborted) {
      try {
        const first = await reader.blpop(replyTo, 5);
        if (!first) continue;
        for (const text of [first[1], ...((await reader.lpop(replyTo, 500)) ?? [])]) {
          const reply = JSON.parse(text) as JobReply;
          outstanding.get(reply.id)?.settle(reply);
        }
      } catch (error) {
        if (closed.aborted) return;
        notify("replies", `Cannot read the workers' replies: ${messageOf(error)}`);
        await sleep(500);
      }
    }
  }

  async function resendLost(): Promise<void> {
    const ids = [...outstanding.keys()];
    for (let start = 0; start < ids.length; start += CHECK_AT_ONCE) {
      const some = ids.slice(start, start + CHECK_AT_ONCE);
      for (const at of await absent(
        some.map((id) => queue.toKey(id)),
        [],
      )) {
        const id = some[at] as string;
        const job = outstanding.get(id);
        if (job?.missed) add(id, job);
        else if (job) job.missed = true;
      }
    }
    if (ids.length > 0 && (await liveWorkers(link)).length === 0) {
      notify("no workers", "Rollouts are waiting, and the queue has no worker. Start `rollgrade worker`.");
    }
  }

  void receive();
  link.every(link.leaseMs / 4, () =>
    link.patiently(resendLost()).catch((error: UnavailableError) => failAll(error)),
  );
  closed.addEventListener("abort", () => {
    failAll(closed.reason);
    queue.close().catch(() => {});
  });

  return (order, signal) =>
    new Promise((resolve, reject) => {
      closed.throwIfAborted();
      signal?.throwIfAborted();
      const id = `${link.id}-${sent++}`;
      const giveUp = (reason: unknown): void => {
        if (!forget()) return;
        cancel(id).catch(() => {});
        reject(reason);
      };
      const onAbort = (): void => giveUp(signal?.reason);
      const forget = (): boolean => {
        signal?.removeEventListener("abort", onAbort);
        return outstanding.delete(id);
      };
      const job: Outstanding = {
        data: { formatVersion: JOB_FORMAT_VERSION, replyTo, ...order },
        missed: false,
        settle(outcome) {
          if (outcome instanceof Error) giveUp(outcome);
          else if (forget()) resolve(outcome);
        },
      };
      signal?.addEventListener("abort", onAbort);
      outstanding.set(id, job);
      add(id, job);
    });
}
