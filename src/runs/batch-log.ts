// A training run's batches, kept as a run folder.

import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { setBounded } from "../collections.js";
import { fingerprint } from "../digest.js";
import { InputError, messageOf, type Warning } from "../errors.js";
import type { BatchLog } from "../reward/engine.js";
import { groupIndices, isLogged, type Rollout, stepOf, type TrainingStep } from "../rollout/rollout.js";
import { readLastValue } from "./line-log.js";
import { toResultRow } from "./results.js";
import { openRun, RESULTS_FILE, type RunWriter } from "./run-folder.js";

/** The members of a group that comes in pieces are logged one by one, and must all get its step. */
const REMEMBERED_BATCHES = 65_536;

/** Gives a row's own step, or else one for its batch that follows the last in the folder. */
export async function createStepCounter(dir: string): Promise<(batch: string, row: object) => TrainingStep> {
  const stored = stepOf(Object(await readLastValue(join(dir, RESULTS_FILE))));
  let last = typeof stored === "number" ? stored : -1;
  const counted = new Map<string, number>();
  return (batch, row) => {
    const own = stepOf(row);
    if (typeof own === "number") last = own;
    if (own !== undefined) return own;
    if (!counted.has(batch)) setBounded(counted, batch, ++last, REMEMBERED_BATCHES);
    return counted.get(batch) as number;
  };
}

/** The write that is under way in each folder. */
const writes = new Map<string, Promise<unknown>>();

/** The folder is held only while a batch is written. So nothing must be closed, and a trainer's ranks can share it. */
export function createBatchLog(dir: string, options: Record<string, unknown>): BatchLog {
  async function withRun<T>(work: (run: RunWriter) => Promise<T>): Promise<T> {
    const write = async (): Promise<T> => {
      const run = await openRun(dir, { command: "rubric", options });
      return work(run).finally(() => run.close());
    };
    const mine = (writes.get(dir) ?? Promise.resolve()).then(write, write);
    writes.set(dir, mine);
    return mine.finally(() => writes.get(dir) === mine && writes.delete(dir));
  }

  let isChecked = false;
  return {
    dir,
    async check() {
      if (isChecked) return;
      await withRun(async () => {}).catch((error: unknown) => {
        // A fault of the disk, which has a cause, is for `append` to report.
        if (error instanceof InputError && error.cause === undefined) throw error;
      });
      isChecked = true;
    },
    append: (rollouts, results) =>
      withRun(async (run): Promise<Warning[]> => {
        const stepFor = await createStepCounter(dir);
        const [batch, time] = [randomUUID().slice(-12), new Date().toISOString()];
        const rows = results.map((result, at) => toResultRow(rollouts[at] as Rollout, result, true));
        const grouped = groupIndices(rows).flatMap((indices) => indices.map((at) => rows[at] as object));
        // Rows from another log may hold several of its batches, whose groups must stay apart.
        const batchOf = (row: object): string => (isLogged(row) ? fingerprint([batch, row.batch]) : batch);
        run.append(grouped.map((row) => ({ ...row, step: stepFor(batch, row), batch: batchOf(row), time })));
        return run.warning ? [run.warning] : [];
      }).catch((error: unknown) => [
        {
          code: "log-failed",
          message: `This batch is missing from the log in ${dir}: ${messageOf(error).replace(/\.$/, "")}. Its rewards are sound, and the next batch will be tried again.`,
        },
      ]),
  };
}
