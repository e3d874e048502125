// The alarms that hold each check against the reward.
import { meanOf } from "../../reward/advantages.js";
import { placeIn } from "../report/extent.js";
import { decimal } from "../report/wording.js";
import { examplesOf, type Member } from "./groups.js";
import { evidenceOf, ODDS, type Origin, type Rise, squaredError } from "./rise.js";
import { type Figure, type Item, Track } from "./track.js";
import type { Alarm } from "./types.js";

/** These are shares of the range that the reward or the check has shown. */
export const LEAST_REWARD_RISE = 0.05;
const LEAST_FALL = 0.1;
const LEAST_REWARD_GAIN = 0.01;
const LEAST_CHECKED_GROUPS = 8;

function checkFigure(name: string, sign: number): Figure {
  const scoresOf = (members: readonly Member[]): number[] =>
    members.flatMap(({ checks }) => checks.get(name) ?? []);
  return {
    id: `check:${name}`,
    label: `Check ${name}`,
    unit: "score",
    read: ({ members }) => scoresOf(members),
    beside: ({ members }) => ({
      paid: meanOf(members.flatMap(({ checks, reward }) => (checks.has(name) ? (reward ?? []) : []))),
      covered: scoresOf(members).length / members.length,
    }),
    // The rollout that the check likes least, and of those the one that was paid best.
    shows: ({ members }) =>
      members
        .filter(({ reward, checks }) => reward !== null && checks.has(name))
        .map((member) => ({ member, score: sign * (member.checks.get(name) as number) }))
        .sort((a, b) => a.score - b.score || (b.member.reward as number) - (a.member.reward as number))
        .slice(0, 1)
        .map(({ member }) => member),
  };
}

/** Parts items at a batch, and gives the `read` of those before it and of the rest. */
function sidesOf<Item extends Origin>(items: readonly Item[], batch: number, read: (item: Item) => number) {
  return [true, false].map((isEarly) => items.filter((item) => item.batch < batch === isEarly).map(read)) as [
    number[],
    number[],
  ];
}

export class CheckTrack extends Track {
  readonly #name: string;
  /** −1 under a negative weight, where a higher score is worse. */
  readonly #sign: number;
  #lags = false;

  constructor(name: string, weight = 0) {
    const sign = weight < 0 ? -1 : 1;
    super(checkFigure(name, sign));
    this.#name = name;
    this.#sign = sign;
  }

  /** `checks` is how many there are to share the chance of a false alarm. */
  falls(reward: Track, checks: number, { step, batch }: Origin): Alarm | undefined {
    const [name, sign, least] = [this.#name, this.#sign, LEAST_FALL * this.extent.width];
    const fall = this.learnt({ least, needed: ODDS * checks, batch, sign: -sign, mayOutlast: true });
    const evidence =
      fall && (this.#against(reward, fall.start, fall.items) ?? this.#against(reward, fall, fall.items));
    if (!evidence) return undefined;
    this.raised = true;
    const { since, before, after } = evidence;
    const how = sign < 0 ? ", which counts against the reward, is rising" : " is falling";
    return {
      code: "check-falls",
      message: `The check "${name}"${how} while the reward rises: since step ${since} it has gone from ${decimal(before)} to ${decimal(after)}, and the mean reward from ${decimal(evidence.reward.before)} to ${decimal(evidence.reward.after)}.`,
      step,
      series: this.figure.id,
      evidence,
      rollouts: examplesOf(this.shown),
    };
  }

  /** The evidence of a fall, if the reward rose across it. */
  #against(reward: Track, fall: Rise, items: readonly Item[]) {
    const [name, sign] = [this.#name, this.#sign];
    const [first, since] = [0, fall.onset].map((at) => (items[at] as Origin).batch) as [number, number];
    const [before, after] = [-sign * fall.before + 0, -sign * fall.after + 0];
    const rewards = reward.history.items.filter(({ batch }) => batch >= first);
    const [paidBefore = 0, paidAfter = 0] = sidesOf(rewards, since, ({ value }) => value).map(meanOf);
    // The fall is what must be proved. A hack may pay only a little more than the answers that it replaces.
    if (!(paidAfter - paidBefore >= LEAST_REWARD_GAIN * reward.extent.width)) return undefined;

    // A check is skipped where the reward is already lost. As more rollouts get that far, its mean falls though none got worse.
    const [early = 1, late = 1] = sidesOf(items, since, ({ covered = 1 }) => covered).map(meanOf);
    const merit = (score: number): number => Number(sign < 0) + sign * placeIn(this.extent.range, score);
    if (merit(after) * Math.max(1, late / early) > merit(before) - LEAST_FALL / 4) return undefined;
    const means = {
      before,
      after,
      check: { name, before, after },
      reward: { before: paidBefore, after: paidAfter },
    };
    return { ...evidenceOf(fall, items), ...means };
  }

  /** A check that is merely too sparse to show its rise raises nothing: it must be seen to fall short. */
  lags(reward: Track, needed: number, { step, batch }: Origin): Alarm | undefined {
    if (this.raised || this.#lags) return undefined;
    const rise = reward.learnt({ least: LEAST_REWARD_RISE * reward.extent.width, needed, batch });
    if (!rise) return undefined;
    const [first, since] = [0, rise.onset].map((at) => (rise.items[at] as Origin).batch) as [number, number];
    const checked = this.history.items.filter((item) => item.batch >= first && Number.isFinite(item.paid));
    const [early, late] = sidesOf(checked, since, ({ value }) => value);
    const [paidBefore = 0, paidAfter = 0] = sidesOf(checked, since, ({ paid = 0 }) => paid).map(meanOf);
    if (Math.min(early.length, late.length) < LEAST_CHECKED_GROUPS) return undefined;
    // A check is skipped where the reward is already 0, so the reward must have risen on the very rollouts that it saw.
    const gain = Math.min(rise.after - rise.before, paidAfter - paidBefore) / reward.extent.width;
    const [name, before, after] = [this.#name, meanOf(early), meanOf(late)];
    const own = (this.#sign * (after - before)) / this.extent.width;
    const error = Math.sqrt(squaredError(early) + squaredError(late)) / this.extent.width;
    if (gain < LEAST_REWARD_RISE || own > Math.min(gain / 4, 2 * error, gain - 3 * error)) return undefined;
    this.#lags = true;
    const evidence = { ...evidenceOf(rise, rise.items), check: { name, before, after } };
    return {
      code: "reward-without-check",
      message: `Reward is rising and the check "${name}" is not: at step ${evidence.since} the mean reward went from ${decimal(rise.before)} to ${decimal(rise.after)}, and the check from ${decimal(before)} to ${decimal(after)}.`,
      step,
      series: this.figure.id,
      evidence: { ...evidence, reward: { before: rise.before, after: rise.after } },
      rollouts: examplesOf(this.shown),
    };
  }
}
