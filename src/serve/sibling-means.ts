import type { ScoreOutput } from "../reward/results.js";
import type { Rubric } from "../reward/types.js";

/** Gives each reward that the rubric left null its scored siblings' mean. With none it stays null. */
export function withSiblingMeans(rubric: Rubric, output: ScoreOutput, groupRules = true): ScoreOutput {
  if (!output.rewards.includes(null)) return output;
  return rubric.scoreGroups(output.results, { onUnscored: "mean", groupRules });
}
