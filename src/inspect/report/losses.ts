import type { PassResults } from "../../reward/results.js";
import type { Loss } from "./page-data.js";

export interface Losses {
  /** Takes a scored rollout's passes. */
  add(passes: PassResults): void;
  losses(): Loss[];
}

/** Follows each reward down from 1, charging every pass with what it took from what was left. */
export function createLosses(): Losses {
  const table = new Map<string, Loss>();
  let scored = 0;
  return {
    add(passes) {
      scored++;
      let left = 1;
      for (const [pass, { multiplier }] of Object.entries(passes)) {
        const loss = table.get(pass) ?? { pass, lost: 0, rollouts: 0 };
        table.set(pass, loss);
        const lost = left * (1 - (multiplier ?? 1));
        loss.lost += lost;
        if (lost > 0) loss.rollouts++;
        left -= lost;
      }
    },
    losses: () => [...table.values()].map((loss) => ({ ...loss, lost: loss.lost / scored })),
  };
}
