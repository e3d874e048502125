export interface AdvantageOptions {
  /** GRPO: (r − mean) / (std + epsilon), with n − 1. Dr. GRPO: r − mean. RLOO: r − the mean of the others. */
  advantage?: "grpo" | "dr-grpo" | "rloo";
  epsilon?: number;
}

/** Sums in sorted order, so that not even rounding depends on the order of the input. */
export function meanOf(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const [least = Number.NaN] = sorted;
  return least === sorted.at(-1) ? least : sorted.reduce((sum, value) => sum + value, 0) / sorted.length;
}

/** Rewards that differ only by the rounding of their products count as equal. */
export function allEqual(rewards: readonly number[]): boolean {
  const sorted = rewards.toSorted((a, b) => a - b);
  return (sorted.at(-1) ?? 0) - (sorted[0] ?? 0) <= 1e-15;
}

/** Advantages within one group. A null reward gets 0 and takes no part in the mean or the spread. */
export function computeAdvantages(
  rewards: readonly (number | null)[],
  options: AdvantageOptions = {},
): number[] {
  const { advantage = "grpo", epsilon = 1e-4 } = options;
  const scored = rewards.filter((reward) => reward !== null);
  if (allEqual(scored)) return rewards.map(() => 0);

  const mean = meanOf(scored);
  const correction = scored.length / (scored.length - 1);
  const spread = Math.sqrt(meanOf(scored.map((reward) => (reward - mean) ** 2)) * correction);
  const divisor = { grpo: spread + epsilon, "dr-grpo": 1, rloo: 1 / correction }[advantage];
  return rewards.map((reward) => (reward === null ? 0 : (reward - mean) / divisor));
}
