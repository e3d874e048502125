// Each row's verdict beside its label: kept in a file, and compared between two set-ups.

import { z } from "zod";
import { groupBy } from "../../collections.js";
import { placed } from "../../data/files/lines.js";
import { readRows } from "../../data/rows.js";
import { InputError } from "../../errors.js";
import { writeAtomically } from "../../file-io.js";
import { checkVersion, FORMAT_VERSIONS } from "../../formats.js";
import type { ExampleId } from "../../rollout/rollout.js";
import { validate } from "../../validate.js";
import { differenceOf, type Estimate, type Judged } from "./agreement.js";

export interface RowVerdict {
  /** Its place among the labelled rows, from 0. */
  row: number;
  exampleId: ExampleId;
  /** A digest of its texts, by which two set-ups' rows are paired. */
  digest: string;
  prompt: string;
  response: string;
  criterion?: string;
  label: boolean;
  /** The judge's number, and whether that counts as the positive class. Null where it gave none. */
  value: number | null;
  verdict: boolean | null;
  rationale?: string;
  /** Why there is no verdict. */
  failure?: string;
}

export interface Comparison {
  /** Rows that both set-ups judged. */
  rows: number;
  /** Each is the second set-up's figure less the first's, with a paired 95% interval. */
  accuracy: Estimate | null;
  f1: Estimate | null;
  kappa: Estimate | null;
  onlyFirstRight: number;
  onlySecondRight: number;
}

export function judgedOf(verdicts: readonly RowVerdict[]): (Judged & RowVerdict & { value: number })[] {
  return verdicts.flatMap((each) =>
    each.verdict === null || each.value === null
      ? []
      : { ...each, verdict: each.verdict, value: each.value, key: each.prompt },
  );
}

/** Compares the `verdicts` of two calibrations on the rows that both have. */
export function compareVerdicts(
  first: readonly RowVerdict[],
  second: readonly RowVerdict[],
  seed = 0,
): Comparison {
  const keyOf = ({ digest, label }: RowVerdict): string => `${digest} ${label}`;
  const others = groupBy(judgedOf(second), keyOf);
  const pairs = judgedOf(first).flatMap((one): [Judged, Judged][] => {
    const other = others.get(keyOf(one))?.shift();
    return other ? [[one, other]] : [];
  });
  if (pairs.length === 0)
    throw new InputError(
      "The two set-ups have no judged row in common. Give both the same file, sample and seed.",
    );
  const differing = pairs.filter(([one, other]) => one.verdict !== other.verdict);
  const onlyFirstRight = differing.filter(([{ label, verdict }]) => label === verdict).length;
  return {
    rows: pairs.length,
    ...differenceOf(pairs, seed),
    onlyFirstRight,
    onlySecondRight: differing.length - onlyFirstRight,
  };
}

export function writeVerdicts(path: string, verdicts: readonly RowVerdict[]): Promise<void> {
  const formatVersion = FORMAT_VERSIONS.verdicts;
  return writeAtomically(
    path,
    verdicts.map((each) => `${JSON.stringify({ formatVersion, ...each })}\n`).join(""),
  );
}

const SAVED = "expected what calibrate --out has written";
const savedSchema = z.looseObject({
  digest: z.string(SAVED),
  prompt: z.string(SAVED),
  label: z.boolean(SAVED),
  value: z.number(SAVED).nullable(),
  verdict: z.boolean(SAVED).nullable(),
});

export async function readVerdicts(path: string): Promise<RowVerdict[]> {
  const verdicts: RowVerdict[] = [];
  for await (const { row, where } of readRows(path)) {
    try {
      validate(savedSchema, row, "");
      checkVersion("verdicts", row.formatVersion);
    } catch (error) {
      throw placed(error, where);
    }
    verdicts.push(row as unknown as RowVerdict);
  }
  return verdicts;
}
