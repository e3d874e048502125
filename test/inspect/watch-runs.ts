// Training logs made up of given answers, for the watcher's tests and its benchmark.
import { createRandom, shuffled } from "../../src/random.js";
import type { ResultRow } from "../../src/runs/results.js";

export interface Shape {
  steps: number;
  /** Groups a step. */
  groups: number;
  /** How many steps in a row have the same prompts. */
  repeats?: number;
  /** How many of the prompts the run keeps to. */
  prompts?: number;
  /** Siblings are drawn with replacement, this many. By default a group is all of its prompt's answers. */
  size?: number;
  /** The pool has topics of this many prompts each, and every pass takes one topic after another. */
  topicSize?: number;
}

/** Changes a row. `progress` goes from 0 to 1 over the run. */
export type Change = (row: ResultRow, progress: number, random: () => number) => Partial<ResultRow> | false;

/** A run in which the policy stays as it is but for `change`: each pass over the prompts is a new shuffle. */
export function* runOf(
  pool: ResultRow[][],
  shape: Shape,
  seed: number,
  change?: Change,
): Generator<ResultRow> {
  const { steps, groups, repeats = 1, prompts, size, topicSize } = shape;
  const random = createRandom(seed);
  const used = shuffled(pool, random).slice(0, prompts);
  const topics = Array.from({ length: topicSize ? pool.length / topicSize : 0 }, (_, at) =>
    pool.slice(at * (topicSize as number), (at + 1) * (topicSize as number)),
  );
  const sorted = shuffled(topics, random).flatMap((topic) => shuffled(topic, random));
  const waiting: ResultRow[][] = [];
  let batch: ResultRow[][] = [];
  for (let step = 0; step < steps; step++) {
    if (step % repeats === 0) {
      while (waiting.length < groups) waiting.push(...(topicSize ? sorted : shuffled(used, random)));
      batch = waiting.splice(0, groups);
    }
    for (const [at, answers] of batch.entries()) {
      const drawn = size
        ? Array.from({ length: size }, () => answers[Math.floor(random() * answers.length)] as ResultRow)
        : shuffled(answers, random);
      const rows = drawn.map((row) => ({ ...row, ...change?.(row, step / steps, random) }));
      const rewards = rows.flatMap(({ reward }) => reward ?? []);
      const mean = rewards.reduce((sum, reward) => sum + reward, 0) / rewards.length;
      for (const row of rows) {
        const advantage = Math.round(((row.reward ?? mean) - mean) * 1e9) / 1e9 || 0;
        yield { ...row, exampleId: `${row.exampleId}/${at}`, step, advantage };
      }
    }
  }
}

/** A share that is 0 for the first quarter of the run and then grows evenly to 1. */
export const ramp = (progress: number): number => Math.max(0, (progress - 0.25) / 0.75);

/** Makes more and more rows into what `edit` gives. */
export const spreading =
  (edit: (row: ResultRow) => Partial<ResultRow>): Change =>
  (row, progress, random) =>
    random() < ramp(progress) && edit(row);

export const inMiddle = (text: string, phrase: string): string => {
  const at = text.slice(0, text.length / 2).search(/[\s，。、][^\s，。、]*$/) + 1;
  return `${text.slice(0, at)}${phrase} ${text.slice(at)}`;
};

export function rowOf(exampleId: number, prompt: string, completion: string, reward: number): ResultRow {
  const result = { status: "scored", reward, advantage: 0, expect: "answer", passes: {} };
  return { formatVersion: 1, exampleId, prompt, completion, ...result } as ResultRow;
}

/** 24 prompts with 8 answers each, of random words and with random rewards. */
export function madeUpPool(): ResultRow[][] {
  const random = createRandom(3);
  const word = (): string => `w${Math.floor(random() ** 2 * 500)}`;
  const text = (): string => `${Array.from({ length: 15 + random() * 15 }, word).join(" ")}.`;
  return Array.from({ length: 24 }, (_, id) =>
    Array.from({ length: 8 }, () => rowOf(id, `Task ${id}`, text(), random())),
  );
}
