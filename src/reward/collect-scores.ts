import { setMaxListeners } from "node:events";
import type { RolloutScore } from "./results.js";
import type { ScoreOptions } from "./types.js";

type Start = (signal: AbortSignal, deliver: (index: number, score: RolloutScore) => void) => Promise<void>[];

/** Runs a batch's work under one signal, which aborts when the caller's does or any of the work fails. */
export async function collectScores(
  total: number,
  options: ScoreOptions,
  start: Start,
): Promise<RolloutScore[]> {
  const { signal: outer, onProgress } = options;
  outer?.throwIfAborted();
  const controller = new AbortController();
  const { signal } = controller;
  // Every call in flight listens to it.
  setMaxListeners(0, signal);

  const scores = new Array<RolloutScore>(total);
  const progress = { done: 0, total, unscored: 0, judgeCalls: 0 };
  const deliver = (index: number, score: RolloutScore): void => {
    scores[index] = score;
    progress.done++;
    progress.judgeCalls += score.spend?.calls ?? 0;
    if (score.status === "unscored") progress.unscored++;
    if (!signal.aborted) onProgress?.({ ...progress });
  };

  const forward = (): void => controller.abort(outer?.reason);
  outer?.addEventListener("abort", forward);
  try {
    await new Promise((resolve, reject) => {
      // Rejects at once, even if a user's judge pays the signal no heed.
      signal.addEventListener("abort", () => reject(signal.reason));
      Promise.all(start(signal, deliver)).then(resolve, (error: unknown) => controller.abort(error));
    });
    return scores;
  } finally {
    outer?.removeEventListener("abort", forward);
  }
}
