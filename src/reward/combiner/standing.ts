// What one rollout's passes say of its reward: the least and the most that it can be, and its status.
import type { FailureKind } from "../../judge/types.js";
import type { Check } from "../check.js";
import { skipped } from "../check-type.js";
import { type Formula, isUnknown, type Spreads, type Total, totalOf, WEIGHTED } from "../formula.js";
import type { EngineSettings } from "../options.js";
import { amended, multiplierOf } from "../outcomes.js";
import type { PassResult, Range, RolloutScore } from "../results.js";
import type { GroupStepOptions } from "../rubric.js";
import { isOwnFault } from "./own-faults.js";

export interface Combining extends Formula {
  settings: Pick<EngineSettings, "advantage" | "epsilon" | "onUnscored" | "ownFaultReward" | "cutOff">;
  /** False under a rule set that must give the results of another program, faults included. */
  keepsLaws: boolean;
}

/** What is known of one rollout's reward. The bounds are absent where it must have no number at all. */
export interface Standing {
  member: RolloutScore;
  least?: Total;
  most?: Total;
  /** The least that any response to its example could get. */
  floor?(): Total;
}

const UNFINISHED = { empty: "the response is empty", "cut-off": "the response was cut off" };

/**
 * Gives each member the status and reward that its passes allow, before its siblings' rewards have a say.
 * With `final`, no group step is still to come.
 */
export function appraise(
  members: readonly RolloutScore[],
  plan: Combining,
  final?: GroupStepOptions,
): Standing[] {
  const spreads = placeUnbounded(members, plan);
  const group = {
    spreads,
    isFinal: final !== undefined,
    isAlone: final !== undefined && members.length === 1,
  };
  return members.map((member) => standingOf(member, plan, group));
}

interface GroupFacts {
  spreads: Spreads | undefined;
  isFinal: boolean;
  /** It has no siblings, or they are unknown. */
  isAlone: boolean;
}

type Cause = [failure: FailureKind, reason: string];

