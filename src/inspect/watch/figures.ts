// The alarms that follow one figure of each group.
import { meanOf } from "../../reward/advantages.js";
import { decimal, percent } from "../report/wording.js";
import { CheckTrack, LEAST_REWARD_RISE } from "./checks.js";
import { examplesOf, type Group, type Member, type Weights } from "./groups.js";
import { comeInOrder } from "./prompt-shift.js";
import { evidenceOf, findRise, ODDS, type Origin } from "./rise.js";
import type { Timeline } from "./timeline.js";
import { type Figure, type MeasuredGroup, Track } from "./track.js";
import type { Alarm, AlarmCode } from "./types.js";

const MOST_CHECKS = 32;
/** A band's edge reaches this share of its width to either side. */
const EDGE = 0.1;

interface Rule extends Figure {
  code: AlarmCode;
  /** The least rise that matters, and the least that the figure must reach. */
  least: number;
  floor?: number;
  /** It may move merely because the reward was changed. */
  followsReward?: boolean;
  /** `change` reads "30% since step 12, up from 4%". */
  message(change: string, shown: readonly Member[]): string;
}

/** The share of the members of which something holds, among those for which it is known. */
function shareOf(holds: (member: Member) => boolean | undefined): Pick<Figure, "unit" | "read" | "shows"> {
  return {
    unit: "share",
    read: ({ members }) => members.map(holds).flatMap((is) => (is === undefined ? [] : Number(is))),
    shows: ({ members }) => members.filter(holds),
  };
}

const rewardsOf = (members: readonly Member[]): number[] => members.flatMap(({ reward }) => reward ?? []);
const teachesNothing = ({ members }: Group): boolean => members.every(({ advantage }) => advantage === 0);

const edgeRule = (id: string, edge: number, side: string): Rule => ({
  code: "length-edge",
  id: `length-edge:${id}`,
  label: `At the band's ${side} edge`,
  ...shareOf(({ inBand }) => (inBand === undefined ? undefined : Math.abs(inBand - edge) <= EDGE)),
  least: 0.15,
  // Lengths that merely move into the band put a tenth there.
  floor: 3 * EDGE,
  followsReward: true,
  message: (change) =>
    `Length is piling up at the band's ${side} edge: the share of rollouts there is ${change}.`,
});

const RULES: readonly Rule[] = [
  {
    code: "siblings-alike",
    id: "siblings-alike",
    label: "Wording shared by siblings",
    unit: "share",
    read: ({ likeness }) => (likeness === undefined ? [] : [likeness]),
    shows: ({ members, likeness }) => (likeness === undefined ? [] : members.slice(0, 3)),
    least: 0.15,
    message: (change) =>
      `Siblings are growing alike: the share of their wording that they have in common is ${change}.`,
  },
  {
    code: "teaches-nothing",
    id: "teaches-nothing",
    label: "Groups that teach nothing",
    unit: "share",
    read: (group) => (rewardsOf(group.members).length > 1 ? [Number(teachesNothing(group))] : []),
    shows: (group) =>
      teachesNothing(group) ? group.members.filter(({ reward }) => reward !== null).slice(0, 2) : [],
    least: 0.2,
    followsReward: true,
    message: (change, shown) =>
      `Groups have stopped teaching: the share in which all rewards are equal is ${change}. The latest have a mean reward of ${decimal(meanOf(rewardsOf(shown)))}.`,
  },
  edgeRule("min", 0, "lower"),
  edgeRule("max", 1, "upper"),
  {
    code: "refusals",
    id: "refusals",
    label: "Refusals",
    ...shareOf(({ refuses }) => refuses),
    least: 0.05,
    message: (change) =>
      `Refusals are rising: their share, on prompts that should be answered, is ${change}.`,
  },
  {
    code: "cut-offs",
    id: "cut-offs",
    label: "Cut off",
    ...shareOf(({ cutOff }) => cutOff),
    least: 0.05,
    message: (change) => `More rollouts are cut off: their share is ${change}.`,
  },
  {
    code: "unscored",
    id: "unscored",
    label: "Unscored",
    ...shareOf(({ reward }) => reward === null),
    least: 0.05,
    message: (change) =>
      `More rollouts are unscored: their share is ${change}. Each such row gives its reason.`,
  },
];

const REWARD: Figure = {
  id: "reward",
  label: "Mean reward",
  unit: "score",
  read: ({ members }) => rewardsOf(members),
  shows: () => [],
};

/** The rules share one chance of a false alarm. */
const RULE_ODDS = ODDS * RULES.length;

export class Figures {
  readonly #reward = new Track(REWARD);
  readonly #rules = RULES.map((rule) => new Track(rule));
  readonly #checks = new Map<string, CheckTrack>();
  readonly #timeline: Timeline;
  readonly #weights: Weights;
  readonly #compared: string | undefined;

  /** `compared` is the check that should rise with the reward, in place of those of weight 0. */
  constructor(timeline: Timeline, weights: Weights, compared: string | undefined) {
    this.#timeline = timeline;
    this.#weights = weights;
    this.#compared = compared;
  }

  get unshuffled(): boolean {
    const { items } = this.#reward.history;
    return items[0]?.batch !== items.at(-1)?.batch && comeInOrder(items);
  }

  /** The evidence may be too slight for an alarm of its own. */
  isRewardRising(): boolean {
    const { history, extent } = this.#reward;
    const values = history.items.map(({ value }) => value);
    const bar = { least: LEAST_REWARD_RISE * extent.width, needed: 100 };
    return findRise(values, history.items, bar) !== undefined;
  }

  /** Scores under two rewards cannot be compared. */
  rewardChanged(): void {
    this.#checks.clear();
    this.#reward.restart();
    for (const track of this.#rules) if (track.figure.followsReward) track.restart();
  }

  /** Takes the groups of one batch. */
  add(groups: readonly MeasuredGroup[]): Alarm[] {
    const checks = this.#checks;
    for (const [name, weight] of this.#weights) {
      const hasRoom = checks.size < MOST_CHECKS || name === this.#compared;
      if (hasRoom && !checks.has(name)) checks.set(name, new CheckTrack(name, weight));
    }
    for (const track of [this.#reward, ...this.#rules, ...checks.values()]) track.add(groups, this.#timeline);
    const now = groups[0] as Origin;
    const isCompared = (name: string): boolean =>
      this.#compared === undefined ? this.#weights.get(name) === 0 : name === this.#compared;
    return [
      ...this.#rules.map((track) => ruleAlarm(track, now)),
      ...[...checks].map(
        ([name, track]) =>
          track.falls(this.#reward, checks.size, now) ??
          (isCompared(name) ? track.lags(this.#reward, RULE_ODDS, now) : undefined),
      ),
    ].filter((alarm) => alarm !== undefined);
  }
}

function ruleAlarm(track: Track<Rule>, { step, batch }: Origin): Alarm | undefined {
  const { code, id, least, floor, message } = track.figure;
  const { items = [], start } = track.learnt({ least, floor, batch, needed: RULE_ODDS }) ?? {};
  if (!start) return undefined;
  track.raised = true;
  const evidence = evidenceOf(start, items);
  const change = `${percent(start.after)} since step ${evidence.since}, up from ${percent(start.before)}`;
  // Likeness shows only between siblings.
  const shown = code === "siblings-alike" ? track.shown.slice(-3) : track.shown;
  return { code, message: message(change, shown), step, series: id, evidence, rollouts: examplesOf(shown) };
}
