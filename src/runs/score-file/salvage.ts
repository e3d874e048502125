import { rm, truncate } from "node:fs/promises";
import { describeGroup } from "../../reward/group-summary.js";
import { Ledger } from "../../reward/ledger.js";
import type { Rubric } from "../../reward/rubric.js";
import { groupKeyOf } from "../../rollout/rollout.js";
import { wholeLines } from "../line-log.js";
import type { ResultRow } from "../results.js";
import type { Survey } from "./survey.js";

/**
 * Cuts a results file whose writing failed back to the last row at which every group is whole, and gives the account
 * of what is left. It needs no room on the disk. A file that is left empty is removed.
 */
export async function keepWholeGroups(path: string, survey: Survey, { displays }: Rubric): Promise<Ledger> {
  const open = new Map<string, number>();
  let kept = 0;
  for await (const { text, start, size, ended } of wholeLines(path)) {
    const key = groupKeyOf(JSON.parse(text));
    const members = (open.get(key) ?? 0) + 1;
    if (members < survey.sizeOfGroup(key)) open.set(key, members);
    else open.delete(key);
    if (open.size === 0 && ended) kept = start + size + 1;
  }
  await truncate(path, kept);

  const ledger = new Ledger({ displays });
  const groups = new Map<string, ResultRow[]>();
  for await (const { text } of wholeLines(path)) {
    const row: ResultRow = JSON.parse(text);
    const key = groupKeyOf(row);
    const results = groups.get(key) ?? [];
    groups.set(key, results);
    if (results.push(row) < survey.sizeOfGroup(key)) continue;
    ledger.add({ results, group: describeGroup(results, [], displays) });
    groups.delete(key);
  }
  if (kept === 0) await rm(path);
  return ledger;
}
