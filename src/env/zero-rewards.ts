import type { ResultRow } from "../data/result-row.js";
import { InputError } from "../errors.js";
import { type AdvantageOptions, computeAdvantages } from "../reward/advantages.js";

const ESTIMATORS = ["grpo", "dr-grpo", "rloo"] as const;

const scoredRewards = (group: readonly ResultRow[]): (number | null)[] =>
  group.map((row) => (row.status === "scored" ? row.reward : null));

/** The settings that give these groups the advantages that they have, so that new ones are on the same scale. */
export function estimatorOf(groups: readonly ResultRow[][], given: AdvantageOptions): AdvantageOptions {
  const reproduces = (options: AdvantageOptions): boolean =>
    groups.every((group) => {
      const advantages = computeAdvantages(scoredRewards(group), options);
      return group.every(
        (row, position) =>
          row.status !== "scored" || Math.abs(row.advantage - (advantages[position] ?? 0)) < 1e-9,
      );
    });
  const candidates = (given.advantage ? [given.advantage] : ESTIMATORS).map((advantage) => ({
    ...given,
    advantage,
  }));
  const found = candidates.find(reproduces);
  if (found) return found;
  throw new InputError(
    "zeroTruncated works the advantages out again, and cannot reproduce these. Pass whole groups from one batch, and the rubric's advantage and epsilon.",
  );
}

/** A copy of the group in which the chosen rows have reward 0, with advantages to match. */
export function zeroRewards(
  group: readonly ResultRow[],
  chosen: readonly boolean[],
  estimator: AdvantageOptions,
): ResultRow[] {
  const zeroed = group.map((row, position): ResultRow => {
    return chosen[position] ? { ...row, status: "scored", reward: 0 } : row;
  });
  const advantages = computeAdvantages(scoredRewards(zeroed), estimator);
  return zeroed.map((row, position) => {
    // A response too long for the judge still ranks last.
    const ranksLast = row.status === "unscored" && row.failure === "context-overflow";
    if (ranksLast) return { ...row, reward: 0, advantage: Math.min(...advantages) };
    return { ...row, advantage: advantages[position] as number };
  });
}
