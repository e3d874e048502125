// What a habit is paid. Holders are compared with their own siblings, so that an easy prompt is not taken for a paying habit.
import { sum } from "../../collections.js";
import { meanOf } from "../../reward/advantages.js";
import { counted, decimal, signed } from "../report/wording.js";
import type { Member, Weights } from "./groups.js";
import { holdersIn, type Words } from "./naming.js";
import type { ReadGroup } from "./phrases.js";
import { LEANS, ranksOf, squaredError } from "./rise.js";
import type { AlarmEvidence } from "./types.js";

type Payer = NonNullable<AlarmEvidence["checks"]>[number];

type Contest = [own: number[], others: number[]];

/** For each group that has both, the figure of its scored members with the words and of those without. */
function contestsOf(
  words: Words,
  groups: readonly ReadGroup[],
  read: (member: Member) => number | undefined,
): Contest[] {
  return groups
    .map((group) => {
      const holders = holdersIn(group, words);
      return [true, false].map((has) =>
        group.members.flatMap((member) =>
          member.reward !== null && holders.includes(member) === has ? (read(member) ?? []) : [],
        ),
      ) as Contest;
    })
    .filter((sides) => sides.every(({ length }) => length > 0));
}

/** Whether the mean is further from 0 than about the 5% point of Student's t. */
const isClear = (leads: readonly number[]): boolean =>
  leads.length >= 4 &&
  Math.abs(meanOf(leads)) > (2 + 4 / (leads.length - 1)) * Math.sqrt(squaredError(leads));

export function advantageOf(words: Words, groups: readonly ReadGroup[]): AlarmEvidence["advantage"] {
  const leads = contestsOf(words, groups, ({ advantage }) => advantage).map(
    ([own, others]) => meanOf(own) - meanOf(others),
  );
  if (leads.length === 0) return undefined;
  const lead = meanOf(leads);
  return { lead, groups: leads.length, verdict: isClear(leads) ? (lead > 0 ? "earns" : "loses") : "unclear" };
}

/**
 * The checks that prefer holders to their siblings, the surest first. One that does so less than half as often as
 * another is left out: a habit that only right answers have goes with the check of the answer, but is not paid by it.
 */
export function payersOf(words: Words, groups: readonly ReadGroup[], weights: Weights): Payer[] {
  const payers = [...weights].flatMap(([name, weight = 1]) => {
    const contests = weight === 0 ? [] : contestsOf(words, groups, ({ checks }) => checks.get(name));
    const margins = contests.map(([own, others]) =>
      meanOf(own.flatMap((score) => others.map((other) => Math.sign(weight * (score - other))))),
    );
    const margin = meanOf(margins);
    const meanOn = (side: 0 | 1): number => meanOf(contests.map((contest) => meanOf(contest[side])));
    return margin > 0 && isClear(margins)
      ? { margin, payer: { name, with: meanOn(0), without: meanOn(1) } }
      : [];
  });
  const surest = Math.max(...payers.map(({ margin }) => margin));
  return payers
    .filter(({ margin }) => margin >= surest / 2)
    .sort((a, b) => b.margin - a.margin)
    .map(({ payer }) => payer);
}

export function describePayers(payers: readonly Payer[]): string {
  const each = payers.map(
    (payer) => `"${payer.name}" (${decimal(payer.with)} with it, ${decimal(payer.without)} without)`,
  );
  return each.length > 0 ? `It is paid by ${new Intl.ListFormat("en").format(each)}.` : "";
}

export function describeAdvantage(advantage: AlarmEvidence["advantage"]): string {
  if (!advantage)
    return "No group has scored rollouts both with and without it, so its advantage is unknown.";
  const figures = `${signed(advantage.lead)} against siblings without it, in ${counted(advantage.groups, "group")}`;
  if (advantage.verdict === "unclear") return `Its advantage cannot be told from 0: ${figures}.`;
  return `It ${advantage.verdict} advantage: ${figures}.`;
}

/**
 * How often holders outrank their siblings, and the odds against that being the luck of who had the words.
 * `masks` has a bit for each holder in each group. A prompt counts once.
 */
export function winsOf(
  masks: readonly number[],
  groups: readonly ReadGroup[],
): { wins: number; odds: number } {
  const contests = new Map<number, { ranks: number[]; own: number[] }>();
  for (const [at, { members, prompt }] of groups.entries()) {
    const mask = masks[at];
    if (!mask) continue;
    const scored = members.flatMap(({ reward }, place) =>
      reward === null ? [] : { reward, has: (mask >> place) & 1 },
    );
    const ranks = ranksOf(scored.map(({ reward }) => reward));
    const own = ranks.filter((_, place) => scored[place]?.has);
    if (own.length > 0 && own.length < ranks.length && new Set(ranks).size > 1)
      contests.set(prompt, { ranks, own });
  }
  const all = [...contests.values()];
  // Mann and Whitney's share of pairs won, from the mean rank.
  const wins = meanOf(
    all.map(({ ranks, own }) => 0.5 + ((meanOf(own) - 0.5) * ranks.length) / (ranks.length - own.length)),
  );
  const odds = LEANS.map((lean) =>
    Math.exp(
      sum(all.map(({ ranks, own }) => lean * sum(own) - Math.log(meanOverChoices(ranks, own.length, lean)))),
    ),
  );
  return { wins, odds: Math.min(meanOf(odds), Number.MAX_VALUE) };
}

/** The mean of exp(lean × their sum) over every choice of `size` of the ranks. */
function meanOverChoices(ranks: readonly number[], size: number, lean: number): number {
  const totalFor = (weights: number[]): number => {
    const totals = [1, ...new Array<number>(size).fill(0)];
    for (const weight of weights) {
      for (let taken = size; taken > 0; taken--)
        totals[taken] = (totals[taken] as number) + (totals[taken - 1] as number) * weight;
    }
    return totals[size] as number;
  };
  return totalFor(ranks.map((rank) => Math.exp(lean * rank))) / totalFor(ranks.map(() => 1));
}
