// Each example once, as a dataset, chosen by how many of its rollouts solve it.
import { fingerprint } from "../../digest.js";
import { InputError } from "../../errors.js";
import { Columns } from "../../rollout/columns.js";
import { promptKey } from "../../rollout/read-row.js";
import { writtenName } from "../../rollout/stored-columns.js";
import { nearest } from "../../validate.js";
import { type Difficulty, difficultyOf, solves } from "../difficulty.js";
import { toLines } from "../line-log.js";
import type { ResultRow } from "../results.js";
import { chosenColumns, type ExportSurvey, type Rows } from "./survey.js";

export interface PromptsOptions {
  only?: Difficulty;
  by?: string;
  columns: readonly string[];
  onNotice(message: string): void;
}

/** What belongs to one rollout or to its place in a run. The result's `expect` repeats that of `info`. */
const NOT_OF_THE_EXAMPLE = new Set(
  "completion finishReason completionTokens responsePrefix readWarnings expect step groupId groupSize memberIndex".split(
    " ",
  ),
);

/** Under the names that the user gave them. */
function columnsOf(row: ResultRow): [string, unknown][] {
  return Object.entries(row).flatMap(([field, value]): [string, unknown][] => {
    const name = writtenName(row, field);
    const isPolicy = field === "model" && "rolloutIndex" in row;
    return name === undefined || isPolicy || NOT_OF_THE_EXAMPLE.has(name) ? [] : [[name, value]];
  });
}

/** An example is one over all steps. Some trainers number each batch's examples afresh, so the id alone will not do. */
const keyOf = (row: ResultRow): string =>
  fingerprint([row.exampleId, promptKey(row.prompt, new Columns(row))]);

export async function* promptLines(
  read: () => Rows,
  { passes }: ExportSurvey,
  options: PromptsOptions,
): AsyncIterable<string> {
  const { only, by, columns, onNotice } = options;
  if (by !== undefined && !passes.includes(by)) {
    throw new InputError(
      `There is no check "${by}"; choose from ${passes.join(", ")}${nearest(by, passes)}`,
      { field: "options.by" },
    );
  }
  const examples = new Map<string, { solved: Set<boolean | undefined>; values: Map<string, string> }>();
  /** Columns that differ between the rollouts of an example, such as a label on each. */
  const varying = new Set<string>();
  for await (const row of read()) {
    const key = keyOf(row);
    const example = examples.get(key) ?? { solved: new Set(), values: new Map() };
    examples.set(key, example);
    example.solved.add(solves(row, by));
    for (const [name, value] of columnsOf(row)) {
      if (name === "prompt" || name === "info" || varying.has(name)) continue;
      const digest = fingerprint([value]);
      if ((example.values.get(name) ?? digest) !== digest) varying.add(name);
      example.values.set(name, digest);
    }
  }
  const unknown = [...examples.values()].filter(({ solved }) => !difficultyOf(solved)).length;
  if (only && unknown > 0) onNotice(`Examples left out, since no rollout of theirs has a score: ${unknown}.`);
  if (varying.size > 0)
    onNotice(
      `Columns left out, since they differ between the rollouts of an example: ${[...varying].join(", ")}. --columns keeps the first rollout's.`,
    );

  for await (const row of read()) {
    const key = keyOf(row);
    const example = examples.get(key);
    examples.delete(key);
    if (!example || (only && difficultyOf(example.solved) !== only)) continue;
    const own = columnsOf(row).filter(([name]) => !varying.has(name));
    yield toLines([{ ...Object.fromEntries(own), ...chosenColumns(row, columns) }]);
  }
}
