import { InputError } from "../errors.js";

/**
 * GRPO: (r − mean) / (std + epsilon), with n − 1. Dr. GRPO: r − mean. RLOO: r − the mean of the others.
 * GDPO: GRPO for each weighted check, summed by weight. pass@k: what a member adds to the best of k.
 */
export type Advantage = "grpo" | "dr-grpo" | "rloo" | "gdpo" | { passAtK: number };

export interface AdvantageOptions {
  advantage?: Advantage;
  epsilon?: number;
}

/** Sums in sorted order, so that not even rounding depends on the order of the input. */
export function meanOf(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const [least = Number.NaN] = sorted;
  return least === sorted.at(-1) ? least : sorted.reduce((sum, value) => sum + value, 0) / sorted.length;
}

/** Rewards that differ only by the rounding of their sums and products count as equal. */
export function allEqual(rewards: readonly number[]): boolean {
  let [low, high] = [Infinity, -Infinity];
  for (const reward of rewards) [low, high] = [Math.min(low, reward), Math.max(high, reward)];
  return rewards.length === 0 || high - low <= 1e-15 * Math.max(1, -low, high);
}

/** Advantages within one group. A null reward gets 0 and takes no part in the mean or the spread. */
export function computeAdvantages(
  rewards: readonly (number | null)[],
  options: AdvantageOptions = {},
): number[] {
  const { advantage = "grpo", epsilon = 1e-4 } = options;
  const scored = rewards.filter((reward) => reward !== null);
  if (allEqual(scored)) return rewards.map(() => 0);
  if (typeof advantage === "object") {
    const shares = sharesOfBest(scored, advantage.passAtK);
    const own = rewards.map((reward) => (reward === null ? null : (shares.get(reward) as number)));
    return computeAdvantages(own, { advantage: "dr-grpo" });
  }

  const mean = meanOf(scored);
  const correction = scored.length / (scored.length - 1);
  const spread = Math.sqrt(meanOf(scored.map((reward) => (reward - mean) ** 2)) * correction) + epsilon;
  const divisor = { grpo: spread, gdpo: spread, "dr-grpo": 1, rloo: 1 / correction }[advantage];
  return rewards.map((reward) => (reward === null ? 0 : (reward - mean) / divisor));
}

/** For each reward: the best reward of every set of k that holds it, summed, over the number of all sets of k. */
function sharesOfBest(rewards: readonly number[], wanted: number): Map<number, number> {
  if (!Number.isInteger(wanted) || wanted < 1)
    throw new InputError("advantage.passAtK: expected a whole number of 1 or more", {
      field: "advantage.passAtK",
    });
  const sorted = rewards.toSorted((a, b) => a - b);
  const k = Math.min(wanted, sorted.length);
  const shares = new Map<number, number>();
  // The share of all sets whose best member is the one at this rank: C(rank, k − 1) / C(n, k).
  let isBest = k / sorted.length;
  let fromBetter = 0;
  for (let rank = sorted.length - 1; rank >= 0; rank--) {
    const reward = sorted[rank] as number;
    if (!shares.has(reward)) shares.set(reward, isBest * reward + fromBetter);
    if (rank === 0) break;
    fromBetter += ((isBest * (k - 1)) / rank) * reward;
    isBest *= Math.max(0, rank - k + 1) / rank;
  }
  return shares;
}

/** GDPO within one group: each weighted check's part is normalised on its own. Members without parts get 0. */
export function decoupledAdvantages(
  parts: readonly (Readonly<Record<string, number>> | undefined)[],
  terms: readonly { name: string; weight?: number }[],
  { epsilon }: AdvantageOptions,
): number[] {
  const sums = parts.map(() => 0);
  for (const { name, weight = 0 } of terms) {
    const size = Math.abs(weight);
    const own = parts.map((each) => (each?.[name] === undefined ? null : each[name] / size));
    for (const [at, advantage] of computeAdvantages(own, { epsilon }).entries())
      sums[at] = (sums[at] as number) + size * advantage;
  }
  return sums.map((sum) => (Math.abs(sum) < 1e-12 ? 0 : sum));
}
