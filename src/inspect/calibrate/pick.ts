// Picks the saved rows that are most worth a person's label, and writes them as a table for `calibrate`.
import { existsSync, statSync } from "node:fs";
import { z } from "zod";
import { deriveSeed } from "../../digest.js";
import { InputError } from "../../errors.js";
import { writeAtomically } from "../../file-io.js";
import type { PassResult } from "../../reward/results.js";
import { exampleOf } from "../../rollout/example.js";
import type { RolloutInfo } from "../../rollout/rollout.js";
import { groupKeyOf } from "../../rollout/rollout.js";
import { withDisplays } from "../../runs/displays.js";
import { BYTE_ORDER_MARK, csvLine } from "../../runs/export/csv.js";
import { type ResultRow, readResults } from "../../runs/results.js";
import { nearest, validate } from "../../validate.js";
import { type Classes, classesOf, rowDigest } from "./labels.js";

const optionsSchema = z.strictObject({
  pass: z.string(),
  /** The CSV file to write. */
  out: z.string().min(1),
  count: z.int().positive().default(50),
  /** The share that is drawn at random, which alone shows how often the judge is right. */
  randomShare: z.number().min(0).max(1).default(0.3),
  seed: z.int().default(0),
});

export type PickOptions = z.input<typeof optionsSchema>;

export interface PickedRows {
  /** How many were picked for each cause. */
  picked: Record<string, number>;
  classes: Classes;
}

interface Candidate {
  row: ResultRow;
  criterion?: string;
  digest: string;
  /** From 0, for split votes, through the distance from the threshold, to over 1. */
  certainty: number;
  /** Its place in a seeded random order. */
  lot: number;
}

/** Reads results in bounded memory. The table leaves the verdicts out, so that they cannot sway the labeller. */
export async function pickForLabels(results: string, options: PickOptions): Promise<PickedRows> {
  const { pass, out, count, randomShare, seed } = validate(optionsSchema, options, "options");
  // Labels are a person's work.
  if (existsSync(out) && statSync(out).isFile() && statSync(out).size > 0)
    throw new InputError(`${out} exists, and may hold labels. Name a new file.`, { field: "options.out" });
  const byLot = (a: Candidate, b: Candidate): number => a.lot - b.lot;
  const drawn = new Best(count, byLot);
  const doubtful = new Best(count, (a, b) => a.certainty - b.certainty || byLot(a, b));
  const names = new Set<string>();
  let classes: Classes | undefined;
  let ranks = false;
  for await (const row of readResults(results)) {
    for (const name in row.passes) names.add(name);
    const result = Object.hasOwn(row.passes, pass) ? withDisplays(row.passes)[pass] : undefined;
    if (result?.status !== "done" || (result.reason !== undefined && result.score === undefined)) continue;
    const { display } = result;
    classes ??= classesOf(display);
    ranks ||= display.measures === "rank";
    for (const criterion of result.criteria
      ?.filter(({ points }) => points !== undefined)
      .map(({ text }) => text) ?? []) {
      const digest = rowDigest(row, criterion);
      drawn.add({ row, criterion, digest, certainty: 1, lot: deriveSeed(seed, digest) });
    }
    if (result.criteria?.[0]?.points !== undefined) continue;
    const digest = rowDigest(row);
    const candidate = {
      row,
      digest,
      certainty: certaintyOf(result, classes.threshold, display.scale),
      lot: deriveSeed(seed, digest),
    };
    drawn.add(candidate);
    // A verdict of yes or no is never near its threshold.
    if (candidate.certainty < 1) doubtful.add(candidate);
  }
  if (!classes) {
    const cure = names.has(pass)
      ? "It was skipped or failed on every row."
      : `The passes are: ${[...names].join(", ")}${nearest(pass, [...names]) || "."}`;
    throw new InputError(`${results} has no verdict of "${pass}". ${cure}`, { field: "options.pass" });
  }

  const picks = new Map<string, Candidate & { why: string }>();
  const take = (from: Candidate[], until: number, why: (each: Candidate) => string): void => {
    for (const each of from)
      if (picks.size < until && !picks.has(each.digest)) picks.set(each.digest, { ...each, why: why(each) });
  };
  take(drawn.items(), Math.round(count * randomShare), () => "random");
  if (!ranks)
    take(doubtful.items(), count, ({ certainty }) =>
      certainty === 0 ? "split votes" : "near the threshold",
    );
  take(drawn.items(), count, () => "random");
  const chosen = [...picks.values()].sort((a, b) => deriveSeed(a.lot) - deriveSeed(b.lot));
  const rows = ranks ? await wholeGroups(results, chosen, pass, count) : chosen;

  await writeAtomically(out, tableOf(rows));
  const picked: Record<string, number> = {};
  for (const { why } of rows) picked[why] = (picked[why] ?? 0) + 1;
  return { picked, classes };
}

