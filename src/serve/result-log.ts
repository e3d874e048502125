import { toResultRow } from "../data/result-row.js";
import { openRun } from "../data/run-writer.js";
import type { Rubric } from "../reward/types.js";
import type { Scorer } from "./score-entries.js";

export interface ResultLog {
  append: Scorer["record"];
  close(): Promise<void>;
}

export async function openResultLog(dir: string, rubric: Rubric): Promise<ResultLog> {
  const run = await openRun(dir, { command: "serve", options: rubric.describe() });
  return {
    append(rollouts, results, batch) {
      const time = new Date().toISOString();
      const rows = results.map((result, at) => {
        const rollout = rollouts[at] as (typeof rollouts)[number];
        // Every reader groups by exampleId, and an example comes back in each epoch as a new group.
        const exampleId = `${result.exampleId}@${batch}`;
        return { ...toResultRow(rollout, result), exampleId, sentExampleId: rollout.exampleId, batch, time };
      });
      return run.append(rows);
    },
    close: () => run.close(),
  };
}
