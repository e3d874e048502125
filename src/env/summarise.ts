import type { ResultRow } from "../data/result-row.js";
import { describeGroup } from "../reward/group-result.js";
import { createSummary } from "../reward/summary.js";
import type { RunOutput } from "./types.js";

/** Sums up rows whose groups are adjacent, in constant memory. Error rows are counted apart. */
export async function summarise(
  rows: Iterable<ResultRow> | AsyncIterable<ResultRow>,
): Promise<Omit<RunOutput, "resumed">> {
  const builder = createSummary();
  const faults: Omit<RunOutput, "resumed" | "summary"> = { errors: 0 };
  let group: ResultRow[] = [];
  const endGroup = (): void => {
    if (group.length > 0) builder.addGroup(describeGroup(group, []));
    group = [];
  };
  for await (const row of rows) {
    if (row.status === "unscored") faults.firstFailure ??= row.reason;
    if (row.error !== undefined) faults.errors++;
    else {
      if (row.exampleId !== group[0]?.exampleId) endGroup();
      builder.addResult(row);
      group.push(row);
    }
  }
  endGroup();
  return { summary: builder.summary(), ...faults };
}
