// Takes one group's scores through the pure last part: it undoes any earlier run, applies group rules, and combines.
import { InputError } from "../errors.js";
import { type Check, readsWholeGroup } from "./check.js";
import { skipped } from "./check-type.js";
import { combine } from "./combiner/combine.js";
import { chargeOwnFaults } from "./combiner/own-faults.js";
import { appraise } from "./combiner/standing.js";
import { amended, resultOfError, resultsOf } from "./outcomes.js";
import type { Plan } from "./plan.js";
import { isFailedGeneration, type PassResult, type RolloutResult, type RolloutScore } from "./results.js";
import type { GroupStepOptions } from "./rubric.js";

/** The result of a group rule until it is applied. */
export const notYetApplied = (): PassResult => ({
  ...skipped("the group step was not run"),
  code: "needs-group",
});

/** Finishes one group, whose members stood at `indices` in the input. `scores` is left as it was. */
export function groupStep(
  scores: readonly RolloutScore[],
  indices: readonly number[] | undefined,
  plan: Plan,
  options: GroupStepOptions,
): RolloutResult[] {
  const withRules = options.groupRules !== false;
  const results = scores.map((score, at) => reopened(score, indices?.[at] ?? at, plan, withRules));
  const members = results.filter((result) => !isFailedGeneration(result));

  if (plan.keepsLaws) chargeOwnFaults(members, plan.checks);
  for (const check of withRules ? plan.checks : []) {
    if (!check.rule) continue;
    // A rule may read the rewards so far.
    appraise(members, plan);
    applyRule(check, members);
  }
  combine(results, plan, options);

  for (const [name, display] of plan.savedDisplays)
    for (const { passes } of members) passes[name] = amended(passes[name] as PassResult, { display });
  return results;
}

/** A copy with any earlier group step undone, so that running the step twice does not penalise twice. */
function reopened(score: RolloutScore, index: number, plan: Plan, withRules: boolean): RolloutResult {
  const { exampleId, step, status, reward, reason, failure, expect } = score;
  const passes = { ...score.passes };
  const result: RolloutResult =
    step === undefined
      ? { exampleId, status, reward, advantage: 0, expect, passes }
      : { exampleId, step, status, reward, advantage: 0, expect, passes };
  if (isFailedGeneration(score)) return { ...result, reward: null, reason, failure };

  for (const check of plan.checks) {
    const pass = passes[check.name];
    const isUnfinished = withRules && readsWholeGroup(check) && pass?.code === "needs-group";
    if (!pass || isUnfinished) {
      const field = `scores[${index}].passes.${check.name}`;
      const fault = pass
        ? "it reads the whole group; first call scoreMembers(rollouts, { earlier: scores })"
        : "missing; give the group step what scoreRollout made with the same options";
      throw new InputError(`${field}: ${fault}`, { field });
    }
    passes[check.name] = check.rule ? observationIn(pass) : (pass.observed ?? pass);
  }
  for (const key of KEPT) if (score[key] !== undefined) Object.assign(result, { [key]: score[key] });
  return result;
}

const KEPT = ["unfinished", "answerSpan", "splicedAnswer", "spend", "rewardWarnings"] as const;

/** What a rule's result was before the rule was applied. */
function observationIn(pass: PassResult): PassResult {
  if (pass.observed) return pass.observed;
  if (pass.status === "failed" || pass.failure) return pass;
  const { display, ...rest } = pass;
  return pass.status === "skipped" ? rest : Object.assign(rest, notYetApplied());
}

function applyRule(check: Check, group: readonly RolloutResult[]): void {
  const { name, rule } = check;
  const isLeftOut = ({ code }: PassResult): boolean =>
    code === "not-chosen" || code === "not-applicable" || code === "missing-input";
  const members = group.filter(({ passes }) => !isLeftOut(passes[name] as PassResult));
  if (members.length === 0) return;
  const observations = members.map(({ passes }) => passes[name] as PassResult);
  let results: PassResult[];
  try {
    // Copies, which the rule may keep.
    const findings = rule?.apply(members.map((member) => ({ ...member, passes: { ...member.passes } })));
    const withEvidence = Array.isArray(findings)
      ? findings.map((finding, at) => {
          const { status, multiplier, reason, code, ...evidence } = observations[at] ?? ({} as PassResult);
          return Object.assign(evidence, finding);
        })
      : undefined;
    results = resultsOf(check, withEvidence, members.length);
  } catch (error) {
    results = members.map(() => resultOfError(check, error));
  }
  for (const [at, member] of members.entries()) {
    const [observed, result] = [observations[at], results[at]] as [PassResult, PassResult];
    // A failure to observe stands, whatever the rule makes of it.
    if (observed.status === "failed" || observed.failure) continue;
    // Mostly the observation can be read back from the result, and rows need not hold it twice.
    if (!isSameObservation(observationIn(result), observed)) result.observed = observed;
    member.passes[name] = result;
  }
}

function isSameObservation(one: PassResult, other: PassResult): boolean {
  const keys = Object.keys(one) as (keyof PassResult)[];
  return keys.length === Object.keys(other).length && keys.every((key) => one[key] === other[key]);
}
