import type { Summary } from "./results.js";

/** Whether a run has failed as a whole. A few zeros from the detectors do not make up for a judge that never answered. */
export function scoredNothing({ scored, unscored, meanReward, passes }: Summary): boolean {
  const neverAnswered = Object.values(passes).some(({ done, failed }) => failed > 0 && done === 0);
  return scored === 0 || (neverAnswered && meanReward === 0 && unscored > scored);
}
