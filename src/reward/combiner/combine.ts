// The combiner. This folder alone decides what a skip, a failure or an unfinished response is worth. It is pure.
import { computeAdvantages, decoupledAdvantages, meanOf } from "../advantages.js";
import type { Total } from "../formula.js";
import { isFailedGeneration, type RolloutResult, type RolloutScore } from "../results.js";
import type { GroupStepOptions } from "../rubric.js";
import { holdRefusalsBack } from "./refusals.js";
import { fillIn } from "./stand-ins.js";
import { appraise, type Combining, type Standing, setReward } from "./standing.js";

/** Finishes a group whose own faults have been charged, and whose rules have been applied. */
export function combine(results: readonly RolloutResult[], plan: Combining, options: GroupStepOptions): void {
  const members = results.filter((result) => !isFailedGeneration(result));
  const { ownFaultReward, advantage, onUnscored } = plan.settings;
  const standings = appraise(members, plan, options);
  if (plan.keepsLaws) holdRefusalsBack(standings, plan);
  for (const member of members) {
    if (member.status !== "scored" || !member.failure) continue;
    if (ownFaultReward !== undefined) setReward(member, { reward: ownFaultReward });
    else if ((options.onUnscored ?? onUnscored) === "classic") {
      member.status = "unscored";
      setReward(member, undefined);
    }
  }

  const scored = members.filter(({ status }) => status === "scored");
  const mean = scored.length > 0 && scored.length < results.length ? meanTotal(scored) : undefined;
  if (mean && plan.keepsLaws) for (const standing of standings) giveBound(standing, mean.reward);

  const advantages =
    advantage === "gdpo" && plan.terms.length > 0
      ? decoupledAdvantages(standings.map(partsOf), plan.terms, plan.settings)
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

function meanTotal(scored: readonly RolloutScore[]): Total {
  const names = new Set(scored.flatMap(({ parts = {} }) => Object.keys(parts)));
  const parts = [...names].map((name) => [name, meanOf(scored.map(({ parts }) => parts?.[name] ?? 0))]);
  const reward = meanOf(scored.map((member) => member.reward as number));
  return { reward, ...(names.size > 0 && { parts: Object.fromEntries(parts) }) };
}

const partsOf = ({ member, least }: Standing): Total["parts"] =>
  member.reward === null ? undefined : (member.parts ?? least?.parts);
