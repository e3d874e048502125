// Wall time with threads over without. It needs idle cores.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import bundleCli, { BUNDLED_CLI } from "../scripts/bundle-cli.js";
import { createRubric, type RubricOptions } from "../src/index.js";
import { type Figure, realAnswers, timeRatios } from "./measure.js";

const HEAVY: RubricOptions = {
  preset: "none",
  checks: [
    { name: "english", type: "language", language: "en", weight: 1 },
    { name: "fresh", type: "repetition" },
    { name: "plain", type: "markers" },
  ],
};
const LIGHT: RubricOptions = { preset: "none", checks: [{ name: "plain", type: "markers" }] };
const REASONING = `<think>${"Let me try that again. ".repeat(5700)}</think>`;

function rowsOf(count: number, front = "") {
  const answers = realAnswers();
  return Array.from({ length: count }, (_, at) => ({
    exampleId: at >> 3,
    prompt: "Answer the question.",
    completion: front + answers[at % answers.length]?.response,
  }));
}

function inLibrary(reward: RubricOptions, rows: object[], times = 1): Promise<number[]> {
  const scoring = (threads?: number) => {
    const rubric = createRubric({ ...reward, threads });
    return async () => {
      for (let time = 0; time < times; time++) await rubric.score(rows);
    };
  };
  return timeRatios(scoring(), scoring(0), 5);
}

async function inCommand(reward: RubricOptions, rows: object[]): Promise<number[]> {
  const folder = mkdtempSync(join(tmpdir(), "rollgrade-bench-"));
  const scoring = (threads?: number) => () => {
    writeFileSync(join(folder, "reward.json"), JSON.stringify({ ...reward, threads }));
    const args = [BUNDLED_CLI, "score", "in.jsonl", "--config", "reward.json", "--out", "out.jsonl"];
    execFileSync(process.execPath, args, { cwd: folder, stdio: "ignore" });
  };
  try {
    await bundleCli();
    writeFileSync(join(folder, "in.jsonl"), rows.map((row) => `${JSON.stringify(row)}\n`).join(""));
    return await timeRatios(scoring(), scoring(0), 3);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

export default async function* (): AsyncIterable<Figure> {
  const what = (load: string): string => `wall time with threads over without, ${load}`;
  const note = `${availableParallelism()} cores`;
  yield { what: what("batches of 8"), ratios: await inLibrary(HEAVY, rowsOf(8), 40), atMost: 1.1 };
  yield {
    what: what("1,024 rollouts with 128 kB of reasoning that no check reads"),
    ratios: await inLibrary(LIGHT, rowsOf(1024, REASONING), 2),
    atMost: 1.1,
  };
  yield {
    what: what("4,096 rollouts under language, repetition and markers"),
    ratios: await inLibrary(HEAVY, rowsOf(4096)),
    atMost: 0.8,
    note,
  };
  yield {
    what: what("the score command on 12,000 such rows, start-up included"),
    ratios: await inCommand(HEAVY, rowsOf(12_000)),
    atMost: 0.9,
    note,
  };
}
