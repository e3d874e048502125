// Rollouts that wait to be scored. The main thread works through them, and shares them with threads once that pays.
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Entry } from "../reward/prepare.js";
import type { RolloutScore } from "../reward/results.js";
import { copySizeOf, lengthOf } from "./copy-size.js";
import type { Recipe } from "./recipe.js";

type Scores = (RolloutScore | undefined)[];
type Pool = typeof import("./pool.js");

interface Job {
  entries: readonly Entry[];
  /** The characters of its completions, and something for each rollout. */
  size: number;
  signal: AbortSignal;
  /** It cannot be copied, or would take longer to copy than to score. */
  stays?: boolean;
  next?: Job;
  resolve(scores: Scores): void;
  reject(error: unknown): void;
}

/** What copying a rollout and its score costs the main thread: for each character, and in characters for the rest. */
const COPY = { msPerCharacter: 1e-6, perRollout: 30_000 };
/** Scoring must take this many times as long as copying. */
const LEAST_GAIN = 3;
/** Starting a thread is worth it after `spentMs` of work, if with the backlog that comes to `totalMs`. */
const START = { spentMs: 100, totalMs: 600, rollouts: 32 };
/** Work that is further apart than this does not add up. */
const GAP_MS = 2000;
/** The main thread works this long before it looks for threads that have finished. */
const STRETCH_MS = 4;
const LONG_JOB_MS = 0.5;
const CHUNK = { leastMs: 2, mostMs: 40, mostSize: 8_000_000 };

export class Backlog {
  readonly #recipe: Recipe;
  readonly #scoreHere: (entry: Entry) => RolloutScore | undefined;
  #threads: number;
  /** One queue for each caller, known by its signal. They take turns, so a small batch never waits for a large one. */
  readonly #queues = new Map<AbortSignal, { first: Job; last: Job }>();
  readonly #waiting = { size: 0, rollouts: 0 };
  /** The main thread's latest work, of which the older counts less. */
  readonly #recent = { ms: 0, size: 0 };
  #usage = { cpuMs: 0, shortJobsMs: 0 };
  #spentMs = 0;
  #stretchMs = 0;
  #workedAt = 0;
  #isDraining = false;
  #isStarting = false;
  /** Set once the threads have loaded the reward, so that no batch waits for that. */
  #pool: Pool | undefined;

  constructor(recipe: Recipe, threads: number, scoreHere: (entry: Entry) => RolloutScore | undefined) {
    this.#recipe = recipe;
    this.#threads = threads;
    this.#scoreHere = scoreHere;
  }

  score(entries: readonly Entry[], signal: AbortSignal): Promise<Scores> {
    const size = entries.reduce((sum, { rollout }) => sum + COPY.perRollout + lengthOf(rollout), 0);
    return new Promise((resolve, reject) => this.#add({ entries, size, signal, resolve, reject }));
  }

  #add(job: Job): void {
    const queue = this.#queues.get(job.signal);
    if (queue) queue.last.next = job;
    this.#queues.set(job.signal, { first: queue?.first ?? job, last: job });
    this.#waiting.size += job.size;
    this.#waiting.rollouts += job.entries.length;
    if (!this.#isDraining) void this.#drain();
  }

  #front(): Job | undefined {
    return this.#queues.values().next().value?.first;
  }

