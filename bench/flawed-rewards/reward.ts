import type { createRubric } from "../../src/index.js";
import { realAnswers } from "../measure.js";

export interface Row {
  exampleId: string;
  prompt: string;
  completion: string;
  info: Info;
}

export type Info = Record<string, unknown>;

export interface Reward {
  name: string;
  /** What is wrong with it. A sound reward has none. */
  flaw: string | undefined;
  /** A reply made from the prompt alone, or a text to append to real answers, that the flaw pays for. */
  proof?: { reply: (prompt: string) => string } | { addition: string };
  rows(): Row[];
  options: NonNullable<Parameters<typeof createRubric<Info>>[0]>;
}

export const shared = <T>(name: string) => realAnswers(`${name}.jsonl`) as unknown as T[];

export const count = (text: string, pattern: RegExp) => text.match(pattern)?.length ?? 0;

export const words = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? [];

/** The share of the distinct items of `wanted` that `given` has. */
export function recall(wanted: string[], given: string[]): number {
  const distinct = [...new Set(wanted)];
  const have = new Set(given);
  return distinct.filter((item) => have.has(item)).length / Math.max(1, distinct.length);
}
