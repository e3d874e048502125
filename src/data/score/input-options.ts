import { z } from "zod";
import type { ColumnNames } from "../layouts/columns.js";
import type { ReadOptions } from "../rows.js";

export interface InputOptions extends ReadOptions, ColumnNames {
  /** Is told when the file's ids, steps or labels look mistaken. */
  onWarning?: (message: string) => void;
  signal?: AbortSignal;
}

const name = z.string().min(1).optional();
export const callback = z.custom((value) => typeof value === "function", "expected a function").optional();

export const inputOptionsSchema = z.strictObject({
  encoding: name,
  idColumn: name,
  promptColumn: name,
  completionColumn: name,
  onInvalid: callback,
  onWarning: callback,
  signal: z.instanceof(AbortSignal).optional(),
});
