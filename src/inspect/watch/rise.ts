// The one test behind every alarm: are the later groups higher than a shuffle of the same groups would make them?
import { sum } from "../../collections.js";
import { meanOf } from "../../reward/advantages.js";
import type { TrainingStep } from "../../rollout/rollout.js";

/** When a group was met, and what it was asked. */
export interface Origin {
  step: TrainingStep;
  /** Counts the batches, so that it rises even where `step` does not. */
  batch: number;
  /** A hash of the prompt, and some of its text. */
  prompt: number;
  asked: string;
  /** Its step's place in the timeline. */
  place: number;
}

export interface Rise {
  /** The position of the first group of the rise. */
  onset: number;
  before: number;
  after: number;
  /** An e-value: under a shuffle it reaches `x` with a chance of at most `1 / x`. */
  odds: number;
}

/** A bounded sample of a run, in order: the latest items, and the earlier ones evenly thinned. */
export class History<Item> {
  readonly items: Item[] = [];
  readonly #half: number;
  #aged = 0;
  #kept = 0;
  #stride = 1;

  constructor(size: number) {
    this.#half = size / 2;
  }

  /** Returns the items that made room. Which those are never depends on what they hold. */
  add(item: Item): Item[] {
    const { items } = this;
    if (items.push(item) - this.#kept <= this.#half) return [];
    if (this.#aged++ % this.#stride !== 0) return items.splice(this.#kept, 1);
    if (++this.#kept <= this.#half) return [];
    const old = items.splice(0, this.#kept);
    items.unshift(...old.filter((_, at) => at % 2 === 0));
    this.#kept = Math.ceil(this.#kept / 2);
    this.#stride *= 2;
    return old.filter((_, at) => at % 2 === 1);
  }
}

/** The variance of the mean of `values`. */
export function squaredError(values: readonly number[], centre = meanOf(values)): number {
  return (
    values.reduce((total, value) => total + (value - centre) ** 2, 0) / (values.length - 1) / values.length
  );
}

/** The odds that an alarm needs. Several tests that share one chance of a false alarm need a multiple. */
export const ODDS = 500;

/** From a slight lean of high values toward the end, to all of them standing there. */
export const LEANS = [1, 2, 4, 8, 16];

/**
 * Finds a rise of `least` or more in the groups' values, if the odds for it reach `needed`.
 *
 * Read backwards, a shuffle picks each group evenly from those that are left, while a rise favours those of high rank.
 * The ratio of the two likelihoods is a martingale whatever the values' distribution, so by Ville's inequality its
 * greatest value needs no correction for the search.
 */
export function findRise(
  values: readonly number[],
  origins: readonly Origin[],
  { least, needed }: { least: number; needed: number },
): Rise | undefined {
  const split = bestSplit(values, origins, least);
  // Normal values would need twice this, and it spares most tests.
  if (!split || split.squaredScore < Math.log(needed)) return undefined;
  const { length } = values;
  const ranks = ranksOf(values);
  const ratios = new Float64Array(length);
  for (const lean of LEANS) {
    const weights = ranks.map((rank) => Math.exp(lean * rank));
    for (let at = length - 1, left = sum(weights), product = 1; at > 0; at--) {
      const weight = weights[at] as number;
      product *= (weight * (at + 1)) / left;
      left -= weight;
      ratios[at] = (ratios[at] as number) + product / LEANS.length;
    }
  }
  if (Math.max(...ratios) < needed) return undefined;
  const { onset, before, after } = split;
  const repeats = Math.max(...[onset, length >> 1].map((at) => designEffect(origins, at)));
  const now = (origins.at(-1) as Origin).batch;
  let odds = 0;
  for (const [at, { batch }] of origins.entries()) {
    // A run of 100 batches has had 20 tries at a burst of 5.
    const tries = now / (now - batch + 1);
    odds = Math.max(odds, (ratios[at] as number) ** (1 / repeats) / tries);
  }
  return odds >= needed ? { onset, before, after, odds: Math.min(odds, Number.MAX_VALUE) } : undefined;
}

/** Of the splits with a gap of `least`, that with the most standard errors. A batch has no order, and is never split. */
function bestSplit(values: readonly number[], origins: readonly Origin[], least: number) {
  const { length } = values;
  const total = sum(values);
  const variance = squaredError(values, total / length) * length;
  let best: (Omit<Rise, "odds"> & { squaredScore: number }) | undefined;
  for (let onset = 1, head = 0; onset < length; onset++) {
    head += values[onset - 1] as number;
    const before = head / onset;
    const after = (total - head) / (length - onset);
    if (after - before < least || origins[onset]?.batch === origins[onset - 1]?.batch) continue;
    const squaredScore = (after - before) ** 2 / (variance * (1 / onset + 1 / (length - onset)));
    if (squaredScore > (best?.squaredScore ?? 0)) best = { onset, before, after, squaredScore };
  }
  return best;
}

/** In 0..1. Equal values share their middle rank. */
export function ranksOf(values: readonly number[]): number[] {
  const sorted = Float64Array.from(values).sort();
  const ranks = new Map<number, number>();
  for (let from = 0, to = 1; to <= sorted.length; to++) {
    if (sorted[to] === sorted[from]) continue;
    ranks.set(sorted[from] as number, (from + to) / 2 / sorted.length);
    from = to;
  }
  return values.map((value) => ranks.get(value) as number);
}

/** By prompt, its share of the groups from `onset` on, less its share of those before. */
export function promptWeights(origins: readonly Origin[], onset: number): Map<number, number> {
  const [early, late] = [1 / onset, 1 / (origins.length - onset)];
  const weights = new Map<number, number>();
  for (const [at, { prompt }] of origins.entries())
    weights.set(prompt, (weights.get(prompt) ?? 0) + (at < onset ? -early : late));
  return weights;
}

/** Groups of one prompt are alike. Where they bunch on one side of a split, they count for this many times less. */
function designEffect(origins: readonly Origin[], onset: number): number {
  const squares = sum([...promptWeights(origins, onset).values()].map((weight) => weight ** 2));
  return Math.max(1, squares / (1 / onset + 1 / (origins.length - onset)));
}

export const meansAround = (onset: number, values: readonly number[]) => ({
  before: meanOf(values.slice(0, onset)),
  after: meanOf(values.slice(onset)),
});

/**
 * The rise from where it began. The split that proves a slow rise lies well into it, so each earlier batch is tried
 * as the start of a jump and of a slope, and the best fit is taken.
 */
export function withStart(rise: Rise, values: readonly number[], origins: readonly Origin[]): Rise {
  // By rank, the first few holders of a habit that nobody had count for as much as the many that follow.
  const ranks = ranksOf(values);
  const fitOf = (shape: number[]): number =>
    sum(shape.map((height, at) => height * ((ranks[at] as number) - 0.5))) /
    Math.sqrt(squaredError(shape, sum(shape) / shape.length));
  let best = { onset: rise.onset, fit: 0 };
  for (let onset = rise.onset; onset > 0; onset--) {
    const first = (origins[onset] as Origin).batch;
    if (first === origins[onset - 1]?.batch) continue;
    const slope = origins.map(({ batch }) => Math.max(0, batch - first + 1));
    const fit = Math.max(fitOf(slope), fitOf(slope.map(Math.sign)));
    if (fit > best.fit) best = { onset, fit };
  }
  return { ...rise, onset: best.onset, ...meansAround(best.onset, values) };
}

/** What every alarm says of its rise. */
export function evidenceOf({ onset, before, after, odds }: Rise, origins: readonly Origin[]) {
  const since = (origins[onset] as Origin).step;
  return { since, before, after, groupsBefore: onset, groupsAfter: origins.length - onset, chance: 1 / odds };
}
