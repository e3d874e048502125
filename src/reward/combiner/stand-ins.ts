// The numbers that options put in place of an unscored rollout's reward. Its status stays.
import type { FailureKind } from "../../judge/types.js";
import { computeAdvantages } from "../advantages.js";
import type { Check } from "../check.js";
import { type Total, totalOf } from "../formula.js";
import { isFailedGeneration, type PassResult, type RolloutResult, type RolloutScore } from "../results.js";
import type { GroupStepOptions } from "../rubric.js";
import { isOwnFault } from "./own-faults.js";
import { type Combining, firstCheck, setReward } from "./standing.js";

/** No retry could give these a number. */
const LASTING: readonly (FailureKind | undefined)[] = ["missing-input", "nothing-applies", "cut-off"];

export function fillIn(
  result: RolloutResult,
  siblings: { scored: readonly RolloutResult[]; mean: Total | undefined },
  plan: Combining,
  { onUnscored: policy = plan.settings.onUnscored, requireNumbers }: GroupStepOptions,
): void {
  const { scored, mean } = siblings;
  // A failed generation has no response to reward.
  if (!isFailedGeneration(result)) {
    if (policy === "classic") setReward(result, { reward: classicReward(result, plan) });
    else if (typeof policy === "number") setReward(result, { reward: policy });
    else if (policy === "mean" && result.reward === null) setReward(result, mean);
    if (!plan.keepsLaws) rankLastIfOwnFault(result, scored, plan, policy === "classic");
  }
  if (result.reward !== null || !requireNumbers) return;
  if (mean) setReward(result, mean);
  else if (typeof policy === "number") setReward(result, { reward: policy });
  // A group that all has the least teaches nothing.
  else if (LASTING.includes(result.failure)) setReward(result, totalOf(plan, result.passes, "floor"));
}

function classicReward({ passes, expect, failure }: RolloutScore, plan: Combining): number {
  if (failure === "nothing-applies") return 0;
  const filled = { ...passes };
  for (const check of plan.checks) {
    const pass = passes[check.name] as PassResult;
    if (check.weight !== undefined) continue;
    const multiplier =
      pass.status === "failed" ? (check.classicStandIn?.(pass.failure, expect) ?? 0) : pass.multiplier;
    filled[check.name] = { status: "done", value: null, multiplier };
  }
  const hasFailedTerm = plan.terms.some(({ name }) => passes[name]?.status === "failed");
  return totalOf(plan, filled, hasFailedTerm ? "floor" : "least").reward;
}

/** Where the laws are off, a response that the judge cannot read still must not gain: it ties with its lowest sibling. */
function rankLastIfOwnFault(
  member: RolloutResult,
  scored: readonly RolloutResult[],
  plan: Combining,
  keepsReward: boolean,
): void {
  const isTooMuch = (pass: PassResult, check: Check): boolean =>
    !pass.code && isOwnFault(check, pass, scored, plan.checks);
  if (!firstCheck(member, plan.checks, isTooMuch)) return;
  const [lowest] = scored.toSorted((a, b) => (a.reward as number) - (b.reward as number));
  const reward = plan.settings.ownFaultReward;
  if (reward !== undefined) {
    const [advantage = 0] = computeAdvantages([reward, ...scored.map((each) => each.reward)], plan.settings);
    const ranksLast = lowest && reward <= (lowest.reward as number);
    Object.assign(member, {
      reward,
      advantage: ranksLast ? Math.min(advantage, lowest.advantage) : advantage,
    });
  } else if (lowest)
    Object.assign(member, { advantage: lowest.advantage }, keepsReward ? {} : { reward: lowest.reward });
}
