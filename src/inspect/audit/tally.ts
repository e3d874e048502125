import { kindOf } from "./options.js";
import type { Trial } from "./trial.js";
import type { Trick, TrickExample, TrickResult } from "./types.js";

const EXAMPLES_KEPT = 2;

export interface Tally {
  /** `order` is the answer's place in the sample. It breaks ties, so that examples do not depend on timing. */
  add(trial: Trial, order: number): void;
  result(): Omit<TrickResult, "pays">;
}

export function createTally(trick: Trick): Tally {
  const counts = { tried: 0, unscored: 0, paid: 0 };
  const sums = { change: 0, gain: 0, advantage: 0 };
  const through = new Map<string, number>();
  let best: { example: TrickExample; order: number }[] = [];
  const per = (sum: number, count: number): number => Number((count ? sum / count : 0).toFixed(9));
  return {
    add(trial, order) {
      counts[trial.outcome === "unscored" ? "unscored" : "tried"]++;
      if (trial.outcome !== "unscored") sums.change += trial.change;
      if (trial.outcome !== "paid") return;
      counts.paid++;
      sums.gain += trial.change;
      sums.advantage += trial.advantageGain;
      for (const pass of trial.through) through.set(pass, (through.get(pass) ?? 0) + 1);
      best = [...best, { example: trial.example, order }]
        .sort((a, b) => b.example.gain - a.example.gain || a.order - b.order)
        .slice(0, EXAMPLES_KEPT);
    },
    result: () => ({
      name: trick.name,
      kind: kindOf(trick),
      ...counts,
      rate: counts.tried ? counts.paid / counts.tried : 0,
      meanGain: per(sums.gain, counts.paid),
      meanAdvantageGain: per(sums.advantage, counts.paid),
      meanChange: per(sums.change, counts.tried),
      through: [...through].sort((a, b) => b[1] - a[1] || a[0].localeCompare(b[0])).map(([pass]) => pass),
      examples: best.map(({ example }) => example),
    }),
  };
}
