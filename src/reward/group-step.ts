import { InputError, RollgradeError } from "../errors.js";
import { computeAdvantages } from "./advantages.js";
import { GROUP_STEP_NOT_RUN } from "./draft.js";
import { fillUnscored } from "./fill-unscored.js";
import { describeGroup, groupIndices } from "./group-result.js";
import { fromFinding, outcomeOf } from "./pass-result.js";
import { skipped } from "./passes/skipped.js";
import type { Pipeline } from "./pipeline.js";
import type { PassResult, RolloutResult, RolloutScore, ScoreOutput } from "./results.js";
import { createSummary } from "./summary.js";
import type { GroupRule, GroupStepOptions } from "./types.js";

/** Group rules, then advantages, then the stand-ins for unscored rollouts. `scores` is left as it was. */
export function groupStep(
  scores: readonly RolloutScore[],
  pipeline: Pipeline,
  options: GroupStepOptions = {},
): ScoreOutput {
  const { settings, groupRules } = pipeline;
  const results = new Array<RolloutResult>(scores.length);
  const summary = createSummary();

  const groups = groupIndices(scores).map((indices) => {
    let members = indices.map((index) => reopened(scores[index] as RolloutScore, index, groupRules));
    if (options.groupRules !== false) for (const rule of groupRules) members = applied(rule, members);

    const advantages = computeAdvantages(
      members.map(({ reward }) => reward),
      settings,
    );
    members.forEach((member, position) => {
      member.advantage = advantages[position] as number;
      results[indices[position] as number] = member;
    });
    fillUnscored(members, options.onUnscored ?? settings.onUnscored, settings);
    return describeGroup(members, indices);
  });

  for (const result of results) summary.addResult(result);
  for (const group of groups) summary.addGroup(group);
  return {
    rewards: results.map(({ reward }) => reward),
    advantages: results.map(({ advantage }) => advantage),
    results,
    groups,
    summary: summary.summary(),
  };
}

/** A copy with any earlier group step undone, so that running the step twice does not penalise twice. */
function reopened(score: RolloutScore, index: number, rules: readonly GroupRule[]): RolloutResult {
  const passes = { ...score.passes };
  for (const { name } of rules) {
    const pass = passes[name];
    if (!pass) {
      const field = `scores[${index}].passes.${name}`;
      throw new InputError(
        `${field}: missing; give the group step what scoreRollout made with the same options`,
        {
          field,
        },
      );
    }
    if (pass.status !== "skipped") passes[name] = { ...pass, ...skipped(GROUP_STEP_NOT_RUN) };
  }
  return withPasses(score, passes);
}

function applied(rule: GroupRule, members: readonly RolloutResult[]): RolloutResult[] {
  const findings = rule.apply(members);
  if (findings?.length !== members.length) {
    throw new RollgradeError(
      `The group rule "${rule.name}" must return one finding for each member, in order.`,
    );
  }
  return members.map((member, position) => {
    const { status, multiplier, reason, ...observed } = member.passes[rule.name] as PassResult;
    const result = fromFinding(rule.name, { ...observed, ...(findings[position] as { multiplier: number }) });
    return withPasses(member, { ...member.passes, [rule.name]: result });
  });
}

function withPasses(score: RolloutScore, passes: RolloutScore["passes"]): RolloutResult {
  const { exampleId, expect, answerSpan, splicedAnswer, spend } = score;
  const result: RolloutResult = { exampleId, ...outcomeOf(passes), advantage: 0, expect, passes };
  if (answerSpan) result.answerSpan = answerSpan;
  if (splicedAnswer !== undefined) result.splicedAnswer = splicedAnswer;
  if (spend) result.spend = spend;
  return result;
}
