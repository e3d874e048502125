// Which prompts are too hard or too easy to teach anything. Pure, so that the export and the report agree.
import type { PassResult, RolloutScore } from "../reward/results.js";

export const DIFFICULTIES = ["hard", "easy", "mixed"] as const;
export type Difficulty = (typeof DIFFICULTIES)[number];

type Result = Pick<RolloutScore, "status" | "reward" | "unfinished"> & { passes: Record<string, PassResult> };

/** Whether a rollout lies in the upper half of what the reward, or the check `by`, can give. Undefined if unknown. */
export function solves(result: Result, by?: string): boolean | undefined {
  if (result.unfinished) return result.status === "scored" ? false : undefined;
  const place = by === undefined ? placeOfReward(result) : placeOfCheck(result.passes[by]);
  return place === undefined ? undefined : place > 0.5;
}

/** Takes `solves` of each rollout of an example. Undefined if that is known of none. */
export function difficultyOf(solved: Iterable<boolean | undefined>): Difficulty | undefined {
  const seen = new Set(solved);
  if (seen.has(true)) return seen.has(false) ? "mixed" : "easy";
  return seen.has(false) ? "hard" : undefined;
}

/** From 0 to 1. A sum is in the user's own units, but its multipliers still give its place in its range. */
function placeOfReward({ status, reward, passes }: Result): number | undefined {
  if (status !== "scored" || reward === null) return undefined;
  return passes.weighted ? productOf(passes) : reward;
}

export function productOf(passes: Result["passes"]): number {
  return Object.values(passes).reduce((product, { multiplier }) => product * (multiplier ?? 1), 1);
}

function placeOfCheck(pass: PassResult | undefined): number | undefined {
  if (pass?.code === "own-fault") return 0;
  if (pass?.status !== "done") return undefined;
  const score = pass.score ?? pass.multiplier ?? 0;
  return (pass.weight ?? 0) < 0 ? 1 - score : score;
}
