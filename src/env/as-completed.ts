import { setMaxListeners } from "node:events";

/**
 * Yields each job's result as soon as it is ready, with at most `window` jobs started and not yet taken.
 * A failure, an abort or leaving the loop cancels the rest. Results that were ready come out before the error.
 */
export async function* asCompleted<Job, Result>(
  jobs: Iterable<Job>,
  work: (job: Job, signal: AbortSignal) => Promise<Result>,
  { window, signal }: { window: number; signal?: AbortSignal },
): AsyncGenerator<Result> {
  signal?.throwIfAborted();
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  const waiting = jobs[Symbol.iterator]();
  const ready: Result[] = [];
  let running = 0;
  let wake = (): void => {};
  const stop = (reason: unknown): void => {
    controller.abort(reason);
    wake();
  };
  const onAbort = (): void => stop(signal?.reason);
  const startMore = (): void => {
    while (running + ready.length < window && !controller.signal.aborted) {
      const next = waiting.next();
      if (next.done) return;
      running++;
      work(next.value, controller.signal).then((result) => {
        running--;
        ready.push(result);
        wake();
      }, stop);
    }
  };

  signal?.addEventListener("abort", onAbort);
  try {
    for (startMore(); running + ready.length > 0; startMore()) {
      if (ready.length > 0) {
        yield ready.shift() as Result;
        continue;
      }
      controller.signal.throwIfAborted();
      await new Promise<void>((resolve) => {
        wake = resolve;
      });
    }
    if (!waiting.next().done) controller.signal.throwIfAborted();
  } finally {
    signal?.removeEventListener("abort", onAbort);
    controller.abort();
  }
}
