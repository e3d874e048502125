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

/** Intervals come from a seeded bootstrap over prompts. */
export function agreementOf(judged: readonly Judged[], seed: number): Agreement {
  const byPrompt = new Map<string, Confusion>();
  for (const { key, label, verdict } of judged) {
    const confusion = byPrompt.get(key) ?? totalOf([]);
    byPrompt.set(key, confusion);
    confusion[`${label === verdict}${verdict ? "Positive" : "Negative"}`]++;
  }
  const prompts = [...byPrompt.values()];
  const confusion = totalOf(prompts);
  const random = createRandom(seed);
  const draws = Array.from({ length: RESAMPLES }, () =>
    totalOf(prompts.map(() => prompts[Math.floor(random() * prompts.length)] as Confusion)),
  );

  const estimate = (measure: (confusion: Confusion) => number): Estimate | null => {
    const value = measure(confusion);
    if (Number.isNaN(value)) return null;
    const drawn = draws
      .map(measure)
      .filter(Number.isFinite)
      .sort((a, b) => a - b);
    const at = (share: number): number => drawn[Math.floor(share * drawn.length)] ?? value;
    return { value, low: at(0.025), high: at(0.975) };
  };
  const { accuracy, f1, kappa } = MEASURES;
  return {
    rows: judged.length,
    accuracy: estimate(accuracy),
    f1: estimate(f1),
    kappa: estimate(kappa),
    confusion,
  };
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
