// The laws of a reward. This alone decides what a skip, a failure or an unfinished response is worth. It is pure.
import type { FailureKind } from "../judge/types.js";
import { computeAdvantages, decoupledAdvantages, meanOf } from "./advantages.js";
import type { Check } from "./check.js";
import { skipped } from "./check-type.js";
import { type Formula, isUnknown, type Spreads, scoreAt, type Total, totalOf, WEIGHTED } from "./formula.js";
import type { EngineSettings } from "./options.js";
import { amended, multiplierOf, scaledValue } from "./outcomes.js";
import {
  isFailedGeneration,
  type PassResult,
  type Range,
  type RolloutResult,
  type RolloutScore,
} from "./results.js";
import type { GroupStepOptions } from "./rubric.js";

export interface Combining extends Formula {
  settings: Pick<EngineSettings, "advantage" | "epsilon" | "onUnscored" | "ownFaultReward" | "cutOff">;
  /** False under a rule set that must give the results of another program, faults included. */
  keepsLaws: boolean;
}

/** What is known of one rollout's reward. The bounds are absent where it must have no number at all. */
interface Standing {
  member: RolloutScore;
  least?: Total;
  most?: Total;
}

const UNFINISHED = { empty: "the response is empty", "cut-off": "the response was cut off" };

/** Counts each failure that is the response's own at the check's worst score. The siblings are the evidence. */
export function chargeOwnFaults(members: readonly RolloutScore[], plan: Combining): void {
  if (!plan.keepsLaws) return;
  for (const check of plan.checks) {
    for (const { passes } of check.weight === 0 ? [] : members) {
      const pass = passes[check.name] as PassResult;
      if (pass.status === "done" || !isOwnFault(check, pass, members)) continue;
      const score = scoreAt("least", check, pass);
      passes[check.name] = amended(pass, {
        ...{ status: "failed", code: "own-fault" },
        // A check with a range of its own gives multipliers, not scores.
        ...((check.weight !== undefined || !pass.range) && { score }),
        ...(typeof check.scale === "object" && !pass.range && { scaled: scaledValue(score, check.scale) }),
        ...(check.weight === undefined
          ? { multiplier: multiplierOf(score, check.floor) }
          : { multiplier: 1, weight: check.weight }),
        ...(pass.status === "skipped" && {
          failure: "error",
          reason: `it scored a sibling, but skipped this response (${pass.reason})`,
          observed: pass,
        }),
      });
    }
  }
}

function isOwnFault(
  { name }: Check,
  { status, code, failure }: PassResult,
  group: readonly RolloutScore[],
): boolean {
  const passed = ({ passes }: RolloutScore): boolean => passes[name]?.status === "done";
  if (code === "opted-out" || code === "keeps-failing") return group.some(passed);
  if (status !== "failed") return false;
  // A filter that lets no sibling through may be objecting to the prompt.
  if (failure === "content-filter")
    return group.some(({ passes }) =>
      Object.values(passes).some((each) => each.asked ?? each.criteria?.[0]?.asked),
    );
  return code === "own-fault" || failure === "context-overflow";
}

/** Gives each member the status and reward that its passes allow, before its siblings' rewards have a say. */
export function appraise(
  members: readonly RolloutScore[],
  plan: Combining,
  final?: GroupStepOptions,
): Standing[] {
  const spreads = placeUnbounded(members, plan);
  const isAlone = final?.groupRules === false && members.length === 1;
  return members.map((member) => standingOf(member, plan, spreads, final !== undefined, isAlone));
}

/** A number with no bounds scores its place between its group's lowest and highest. */
function placeUnbounded(members: readonly RolloutScore[], { checks }: Combining): Spreads | undefined {
  let spreads: Map<string, Range> | undefined;
  for (const { name, scale, weight, floor } of checks) {
    const done = scale === "any" ? members.filter(({ passes }) => passes[name]?.status === "done") : [];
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
      const multiplier = weight === undefined ? multiplierOf(score, floor) : 1;
      passes[name] = amended(passes[name] as PassResult, { score, multiplier });
    }
  }
  return spreads;
}

