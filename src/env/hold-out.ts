import type { DatasetExample } from "../data/dataset.js";
import { InputError } from "../errors.js";
import { createRandom, shuffled } from "../random.js";

/** A share of the distinct prompts, chosen from the seed, in the dataset's order. */
export function holdOut(rows: readonly DatasetExample[], share: number, seed: number): DatasetExample[] {
  const prompts = [...new Set(rows.map((row) => row.prompt))];
  if (prompts.length < 2) {
    throw new InputError("evalShare needs at least two different prompts. Drop it, or add rows.");
  }
  const count = Math.min(Math.max(Math.round(prompts.length * share), 1), prompts.length - 1);
  const held = new Set(shuffled(prompts, createRandom(seed)).slice(0, count));
  return rows.filter((row) => held.has(row.prompt));
}

/** Compared by text, so that a repeated prompt cannot stand on both sides under two ids. */
export function withoutPromptsOf(
  rows: readonly DatasetExample[],
  evalRows: readonly DatasetExample[],
): DatasetExample[] {
  const held = new Set(evalRows.map((row) => row.prompt));
  return rows.filter((row) => !held.has(row.prompt));
}
