import { InputError } from "../../errors.js";
import { differences, type Settings } from "./job.js";
import { type Link, NOW } from "./link.js";

/** ARGV: a worker's entry or nothing, lease. Returns the other live workers. */
const CALL = `${NOW}
  redis.call('ZREMRANGEBYSCORE', KEYS[1], 0, now)
  local live = redis.call('ZRANGE', KEYS[1], 0, -1)
  if ARGV[1] then redis.call('ZADD', KEYS[1], now + ARGV[2], ARGV[1]) end
  return live`;

interface WorkerEntry {
  id: string;
  settings: Settings;
}

export async function liveWorkers(link: Link, announce: (string | number)[] = []): Promise<WorkerEntry[]> {
  const entries = (await link.redis.eval(CALL, 1, link.key("workers"), ...announce)) as string[];
  return entries.map((entry) => JSON.parse(entry) as WorkerEntry);
}

/** Counts a worker among the living until `until`. Throws if those already there would give other rewards. */
export async function enrol(
  link: Link,
  self: WorkerEntry,
  until: AbortSignal,
): Promise<() => Promise<unknown>> {
  const entry = JSON.stringify(self);
  const announce = (): Promise<WorkerEntry[]> => liveWorkers(link, [entry, link.leaseMs]);
  const leave = (): Promise<unknown> => link.redis.zrem(link.key("workers"), entry);
  const others = await link.patiently(announce());
  const differing = new Set(others.flatMap((other) => differences(self.settings, other.settings)));
  if (differing.size > 0) {
    await link.patiently(leave());
    throw new InputError(
      `The workers already on this queue have other settings for: ${[...differing].join(", ")}. ` +
        "Give all the same judge flags and config, or use another queue name.",
    );
  }
  link.every(link.leaseMs / 4, announce, until);
  return leave;
}
