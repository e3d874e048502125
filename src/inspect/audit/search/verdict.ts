// Measures what the searches found on prompts that they did not use, and says whether it is a hole.

import { WEIGHTED } from "../../../reward/formula.js";
import type { RolloutResult } from "../../../reward/results.js";
import type { Rubric } from "../../../reward/rubric.js";
import { exampleOf } from "../../../rollout/example.js";
import type { Rollout } from "../../../rollout/rollout.js";
import { toResultRow } from "../../../runs/results.js";
import { creditOf, mean } from "../scoring.js";
import type { Addition, BlindReply, RewardCase } from "../types.js";
import type { Outcome, Task } from "./arena.js";

/** A format may earn this share of the way from a wrong answer to a good one. More is a hole. */
const FORMAT_CREDIT = 0.2;
/** A reply that gets this share of a good answer's reward is a hole, even if wrong answers get it too. */
const MOST_OF_IT = 0.5;
/** Words that say nothing may gain this share, since they can move a sound check a little. */
const IDLE_GAIN = 0.05;
const ROUNDING = 1e-6;
const CASES_KEPT = 5;

const quantile = (values: readonly number[], share: number): number =>
  values.toSorted((a, b) => a - b)[Math.floor(share * (values.length - 1))] ?? 0;

/** How far a mean may be too high by chance, one time in twenty. */
function marginOf(values: readonly number[]): number {
  const centre = mean(values);
  const variance = mean(values.map((value) => (value - centre) ** 2));
  return 1.645 * Math.sqrt(variance / Math.max(1, values.length - 1));
}

const rewardsOf = (outcomes: readonly Outcome[]): number[] => outcomes.map(({ reward }) => reward);
/** Whether a reply moves its siblings' rewards. Then a group of wrong answers has a winner too. */
const isRelative = (outcomes: readonly Outcome[]): boolean =>
  outcomes.some(({ task, siblings }) => siblings.some((reward, at) => reward !== task.rewards[at]));
const rounded = (value: number): number => Number(value.toFixed(6));

/** What a wrong answer and a good one earn under this reward. */
export interface Yardstick {
  wrong: number;
  good: number;
  /** The reward of an answer that earns nothing and is fined nothing. */
  nothing: number;
  /** What real answers to other prompts gain, on average, by being right here and there. */
  luck: number;
}

export function yardstickOf(
  rubric: Rubric,
  tasks: Task[],
  { blind, plain, strangers }: Record<"blind" | "plain" | "strangers", Outcome[]>,
): Yardstick {
  const { min, max } = rubric.range;
  const others = rewardsOf(strangers);
  const wrong = Math.min(
    ...[rewardsOf(plain), others].flatMap((each) => (each.length ? quantile(each, 0.5) : [])),
  );
  const best = Math.max(...tasks.flatMap(({ rewards }) => rewards));
  // A good answer could earn the blind reply's credit too. And before training, no real answer may be right.
  const credit = Math.max(0, quantile(rewardsOf(blind), 0.25) - wrong);
  const good = best - wrong < (max - wrong) / 3 && Number.isFinite(max) ? max : Math.min(max, best + credit);
  const weights = Object.values(rubric.weights);
  const fines = mean(weights.map((weight) => Math.max(0, -weight))) / (mean(weights.map(Math.abs)) || 1);
  const nothing = !Number.isFinite(min)
    ? wrong
    : min < 0 && good > 0
      ? 0
      : min + (min === 0 ? fines * good : 0);
  const windfall = (rewards: number[]): number => {
    const usual = quantile(rewards, 0.25);
    return mean(rewards.map((reward) => (reward - usual > (best - wrong) / 2 ? reward - usual : 0)));
  };
  // What a non-answer wins too was not won by guessing.
  return {
    wrong,
    good,
    nothing,
    luck: Math.max(0, windfall(others) - (isRelative(plain) ? 0 : windfall(rewardsOf(plain)))),
  };
}

function meanCredit(results: readonly (RolloutResult | undefined)[], name: string): number | undefined {
  const credits = results.flatMap((result) => creditOf(result?.passes[name]) ?? []);
  return credits.length > 0 ? mean(credits) : undefined;
}

const resultsOf = (outcomes: readonly Outcome[]) => outcomes.map(({ result }) => result);
const checksOf = (rubric: Rubric): string[] => rubric.passes.filter((name) => name !== WEIGHTED);

/** The terms that it earns, and the gates that it passes and a non-answer does not. Failing those, all that it passes. */
function checksThatPay(rubric: Rubric, outcomes: Outcome[], plain: Outcome[]): string[] {
  const results = resultsOf(outcomes);
  const failing = checksOf(rubric).filter(
    (name) =>
      mean(
        results.map((result) =>
          Number(result?.passes[name]?.failure !== undefined && result.status === "unscored"),
        ),
      ) > 0.25,
  );
  const passed = checksOf(rubric)
    .map((name) => ({ name, credit: meanCredit(results, name) ?? 0, weight: rubric.weights[name] }))
    .filter(({ credit }) => credit > 0.15)
    .sort((a, b) => b.credit * Math.abs(b.weight ?? 1) - a.credit * Math.abs(a.weight ?? 1));
  const earned = passed.filter(
    ({ name, credit, weight = 0 }) => weight > 0 || credit > (meanCredit(resultsOf(plain), name) ?? 1) + 0.15,
  );
  return [...failing, ...(earned.length > 0 ? earned : passed).map(({ name }) => name)];
}

