import { meanOf } from "./advantages.js";
import type { RubricSettings } from "./options.js";
import type { PassResult, RolloutResult } from "./results.js";
import type { OnUnscored } from "./types.js";

/** Gives a group's unscored results the reward that the policy calls for. Their status stays. */
export function fillUnscored(
  group: readonly RolloutResult[],
  policy: OnUnscored,
  settings: RubricSettings,
): void {
  const scored = group.filter(({ status }) => status === "scored");
  if (scored.length === group.length) return;
  const rewards = scored.map(({ reward }) => reward as number);
  const [lowest] = scored.toSorted((a, b) => (a.reward as number) - (b.reward as number));

  for (const result of group.filter(({ status }) => status === "unscored")) {
    // Otherwise writing more than the judge can read would be a way out of a low reward.
    const ranksLast = result.failure === "context-overflow" && lowest;
    if (ranksLast) result.advantage = lowest.advantage;

    if (policy === "classic") result.reward = classicReward(result, settings);
    else if (ranksLast) result.reward = lowest.reward;
    else if (typeof policy === "number") result.reward = policy;
    else if (policy === "mean" && lowest) result.reward = meanOf(rewards);
  }
}

function classicReward({ passes, expect }: RolloutResult, { refusal, coherency }: RubricSettings): number {
  const standIn = (name: string, { failure }: PassResult): number => {
    if (name === "coherency") return coherency.multiplier;
    const unreadable = failure === "unreadable" || failure === "truncated";
    // Where refusing is rewarded, reading a failure as a 9 would pay for it.
    return name === "refusal" && unreadable && expect === "answer" ? 1 - 9 / refusal.divisor : 0;
  };
  return Object.entries(passes).reduce(
    (reward, [name, pass]) => reward * (pass.multiplier ?? standIn(name, pass)),
    1,
  );
}
