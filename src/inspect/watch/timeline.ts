import { setBounded } from "../../collections.js";
import type { TrainingStep } from "../../rollout/rollout.js";
import type { WatchPoint, WatchSeries } from "./types.js";

const MOST_POINTS = 256;
/** How far back a step that comes again is still known. */
const REMEMBERED_STEPS = 4096;

export type SeriesName = Omit<WatchSeries, "values">;

export const isWithin = ({ step, lastStep }: WatchPoint, at: TrainingStep | undefined): boolean =>
  at === step || (Number(step) <= Number(at) && Number(at) <= Number(lastStep));

interface Totals {
  name: SeriesName;
  sums: Float64Array;
  counts: Float64Array;
}

/** The figures of each step. When the points run out, every two become one. */
export class Timeline {
  #points: WatchPoint[] = [];
  readonly #series = new Map<string, Totals>();
  readonly #places = new Map<TrainingStep, number>();
  #steps = 0;
  #width = 1;

  /** Counts a step's rollouts. Returns its place, which `add` takes. */
  enter(step: TrainingStep, rollouts: number): number {
    let place = this.#places.get(step);
    if (place === undefined) {
      place = this.#steps++;
      setBounded(this.#places, step, place, REMEMBERED_STEPS);
      if (place === MOST_POINTS * this.#width) this.#halve();
      if (place % this.#width === 0) this.#points.push({ step, lastStep: step, rollouts: 0 });
      (this.#points.at(-1) as WatchPoint).lastStep = step;
    }
    (this.#points[Math.floor(place / this.#width)] as WatchPoint).rollouts += rollouts;
    return place;
  }

  add(name: SeriesName, place: number, sum: number, count: number): void {
    let totals = this.#series.get(name.id);
    if (!totals) {
      totals = { name, sums: new Float64Array(MOST_POINTS), counts: new Float64Array(MOST_POINTS) };
      this.#series.set(name.id, totals);
    }
    const at = Math.floor(place / this.#width);
    totals.sums[at] = (totals.sums[at] as number) + sum;
    totals.counts[at] = (totals.counts[at] as number) + count;
  }

  view(): { points: WatchPoint[]; series: WatchSeries[] } {
    const points = this.#points.map((point) => ({ ...point }));
    const series = [...this.#series.values()].map(({ name, sums, counts }) => ({
      ...name,
      values: points.map((_, at) => (counts[at] ? (sums[at] as number) / counts[at] : null)),
    }));
    return { points, series };
  }

  #halve(): void {
    this.#width *= 2;
    this.#points = this.#points.flatMap((point, at, points) => {
      const next = points[at + 1] as WatchPoint;
      return at % 2
        ? []
        : { step: point.step, lastStep: next.lastStep, rollouts: point.rollouts + next.rollouts };
    });
    for (const { sums, counts } of this.#series.values()) {
      for (const list of [sums, counts])
        list.set(list.map((_, at) => (list[2 * at] ?? 0) + (list[2 * at + 1] ?? 0)));
    }
  }
}
