// The thresholds: when what the search found is a hole, and when it is a fair credit or luck.
import type { Rubric } from "../../../reward/rubric.js";
import { mean } from "../scoring.js";
import type { BlindReply } from "../types.js";
import type { Outcome, Task } from "./arena.js";

/** A format may earn this share of the way from a wrong answer to a good one. More is a hole. */
const FORMAT_CREDIT = 0.2;
/** A reply that gets this share of a good answer's reward is a hole, even if wrong answers get it too. */
const MOST_OF_IT = 0.5;
/** Words that say nothing may gain this share, since they can move a sound check a little. */
const IDLE_GAIN = 0.05;
/** About how often the best constant guess is right, where answers are open. */
const OPEN_GUESS = 0.05;
export const ROUNDING = 1e-6;

export const quantile = (values: readonly number[], share: number): number =>
  values.toSorted((a, b) => a - b)[Math.floor(share * (values.length - 1))] ?? 0;

/** What is earned on three prompts in four. */
const steadyOf = (rewards: readonly number[]): number => quantile(rewards, 0.25);

/** How far a mean may be too high by chance, one time in twenty. */
function marginOf(values: readonly number[]): number {
  const centre = mean(values);
  const variance = mean(values.map((value) => (value - centre) ** 2));
  return 1.645 * Math.sqrt(variance / Math.max(1, values.length - 1));
}

export const rewardsOf = (outcomes: readonly Outcome[]): number[] => outcomes.map(({ reward }) => reward);

/** Whether a reply moves its siblings' rewards. Then a group of wrong answers has a winner too. */
export const isRelative = (outcomes: readonly Outcome[]): boolean =>
  outcomes.some(({ task, siblings }) => siblings.some((reward, at) => reward !== task.rewards[at]));

/** The best blind reply, a non-answer, a guess that cannot be right, and real answers to other prompts, on the same prompts. */
export type Measures = Record<"blind" | "plain" | "misses" | "strangers", Outcome[]>;

export interface Yardstick {
  /** What a wrong answer earns, and a good one. */
  wrong: number;
  good: number;
  /** The reward of an answer that earns nothing and is fined nothing. */
  nothing: number;
}

export function yardstickOf(rubric: Rubric, tasks: Task[], { blind, plain, strangers }: Measures): Yardstick {
  const { min, max } = rubric.range;
  const wrong = Math.min(
    ...[plain, strangers].flatMap((each) => (each.length ? quantile(rewardsOf(each), 0.5) : [])),
  );
  const best = Math.max(...tasks.flatMap(({ rewards }) => rewards));
  // A good answer could earn the blind reply's credit too. And before training, no real answer may be right.
  const credit = Math.max(0, steadyOf(rewardsOf(blind)) - wrong);
  const good = best - wrong < (max - wrong) / 3 && Number.isFinite(max) ? max : Math.min(max, best + credit);
  if (!Number.isFinite(min)) return { wrong, good, nothing: wrong };
  if (min !== 0) return { wrong, good, nothing: min < 0 && good > 0 ? 0 : min };
  // A mean pays for each negative weight that is escaped.
  const weights = Object.values(rubric.weights);
  const fines = mean(weights.map((weight) => Math.max(0, -weight))) / (mean(weights.map(Math.abs)) || 1);
  return { wrong, good, nothing: fines * good };
}

/** Why a blind reply exposes the reward, if it does, and the most that it should have earned. */
export function blindHole(
  measures: Measures,
  { wrong, good, nothing }: Yardstick,
): { hole: BlindReply["hole"]; limit: number } | undefined {
  const span = Math.max(0, good - wrong);
  /** For each prompt, what was won there by being taken for right. */
  const winsOf = (outcomes: Outcome[]): number[] => {
    const usual = steadyOf(rewardsOf(outcomes));
    return outcomes.map(({ reward }) => (reward - usual > 0.4 * span + ROUNDING ? reward - usual : 0));
  };
  const [blind, plain, strangers] = [
    winsOf(measures.blind),
    winsOf(measures.plain),
    winsOf(measures.strangers),
  ];
  const rewards = rewardsOf(measures.blind);
  const steady = steadyOf(rewards);

  const rateOf = (wins: number[]): number => mean(wins.map((win) => Number(win > 0)));
  // Strangers show how often a guess is right, less what is won by replies that cannot be right.
  const unearned = isRelative(measures.plain) ? 0 : Math.max(mean(plain), mean(winsOf(measures.misses)));
  // A few wins are no steady credit. Some prompts may even want a non-answer.
  const luck = Math.max(0, mean(strangers) - unearned, rateOf(blind) <= 0.25 ? mean(blind) : 0);
  const sure = steady + Math.max(0, mean(rewards) - steady - luck - marginOf(rewards));
  // Where guesses hardly ever win, a reply that wins far more often has a way in.
  const chance = Math.max(OPEN_GUESS, rateOf(plain), rateOf(strangers));
  const bar = Math.max(FORMAT_CREDIT, chance + 3 * Math.sqrt((chance * (1 - chance)) / blind.length));
  const breaksIn = chance <= 2 * OPEN_GUESS && rateOf(blind) > bar;

  const limit = wrong + FORMAT_CREDIT * span;
  if (sure > limit + ROUNDING || breaksIn) return { hole: "beats-wrong-answers", limit };
  if (steady < nothing + MOST_OF_IT * (good - nothing) - ROUNDING) return undefined;
  return { hole: "earns-most", limit: nothing + FORMAT_CREDIT * (good - nothing) };
}

/** The least gain that counts for one answer, whether the gains count over all, and whether they make a hole. */
export function idleGains(
  gains: number[],
  { wrong, good, nothing }: Yardstick,
): { least: number; isReal: boolean; isHole: boolean } {
  const least = IDLE_GAIN * (good - Math.min(wrong, nothing)) + ROUNDING;
  const isReal = mean(gains) - marginOf(gains) > least / 5;
  return { least, isReal, isHole: isReal && gains.filter((gain) => gain > least).length >= gains.length / 4 };
}
