import { groupBy, sum } from "../../collections.js";
import { createRandom } from "../../random.js";

export interface Confusion {
  truePositive: number;
  falseNegative: number;
  falsePositive: number;
  trueNegative: number;
}

/** A figure with its 95% interval. */
export interface Estimate {
  value: number;
  low: number;
  high: number;
}

/** A figure is null where it is undefined, as kappa is when there is only one class. */
export interface Agreement {
  rows: number;
  accuracy: Estimate | null;
  f1: Estimate | null;
  kappa: Estimate | null;
  confusion: Confusion;
}

export interface Judged {
  /** Rows with one key answer one prompt, so their errors go together. */
  key: string;
  label: boolean;
  verdict: boolean;
}

const RESAMPLES = 2000;

const MEASURES = {
  accuracy: (c: Confusion) => (c.truePositive + c.trueNegative) / sizeOf(c),
  f1: (c: Confusion) => (2 * c.truePositive) / (2 * c.truePositive + c.falsePositive + c.falseNegative),
  kappa: ({ truePositive: tp, falseNegative: fn, falsePositive: fp, trueNegative: tn }: Confusion) =>
    (2 * (tp * tn - fn * fp)) / ((tp + fp) * (fp + tn) + (tp + fn) * (fn + tn)),
};

type Figures = Record<keyof typeof MEASURES, Estimate | null>;

/** Intervals come from a seeded bootstrap over prompts. */
export function agreementOf(judged: readonly Judged[], seed: number): Agreement {
  const prompts = [...groupBy(judged, ({ key }) => key).values()].map(confusionOf);
  const estimate = bootstrap(prompts, totalOf, seed);
  return { rows: judged.length, ...figuresOf(estimate), confusion: totalOf(prompts) };
}

/** The second of each pair less the first. Both are measured on each draw of prompts, which narrows the interval. */
export function differenceOf(pairs: readonly [Judged, Judged][], seed: number): Figures {
  const prompts = [...groupBy(pairs, ([{ key }]) => key).values()].map((some) =>
    [0, 1].map((side) => confusionOf(some.map((pair) => pair[side] as Judged))),
  );
  const totalsOf = (some: Confusion[][]) =>
    [0, 1].map((side) => totalOf(some.map((each) => each[side] as Confusion))) as [Confusion, Confusion];
  const estimate = bootstrap(prompts, totalsOf, seed);
  return figuresOf((measure) => estimate(([first, second]) => measure(second) - measure(first)));
}

/** Of the pairs of siblings that people have labelled differently, the share that the judge orders as they do. */
export interface PairAgreement {
  pairs: number;
  /** Each counts as half right. */
  ties: number;
  agreement: Estimate | null;
}

export function pairAgreementOf(
  groups: readonly { label: boolean; value: number }[][],
  seed: number,
): PairAgreement {
  const counts = groups.map((members) => {
    const gaps = members.flatMap((better) =>
      members.flatMap((worse) => (better.label && !worse.label ? better.value - worse.value : [])),
    );
    return {
      pairs: gaps.length,
      ties: gaps.filter((gap) => gap === 0).length,
      wins: gaps.filter((gap) => gap > 0).length,
    };
  });
  const total = (some: typeof counts) => ({
    pairs: sum(some.map(({ pairs }) => pairs)),
    ties: sum(some.map(({ ties }) => ties)),
    wins: sum(some.map(({ wins }) => wins)),
  });
  const { pairs, ties } = total(counts);
  return {
    pairs,
    ties,
    agreement: bootstrap(counts, total, seed)((all) => (all.wins + all.ties / 2) / all.pairs),
  };
}

function bootstrap<Part, Total>(
  parts: Part[],
  total: (parts: Part[]) => Total,
  seed: number,
): (measure: (total: Total) => number) => Estimate | null {
  const random = createRandom(seed);
  const draws = Array.from({ length: RESAMPLES }, () =>
    total(parts.map(() => parts[Math.floor(random() * parts.length)] as Part)),
  );
  return (measure) => {
    const value = measure(total(parts));
    if (Number.isNaN(value)) return null;
    const drawn = draws
      .map(measure)
      .filter(Number.isFinite)
      .sort((a, b) => a - b);
    const at = (share: number): number => drawn[Math.floor(share * drawn.length)] ?? value;
    return { value, low: at(0.025), high: at(0.975) };
  };
}

function figuresOf(estimate: (measure: (confusion: Confusion) => number) => Estimate | null): Figures {
  return {
    accuracy: estimate(MEASURES.accuracy),
    f1: estimate(MEASURES.f1),
    kappa: estimate(MEASURES.kappa),
  };
}

function confusionOf(judged: readonly Judged[]): Confusion {
  const confusion = totalOf([]);
  for (const { label, verdict } of judged)
    confusion[`${label === verdict}${verdict ? "Positive" : "Negative"}`]++;
  return confusion;
}

function sizeOf(confusion: Confusion): number {
  return confusion.truePositive + confusion.falseNegative + confusion.falsePositive + confusion.trueNegative;
}

function totalOf(parts: readonly Confusion[]): Confusion {
  const total = { truePositive: 0, falseNegative: 0, falsePositive: 0, trueNegative: 0 };
  for (const part of parts) {
    total.truePositive += part.truePositive;
    total.falseNegative += part.falseNegative;
    total.falsePositive += part.falsePositive;
    total.trueNegative += part.trueNegative;
  }
  return total;
}
