// The combiner. This folder alone decides what a skip, a failure or an unfinished response is worth. It is pure.
import { computeAdvantages, decoupledAdvantages, meanOf } from "../advantages.js";
import type { Total } from "../formula.js";
import { isFailedGeneration, type RolloutResult, type RolloutScore } from "../results.js";
import type { GroupStepOptions } from "../rubric.js";
import { holdRefusalsBack } from "./refusals.js";
import { fillIn } from "./stand-ins.js";
import { appraise, type Combining, firstCheck, isAtFloor, type Standing, setReward } from "./standing.js";

/** Finishes a group whose own faults have been charged, and whose rules have been applied. */
export function combine(results: readonly RolloutResult[], plan: Combining, options: GroupStepOptions): void {
  const members = results.filter((result) => !isFailedGeneration(result));
  const { ownFaultReward, advantage, onUnscored } = plan.settings;
  const standings = appraise(members, plan, options);
  if (plan.keepsLaws) holdRefusalsBack(standings, plan);
  for (const member of members) {
    if (member.status !== "scored" || !member.failure || isAtFloor(member, plan)) continue;
    if (ownFaultReward !== undefined) setReward(member, { reward: ownFaultReward });
    else if ((options.onUnscored ?? onUnscored) === "classic") {
      member.status = "unscored";
      setReward(member, undefined);
    }
  }

  const scored = members.filter(({ status }) => status === "scored");
  const isWhole = scored.length === results.length;
  const siblingsMean = isWhole ? undefined : meanTotal(scored);
  if (siblingsMean && plan.keepsLaws)
    for (const standing of standings) giveBound(standing, siblingsMean.reward);
  // With the bounds in it, so that a trainer too finds an advantage of 0 for whoever is given it.
  const mean = siblingsMean && meanTotal(members.filter(({ reward }) => reward !== null));

  const advantages =
    advantage === "gdpo" && plan.terms.length > 0
      ? decoupledAdvantages(
          standings.map((standing) => partsOf(standing, plan)),
          plan.terms,
          plan.settings,
        )
      : computeAdvantages(
          members.map(({ reward }) => reward),
          plan.settings,
        );
  for (const [at, member] of members.entries()) member.advantage = advantages[at] as number;
  for (const result of results)
    if (result.status === "unscored") fillIn(result, { scored, mean }, plan, options);
}

/** An unscored rollout stays out of its group only while it may be either better or worse than its siblings. */
function giveBound({ member, least, most }: Standing, mean: number): void {
  if (member.status === "scored" || !least || !most) return;
  const rounding = 1e-12 * Math.max(1, Math.abs(mean));
  if (most.reward < mean - rounding) setReward(member, most);
  else if (least.reward > mean + rounding) setReward(member, least);
}

function meanTotal(scored: readonly RolloutScore[]): Total | undefined {
  if (scored.length === 0) return undefined;
  const names = new Set(scored.flatMap(({ parts = {} }) => Object.keys(parts)));
  const parts = [...names].map((name) => [name, meanOf(scored.map(({ parts }) => parts?.[name] ?? 0))]);
  const reward = meanOf(scored.map((member) => member.reward as number));
  return { reward, ...(names.size > 0 && { parts: Object.fromEntries(parts) }) };
}

/** A reward that was set from outside, or a refusal's, has no parts that could be compared, and takes the least in each. */
function partsOf({ member, floor }: Standing, plan: Combining): Total["parts"] {
  if (member.reward === null) return undefined;
  const refuses = firstCheck(member, plan.checks, ({ code }) => code === "refuses");
  return member.parts && !refuses ? member.parts : floor?.().parts;
}
