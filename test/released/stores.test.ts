import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createRubric, modelJudge, offlineJudge, replayModel } from "rollgrade";
import { loadEnvironment } from "rollgrade/env";
import { startServer } from "rollgrade/serve";
import { describe, expect, it } from "vitest";
import { mockServer } from "../checks/support.js";
import { rowsIn } from "../env/support.js";
import { ROOT, scratchFolder } from "../support/cli.js";
import * as ofChecks from "./checks-scenario.js";
import * as ofDatasets from "./datasets-scenario.js";
import { judgeModel, runEvaluation, scoreSetups } from "./scenario.js";

const STORED = join(ROOT, "fixtures/released");
const expected = JSON.parse(readFileSync(join(STORED, "expected.json"), "utf8"));

function copyOf(name: string) {
  const copy = join(scratchFolder(), name);
  cpSync(join(STORED, name), copy, { recursive: true });
  return copy;
}

describe("what the first release stored", () => {
  it("hits in its cache, with the same rewards and the same description", async () => {
    const model = judgeModel();
    expect(await scoreSetups(modelJudge(model, { cache: copyOf("cache") }))).toEqual(expected.setups);
    expect(model.calls).toBe(0);
  });

  it("replays from its recording", async () => {
    expect(await scoreSetups(modelJudge(replayModel(join(STORED, "recording.jsonl"))))).toEqual(
      expected.setups,
    );
  });

  it("resumes a killed run, generating nothing twice, to the rows of an unbroken one", async () => {
    const out = copyOf("killed-run");
    expect(await runEvaluation(out, judgeModel())).toMatchObject({
      resumed: 6,
      generated: 0,
      summary: { scored: 12 },
    });
    expect(rowsIn(out).map((row) => [row.exampleId, row.rolloutIndex, row.reward, row.advantage])).toEqual(
      expected.run,
    );
  });

  it("differs from a new run, which is held to its passes' settings", async () => {
    const out = scratchFolder();
    await runEvaluation(out, judgeModel(), 0);
    await expect(runEvaluation(out, judgeModel(), 1)).rejects.toThrow(
      /stepSettings\.correctness.*multiplier/,
    );
  });
});

describe("what the second release stored under a reward of checks", () => {
  const { setups, run } = JSON.parse(readFileSync(join(STORED, "checks/expected.json"), "utf8"));

  it("hits in its cache and replays from its recording, with the same rewards and description", async () => {
    const model = ofChecks.judgeModel();
    expect(await ofChecks.scoreSetups(modelJudge(model, { cache: copyOf("checks/cache") }))).toEqual(setups);
    expect(model.calls).toBe(0);
    const recording = replayModel(join(STORED, "checks/recording.jsonl"));
    expect(await ofChecks.scoreSetups(modelJudge(recording))).toEqual(setups);
  });

  it("resumes a stopped run, generating nothing twice, to the rows of an unbroken one", async () => {
    const out = copyOf("checks/stopped-run");
    expect(await ofChecks.runEvaluation(out, modelJudge(ofChecks.judgeModel()))).toMatchObject({
      generated: 0,
      summary: { scored: 9 },
    });
    expect(rowsIn(out).map((row) => [row.exampleId, row.rolloutIndex, row.reward, row.advantage])).toEqual(
      run,
    );
  });
});

describe("a stopped run of the second release on tool histories and listed references", () => {
  function resume(table: string) {
    const dataset = join(scratchFolder(), "tools.csv");
    writeFileSync(dataset, table);
    return ofDatasets.runEvaluation(dataset, copyOf("dataset-run"));
  }

  it("resumes, and gives the policy each call with its id", async () => {
    const { resumed, requests } = await resume(ofDatasets.TABLE);
    expect(resumed).toBe(1);
    expect(requests).toMatchObject(
      Array(3).fill([{}, { tool_calls: [{ id: "c1" }] }, { tool_call_id: "c1" }]),
    );
  });

  it("is still held to what the tools returned", async () => {
    await expect(resume(ofDatasets.TABLE.replace(/Sun\.(?!.*Sun)/s, "Rain."))).rejects.toThrow(
      /dataset \(was/,
    );
  });
});

describe("a stored run whose endpoint has a parameter that looks like a key", () => {
  it("resumes, though a new run is held to that parameter", async () => {
    const server = await mockServer({ status: 200, body: "1" });
    const out = scratchFolder();
    const run = async (most: number) => {
      const checks = [{ name: "own", type: "http", url: `${server.baseURL}?max_tokens=${most}` }];
      const environment = await loadEnvironment({
        dataset: ["Rice?"],
        preset: "none",
        checks,
        onNotice() {},
      });
      return environment.run({
        policy: { id: "policy", chat: async () => ({ content: "Boil." }) },
        out,
        rollouts: 1,
      });
    };
    await run(5);
    await expect(run(6)).rejects.toThrow(/wholeEndpoint/);
    const file = join(out, "metadata.json");
    const asReleased = (key, value) => (/wholeEndpoint/i.test(key) ? undefined : value);
    writeFileSync(file, JSON.stringify(JSON.parse(readFileSync(file, "utf8")), asReleased));
    expect(await run(5)).toMatchObject({ resumed: 1 });
  });
});

describe("a run of the first offline judge", () => {
  const first = { ...offlineJudge(), id: "offline" };
  const policy = { id: "policy", chat: async () => ({ content: "Simmer it with the lid on." }) };

  async function run(out: string, judge, rollouts = 1) {
    const dataset = ["How do I cook rice?", "How do I cook oats?"];
    const environment = await loadEnvironment({ dataset, lengths: ["any"], judge, onNotice() {} });
    return environment.run({ policy, out, rollouts });
  }

  it("resumes under today's with a warning, and is still held to its other options", async () => {
    const out = scratchFolder();
    await run(out, first);
    writeFileSync(join(out, "results.jsonl"), `${JSON.stringify(rowsIn(out)[0])}\n`);
    await expect(run(out, offlineJudge(), 2)).rejects.toThrow(/rollouts \(was 1, now 2\)/);
    expect(await run(out, offlineJudge())).toMatchObject({
      resumed: 1,
      summary: { scored: 2 },
      warnings: [{ code: "judge-revised" }],
    });
  });

  it("goes on as a server's log, with a notice", async () => {
    const log = scratchFolder();
    const notices: string[] = [];
    for (const judge of [first, offlineJudge()]) {
      const onNotice = (notice: string) => notices.push(notice);
      await (await startServer({ rubric: createRubric({ judge }), port: 0, log, onNotice })).close();
      writeFileSync(join(log, "results.jsonl"), "{}\n");
    }
    expect(notices).toEqual([expect.stringMatching(/earlier version of the offline judge/)]);
  });
});