/** A number with no bounds scores its place between its group's lowest and highest. */
function placeUnbounded(members: readonly RolloutScore[], { checks }: Combining): Spreads | undefined {
  let spreads: Map<string, Range> | undefined;
  for (const check of checks) {
    const { name, scale, weight } = check;
    if (scale !== "any") continue;
    const done = members.filter(({ passes }) => passes[name]?.status === "done");
    if (done.length === 0) continue;
    const values = done.map(({ passes }) => passes[name]?.scaled as number);
    const [min, max] = [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
    spreads = (spreads ?? new Map()).set(name, { min, max });
    for (const { passes } of members) {
      const pass = passes[name] as PassResult;
      if (pass.code === "own-fault") passes[name] = amended(pass, { scaled: (weight ?? 1) < 0 ? max : min });
    }
    for (const [at, { passes }] of done.entries()) {
      const score = max === min ? 0.5 : ((values[at] as number) - min) / (max - min);
      const multiplier = multiplierOf(check, score);
      passes[name] = amended(passes[name] as PassResult, { score, multiplier });
    }
  }
  return spreads;
}

function standingOf(member: RolloutScore, plan: Combining, group: GroupFacts): Standing {
  const { passes, unfinished } = member;
  const unknown = firstCheck(member, plan.checks, isUnknown);
  const least = totalOf(plan, passes, unfinished ? "floor" : "least", group.spreads);
  const most = unknown && !unfinished ? totalOf(plan, passes, "most", group.spreads) : least;
  if (WEIGHTED in passes) passes[WEIGHTED] = weightedPass(plan, passes, least);

  const bar = whyNoNumber(member, plan, group);
  if (bar) {
    setOutcome(member, "unscored", undefined, bar);
    return { member };
  }
  // The bounds also meet where an unbounded check's siblings all have one value, which says nothing of this one.
  const isOpen = (): boolean =>
    least.reward !== most.reward ||
    (plan.keepsLaws
      ? !isAtFloor(member, plan) &&
        Boolean(firstCheck(member, plan.checks, (pass, { scale }) => scale === "any" && isUnknown(pass)))
      : most.reward !== 0);
  if (unknown && isOpen()) {
    const hasFailed = ({ name }: Check): boolean =>
      passes[name]?.status === "failed" && passes[name].multiplier === null;
    const failed = plan.checks.filter(hasFailed);
    // The response's own fault is told first, and that of a check which only records last.
    const cause =
      firstCheck(member, failed, (pass, check) => isOwnFault(check, pass)) ??
      firstCheck(member, failed, () => true);
    setOutcome(member, "unscored", undefined, causeIn(member, cause ?? failed[0] ?? unknown));
  } else {
    const charged = firstCheck(member, plan.checks, isCharged);
    const [failure, reason] = charged ? causeIn(member, charged) : [];
    setOutcome(member, "scored", least, [failure, unfinished ? UNFINISHED[unfinished] : reason]);
  }
  return { member, least, most, floor: () => totalOf(plan, passes, "floor", group.spreads) };
}

/** Why not even a bound can be put on the rollout's reward, if so. */
function whyNoNumber(
  member: RolloutScore,
  plan: Combining,
  { spreads, isFinal, isAlone }: GroupFacts,
): Cause | undefined {
  const isSum = plan.combine === "sum";
  const lacking = firstCheck(member, plan.checks, ({ failure }) => failure === "missing-input");
  if (lacking) return causeIn(member, lacking);
  const applies = (pass: PassResult): boolean =>
    pass.status !== "skipped" || isUnknown(pass) || (!isFinal && pass.code === "needs-group");
  if (!firstCheck(member, isSum ? plan.terms : plan.checks, applies))
    return ["nothing-applies", "No check applies to this rollout. Each pass gives its reason."];
  if (member.unfinished === "cut-off" && plan.settings.cutOff === "unscored")
    return ["cut-off", UNFINISHED["cut-off"]];

  for (const check of plan.checks) {
    const { name, scale, weight } = check;
    const { status } = member.passes[name] as PassResult;
    if (scale !== "any" || weight === 0 || status === "skipped") continue;
    // In a sum, its worst is its group's lowest, and here there is none.
    if (isSum && !spreads?.has(name)) return causeIn(member, check);
    // Alone, its own value would pass for the lowest, and a factor or a cut-off would cost nothing.
    const isLessened = (pass: PassResult, other: Check): boolean =>
      other.weight === undefined && pass.multiplier !== 1;
    if (isAlone && (!(isSum && weight) || member.unfinished || firstCheck(member, plan.checks, isLessened))) {
      const cure = "Send whole groups, or give the check a scale of { min, max }.";
      return [
        "error",
        `${name}: a number with no bounds has no lowest and no place without siblings. ${cure}`,
      ];
    }
  }
  return undefined;
}

/** Whether it has the least reward there is, whatever has failed. */
export const isAtFloor = (member: RolloutScore, { checks }: Combining): boolean =>
  member.unfinished !== undefined ||
  firstCheck(member, checks, ({ status, multiplier }) => status === "done" && multiplier === 0) !== undefined;

/** Checks of weight 0 are passed over. */
export function firstCheck(
  { passes }: RolloutScore,
  checks: readonly Check[],
  holds: (pass: PassResult, check: Check) => boolean,
): Check | undefined {
  for (const check of checks)
    if (check.weight !== 0 && holds(passes[check.name] as PassResult, check)) return check;
  return undefined;
}

const isCharged = ({ code, multiplier }: PassResult): boolean => code === "own-fault" && multiplier !== null;

function causeIn({ passes }: RolloutScore, { name }: Check): Cause {
  const { failure = "error", reason = "failed" } = passes[name] as PassResult;
  return [failure, `${name}: ${reason}`];
}

function weightedPass(
  { terms }: Combining,
  passes: Record<string, PassResult>,
  { weighted, place }: Total,
): PassResult {
  const unknown = terms.find(({ name }) => isUnknown(passes[name] as PassResult));
  if (unknown)
    return skipped(`${unknown.name} ${passes[unknown.name]?.status === "failed" ? "failed" : "was not run"}`);
  if (weighted === undefined) return skipped("no weighted check was done");
  return { status: "done", value: weighted, score: place, multiplier: place as number };
}

function setOutcome(
  member: RolloutScore,
  status: RolloutScore["status"],
  total: Total | undefined,
  [failure, reason]: Partial<Cause>,
): void {
  member.status = status;
  setReward(member, total);
  if (reason) member.reason = reason;
  else if (member.reason) delete member.reason;
  if (failure) member.failure = failure;
  else if (member.failure) delete member.failure;
}

export function setReward(member: RolloutScore, total: Total | undefined): void {
  member.reward = total?.reward ?? null;
  if (total?.parts) member.parts = total.parts;
  else if (member.parts) delete member.parts;
}
