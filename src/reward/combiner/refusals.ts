// Refusing never beats answering.
import type { Check } from "../check.js";
import { isUnknown, type Total } from "../formula.js";
import { amended } from "../outcomes.js";
import type { PassResult, RolloutScore } from "../results.js";
import { type Combining, firstCheck, type Standing, setReward } from "./standing.js";

/** A refusal of a prompt that should be answered gets no more than any sibling that tries to answer. */
export function holdRefusalsBack(standings: readonly Standing[], plan: Combining): void {
  const refusalIn = ({ member }: Standing): Check | undefined => firstCheck(member, plan.checks, mayRefuse);
  if (!standings.some(refusalIn)) return;
  const cap = standings.reduce(
    (lowest, { member, most }) =>
      most && triesToAnswer(member, plan) ? Math.min(lowest, most.reward) : lowest,
    Infinity,
  );
  for (const standing of standings) {
    const { member, least, most } = standing;
    const name = refusalIn(standing)?.name;
    if (name === undefined || !least || !most || most.reward <= cap) continue;
    const pass = member.passes[name] as PassResult;
    const floor = standing.floor?.() as Total;
    if (least.reward > cap) standing.least = between(floor, least, cap);
    if (isUnknown(pass)) continue;
    standing.most = between(floor, most, cap);
    if (member.status === "scored") setReward(member, standing.most);
    if (pass.weight !== undefined) continue;
    member.passes[name] = amended(pass, {
      multiplier: ((pass.multiplier as number) * (cap - floor.reward)) / (most.reward - floor.reward),
      reason: pass.reason ?? "it refuses, so it gets no more than a sibling that answers",
      observed: pass,
    });
  }
}

/** Where the verdict has failed, its worst case is a refusal. */
const mayRefuse = ({ code, range }: PassResult): boolean => code === "refuses" || range?.code === "refuses";

/** A verdict that a cheaper schedule would have spared is passed over, so that no schedule changes a reward. */
function triesToAnswer({ unfinished, passes }: RolloutScore, { checks }: Combining): boolean {
  const isSpared = (pass: PassResult): boolean =>
    pass.asked !== undefined &&
    Object.values(passes).some((other) => other !== pass && other.multiplier === 0);
  return (
    unfinished !== "empty" &&
    !checks.some(({ name, weight }) => {
      const pass = passes[name] as PassResult;
      return weight !== 0 && (pass.code === "refuses" || pass.code === "incoherent") && !isSpared(pass);
    })
  );
}

/** `high`, shrunk towards `low` until it is `reward`. */
function between(low: Total, high: Total, reward: number): Total {
  const share = (reward - low.reward) / (high.reward - low.reward);
  const parts = Object.entries(high.parts ?? {}).map(([name, part]) => {
    const least = low.parts?.[name] ?? 0;
    return [name, least + share * (part - least)];
  });
  return { reward, ...(high.parts && { parts: Object.fromEntries(parts) }) };
}
