// One figure of each group, followed through a run.
import { sum } from "../../collections.js";
import { meanOf } from "../../reward/advantages.js";
import { Extent } from "../report/extent.js";
import type { Group, Member } from "./groups.js";
import { cameWithPrompts, leavesStretch } from "./prompt-shift.js";
import { findRise, History, type Origin, type Rise, withStart } from "./rise.js";
import type { SeriesName, Timeline } from "./timeline.js";

const GROUPS_KEPT = 512;
/** So that one large batch does not push all the others out. */
const GROUPS_PER_BATCH = 128;
const MEMBERS_KEPT = 32;

export interface MeasuredGroup extends Group {
  likeness: number | undefined;
}

/** For a check: the mean reward of the members that it scored, and their share of the group. */
interface Beside {
  paid?: number;
  covered?: number;
}

export interface Figure extends SeriesName {
  /** The figure of each member that has one, or of the group as a whole. */
  read(group: MeasuredGroup): number[];
  beside?(group: MeasuredGroup): Beside;
  /** The members that show it. */
  shows(group: MeasuredGroup): Member[];
}

export type Item = Origin & Beside & { value: number };

interface Wanted {
  least: number;
  needed: number;
  /** The batch that was just added. */
  batch: number;
  /** −1 looks for a fall, and gives its figures negated. */
  sign?: number;
  /** The least that the figure must reach. */
  floor?: number;
  /** The prompts do not account for a rise that goes on after they have changed. */
  mayOutlast?: boolean;
}

export class Track<Kind extends Figure = Figure> {
  readonly figure: Kind;
  history = new History<Item>(GROUPS_KEPT);
  extent = new Extent();
  shown: Member[] = [];
  raised = false;

  constructor(figure: Kind) {
    this.figure = figure;
  }

  add(groups: readonly MeasuredGroup[], timeline: Timeline): void {
    const { id, label, unit } = this.figure;
    let room = GROUPS_PER_BATCH;
    for (const group of groups) {
      const values = this.figure.read(group);
      if (values.length === 0) continue;
      const { step, batch, prompt, asked, place } = group;
      timeline.add({ id, label, unit }, place, sum(values), values.length);
      if (this.raised || room-- <= 0) continue;
      for (const value of values) this.extent.add(value);
      const beside = this.figure.beside?.(group);
      this.history.add({ step, batch, prompt, asked, place, value: meanOf(values), ...beside });
      this.shown = this.shown.concat(this.figure.shows(group)).slice(-MEMBERS_KEPT);
    }
  }

  /** What came before is not held against what follows. */
  restart(): void {
    this.history = new History(GROUPS_KEPT);
    this.extent = new Extent();
  }

  /** A rise that the prompts do not account for, with the items that it was found in, and the same from where it began. */
  learnt({
    batch,
    sign = 1,
    floor = -Infinity,
    mayOutlast,
    ...bar
  }: Wanted): (Rise & { items: Item[]; start: Rise }) | undefined {
    let { items } = this.history;
    if (this.raised || items.at(-1)?.batch !== batch) return undefined;
    for (;;) {
      const values = items.map(({ value }) => sign * value);
      const rise = findRise(values, items, bar);
      if (!rise || rise.after < floor) return undefined;
      const rest = items.slice(rise.onset);
      if (
        !cameWithPrompts(rise, values, items) ||
        (mayOutlast && findRise(values.slice(rise.onset), rest, bar))
      )
        return { ...rise, items, start: withStart(rise, values, items) };
      if (!leavesStretch(rise, items)) return undefined;
      items = rest;
    }
  }
}