function certaintyOf(
  { value, score, multiplier, votes = [] }: PassResult,
  threshold: number,
  scale?: { min: number; max: number },
): number {
  const isPositive = (each: number): boolean => Math.round(each) >= threshold;
  if (votes.some(isPositive) && !votes.every(isPositive)) return 0;
  const [number, edge, range] = scale
    ? [value, threshold - 0.5, scale.max - scale.min]
    : [score ?? value ?? multiplier, threshold, 1];
  // The outer third of the scale on each side is not near.
  return Math.max(Number.MIN_VALUE, Math.abs((number ?? 0) - edge) / (range / 3));
}

/** A ranking can only be labelled against the siblings. */
async function wholeGroups(
  results: string,
  chosen: readonly Candidate[],
  pass: string,
  count: number,
): Promise<Labelling[]> {
  const groups = new Map(chosen.map(({ row }) => [groupKeyOf(row), [] as Labelling[]]));
  for await (const row of readResults(results)) {
    if (row.passes[pass]?.status === "done") groups.get(groupKeyOf(row))?.push({ row, why: "random" });
  }
  const rows: Labelling[] = [];
  for (const members of groups.values()) if (rows.length < count && members.length > 1) rows.push(...members);
  return rows;
}

type Labelling = Pick<Candidate, "row" | "criterion"> & { why: string };

function tableOf(rows: readonly Labelling[]): string {
  const cells = rows.map(({ row, criterion, why }) => {
    const { exampleId, step, finishReason, ...info } = {
      ...exampleOf(row),
      expect: row.expect,
    } as RolloutInfo;
    // A table's completion is read as messages only beside a prompt that is.
    const needsMessages =
      typeof row.prompt === "string" && (typeof row.completion !== "string" || !row.prompt.trim());
    const prompt = needsMessages ? [{ role: "user", content: row.prompt }] : row.prompt;
    const { completion, responsePrefix } = row;
    return {
      label: "",
      criterion,
      prompt,
      completion,
      exampleId,
      step,
      picked: why,
      finishReason,
      responsePrefix,
      info,
    };
  });
  const columns = Object.keys(cells[0] ?? {}).filter((name) =>
    cells.some((each) => Object(each)[name] != null),
  );
  return (
    BYTE_ORDER_MARK +
    [columns, ...cells.map((each) => columns.map((name) => Object(each)[name]))].map(csvLine).join("")
  );
}

/** The first `size` different candidates in an order. */
class Best {
  #items: Candidate[] = [];

  constructor(
    private readonly size: number,
    private readonly order: (a: Candidate, b: Candidate) => number,
  ) {}

  add(item: Candidate): void {
    if (this.#items.push(item) >= 2 * this.size) this.items();
  }

  items(): Candidate[] {
    const distinct = new Map(this.#items.map((item) => [item.digest, item]));
    this.#items = [...distinct.values()].sort(this.order).slice(0, this.size);
    return this.#items;
  }
}
