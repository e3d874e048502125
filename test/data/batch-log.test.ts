import {
  appendFileSync,
  existsSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { createRubric, loadRubric } from "rollgrade";
import { exportResults, readResults } from "rollgrade/env";
import { scriptedJudge } from "rollgrade/testing";
import { describe, expect, it } from "vitest";
import { member, post, rollout as sent, serve } from "../serve/support.js";
import { runCli, scratchFolder } from "../support/cli.js";

const REWARD = {
  preset: "none",
  checks: [{ name: "pear", type: "regex", pattern: "pear", want: "present" }],
} as const;
const rubricIn = (log?: string) => createRubric({ ...REWARD, checks: [...REWARD.checks], log });
const BATCH = ["A pear.", "A plum."].map((completion) => ({ exampleId: 1, prompt: "A fruit?", completion }));

async function rowsIn(path: string) {
  const rows = [];
  for await (const row of readResults(path)) rows.push(row);
  return rows;
}
const stepsIn = async (path: string) => (await rowsIn(path)).map(({ step }) => step);

describe("a rubric's log", () => {
  it("keeps each batch with its step, or a counted one, and changes no result", async () => {
    const log = join(scratchFolder(), "run");
    const rubric = rubricIn(log);
    expect(await rubric.score(BATCH)).toEqual(await rubricIn().score(BATCH));
    expect((await rubric.score(BATCH, { step: 7 })).results[0].step).toBe(7);
    await rubric.score(BATCH, { log: false });
    await rubric.score(BATCH);
    await rubric.score([{ ...BATCH[0], step: 20 }, BATCH[1]], { step: 21 });
    expect(await stepsIn(log)).toEqual([0, 0, 7, 7, 8, 8, 20, 21]);
    expect((await rowsIn(log))[0]).toMatchObject({ ...BATCH[0], reward: 1, passes: { pear: { score: 1 } } });
    expect(rubric.describe()).toEqual(rubricIn().describe());
    await expect(rubric.score(BATCH, { step: Number.NaN })).rejects.toThrow("step: expected a number");
  });

  it("goes on after a kill that left a torn line and a claim", async () => {
    const log = scratchFolder();
    await rubricIn(log).score(BATCH);
    appendFileSync(join(log, "results.jsonl"), '{"formatVersion":1,"exam');
    const { hostname } = await import("node:os");
    const { sha256 } = await import("../../src/digest.js");
    writeFileSync(join(log, `.lock-${sha256(hostname()).slice(0, 8)}-2147483646-00`), "");
    expect((await rubricIn(log).score(BATCH)).warnings).toEqual([]);
    expect(await stepsIn(log)).toEqual([0, 0, 1, 1]);
  });

  it("takes batches from several rubrics at once, and keeps those of one step apart", async () => {
    const log = scratchFolder();
    await Promise.all(Array.from({ length: 12 }, () => rubricIn(log).score(BATCH, { step: 1 })));
    expect(await exportResults(log, { format: "dpo", out: join(log, "pairs.jsonl") })).toBe(12);
  });

  it.skipIf(!existsSync("/dev/full"))(
    "warns of a full disk, and goes on once there is room (needs /dev/full)",
    async () => {
      const log = scratchFolder();
      const [file, aside] = [join(log, "results.jsonl"), join(log, "aside")];
      const rubric = rubricIn(log);
      await rubric.score(BATCH);
      renameSync(file, aside);
      symlinkSync("/dev/full", file);
      expect(await rubric.score(BATCH)).toMatchObject({
        rewards: [1, 0],
        warnings: [{ code: "log-failed", message: expect.stringContaining("no space left") }],
      });
      rmSync(file);
      renameSync(aside, file);
      expect((await rubric.score(BATCH)).warnings).toEqual([]);
      expect(await rowsIn(log)).toHaveLength(4);
    },
  );

  it("warns of a folder that cannot be made, and refuses that of an evaluation before any call", async () => {
    const log = scratchFolder();
    await rubricIn(log).score(BATCH);
    expect((await rubricIn(join(log, "metadata.json")).score(BATCH)).warnings).toMatchObject([
      { code: "log-failed" },
    ]);
    writeFileSync(
      join(log, "metadata.json"),
      JSON.stringify({ formatVersion: 1, command: "eval", options: {} }),
    );
    let calls = 0;
    const other = createRubric({ preset: "none", checks: [{ name: "own", score: () => ++calls }], log });
    await expect(other.score(BATCH)).rejects.toThrow("began with other options");
    expect(calls).toBe(0);
  });

  it("is set by a reward file", async () => {
    const [file, log] = [join(scratchFolder(), "reward.json"), scratchFolder()];
    writeFileSync(file, JSON.stringify({ ...REWARD, log }));
    await (await loadRubric(file)).score(BATCH);
    expect(await stepsIn(log)).toEqual([0, 0]);
  });

  it("is kept once by a server, with one step for a group in pieces", async () => {
    const log = scratchFolder();
    const server = await serve({ judge: scriptedJudge(), rubricOptions: { log } });
    const score = (...rollouts) => post(`${server.url}/v1/score`, { rollouts });
    await score(sent(), sent());
    await score(sent(undefined, { step: 5 }));
    await Promise.all([0, 1, 2, 3].map((index) => score(member(index))));
    expect(await stepsIn(log)).toEqual([0, 0, 5, 6, 6, 6, 6]);
  });
});

describe("rows that a user saved", () => {
  const lines = (rows: object[]) => rows.map((row) => JSON.stringify(row)).join("\n");

  it.each([lines, (rows) => JSON.stringify(rows, null, 2)])(
    "are read with their texts under any usual name",
    async (write) => {
      const { results } = await rubricIn().score(BATCH);
      const file = join(scratchFolder(), "saved.json");
      writeFileSync(
        file,
        write(
          results.map((result, at) => ({ question: "A fruit?", response: BATCH[at].completion, ...result })),
        ),
      );
      expect(await rowsIn(file)).toMatchObject([
        { ...BATCH[0], reward: 1 },
        { ...BATCH[1], reward: 0 },
      ]);
    },
  );

  it("make a report with no texts, but no export", async () => {
    const [file, page] = ["saved.json", "report.html"].map((name) => join(scratchFolder(), name));
    writeFileSync(file, JSON.stringify(await rubricIn().score(BATCH)));
    expect(await runCli(["report", file, "--out", page])).toMatchObject({ status: 0 });
    expect(readFileSync(page, "utf8")).toContain("<html");
    await expect(exportResults(file, { format: "sft", out: page })).rejects.toThrow(
      /row 1: this result has no prompt/,
    );
  });
});
