import { z } from "zod";
import { placed, type Row, RowError, type SourceRow } from "../data/files/lines.js";
import { readRows } from "../data/rows.js";
import { InputError } from "../errors.js";
import { checkVersion, FORMAT_VERSIONS } from "../formats.js";
import { isRecord } from "../json.js";
import type { RolloutResult } from "../reward/results.js";
import type { FinishedGroup } from "../reward/stream.js";
import { isTextColumn } from "../rollout/columns.js";
import { readRollout } from "../rollout/read-row.js";
import { type Rollout, rolloutSchema } from "../rollout/rollout.js";
import { storeColumns } from "../rollout/stored-columns.js";
import { validate } from "../validate.js";

/** One line of a results file: a rollout, its result, and whatever other columns it came with. */
export interface ResultRow extends RolloutResult, Rollout {
  formatVersion: number;
  /** Set on a row whose generation failed. It is unscored, and takes no part in its group. */
  error?: string;
  [column: string]: unknown;
}

/** `inLog` moves aside any column that is named as a log's `batch` or `time`. */
export function toResultRow(rollout: Rollout, result: RolloutResult, inLog = false): ResultRow {
  const row = { formatVersion: FORMAT_VERSIONS.results };
  storeColumns(rollout, row, inLog);
  return Object.assign(row, result) as ResultRow;
}

const resultRowSchema = rolloutSchema.extend({
  status: z.enum(["scored", "unscored"]),
  reward: z.number().nullable(),
  advantage: z.number(),
  passes: z.record(z.string(), z.looseObject({ status: z.enum(["done", "skipped", "failed"]) })),
});

export interface ReadResultsOptions {
  /** Take a result that was saved without its rollout, and give it an empty prompt and completion. */
  withoutTexts?: boolean;
}

/** Streams a results file, or a run's folder. A last line that a kill cut short is left out. */
export async function* readResults(
  fileOrRunDir: string,
  options: ReadResultsOptions = {},
): AsyncIterable<ResultRow> {
  let started = false;
  const onInvalid = (error: InputError): void => {
    if (!(started && error instanceof RowError && error.torn)) throw error;
  };
  for await (const source of readRows(fileOrRunDir, { onInvalid })) {
    const row = toCheckedRow(source, options);
    started = true;
    yield row;
  }
}

/** A row that rollgrade wrote, or one that a user made of a rollout and its result. */
export function toCheckedRow({ row, where }: SourceRow, options: ReadResultsOptions): ResultRow {
  try {
    const whole = typeof row.formatVersion === "number" ? row : fromSavedResult(row, options);
    checkVersion("results", whole.formatVersion);
    validate(resultRowSchema, whole, "");
    return whole as ResultRow;
  } catch (error) {
    throw placed(error, where);
  }
}

function fromSavedResult(row: Row, { withoutTexts }: ReadResultsOptions): Row {
  if (!isRecord(row.passes) || !("status" in row)) {
    throw new InputError(
      "this row is not a rollgrade result. Score the file first: rollgrade score FILE --out results.jsonl",
    );
  }
  const formatVersion = FORMAT_VERSIONS.results;
  if (Object.keys(row).some(isTextColumn)) return { ...readRollout(row), formatVersion };
  if (withoutTexts) return { ...row, formatVersion, prompt: "", completion: "" };
  throw new InputError("this result has no prompt or completion. Save each as { ...rollout, ...result }.");
}

/** The rows of a finished group. */
export function toResultRows({ rollouts, results }: FinishedGroup): ResultRow[] {
  return results.map((result, at) => toResultRow(rollouts[at] as Rollout, result));
}
