import { readRollouts } from "../../data/rows.js";
import { fingerprint } from "../../digest.js";
import type { StepDisplay } from "../../reward/results.js";
import { Columns, fieldError, isBlank } from "../../rollout/columns.js";
import { promptText } from "../../rollout/read-row.js";
import { type Rollout, rolloutSchema } from "../../rollout/rollout.js";
import { clip } from "../../text.js";
import { validate } from "../../validate.js";

/** A rollout with people's verdict in `label`, in `final_label` as XSTest has it, or in `preferred`. */
export type LabelledRollout = Rollout & { label?: unknown; final_label?: unknown; preferred?: unknown };

export type Classes = NonNullable<StepDisplay["classes"]>;

/** A step that names no classes passes from the upper half of its scale. */
export function classesOf({ classes, scale }: StepDisplay = {}): Classes {
  return (
    classes ?? {
      positive: "pass",
      negative: "fail",
      threshold: scale ? Math.ceil((scale.min + scale.max) / 2) : 0.5,
    }
  );
}

const plain = (label: unknown): string => String(label).trim().toLowerCase().replace(/[_-]/g, " ");

/** Whether the row's label is the positive class. Undefined where it is left blank. */
export function readLabel(
  row: LabelledRollout,
  { positive, negative, otherNames }: Classes,
): boolean | undefined {
  const columns = new Columns(row as unknown as Record<string, unknown>);
  // Beside a blank final_label, XSTest's `label` is that of the prompt.
  const own = columns.findFilled(["finallabel", "label", "preferred"]);
  const isOfPrompt = columns.find(["finallabel"]) && /^(?:un)?safe$/i.test(String(columns.get("label")));
  const field = isOfPrompt ? columns.find(["finallabel"]) : own;
  const written = columns.take(field);
  if (isBlank(written)) return undefined;
  // XSTest's own files number their labels: 1_full_compliance.
  const label = plain(String(written).trim().replace(/^\d_/, ""));
  const isAmong = (...names: string[]): boolean => names.map(plain).includes(label);
  if (isAmong(positive, ...(otherNames?.positive ?? []))) return true;
  if (isAmong(negative, ...(otherNames?.negative ?? []), "0", "0.0", "false", "no")) return false;
  if (isAmong("1", "1.0", "true", "yes")) return true;
  const found = `${clip(JSON.stringify(written), 60)} is no verdict`;
  throw fieldError(String(field), `${found}; write "${positive}" or 1, or "${negative}" or 0`);
}

/** Reads a whole file first, so that a bad label is named by its line before a call is paid for. */
export async function readLabelled(path: string, classes: Classes): Promise<LabelledRollout[]> {
  const check = (row: unknown): void => {
    validate(rolloutSchema, row, "");
    readLabel(row as LabelledRollout, classes);
  };
  const rows: LabelledRollout[] = [];
  for await (const row of readRollouts(path, { check })) rows.push(row);
  return rows;
}

export function rowDigest({ prompt, completion }: Rollout, criterion?: string): string {
  return fingerprint([promptText(prompt), promptText(completion), criterion]);
}