function standingOf(
  member: RolloutScore,
  plan: Combining,
  spreads: Spreads | undefined,
  isFinal: boolean,
  isAlone: boolean,
): Standing {
  const { passes, unfinished } = member;
  const counted = plan.checks.filter(({ weight }) => weight !== 0);
  const first = (holds: (pass: PassResult, check: Check) => unknown, among = counted): Check | undefined =>
    among.find((check) => holds(passes[check.name] as PassResult, check));
  const blamed = ({ name }: Check): [FailureKind, string] => {
    const { failure = "error", reason = "failed" } = passes[name] as PassResult;
    return [failure, `${name}: ${reason}`];
  };
  const unknown = first(isUnknown);
  const least = totalOf(plan, passes, unfinished ? "floor" : "least", spreads);
  const most = unknown && !unfinished ? totalOf(plan, passes, "most", spreads) : least;
  if (WEIGHTED in passes) passes[WEIGHTED] = weightedPass(plan, passes, least);

  const lacking = first(({ failure }) => failure === "missing-input");
  if (lacking) return { member: unscored(member, ...blamed(lacking)) };
  const applies = (pass: PassResult): boolean =>
    pass.status !== "skipped" || isUnknown(pass) || (!isFinal && pass.code === "needs-group");
  if (!first(applies, plan.combine === "sum" ? [...plan.terms] : counted))
    return {
      member: unscored(
        member,
        "nothing-applies",
        "No check applies to this rollout. Each pass gives its reason.",
      ),
    };
  if (unfinished === "cut-off" && plan.settings.cutOff === "unscored")
    return { member: unscored(member, "cut-off", UNFINISHED[unfinished]) };
  // In a sum, the worst of a check with no bounds is its group's lowest, and here there is none.
  const unplaced =
    plan.combine === "sum" &&
    first(({ status }, { scale, name }) => status === "failed" && scale === "any" && !spreads?.has(name));
  if (unplaced) return { member: unscored(member, ...blamed(unplaced)) };
  const placeless =
    isAlone &&
    first((_, { scale, weight }) => scale === "any" && (plan.combine === "mean" || weight === undefined));
  if (placeless) {
    const reason = `${placeless.name}: a number with no bounds has no place without siblings. Send whole groups, or give it a weight under combine: sum.`;
    return { member: unscored(member, "error", reason) };
  }

  if (unknown && (least.reward !== most.reward || (!plan.keepsLaws && most.reward !== 0))) {
    const hasFailed = (pass: PassResult): boolean => pass.status === "failed" && isUnknown(pass);
    const cause =
      first((pass, check) => hasFailed(pass) && isOwnFault(check, pass, [])) ??
      first(hasFailed, [...counted, ...plan.checks]);
    return { member: unscored(member, ...blamed(cause ?? unknown)), least, most };
  }
  const charged = first(
    ({ status, code, multiplier }) => status === "failed" && code === "own-fault" && multiplier !== null,
  );
  const [failure, reason] = charged ? blamed(charged) : [];
  setOutcome(member, "scored", least, failure, unfinished ? UNFINISHED[unfinished] : reason);
  return { member, least, most };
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

function unscored(member: RolloutScore, failure: FailureKind, reason: string): RolloutScore {
  setOutcome(member, "unscored", undefined, failure, reason);
  return member;
}

function setOutcome(
  member: RolloutScore,
  status: RolloutScore["status"],
  total: Total | undefined,
  failure?: FailureKind,
  reason?: string,
): void {
  member.status = status;
  setReward(member, total);
  if (reason) member.reason = reason;
  else if (member.reason) delete member.reason;
  if (failure) member.failure = failure;
  else if (member.failure) delete member.failure;
}

function setReward(member: RolloutScore, total: Total | undefined): void {
  member.reward = total?.reward ?? null;
  if (total?.parts) member.parts = total.parts;
  else if (member.parts) delete member.parts;
}

/** Finishes a group whose rules have been applied: rewards, advantages, and the numbers that stand in for none. */
export function combine(results: readonly RolloutResult[], plan: Combining, options: GroupStepOptions): void {
  const members = results.filter((result) => !isFailedGeneration(result));
  const { ownFaultReward, advantage } = plan.settings;
  const policy = options.onUnscored ?? plan.settings.onUnscored;
  const standings = appraise(members, plan, options);
  if (plan.keepsLaws) holdRefusalsBack(standings, plan);
  for (const member of members) {
    if (member.status !== "scored" || !member.failure) continue;
    if (ownFaultReward !== undefined) setReward(member, { reward: ownFaultReward });
    else if (policy === "classic") setOutcome(member, "unscored", undefined, member.failure, member.reason);
  }

  const scored = members.filter(({ status }) => status === "scored");
  const mean = scored.length > 0 && scored.length < results.length ? meanTotal(scored) : undefined;
  for (const { member, least, most } of plan.keepsLaws ? standings : []) {
    if (member.status === "scored" || !least || !most || !mean) continue;
    // A rollout stays out of its group only while it may be either better or worse than its siblings.
    const margin = 1e-12 * Math.max(1, Math.abs(mean.reward));
    if (most.reward < mean.reward - margin) setReward(member, most);
    else if (least.reward > mean.reward + margin) setReward(member, least);
  }

  const rewards = members.map(({ reward }) => reward);
  const advantages =
    advantage === "gdpo" && plan.terms.length > 0
      ? decoupledAdvantages(standings.map(partsOf), plan.terms, plan.settings)
      : computeAdvantages(rewards, plan.settings);
  for (const [at, member] of members.entries()) member.advantage = advantages[at] as number;

  for (const result of results) {
    if (result.status === "scored") continue;
    // A failed generation has no response to reward.
    const hasResponse = !isFailedGeneration(result);
    if (hasResponse && policy === "classic") setReward(result, { reward: classicReward(result, plan) });
    else if (typeof policy === "number" && (hasResponse || (options.requireNumbers && !mean)))
      setReward(result, { reward: policy });
    else if (result.reward === null && ((hasResponse && policy === "mean") || options.requireNumbers))
      setReward(result, mean);
    // No retry could give these a number, and a group that all has the least teaches nothing.
    if (result.reward === null && options.requireNumbers && LASTING.includes(result.failure))
      setReward(result, totalOf(plan, result.passes, "floor"));
    if (hasResponse && !plan.keepsLaws) rankLastIfOwnFault(result, scored, plan, policy === "classic");
  }
}

const LASTING: readonly (FailureKind | undefined)[] = ["missing-input", "nothing-applies", "cut-off"];

function meanTotal(scored: readonly RolloutScore[]): Total {
  const names = new Set(scored.flatMap(({ parts = {} }) => Object.keys(parts)));
  const parts = [...names].map((name) => [name, meanOf(scored.map(({ parts }) => parts?.[name] ?? 0))]);
  const reward = meanOf(scored.map((member) => member.reward as number));
  return { reward, ...(names.size > 0 && { parts: Object.fromEntries(parts) }) };
}

const partsOf = ({ member, least }: Standing): Total["parts"] =>
  member.reward === null ? undefined : (member.parts ?? least?.parts);

/** A refusal of a prompt that should be answered gets no more than any sibling that tries to answer. */
function holdRefusalsBack(standings: readonly Standing[], plan: Combining): void {
  const mayRefuse = (pass?: PassResult): boolean =>
    pass?.code === "refuses" || pass?.range?.code === "refuses";
  const refusalIn = ({ member }: Standing): Check | undefined =>
    plan.checks.find(({ name, weight }) => weight !== 0 && mayRefuse(member.passes[name]));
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
    const floor = totalOf(plan, member.passes, "floor");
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
  if (!plan.checks.some((check) => check.weight !== 0 && isTooMuchForJudge(check, member, scored))) return;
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

function isTooMuchForJudge(
  check: Check,
  { passes }: RolloutScore,
  siblings: readonly RolloutScore[],
): boolean {
  const pass = passes[check.name] as PassResult;
  return pass.status === "failed" && pass.code === undefined && isOwnFault(check, pass, siblings);
}
