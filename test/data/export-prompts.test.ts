import { readFileSync } from "node:fs";
import { join } from "node:path";
import { exportResults, loadDataset } from "rollgrade/env";
import { expect, it } from "vitest";
import { only } from "../checks/support.js";
import { runCli, scratchFolder } from "../support/cli.js";
import { jsonLines, saved } from "./files.js";

const ANSWERS = { hard: ["7.", "8."], easy: ["4.", "4"], mixed: ["4.", "5."] };
const ROLLOUTS = Object.entries(ANSWERS).flatMap(([task, answers]) =>
  answers.map((completion, step) => ({
    exampleId: task,
    prompt: `Two and two, ${task}?`,
    completion,
    task,
    step,
    label: completion,
    info: { reference: "4" },
  })),
);
const right = { name: "right", type: "regex", pattern: "4", want: "present", weight: 9 };
const stop = { name: "stop", type: "regex", pattern: "\\.", want: "present", weight: 1 };

async function resultsOf(checks, options = {}) {
  const { results } = await only(checks, options).score(ROLLOUTS);
  return results.map((result, at) => ({ formatVersion: 1, ...ROLLOUTS[at], ...result }));
}

async function exported(rows, options = {}) {
  const out = join(scratchFolder(), "prompts.jsonl");
  await exportResults(rows, { out, format: "prompts", onNotice() {}, ...options });
  const lines = readFileSync(out, "utf8").split("\n").filter(Boolean);
  return { out, rows: lines.map((line) => JSON.parse(line)) };
}

const kinds = (rows, options = {}) =>
  Promise.all(
    Object.keys(ANSWERS).map(async (kind) =>
      (await exported(rows, { only: kind, ...options })).rows.map(({ task }) => task),
    ),
  );
const EACH_ITS_OWN = [["hard"], ["easy"], ["mixed"]];

it("lists each example once over all steps, with its own columns and none of a rollout's", async () => {
  const { rows, out } = await exported(await resultsOf([right, stop]));
  expect(rows).toEqual(
    Object.keys(ANSWERS).map((task) => ({
      exampleId: task,
      prompt: `Two and two, ${task}?`,
      task,
      info: { reference: "4" },
    })),
  );
  expect((await loadDataset(out)).examples).toHaveLength(3);
});

it("goes by the reward, though a wrong answer earns a little and a right one not all", async () => {
  expect(await kinds(await resultsOf([right, stop]))).toEqual(EACH_ITS_OWN);
});

it.each([
  [-1, 1],
  [1, 5],
  [-10, -2],
])("goes by a sum from %d to %d", async (min, max) => {
  const rows = await resultsOf([{ ...right, scale: { min, max }, weight: 1 }], { combine: "sum" });
  expect(await kinds(rows)).toEqual(EACH_ITS_OWN);
});

it("goes by one check, whose best score is 0 under a negative weight", async () => {
  const rows = await resultsOf([
    { ...right, pattern: "[578]", weight: -1 },
    { ...stop, weight: 9 },
  ]);
  expect(await kinds(rows, { by: "right" })).toEqual(EACH_ITS_OWN);
  await expect(exported(rows, { only: "hard", by: "rihgt" })).rejects.toThrow(/no check "rihgt".*right/);
});

it("calls no example hard for want of a score, and says so", async () => {
  const rows = (await resultsOf([right])).map((row) =>
    row.task === "hard" ? { ...row, status: "unscored", reward: 0 } : row,
  );
  const notices = [];
  expect(await kinds(rows, { onNotice: (each) => notices.push(each) })).toEqual([[], ["easy"], ["mixed"]]);
  expect(notices).toContainEqual(expect.stringMatching(/has a score: 1/));
});

it("writes to standard output without --out", async () => {
  const file = saved("results.jsonl", jsonLines(await resultsOf([right])));
  const { status, stdout } = await runCli(["export", file, "--format", "prompts", "--only", "easy"]);
  expect([status, JSON.parse(stdout).task]).toEqual([0, "easy"]);
});
