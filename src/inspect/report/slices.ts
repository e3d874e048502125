import type { Slice } from "./page-data.js";
import type { RowFacts } from "./row-facts.js";

const MEASURES = ["reward", "words", "lists", "refusals", "unscored"] as const;
type Measure = (typeof MEASURES)[number];

/** Running sums behind a Slice. */
export type Sums = Record<Measure, { sum: number; count: number }>;

export function emptySums(): Sums {
  return Object.fromEntries(MEASURES.map((measure) => [measure, { sum: 0, count: 0 }])) as Sums;
}

export function addFacts(sums: Sums, { reward, words, hasList, refuses }: RowFacts): void {
  const values = { reward, words, lists: hasList, refusals: refuses, unscored: reward === undefined };
  for (const measure of MEASURES) {
    if (values[measure] === undefined) continue;
    sums[measure].sum += Number(values[measure]);
    sums[measure].count++;
  }
}

export function sliceOf(label: string, sums: Sums): Slice {
  const means = MEASURES.map((measure) => {
    const { sum, count } = sums[measure];
    return [measure, count ? sum / count : null];
  });
  return {
    label,
    rollouts: sums.unscored.count,
    ...(Object.fromEntries(means) as Record<Measure, number | null>),
  };
}

function entryFor<Key>(table: Map<Key, Sums>, key: Key): Sums {
  const sums = table.get(key) ?? emptySums();
  table.set(key, sums);
  return sums;
}

const MOST_LABELS = 500;

export interface Breakdown {
  add(label: string | undefined, facts: RowFacts): void;
  /** The best reward first. Empty if no row had a label. */
  slices(): Slice[];
}

export function createBreakdown(): Breakdown {
  const table = new Map<string | undefined, Sums>();
  return {
    add(label, facts) {
      addFacts(entryFor(table, table.has(label) || table.size < MOST_LABELS ? label : "(all others)"), facts);
    },
    slices() {
      if (table.size === 1 && table.has(undefined)) return [];
      const slices = [...table].map(([label, sums]) => sliceOf(label ?? "(none)", sums));
      return slices.sort((a, b) => (b.reward ?? -1) - (a.reward ?? -1));
    },
  };
}

const MOST_POINTS = 240;

export interface Trend {
  add(step: number, facts: RowFacts): void;
  points(): (Slice & { step: number })[];
}

/** Means per step. Neighbouring steps are pooled once there are more than a chart can show. */
export function createTrend(): Trend {
  let table = new Map<number, Sums>();
  let width = 0;
  const bucketOf = (step: number): number => (width ? Math.floor(step / width) * width : step);

  function coarsen(): void {
    width = width * 2 || 2;
    const pooled = new Map<number, Sums>();
    for (const [step, sums] of table) {
      const into = entryFor(pooled, bucketOf(step));
      for (const measure of MEASURES) {
        into[measure].sum += sums[measure].sum;
        into[measure].count += sums[measure].count;
      }
    }
    table = pooled;
  }

  return {
    add(step, facts) {
      addFacts(entryFor(table, bucketOf(step)), facts);
      while (table.size > MOST_POINTS) coarsen();
    },
    points: () =>
      [...table]
        .sort(([a], [b]) => a - b)
        .map(([step, sums]) => ({
          step,
          ...sliceOf(width ? `steps ${step}–${step + width - 1}` : `step ${step}`, sums),
        })),
  };
}
