// The one pool of threads that all rubrics share, and the time limit on a check that runs there.
import { existsSync } from "node:fs";
import { dirname, extname, isAbsolute, join } from "node:path";
import { fileURLToPath } from "node:url";
import { debuglog } from "node:util";
import { Tinypool } from "tinypool";
import { abortable, onAbort } from "../model/abort.js";
import type { RolloutScore } from "../reward/results.js";
import type { Rollout } from "../rollout/rollout.js";
import type { Recipe } from "./recipe.js";
import type { Task } from "./rollgrade-thread.js";

const LIMIT_MS = 10_000;
const TICK_MS = 250;
const IDLE_MS = 30_000;

const debug = debuglog("rollgrade");

let pool: Tinypool | undefined;
let busy = 0;
const waiting = new Set<() => void>();

export const busyThreads = (): number => busy;

function openPool(): Tinypool {
  // The CommonJS build has a path here.
  const here = isAbsolute(import.meta.url) ? import.meta.url : fileURLToPath(import.meta.url);
  const ending = extname(here);
  const name = ending === ".ts" ? "../../scripts/thread-from-source.mjs" : `rollgrade-thread${ending}`;
  const filename = join(dirname(here), name);
  if (!existsSync(filename)) throw new Error(`There is no ${filename}.`);
  const opened = new Tinypool({
    ...{ filename, name: "scoreRollouts", idleTimeout: IDLE_MS, useAtomics: false },
    // Threads start on demand, and each rubric keeps to its own count.
    ...{ minThreads: 0, maxThreads: 1024 },
    // The program's flags, such as --import or --input-type, are not meant for these.
    execArgv: [],
  });
  // A thread could not start. Closing the pool fails the tasks that wait for it.
  return opened.on("error", () => {
    if (pool === opened) pool = undefined;
    opened.destroy().catch(() => {});
  });
}

/** Waits until fewer than `threads` are busy. Rejects if no thread can do the work. */
export async function scoreInThread(
  recipe: Recipe,
  rollouts: Rollout[],
  threads: number,
  signal?: AbortSignal,
): Promise<(RolloutScore | undefined)[]> {
  while (busy >= threads) await abortable(new Promise<void>((resolve) => waiting.add(resolve)), signal);
  busy++;
  try {
    const stopped: Task["stopped"] = new Map();
    for (;;) {
      signal?.throwIfAborted();
      const running = new Int32Array(new SharedArrayBuffer(4));
      const scores = await attempt({ recipe, rollouts, running, stopped }, signal);
      if (!scores) continue;
      debug("a thread scored %d rollouts", scores.length);
      return scores;
    }
  } catch (error) {
    debug("a thread gave up: %s", error);
    throw error;
  } finally {
    busy--;
    for (const wake of waiting) wake();
    waiting.clear();
  }
}

/** If a step takes too long or too much memory, its thread is ended, the step is added to `stopped`, and nothing is given. */
async function attempt(task: Task, signal?: AbortSignal): Promise<(RolloutScore | undefined)[] | undefined> {
  const { running, stopped } = task;
  const ending = new AbortController();
  let [step, ticks] = [0, 0];
  // Ticks and not the clock, so that a process that was suspended blames nobody.
  const timer = setInterval(() => {
    const seen = Atomics.load(running, 0);
    ticks = seen > 0 && seen === step ? ticks + 1 : 0;
    step = seen;
    if (ticks * TICK_MS < LIMIT_MS) return;
    stopped.set(step, `checking the answer took over ${LIMIT_MS} ms`);
    ending.abort();
  }, TICK_MS);
  const unwatch = signal && onAbort(signal, () => ending.abort());
  try {
    pool ??= openPool();
    return await pool.run(task, { signal: ending.signal });
  } catch (error) {
    if (ending.signal.aborted) return undefined;
    const last = Atomics.load(running, 0);
    if (last === 0 || (error as NodeJS.ErrnoException).code !== "ERR_WORKER_OUT_OF_MEMORY") throw error;
    stopped.set(last, "checking the answer took too much memory");
    return undefined;
  } finally {
    clearInterval(timer);
    unwatch?.();
  }
}
