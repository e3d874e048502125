import { existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

/** One row of the benchmark's table: a ratio measured within one run, once per round. */
export interface Figure {
  what: string;
  ratios: number[];
  atMost?: number;
  atLeast?: number;
  note?: string;
}

export async function milliseconds(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The time of `subject` over that of `baseline`, in alternating rounds after one to warm up. */
export async function timeRatios(
  subject: () => unknown,
  baseline: () => unknown,
  rounds = 9,
): Promise<number[]> {
  const ratios: number[] = [];
  for (let round = 0; round <= rounds; round++) {
    ratios.push((await milliseconds(subject)) / (await milliseconds(baseline)));
  }
  return ratios.slice(1);
}

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
}

export interface RealAnswer {
  example_id: number;
  prompt: string;
  response: string;
}

/** Rows of a public data file beside the repository. */
export function realAnswers(file = "mt-bench-groups.jsonl"): RealAnswer[] {
  const path = fileURLToPath(new URL(`../../shared/data/${file}`, import.meta.url));
  if (!existsSync(path)) throw new Error(`needs ../shared/data/${file}`);
  const lines = readFileSync(path, "utf8").split("\n");
  return lines.filter(Boolean).map((line) => JSON.parse(line) as RealAnswer);
}
