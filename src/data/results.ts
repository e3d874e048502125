import { z } from "zod";
import { InputError } from "../errors.js";
import { rolloutSchema } from "../reward/rollout.js";
import { validate } from "../validate.js";
import { placed, RowError } from "./files/source-row.js";
import type { ResultRow } from "./result-row.js";
import { checkResultVersion } from "./result-version.js";
import { readRows } from "./rows.js";

const resultRowSchema = rolloutSchema.extend({
  status: z.enum(["scored", "unscored"]),
  reward: z.number().nullable(),
  advantage: z.number(),
  passes: z.record(z.string(), z.looseObject({ status: z.enum(["done", "skipped", "failed"]) })),
});

/** Streams a results file, or a run's folder. A last line that a kill cut short is left out. */
export async function* readResults(fileOrRunDir: string): AsyncIterable<ResultRow> {
  let started = false;
  const onInvalid = (error: InputError): void => {
    if (!(started && error instanceof RowError && error.torn)) throw error;
  };
  for await (const { row, where } of readRows(fileOrRunDir, { onInvalid })) {
    try {
      if (typeof row.formatVersion !== "number") {
        throw new InputError(
          "this row is not a rollgrade result. Score the file first: rollgrade score FILE --out results.jsonl",
        );
      }
      checkResultVersion(row.formatVersion);
      validate(resultRowSchema, row, "");
    } catch (error) {
      throw placed(error, where);
    }
    started = true;
    yield row as ResultRow;
  }
}
