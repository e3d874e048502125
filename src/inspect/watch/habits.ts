// Raises the alarm for an opening, ending or phrase that spreads.
import { meanOf } from "../../reward/advantages.js";
import { counted, percent } from "../report/wording.js";
import { advantageOf, describeAdvantage, describePayers, payersOf, winsOf } from "./advantage.js";
import { examplesOf, type Weights } from "./groups.js";
import { extend, holdersIn, MOST, placeIn, textOf, type Words, wordsOf } from "./naming.js";
import {
  type Candidate,
  FAMILIES,
  type Family,
  PhraseCounts,
  type ReadGroup,
  type ReadMember,
} from "./phrases.js";
import { cameWithPrompts, leavesStretch } from "./prompt-shift.js";
import { evidenceOf, findRise, meansAround, ODDS, type Origin, type Rise, withStart } from "./rise.js";
import type { SeriesName, Timeline } from "./timeline.js";
import { findHabit, locate } from "./tokens.js";
import type { Alarm } from "./types.js";

const LEAST_RISE = 0.1;
const LEAST_PROMPTS = 3;
const MOST_OF_A_KIND = 12;
const MOST_DISMISSED = 10_000;
/** The odds that a habit's own rise needs, where the reward's rise and the habit's pay say the same. */
const SUPPORTED_ODDS = 20;
/** An answer that ends so has merely been finished. */
const FULL_STOP = /^[.。।۔]$/;
const LABELS = { opening: "Opens with", ending: "Ends with", phrase: "Says" };

interface Named extends Words {
  series: SeriesName;
}

interface Finding extends Rise {
  candidate: Candidate;
  /** Those that it was found in: all that are kept, or those since the prompts changed. */
  groups: readonly ReadGroup[];
  /** The odds for it, less what it owes for being one of many that were tried. */
  strength: number;
}

const sharesOf = (groups: readonly ReadGroup[], words: Words): number[] =>
  groups.map((group) => holdersIn(group, words).length / group.members.length);
const membersOf = (groups: readonly ReadGroup[]): ReadMember[] => groups.flatMap(({ members }) => members);

export class Habits {
  readonly #counts = new PhraseCounts();
  readonly #named: Named[] = [];
  /** Keys that are named, or that are a part of what is. */
  readonly #dismissed = new Map(FAMILIES.map((family) => [family, new Set<number>()]));
  readonly #timeline: Timeline;
  readonly #weights: Weights;

  constructor(timeline: Timeline, weights: Weights) {
    this.#timeline = timeline;
    this.#weights = weights;
  }

