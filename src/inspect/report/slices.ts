import type { Slice, StepSlice } from "./page-data.js";
import type { RowFacts } from "./row-facts.js";
import { stepsName } from "./wording.js";

/** Running sums behind a Slice. A share's key starts with "with ", and a check's with "check ". */
export type Sums = Map<string, { sum: number; count: number }>;

export const emptySums = (): Sums => new Map();

function addTo(sums: Sums, key: string, sum: number, count = 1): void {
  const entry = sums.get(key) ?? { sum: 0, count: 0 };
  entry.sum += sum;
  entry.count += count;
  sums.set(key, entry);
}

export function addFacts(sums: Sums, { reward, words, refuses, found, checks }: RowFacts): void {
  addTo(sums, "unscored", Number(reward === undefined));
  if (reward !== undefined) addTo(sums, "reward", reward);
  if (words !== undefined) addTo(sums, "words", words);
  for (const noun in found) addTo(sums, `with ${noun}`, Number(found[noun]));
  for (const [name, score] of checks) addTo(sums, `check ${name}`, score);
  if (refuses !== undefined) addTo(sums, "refusing", Number(refuses));
}

export function sliceOf(label: string, sums: Sums): Slice {
  const means = new Map([...sums].map(([key, { sum, count }]) => [key, sum / count]));
  const under = (prefix: string): Record<string, number> =>
    Object.fromEntries(
      [...means].flatMap(([key, mean]) => (key.startsWith(prefix) ? [[key.slice(prefix.length), mean]] : [])),
    );
  const meanAt = (key: string): number | null => means.get(key) ?? null;
  return {
    label,
    rollouts: sums.get("unscored")?.count ?? 0,
    reward: meanAt("reward"),
    words: meanAt("words"),
    unscored: meanAt("unscored"),
    refusing: meanAt("refusing"),
    shares: under("with "),
    checks: under("check "),
  };
}

const MOST_LABELS = 500;
export const NO_LABEL = "(none)";

export class Breakdown {
  readonly #table = new Map<string, Sums>();

  /** Whether any row had a label. */
  get isUsed(): boolean {
    return this.#table.size > 0;
  }

  /** Gives the label of the slice that the row went into. `earlier` are the sums of all rows before it. */
  add(given: string | undefined, facts: RowFacts, earlier: Sums): string {
    const table = this.#table;
    // Most of the columns that are looked for are in no row, and then cost nothing.
    if (!this.isUsed && given === undefined) return NO_LABEL;
    if (!this.isUsed && earlier.size > 0) table.set(NO_LABEL, structuredClone(earlier));
    const wanted = given ?? NO_LABEL;
    const label = table.has(wanted) || table.size < MOST_LABELS || !given ? wanted : "(all others)";
    const sums = table.get(label) ?? emptySums();
    table.set(label, sums);
    addFacts(sums, facts);
    return label;
  }

  /** The best reward first. */
  slices(): Slice[] {
    const slices = [...this.#table].map(([label, sums]) => sliceOf(label, sums));
    return slices.sort((a, b) => (b.reward ?? -Infinity) - (a.reward ?? -Infinity) || 0);
  }
}

const MOST_POINTS = 240;

interface Pool {
  step: number;
  lastStep: number;
  sums: Sums;
}

/** Means per step. Neighbouring steps are pooled once there are more than a chart can show. */
export function createTrend() {
  let table = new Map<number, Pool>();
  let width = 0;
  /** Equal for the steps that are now pooled in one point. */
  const bucketOf = (step: number): number => (width ? Math.floor(step / width) : step);

  function sumsFor(step: number, lastStep: number): Sums {
    const pool = table.get(bucketOf(step)) ?? { step, lastStep, sums: emptySums() };
    table.set(bucketOf(step), pool);
    pool.step = Math.min(pool.step, step);
    pool.lastStep = Math.max(pool.lastStep, lastStep);
    return pool.sums;
  }

  // A width is a power of two, below 1 for fractional steps, so that each pool falls whole into a wider one.
  function coarsen(): void {
    const pools = [...table.values()].sort((a, b) => a.step - b.step);
    const gaps = pools.slice(1).map(({ step }, at) => step - (pools[at] as Pool).step);
    width = width * 2 || 2 ** Math.floor(Math.log2(Math.max(1e-9, Math.min(...gaps))));
    table = new Map();
    for (const { step, lastStep, sums } of pools) {
      const into = sumsFor(step, lastStep);
      for (const [key, { sum, count }] of sums) addTo(into, key, sum, count);
    }
  }

  return {
    add(step: number, facts: RowFacts): void {
      addFacts(sumsFor(step, step), facts);
      while (table.size > MOST_POINTS) coarsen();
    },
    bucketOf,
    points: (): StepSlice[] =>
      [...table.values()]
        .sort((a, b) => a.step - b.step)
        .map(({ step, lastStep, sums }) => ({ step, lastStep, ...sliceOf(stepsName(step, lastStep), sums) })),
  };
}