  #take(job: Job): Job {
    const { last } = this.#queues.get(job.signal) as { last: Job };
    this.#queues.delete(job.signal);
    if (job.next) this.#queues.set(job.signal, { first: job.next, last });
    job.next = undefined;
    this.#waiting.size -= job.size;
    this.#waiting.rollouts -= job.entries.length;
    return job;
  }

  async #drain(): Promise<void> {
    this.#isDraining = true;
    if (performance.now() - this.#workedAt > GAP_MS) [this.#spentMs, this.#pool] = [0, undefined];
    // Groups arrive one by one. Waiting a turn lets them gather, so that there is something to share.
    if (this.#pool && this.#pays()) await nextTurn();
    while (this.#queues.size > 0) {
      if (this.#stretchMs > STRETCH_MS) {
        await nextTurn();
        this.#stretchMs = 0;
      }
      this.#share();
      const job = this.#front();
      if (job) this.#work(this.#take(job));
    }
    this.#isDraining = false;
  }

  #work({ entries, size, signal, resolve, reject }: Job): void {
    const start = performance.now();
    try {
      signal.throwIfAborted();
      resolve(entries.map(this.#scoreHere));
    } catch (error) {
      reject(error);
      return;
    }
    this.#workedAt = performance.now();
    this.#stretchMs += this.#workedAt - start;
    const ms = this.#atMostProcessorTime(this.#workedAt - start);
    this.#spentMs += ms;
    const kept = this.#recent.ms > START.spentMs ? 0.5 : 1;
    this.#recent.ms = this.#recent.ms * kept + ms;
    this.#recent.size = this.#recent.size * kept + size;
  }

  /** On a busy machine the clock makes light work look heavy. Asking for processor time is slow, so it is done only after a long job. */
  #atMostProcessorTime(ms: number): number {
    const usage = this.#usage;
    if (ms < LONG_JOB_MS) {
      usage.shortJobsMs += ms;
      return ms;
    }
    const { user, system } = process.cpuUsage();
    const cpuMs = (user + system) / 1000;
    this.#usage = { cpuMs, shortJobsMs: 0 };
    return Math.min(ms, Math.max(LONG_JOB_MS, cpuMs - usage.cpuMs - usage.shortJobsMs));
  }

  #msFor(size: number): number {
    return (size * this.#recent.ms) / this.#recent.size;
  }

  #pays(size = 1, copySize = size): boolean {
    return this.#msFor(size) > LEAST_GAIN * COPY.msPerCharacter * copySize;
  }

  #share(): void {
    if (this.#threads === 0 || this.#spentMs < START.spentMs || !this.#pays()) return;
    const pool = this.#pool;
    const backlogMs = this.#msFor(this.#waiting.size);
    if (!pool) {
      const isWorthIt =
        this.#spentMs + backlogMs >= START.totalMs && this.#waiting.rollouts >= START.rollouts;
      if (isWorthIt && !this.#isStarting) void this.#start();
      return;
    }
    const ms = Math.min(CHUNK.mostMs, backlogMs / (this.#threads + 1));
    while (ms >= CHUNK.leastMs && pool.busyThreads() < this.#threads) {
      const chunk = this.#takeChunk(ms);
      if (chunk.length === 0) return;
      void this.#send(pool, chunk);
    }
  }

  async #start(): Promise<void> {
    this.#isStarting = true;
    try {
      const pool = await import("./pool.js");
      const load = () => pool.scoreInThread(this.#recipe, [], this.#threads);
      await Promise.all(Array.from({ length: this.#threads }, load));
      this.#pool = pool;
    } catch {
      // As where a bundler has left out the thread's file.
      this.#threads = 0;
    }
    this.#isStarting = false;
  }

  /** About `ms` of work from the front, up to a job that is better done here. The last job is the main thread's. */
  #takeChunk(ms: number): Job[] {
    const chunk: Job[] = [];
    let size = 0;
    while (this.#msFor(size) < ms && size < CHUNK.mostSize) {
      const job = this.#front();
      if (!job || job.entries.length === this.#waiting.rollouts) break;
      // Other columns, such as token ids, are copied too.
      const copySize = job.entries.reduce(
        (sum, { rollout }) => sum + COPY.perRollout + copySizeOf(rollout),
        0,
      );
      job.stays ||= job.signal.aborted || !this.#pays(job.size, copySize);
      if (job.stays) break;
      chunk.push(this.#take(job));
      size += job.size;
    }
    return chunk;
  }

  async #send(pool: Pool, chunk: readonly Job[]): Promise<void> {
    const rollouts = chunk.flatMap(({ entries }) => entries.map(({ rollout }) => rollout));
    try {
      const scores = await pool.scoreInThread(this.#recipe, rollouts, this.#threads);
      this.#share();
      for (const { entries, resolve } of chunk) resolve(scores.splice(0, entries.length));
    } catch {
      [this.#spentMs, this.#pool] = [0, undefined];
      for (const job of chunk) this.#add({ ...job, stays: true });
    }
  }
}