  /** Takes the groups of one batch. */
  add(fresh: readonly ReadGroup[], isRewardRising: boolean): Alarm[] {
    for (const named of this.#named) this.#chart(named, fresh);
    for (const group of fresh) this.#counts.add(group);
    const { groups } = this.#counts;
    return this.#counts
      .candidates((family, key) => this.#isFull(family) || this.#dismissed.get(family)?.has(key) === true)
      .flatMap((candidate) => this.#learnt(candidate, groups, isRewardRising) ?? [])
      .sort((a, b) => b.strength - a.strength)
      .flatMap((finding) => this.#name(finding) ?? []);
  }

  /** A spread that the prompts do not account for. */
  #learnt(candidate: Candidate, groups: readonly ReadGroup[], isRewardRising: boolean): Finding | undefined {
    const finding = spreading(candidate, groups, isRewardRising);
    if (!finding || !cameWithPrompts(finding, candidate.shares, groups)) return finding;
    const { onset } = finding;
    const [masks, shares, rest] = [
      candidate.masks.slice(onset),
      candidate.shares.slice(onset),
      groups.slice(onset),
    ];
    // The words of a topic come all at once, and a habit goes on rising. A phrase, which may be any word, must also win.
    if (findRise(shares, rest, { least: LEAST_RISE, needed: ODDS })) {
      const pay = winsOf(candidate.masks, groups);
      if (candidate.family.kind !== "phrase" || (pay.wins >= MOST && pay.odds >= ODDS)) return finding;
    }
    return leavesStretch(finding, groups)
      ? this.#learnt({ ...candidate, masks, shares }, rest, isRewardRising)
      : undefined;
  }

  #name(finding: Finding): Alarm | undefined {
    const { candidate, groups, onset } = finding;
    if (this.#isFull(candidate.family)) return undefined;
    const seed = wordsOf(candidate, groups);
    if (hasOtherCause(seed, finding, groups)) return undefined;
    const late = groups.slice(onset);
    const whole = extend(seed, membersOf(groups.slice(0, onset)), membersOf(late));
    const spread = late.filter((group) => holdersIn(group, whole).length > 0);
    const prompts = new Set(spread.map(({ prompt }) => prompt)).size;
    const shares = sharesOf(groups, whole);
    const proven = meansAround(onset, shares);
    if (prompts < LEAST_PROMPTS || proven.after - proven.before < LEAST_RISE / 2) return undefined;

    const holders = spread.flatMap((group) => holdersIn(group, whole));
    const habit = { kind: whole.kind, text: textOf(whole, holders) };
    this.#dismiss(candidate.family, candidate.key);
    if (FULL_STOP.test(habit.text) || this.#named.some((named) => isPartOf(named, whole, holders, groups)))
      return undefined;

    const quoted = JSON.stringify(habit.text);
    const id = `habit:${this.#named.length + 1}`;
    const named: Named = {
      ...whole,
      series: { id, label: `${LABELS[habit.kind]} ${quoted}`, unit: "share", habit },
    };
    this.#named.push(named);
    this.#chart(named, this.#counts.groups);
    const advantage = advantageOf(whole, groups);
    const checks = payersOf(whole, groups, this.#weights);
    const rise = withStart(finding, shares, groups);
    const having = groups.slice(rise.onset).filter((_, at) => shares[rise.onset + at]);
    const across = counted(new Set(having.map(({ prompt }) => prompt)).size, "prompt");
    const evidence = { ...evidenceOf(rise, groups), ...(advantage && { advantage }), checks };
    const sentences = [
      `The ${habit.kind} ${quoted} is spreading: ${percent(rise.after)} of rollouts have it since step ${evidence.since}, across ${across}, up from ${percent(rise.before)}.`,
      describeAdvantage(advantage),
      describePayers(checks),
      describeHolders(whole, holders, membersOf(spread)),
    ];
    return {
      code: "habit",
      message: sentences.filter(Boolean).join(" "),
      step: (groups.at(-1) as Origin).step,
      series: id,
      habit,
      paidBy: checks.map(({ name }) => name),
      evidence,
      rollouts: examplesOf(holders, (text) => findHabit(text, habit)),
    };
  }

  #isFull({ kind }: Family): boolean {
    return this.#named.filter((named) => named.kind === kind).length >= MOST_OF_A_KIND;
  }

  #dismiss(family: Family, key: number): void {
    const keys = this.#dismissed.get(family) as Set<number>;
    if (keys.size >= MOST_DISMISSED) keys.clear();
    keys.add(key);
  }

  #chart(named: Named, groups: readonly ReadGroup[]): void {
    for (const group of groups)
      this.#timeline.add(named.series, group.place, holdersIn(group, named).length, group.members.length);
  }
}

/**
 * Small steps are slow to prove a spread, but each of their groups is a contest. So once the reward is rising, which
 * it does not in a steady run, a habit that beats most of its siblings adds that evidence to its own.
 */
function spreading(
  candidate: Candidate,
  groups: readonly ReadGroup[],
  isRewardRising: boolean,
): Finding | undefined {
  const { family, shares, masks, weight } = candidate;
  const rise = findRise(shares, groups, {
    least: LEAST_RISE,
    needed: isRewardRising ? SUPPORTED_ODDS : ODDS / weight,
  });
  if (!rise) return undefined;
  // In a long run every common word drifts a little. A phrase must at least double its odds.
  if (family.kind === "phrase" && rise.after * (1 - rise.before) < 2 * rise.before * (1 - rise.after))
    return undefined;
  const pay = isRewardRising ? winsOf(masks, groups) : undefined;
  const strength = rise.odds * weight * (pay && pay.wins >= MOST ? Math.max(1, pay.odds) : 1);
  return strength >= ODDS ? { ...rise, candidate, groups, strength } : undefined;
}

/** Whether half of the rise is down to prompts that have the words, or to answers that have grown and so say more of everything. */
function hasOtherCause(
  { words, kind }: Words,
  { onset, before, after }: Rise,
  groups: readonly ReadGroup[],
): boolean {
  if (kind !== "phrase" && words.length === 1) return false;
  const askedFor = (some: number[]) =>
    groups.map(({ request }) => Number(locate(request, some, "phrase") >= 0));
  const asked = meansAround(onset, askedFor(words));
  if (asked.after - asked.before > (after - before) / 2) return true;
  if (words.some((word) => findRise(askedFor([word]), groups, { least: after - before, needed: ODDS })))
    return true;
  const length = meansAround(
    onset,
    groups.map(({ members }) => meanLength(members)),
  );
  return kind === "phrase" && 1 - (1 - before) ** (length.after / length.before) > (before + after) / 2;
}

const meanLength = (members: readonly ReadMember[]): number =>
  meanOf(members.map(({ tokens }) => tokens.length));

/** Whether `other` mostly touches a named habit in the text, or is a phrase in much the same rollouts. */
function isPartOf(
  named: Words,
  other: Words,
  holders: readonly ReadMember[],
  groups: readonly ReadGroup[],
): boolean {
  const touching = holders.filter((member) => {
    const [its, own] = [placeIn(member, named), placeIn(member, other)];
    return its >= 0 && own <= its + named.words.length && its <= own + other.words.length;
  });
  if (touching.length > holders.length / 2 && (other.kind === "phrase" || other.kind === named.kind))
    return true;
  if (other.kind !== "phrase") return false;
  // A word that was common before the habit came is raised by it all the same.
  const members = membersOf(groups);
  const rest = groups
    .map((group) => ({ ...group, members: group.members.filter((member) => placeIn(member, named) < 0) }))
    .filter((group) => group.members.length > 0);
  const withNamed = members.filter((member) => placeIn(member, named) >= 0);
  if (withNamed.filter((member) => placeIn(member, other) >= 0).length < MOST * withNamed.length)
    return false;
  const shares = sharesOf(rest, other);
  return !findRise(shares, rest, { least: LEAST_RISE, needed: ODDS });
}

/** An ending such as ":" says little until one knows how those answers open, and that they stop early. */
function describeHolders(
  habit: Words,
  holders: readonly ReadMember[],
  members: readonly ReadMember[],
): string {
  const ratio = meanLength(holders) / meanLength(members.filter((member) => placeIn(member, habit) < 0));
  const firsts = new Set(habit.kind === "opening" ? [] : holders.flatMap(({ tokens }) => tokens[0] ?? []));
  const opening = [...firsts]
    .map((first): Words => ({ kind: "opening", words: [first] }))
    .find((words) => holders.filter((member) => placeIn(member, words) >= 0).length >= MOST * holders.length);
  const traits = [
    opening && `mostly open with ${JSON.stringify(textOf(extend(opening, [], holders), holders))}`,
    ratio < 0.5 && `are ${percent(ratio)} as long as their siblings`,
    ratio > 2 && Number.isFinite(ratio) && `are ${ratio.toFixed(1)} times as long as their siblings`,
  ].filter(Boolean);
  return traits.length > 0 ? `These rollouts ${traits.join(", and ")}.` : "";
}
