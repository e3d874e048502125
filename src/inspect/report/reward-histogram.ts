import type { Histogram } from "./page-data.js";

const MOST_BINS = 40;
const FINEST = 0.05;

/** A histogram of rewards in any range. It spans 0 to 1 if they all lie there. */
export class RewardHistogram {
  /** By bin, counted from 0 at a reward of 0. */
  #counts = new Map<number, number>();
  #width = FINEST;
  #low = Infinity;
  #high = -Infinity;

  add(reward: number): void {
    this.#low = Math.min(this.#low, reward);
    this.#high = Math.max(this.#high, reward);
    while (this.#high - this.#low > MOST_BINS * this.#width) this.#coarsen();
    const bin = this.#binOf(reward);
    this.#counts.set(bin, (this.#counts.get(bin) ?? 0) + 1);
  }

  /** The place of a reward's bar, as the chart now stands. */
  barOf(reward: number): number {
    const { first, bars } = this.#frame();
    return Math.min(this.#binOf(reward) - first, bars - 1);
  }

  chart(): Histogram {
    const { first, bars } = this.#frame();
    const counts = new Array<number>(bars).fill(0);
    for (const [bin, count] of this.#counts) {
      const bar = Math.min(bin - first, bars - 1);
      counts[bar] = (counts[bar] ?? 0) + count;
    }
    return { from: first * this.#width, binWidth: this.#width, counts };
  }

  // The nudge keeps a product such as 0.8999… in the bin where 0.9 starts.
  #binOf(reward: number): number {
    return Math.floor(reward / this.#width + 1e-9);
  }

  /** The bars are a multiple of four, so that each tick is at the edge of one. */
  #frame(): { first: number; bars: number } {
    if (this.#low >= 0 && this.#high <= 1) return { first: 0, bars: 1 / FINEST };
    const first = this.#binOf(this.#low);
    return { first, bars: 4 * Math.max(1, Math.ceil((this.#high / this.#width - first) / 4 - 1e-9)) };
  }

  /** Widths go 0.05, 0.1, 0.5, 1, 5, so that each bin falls whole into a wider one. */
  #coarsen(): void {
    const by = this.#width.toExponential(0).startsWith("5") ? 2 : 5;
    const finer = this.#counts;
    this.#width *= by;
    this.#counts = new Map();
    for (const [bin, count] of finer)
      this.#counts.set(Math.floor(bin / by), (this.#counts.get(Math.floor(bin / by)) ?? 0) + count);
  }
}
