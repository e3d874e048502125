// The arithmetic of a reward: factors, terms and scales. A check that has no score is taken at one end of its range.
import type { Check } from "./check.js";
import { multiplierOf, scaledValue } from "./outcomes.js";
import type { PassResult, Range } from "./results.js";

export const WEIGHTED = "weighted";

export interface Formula {
  checks: readonly Check[];
  /** The checks that have a weight other than 0. */
  terms: readonly Check[];
  combine: "mean" | "sum";
}

/** `floor` takes every check at its worst, whatever it scored. */
export type End = "least" | "most" | "floor";

/** The lowest and highest value in a group, for each check with `scale: "any"`. */
export type Spreads = ReadonlyMap<string, Range>;

export interface Total {
  reward: number;
  /** The terms' mean or sum, before the factors. Undefined if none applies. */
  weighted?: number;
  /** Where that lies between the least and the most that it could be, from 0 to 1. */
  place?: number;
  parts?: Record<string, number>;
}

/** Whether it applies, but has no score: it has failed, or was not run. */
export const isUnknown = ({ status, multiplier, code }: PassResult): boolean =>
  status === "failed" ? multiplier === null : code === "not-needed";

/** The score that gives the lowest reward, or the highest. */
export function scoreAt(end: End, { weight = 1 }: Check, { range }: PassResult): number {
  return (end === "most") === weight >= 0 ? (range?.max ?? 1) : (range?.min ?? 0);
}

export function totalOf(
  formula: Formula,
  passes: Readonly<Record<string, PassResult>>,
  end: End,
  spreads?: Spreads,
): Total {
  const terms = termsOf(formula, passes, end, spreads);
  const isSum = formula.combine === "sum";
  let sum = 0;
  let lowest = 0;
  let size = 0;
  for (const term of terms) {
    sum += term.gives;
    lowest += term.lowest;
    size += term.size;
  }
  const weighted = terms.length === 0 ? undefined : isSum ? sum : Math.min(1, sum / size);

  // In the order of the results, so that a reward is exactly the product of the multipliers that it shows.
  const last = isSum ? undefined : formula.terms.at(-1);
  let [factor, product] = [1, 1];
  for (const check of formula.checks) {
    const pass = passes[check.name] as PassResult;
    if (check === last) product *= weighted ?? 1;
    if (check.weight !== undefined) continue;
    const multiplier = isUnknown(pass) ? multiplierOf(check, scoreAt(end, check, pass)) : pass.multiplier;
    factor *= multiplier as number;
    product *= multiplier as number;
  }
  if (end === "floor") factor = product = 0;
  if (weighted === undefined) return { reward: isSum ? 0 : product };

  const shrunk = (value: number, least: number): number =>
    factor === 1 ? value : least + factor * (value - least);
  // Adding 0 turns −0 into 0.
  const parts: Record<string, number> = {};
  for (const term of terms) parts[term.name] = shrunk(term.gives, term.lowest) / (isSum ? 1 : size) + 0;
  if (!isSum) return { reward: product, weighted, place: weighted, parts };
  const place = size === 0 ? 0.5 : Math.max(0, Math.min(1, (sum - lowest) / size));
  return { reward: shrunk(sum, lowest) + 0, weighted, place, parts };
}

/** What each term that applies adds to the sum, the least that it could, and how much more than that it could. */
function termsOf(
  { terms, combine }: Formula,
  passes: Readonly<Record<string, PassResult>>,
  end: End,
  spreads?: Spreads,
): { name: string; gives: number; lowest: number; size: number }[] {
  const applying = [];
  for (const check of terms) {
    const { name, weight = 0 } = check;
    const pass = passes[name] as PassResult;
    const isKnown = !isUnknown(pass);
    if (pass.status === "skipped" && isKnown) continue;
    const score = isKnown ? (pass.score as number) : scoreAt(end, check, pass);
    const size = Math.abs(weight);
    if (combine === "mean")
      applying.push({ name, gives: size * (weight < 0 ? 1 - score : score), lowest: 0, size });
    else {
      const scale = check.scale === "any" ? (spreads?.get(name) ?? { min: 0, max: 0 }) : check.scale;
      const gives = weight * (pass.scaled ?? scaledValue(score, scale));
      applying.push({
        name,
        gives,
        lowest: weight * scaledValue(weight < 0 ? 1 : 0, scale),
        size: size * (scaledValue(1, scale) - scaledValue(0, scale)),
      });
    }
  }
  return applying;
}

/** The least and the most that a reward can be, over all examples. */
export function rangeOf({ terms, combine }: Formula): Range {
  if (combine === "mean") return { min: 0, max: 1 };
  const range = { min: 0, max: 0 };
  for (const { weight = 0, scale = { min: 0, max: 1 }, when, optional } of terms) {
    const ends = scale === "any" ? [-Infinity, Infinity] : [weight * scale.min, weight * scale.max];
    if (when || optional) ends.push(0);
    range.min += Math.min(...ends);
    range.max += Math.max(...ends);
  }
  return range;
}

/** Σ |w| × s ÷ Σ |w|, where s is the score, or 1 − score under a negative weight. */
export function weightedMean(terms: readonly { score: number; weight: number }[]): number {
  let [sum, total] = [0, 0];
  for (const { score, weight } of terms) {
    sum += Math.abs(weight) * (weight < 0 ? 1 - score : score);
    total += Math.abs(weight);
  }
  return Math.min(1, sum / total);
}
