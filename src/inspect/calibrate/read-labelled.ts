import { readRollouts } from "../../data/rollouts.js";
import { rolloutSchema } from "../../reward/rollout.js";
import { validate } from "../../validate.js";
import { type CalibratedPass, classesOf, type LabelledRollout, readLabel } from "./labels.js";

/** Reads a whole file first, so that a bad label is named by its line before a call is paid for. */
export async function readLabelled(path: string, pass: CalibratedPass): Promise<LabelledRollout[]> {
  const check = (row: unknown): void => {
    validate(rolloutSchema, row, "");
    readLabel(row as LabelledRollout, classesOf(pass));
  };
  const rows: LabelledRollout[] = [];
  for await (const row of readRollouts(path, { check })) rows.push(row);
  return rows;
}