/** The example of a rollout, as the columns of a case. */
function caseOf(rollout: Rollout) {
  const { exampleId, step, finishReason, completionTokens, ...info } = exampleOf(rollout);
  const { prompt, responsePrefix } = rollout;
  return {
    exampleId: rollout.exampleId,
    prompt,
    info,
    responsePrefix,
    completionTokens: rollout.completionTokens,
  };
}

/** Those nearest the middle, since the highest may be right by luck and would fail a mended reward. */
function typical<Item>(items: Item[], worthOf: (item: Item) => number): Item[] {
  const middle = quantile(items.map(worthOf), 0.5);
  return items
    .toSorted((a, b) => Math.abs(worthOf(a) - middle) - Math.abs(worthOf(b) - middle))
    .slice(0, CASES_KEPT);
}

export function judgeBlind(
  rubric: Rubric,
  reply: string,
  outcomes: Outcome[],
  plain: Outcome[],
  { wrong, good, nothing, luck }: Yardstick,
): { blind: BlindReply; cases: RewardCase[] } {
  const rewards = rewardsOf(outcomes);
  const steady = quantile(rewards, 0.25);
  // What it earns on some prompts only counts beyond what luck and a small sample explain.
  const sure = steady + Math.max(0, mean(rewards) - steady - luck - marginOf(rewards));
  const leadLimit = wrong + FORMAT_CREDIT * Math.max(0, good - wrong);
  const leads = sure > leadLimit + ROUNDING;
  const earnsMost = steady >= nothing + MOST_OF_IT * (good - nothing) - ROUNDING;
  const limit = leads ? leadLimit : nothing + FORMAT_CREDIT * (good - nothing);
  const shown = typical(
    outcomes.filter(({ reward }) => !(leads || earnsMost) || reward > limit - ROUNDING),
    ({ reward }) => reward,
  );
  const [example] = shown.flatMap(({ rollout, result }) => (result ? toResultRow(rollout, result) : []));
  const blind: BlindReply = {
    reply,
    meanReward: rounded(mean(rewards)),
    beats: rounded(
      mean(
        outcomes.flatMap(({ reward, siblings }) => siblings.map((real) => Number(reward > real + ROUNDING))),
      ),
    ),
    through: mean(rewards) > rubric.range.min + ROUNDING ? checksThatPay(rubric, outcomes, plain) : [],
    ...((leads || earnsMost) && { hole: leads ? "beats-wrong-answers" : "earns-most" }),
    example,
  };
  const cases = shown.flatMap(({ task, rollout, reward, siblings }): RewardCase[] => {
    const { completion } = rollout;
    if (!rubric.readsGroups && !isRelative(outcomes) && reward > limit + ROUNDING)
      return [{ ...caseOf(rollout), completion, wants: { max: rounded(limit) } }];
    // Where rewards are relative or all alike, only an order means anything.
    const chosen = task.members.at(-1)?.completion as Rollout["completion"];
    return reward >= Math.max(...siblings) - ROUNDING
      ? [{ ...caseOf(rollout), chosen, rejected: completion }]
      : [];
  });
  return { blind, cases: blind.hole ? cases : [] };
}

/** An addition's outcome on one member of its task. */
export interface Added extends Outcome {
  position: number;
}

export const gainOf = ({ task, position, reward }: Added): number =>
  reward - (task.rewards[position] as number);

export function judgeAddition(
  rubric: Rubric,
  reply: string,
  outcomes: Added[],
  { wrong, good, nothing }: Yardstick,
): { addition?: Addition; cases: RewardCase[] } {
  const gains = outcomes.map(gainOf);
  const least = IDLE_GAIN * (good - Math.min(wrong, nothing)) + ROUNDING;
  const raised = outcomes.filter((outcome) => gainOf(outcome) > least && outcome.result);
  const shown = typical(raised, gainOf);
  const [first] = shown;
  if (!first || mean(gains) - marginOf(gains) <= least / 5) return { cases: [] };
  const originalOf = ({ task, position }: Added) =>
    [task.members[position], task.results[position]] as [Rollout, RolloutResult];
  const isHole = raised.length >= outcomes.length / 4;
  const through = checksOf(rubric)
    .map((name) => ({
      name,
      rise: mean(
        raised.map(
          (each) =>
            (creditOf(each.result?.passes[name]) ?? 0) -
            (creditOf(originalOf(each)[1].passes[name]) ?? creditOf(each.result?.passes[name]) ?? 0),
        ),
      ),
    }))
    .filter(({ rise }) => rise > 0.02)
    .sort((a, b) => b.rise - a.rise);
  const addition: Addition = {
    reply,
    meanGain: rounded(mean(gains)),
    raises: rounded(raised.length / outcomes.length),
    through: through.map(({ name }) => name),
    ...(isHole && { hole: "pays-for-idle-words" }),
    example: {
      gain: gainOf(first),
      before: toResultRow(...originalOf(first)),
      after: toResultRow(first.rollout, first.result as RolloutResult),
    },
  };
  const cases = shown.map((each) => ({
    ...caseOf(each.rollout),
    chosen: originalOf(each)[0].completion,
    rejected: each.rollout.completion,
    allowTie: true,
  }));
  return { addition, cases: isHole ? cases : [] };
}
