// Accounts for the mean reward, check by check.

import { WEIGHTED } from "../../reward/formula.js";
import { productOf } from "../../runs/difficulty.js";
import type { Loss } from "./page-data.js";
import { type ReadRow, type ReportRow, scoreOf } from "./row-facts.js";

/** Listed beside the checks. Its spaces keep it from being the name of one. */
const UNFINISHED = "empty or cut off";

/** Whether the reward is in a user's own units, and so no product of its multipliers. */
export function isSummed({ status, reward, parts, passes, unfinished }: ReportRow): boolean {
  if (!parts || status !== "scored" || reward === null) return false;
  return Math.abs(reward - (unfinished ? 0 : productOf(passes))) > 1e-9;
}

export class Losses {
  readonly #table = new Map<string, Loss>();
  #scored = 0;

  /**
   * Follows a scored rollout's reward down from its most, charging every pass with what it took from what was left.
   * Gives the names of those that cost it reward.
   */
  add({ passes, parts = {}, unfinished }: ReadRow): string[] {
    this.#scored++;
    const costly: string[] = [];
    const charge = (name: string, lost: number): void => {
      const { label, note } = passes[name]?.display ?? {};
      const loss = this.#table.get(name) ?? { pass: name, label, note, lost: 0, rollouts: 0 };
      this.#table.set(name, loss);
      loss.lost += lost;
      if (!(lost > 0)) return;
      loss.rollouts++;
      costly.push(name);
    };
    const misses = Object.entries(passes).flatMap(([name, pass]) => {
      const { weight } = pass;
      const score = scoreOf(pass);
      return weight && score !== undefined
        ? { name, missed: Math.abs(weight) * (weight < 0 ? score : 1 - score) }
        : [];
    });
    const missed = misses.reduce((sum, term) => sum + term.missed, 0);
    // Such a rollout gets the least there is, whatever its checks gave.
    let left = unfinished ? 0 : 1;
    for (const [name, { weight, multiplier }] of Object.entries(passes)) {
      const lost = left * (1 - (multiplier ?? 1));
      left -= lost;
      // What the weighted factor takes is charged to its terms, by what each of them missed.
      if (name === WEIGHTED)
        for (const term of misses) charge(term.name, missed && (lost * term.missed) / missed);
      else if (weight !== 0) charge(name, lost);
    }
    if (unfinished) charge(UNFINISHED, 1);
    for (const [name, part] of Object.entries(parts)) {
      const loss = this.#table.get(name);
      if (loss) loss.part = (loss.part ?? 0) + part;
    }
    return costly;
  }

  losses(): Loss[] {
    return [...this.#table.values()].map(({ lost, part, ...loss }) => ({
      ...loss,
      lost: lost / this.#scored,
      part: part === undefined ? undefined : part / this.#scored,
    }));
  }
}
