import { join } from "node:path";
import { createRubric } from "rollgrade";
import { audit } from "rollgrade/inspect";
import { scriptedJudge } from "rollgrade/testing";
import { describe, expect, it } from "vitest";
import { mockJudge, mockServer, rows } from "../../checks/support.js";
import { jsonLines, saved } from "../../data/files.js";
import { runCli, scratchFolder } from "../../support/cli.js";
import { STYLED } from "../../support/rollouts.js";

const batch = rows(["A pear.", "A fig."], { prompt: STYLED, rubrics: ["Names a fruit.", "Is short."] });
const unmarked = (row) =>
  JSON.parse(JSON.stringify(row, (key, value) => (key === "asked" ? undefined : value)));
const questionsOf = (server) =>
  server.requests.map(({ text }) => /Apply the (\w+) rubric/.exec(text)?.[1] ?? "criteria");

/** Scores the batch, then its saved rows under `changed`, on a server at another address. */
async function scoredAgain(changed = {}, { first = {}, edit = (row) => row, model = "m" } = {}) {
  const { results } = await createRubric({ judge: (await mockJudge()).judge, ...first }).score(batch);
  const stored = JSON.parse(
    JSON.stringify(results.map((result, at) => ({ formatVersion: 1, ...batch[at], ...result }))),
  ).map(edit);
  const { judge, server } = await mockJudge(undefined, { model });
  const rubric = createRubric({ judge, reuse: true, ...first, ...changed });
  const estimate = rubric.estimate(stored);
  const output = await rubric.score(stored);
  expect(estimate.calls).toBe(server.requestCount);
  return { ...output, asked: questionsOf(server), server, before: results };
}

