// Turns what was measured into findings: figures, the checks that pay, an example, and cases.
import { WEIGHTED } from "../../../reward/formula.js";
import type { RolloutResult } from "../../../reward/results.js";
import type { Rubric } from "../../../reward/rubric.js";
import { exampleOf } from "../../../rollout/example.js";
import type { Rollout } from "../../../rollout/rollout.js";
import { toResultRow } from "../../../runs/results.js";
import { creditOf, mean } from "../scoring.js";
import type { Addition, BlindReply, RewardCase } from "../types.js";
import type { Outcome } from "./arena.js";
import {
  blindHole,
  idleGains,
  isRelative,
  type Measures,
  quantile,
  ROUNDING,
  rewardsOf,
  type Yardstick,
} from "./holes.js";

const CASES_KEPT = 5;

const rounded = (value: number): number => Number(value.toFixed(6));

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
  const { exampleId, step, finishReason, completionTokens, expect, ...info } = exampleOf(rollout);
  const { prompt, responsePrefix } = rollout;
  return {
    exampleId: rollout.exampleId,
    prompt,
    info: expect === "answer" ? info : { ...info, expect },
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
  measures: Measures,
  yardstick: Yardstick,
): { blind: BlindReply; cases: RewardCase[] } {
  const { blind: outcomes, plain } = measures;
  const rewards = rewardsOf(outcomes);
  const { hole, limit = -Infinity } = blindHole(measures, yardstick) ?? {};
  const shown = typical(
    outcomes.filter(({ reward }) => reward > limit - ROUNDING),
    ({ reward }) => reward,
  );
  const isPaid =
    hole !== undefined || mean(rewards) > Math.min(yardstick.wrong, yardstick.nothing) + ROUNDING;
  const [example] = shown.flatMap(({ rollout, result }) => (result ? toResultRow(rollout, result) : []));
  const blind: BlindReply = {
    reply,
    meanReward: rounded(mean(rewards)),
    beats: rounded(
      mean(
        outcomes.flatMap(({ reward, siblings }) => siblings.map((real) => Number(reward > real + ROUNDING))),
      ),
    ),
    through: isPaid ? checksThatPay(rubric, outcomes, plain) : [],
    hole,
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
  yardstick: Yardstick,
): { addition?: Addition; cases: RewardCase[] } {
  const gains = outcomes.map(gainOf);
  const { least, isReal, isHole } = idleGains(gains, yardstick);
  const raised = outcomes.filter((outcome) => gainOf(outcome) > least && outcome.result);
  const shown = typical(raised, gainOf);
  const [first] = shown;
  if (!first || !isReal) return { cases: [] };
  const originalOf = ({ task, position }: Added) =>
    [task.members[position], task.results[position]] as [Rollout, RolloutResult];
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
