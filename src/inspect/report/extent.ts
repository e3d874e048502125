// Stored rows do not say what range a reward or a check has, so it is taken from their values.
import type { Range } from "../../reward/check-type.js";

/** 0 to 1 if that holds every value so far, and otherwise from the lowest to the highest. */
export class Extent {
  #low = Infinity;
  #high = -Infinity;

  add(value: number): void {
    this.#low = Math.min(this.#low, value);
    this.#high = Math.max(this.#high, value);
  }

  get range(): Range {
    const [min, max] = [this.#low, this.#high];
    if (min >= 0 && max <= 1) return { min: 0, max: 1 };
    return { min: min < max ? min : min - 1, max };
  }

  get width(): number {
    const { min, max } = this.range;
    return max - min;
  }
}

/** Where a value lies in a range, from 0 to 1. */
export const placeIn = ({ min, max }: Range, value: number): number => (value - min) / (max - min);