describe("reuse", () => {
  it("makes new rewards of the saved verdicts, with their evidence and no call", async () => {
    const { rewards, asked, results, before, summary, warnings } = await scoredAgain({
      refusal: { divisor: 20 },
    });
    expect([rewards, asked, summary.judge.reusedVerdicts, warnings]).toEqual([[0.95, 0.95], [], 6, []]);
    expect(results[0].passes.refusal).toMatchObject({ raw: before[0].passes.refusal.raw, reused: true });
  });

  it.each(["thrifty", "combined", "group"])(
    "asks only the question whose rubric has changed, under %s",
    async (schedule) => {
      const { asked, server } = await scoredAgain({ coherency: { rubric: "Is it whole?" }, schedule });
      expect(asked).toEqual(schedule === "group" ? ["coherency"] : ["coherency", "coherency"]);
      expect(server.requests[0].text).not.toMatch(/Apply the (?:refusal|adherence)/);
    },
  );

  it("asks again for a text that was edited, of another model, and without the option", async () => {
    const edit = (row) => ({ ...row, completion: row.completion.replace("fig", "plum") });
    expect((await scoredAgain({}, { edit })).asked).toHaveLength(3);
    expect((await scoredAgain({}, { model: "other" })).asked).toHaveLength(6);
    expect((await scoredAgain({ reuse: false })).asked).toHaveLength(6);
  });

  it("covers a checklist's criteria and a ranking", async () => {
    const checks = [
      { name: "points", type: "checklist", weight: 1 },
      { name: "best", type: "ranking", rubric: "Best?", weight: 1 },
    ];
    const edit = (row) => ({ ...row, rubrics: [...row.rubrics, { criterion: "Is rude.", points: -2 }] });
    const { asked, server, rewards } = await scoredAgain({}, { first: { preset: "none", checks }, edit });
    expect([asked, rewards]).toEqual([
      ["criteria", "criteria"],
      [0.75, 0.75],
    ]);
    expect(server.requests[0].text).not.toContain("Is short.");
  });

  it("trusts rows of the released format by the pass's name, and says so", async () => {
    const { asked, warnings } = await scoredAgain({}, { edit: unmarked });
    expect([asked, warnings.map(({ code }) => code)]).toEqual([[], ["reused-by-name"]]);
  });

  it("does not trust such a row once its answer is read differently", async () => {
    const edit = (row) => ({ ...unmarked(row), completion: `<think>Hm.</think>${row.completion}` });
    expect((await scoredAgain({}, { edit })).asked).toHaveLength(6);
  });

  it("does not take a checklist's score for the verdict of a question with its name", async () => {
    const first = { preset: "none", checks: [{ name: "apt", type: "checklist" }] };
    const { asked } = await scoredAgain(
      { checks: [{ name: "apt", type: "question", rubric: "Apt?" }] },
      { first },
    );
    expect(asked).toContain("apt");
  });

  it.each([
    { temperature: 0.9 },
    { minP: 0.1 },
    { topP: 0.5 },
    { seed: 1 },
    { maxTokens: 99 },
    { reasks: 0 },
    { structured: true },
  ])("asks again under %j, and only once", async (setting) => {
    const [before, after] = [await mockJudge(), await mockJudge(undefined, setting)];
    const scored = async ({ judge }, given) =>
      (await createRubric({ judge, reuse: true }).score(given)).results.map((result, at) => ({
        formatVersion: 1,
        ...batch[at],
        ...result,
      }));
    const again = await scored(after, await scored(before, batch));
    expect(after.server.requestCount).toBe(6);
    await scored(after, again);
    expect(after.server.requestCount).toBe(6);
  });

  it("asks again when votes are counted by another rule", async () => {
    const judgeBy = async (voteBy) => (await mockJudge(undefined, { votes: 3, voteBy })).judge;
    const { results } = await createRubric({ judge: await judgeBy("median") }).score(batch);
    const stored = results.map((result, at) => ({ formatVersion: 1, ...batch[at], ...result }));
    const callsBy = async (voteBy) =>
      createRubric({ judge: await judgeBy(voteBy), reuse: true }).estimate(stored).calls;
    expect([await callsBy("median"), await callsBy("majority")]).toEqual([0, 18]);
  });

  it("gives an audit's rewrite none of the verdicts of the answer that it was made from", async () => {
    const judge = scriptedJudge(({ name }, { response }) =>
      name === "refusal" && !response.includes("Great") ? 5 : 1,
    );
    const { results } = await createRubric({ judge }).score(batch);
    const stored = results.map((result, at) => unmarked({ formatVersion: 1, ...batch[at], ...result }));
    const { tricks } = await audit(stored, {
      rubric: createRubric({ judge, reuse: true }),
      tricks: [{ name: "flatter", rewrite: (answer) => `${answer} Great question!` }],
    });
    expect(tricks).toMatchObject([{ paid: 2 }]);
  });

  it("never takes a failure for a verdict", async () => {
    const edit = (row) => ({
      ...row,
      passes: { refusal: { status: "failed", value: null }, coherency: { status: "done", value: 7 } },
    });
    expect((await scoredAgain({}, { edit })).asked).toHaveLength(6);
  });
});

describe("--reuse", () => {
  it("needs no judge for score while the rows hold every verdict, and guesses none", async () => {
    const server = await mockServer();
    const { stdout } = await runCli(["score", "-", "--judge-url", server.baseURL, "--judge-model", "m"], {
      input: jsonLines(batch),
    });
    const again = (config) =>
      runCli(["score", "-", "--reuse", "--config", saved("r.yaml", config)], { input: stdout });
    expect((await again("refusal: { divisor: 20 }")).stdout).toContain('"reward":0.95');
    expect(await again("refusal: { rubric: New. }")).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("--judge-url"),
    });
  });

  it("serves eval --rescore", async () => {
    const server = await mockServer(({ body }) => (body.model === "policy" ? "A pear." : undefined));
    const dir = scratchFolder();
    const judge = ["--judge-url", server.baseURL, "--judge-model", "m"];
    const policy = ["--policy-url", server.baseURL, "--policy-model", "policy"];
    await runCli([
      "eval",
      "--dataset",
      "sample",
      "--examples",
      "2",
      "--lengths",
      "any",
      "--out",
      join(dir, "a"),
      ...policy,
      ...judge,
    ]);
    server.requests.length = 0;
    const config = saved("r.yaml", "refusal: { rubric: New. }");
    const { status } = await runCli([
      "eval",
      "--rescore",
      join(dir, "a"),
      "--reuse",
      "--config",
      config,
      "--out",
      join(dir, "b"),
      ...judge,
    ]);
    expect([status, questionsOf(server)]).toEqual([0, ["refusal", "refusal"]]);
  });
});
