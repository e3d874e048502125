import { RollgradeError } from "../../errors.js";
import type { Summary } from "../../reward/results.js";
import { createSummary } from "../../reward/summary.js";
import type { Progress, Rubric, ScoreOptions } from "../../reward/types.js";
import { type Batch, batchesOf } from "./batches.js";
import { isFailedGeneration } from "./grouping.js";
import { OrderedWriter } from "./ordered-writer.js";
import { overlapped } from "./overlap.js";
import type { ResultSink } from "./result-sink.js";
import { type ScoredBatch, scoreBatch } from "./score-batch.js";
import type { Scratch } from "./scratch.js";
import type { Survey } from "./survey.js";

export interface Outcome {
  summary: Summary;
  firstFailure?: string;
  /** Why scoring ended early, if it did. */
  stop?: { cause: unknown };
}

// Rollouts in flight for each judge slot. Some need no call, and some wait on a retry.
const ROLLOUTS_PER_SLOT = 4;

/** Scores a surveyed input into `sink`. Whatever stops it, all that was finished is written. */
export async function scoreRows(
  survey: Survey,
  rubric: Rubric,
  sink: ResultSink,
  scratch: Scratch,
  { signal, onProgress }: ScoreOptions,
): Promise<Outcome> {
  const summary = createSummary();
  const writer = new OrderedWriter(survey.rollouts, sink, scratch);
  const follow = followProgress(survey.toScore, onProgress);
  let judgeFailures = 0;
  let firstFailure: string | undefined;
  let stop: Outcome["stop"];

  const controller = new AbortController();
  const interrupt = (): void => controller.abort(signal?.reason);
  signal?.addEventListener("abort", interrupt);
  const work = (batch: Batch): Promise<ScoredBatch> =>
    scoreBatch(batch, rubric, { signal: controller.signal, onProgress: follow() }).catch((error: unknown) => {
      controller.abort(error);
      throw controller.signal.reason;
    });

  try {
    const window = ROLLOUTS_PER_SLOT * rubric.concurrency;
    for await (const batch of overlapped(
      batchesOf(survey, scratch),
      window,
      work,
      () => stop !== undefined,
    )) {
      for (const group of batch.groups) summary.addGroup(group);
      for (const { index, row } of batch.rows) {
        writer.add(index, row);
        summary.addResult(row);
        if (row.status === "scored") continue;
        firstFailure ??= row.reason;
        if (!isFailedGeneration(row)) judgeFailures++;
      }
      const tooMany = judgeFailures / survey.toScore > (rubric.maxUnscoredShare ?? 1);
      if (batch.stop || tooMany) stop ??= { cause: whyStopped(batch, firstFailure) };
      await writer.flush();
    }
  } catch (cause) {
    stop ??= { cause };
    controller.abort(cause);
  } finally {
    signal?.removeEventListener("abort", interrupt);
    await writer.flush(true).finally(() => writer.close());
  }
  return { summary: summary.summary(), firstFailure, stop };
}

/** Gives each batch a listener that adds its progress to the whole file's. */
function followProgress(
  total: number,
  onProgress: ScoreOptions["onProgress"],
): () => (now: Progress) => void {
  const whole: Progress = { done: 0, total, unscored: 0, judgeCalls: 0 };
  return () => {
    let before: Progress | undefined;
    return (now) => {
      for (const key of ["done", "unscored", "judgeCalls"] as const)
        whole[key] += now[key] - (before?.[key] ?? 0);
      before = now;
      onProgress?.({ ...whole });
    };
  };
}

/** The rubric's own message would count one batch, not the file. */
function whyStopped({ stop, rows }: ScoredBatch, firstFailure?: string): RollgradeError {
  const spent = stop?.kind === "budget" && rows.find(({ row }) => row.failure === "budget")?.row.reason;
  const option = stop ? "onUnscored" : "maxUnscoredShare";
  const message = spent || `More rollouts are unscored than ${option} allows. The first: ${firstFailure}`;
  return new RollgradeError(message, { cause: stop });
}
