// What comparing an answer with a reference takes, and what it gives.
import type { Problem } from "./problem.js";

export interface Terms {
  problem: Problem;
  tolerance: number;
  /** The reference's letter for each parameter of the answer. */
  names: ReadonlyMap<string, string>;
}

/** `isEqual` is undefined where the rules cannot tell. */
export interface Comparison {
  isEqual: boolean | undefined;
  why: string;
}

export const equal = (why: string): Comparison => ({ isEqual: true, why });
export const unequal = (why: string): Comparison => ({ isEqual: false, why });
export const unsure = (why: string): Comparison => ({ isEqual: undefined, why });

export const RESTATES = unequal("it restates the problem, and does not work it out");
export const TOO_LARGE = unequal("it is undefined, or too large to work out");
export const UNLIKE = unsure("they are answers of different kinds");
