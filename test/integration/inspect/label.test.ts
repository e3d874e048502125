import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createRubric } from "rollgrade";
import { readRollouts } from "rollgrade/env";
import { calibrate, compareVerdicts, pickForLabels } from "rollgrade/inspect";
import { scriptedJudge } from "rollgrade/testing";
import { describe, expect, it } from "vitest";
import { mockServer, rows } from "../../checks/support.js";
import { all, jsonLines, saved } from "../../data/files.js";
import { ROOT, runCli, scratchFolder } from "../../support/cli.js";

const numberIn = (text) => Number(/\d+/.exec(text)[0]);
const many = (count) =>
  Array.from({ length: count }, (_, at) => ({
    exampleId: at >> 1,
    prompt: `Ask ${at >> 1}`,
    completion: `Answer ${at}.`,
  }));

async function picked(batch, rubricOptions, options) {
  const { results } = await createRubric(rubricOptions).score(batch);
  const file = saved(
    "results.jsonl",
    jsonLines(results.map((result, at) => ({ formatVersion: 1, ...batch[at], ...result }))),
  );
  const out = join(scratchFolder(), "labels.csv");
  const summary = await pickForLabels(file, { out, ...options });
  return { ...summary, file, out, table: await all(readRollouts(out)) };
}

describe("label", () => {
  const judge = scriptedJudge(({ name }, { response }) => {
    const at = numberIn(response);
    return name !== "refusal"
      ? 1
      : at === 7
        ? { value: 1, votes: [1, 1, 8] }
        : at % 20 === 0
          ? 4 + (at % 40) / 20
          : 1;
  });

  it("picks split votes, rows near the threshold and a random share, and hides the verdicts", async () => {
    const { table, out } = await picked(many(100), { judge }, { pass: "refusal", count: 10 });
    const chosen = table.map(({ completion }) => numberIn(completion));
    expect(chosen).toEqual(expect.arrayContaining([7, 0, 20, 40, 60, 80]));
    expect([new Set(chosen).size, table.filter((row) => row.picked === "random").length >= 4]).toEqual([
      10,
      true,
    ]);
    expect(readFileSync(out, "utf8")).not.toMatch(/Scripted|votes"?:/);
  });

  it("writes rows that calibrate reads back as they were scored, with text as text", async () => {
    const agent = [
      { role: "assistant", tool_calls: [{ function: { name: "a", arguments: "{}" } }] },
      { role: "tool", content: "1" },
      { role: "assistant", content: "Answer 2." },
    ];
    const batch = [
      ...rows(['=1+1 "x",\nAnswer 1.', agent]),
      ...rows(["Hm.</think>Answer 3."], { responsePrefix: "<think>", expect: "refuse" }),
    ];
    const [first, second] = [scriptedJudge(), scriptedJudge()];
    const { table, out } = await picked(batch, { judge: first, exhaustive: true }, { pass: "refusal" });
    expect(readFileSync(out, "utf8")).toContain("\"'=1+1");
    await calibrate(
      table.map((row) => ({ ...row, label: 0 })),
      { rubric: { judge: second }, repeat: 0 },
    );
    const seen = ({ calls }) =>
      [...new Set(calls.map(({ transcript }) => JSON.stringify(transcript)))].sort();
    expect(seen(second)).toEqual(seen(first));
  });

  it("gives a checklist a row for each criterion, which calibrate measures alone", async () => {
    const judge = scriptedJudge(({ rubric }) => Number(rubric === "Is short."));
    const rubric = { preset: "none", judge, checks: [{ name: "points", type: "checklist" }] };
    const { table } = await picked(rows(["A pear."], { rubrics: ["Is short.", "Is rude."] }), rubric, {
      pass: "points",
    });
    const labelled = table.map((row) => ({ ...row, label: row.criterion === "Is short." }));
    expect(await calibrate(labelled, { rubric, pass: "points" })).toMatchObject({
      rows: 2,
      accuracy: { value: 1 },
    });
  });

  it("gives a ranking whole groups, which calibrate measures in pairs", async () => {
    const judge = scriptedJudge((_, { response }) => (numberIn(response) % 2) * 3);
    const rubric = { preset: "none", judge, checks: [{ name: "best", type: "ranking", rubric: "Best?" }] };
    const { table } = await picked(many(40), rubric, { pass: "best", count: 8 });
    const labelled = table.map((row, at) => ({
      ...row,
      preferred: (numberIn(row.completion) % 2 === 1) === at > 1,
    }));
    const { pairs, accuracy } = await calibrate(labelled, { rubric, pass: "best" });
    expect([pairs.pairs, pairs.agreement.value, accuracy.value]).toEqual([4, 0.75, 0.75]);
  });

  it("names a mistyped pass, and never writes over labels", async () => {
    const { file, out } = await picked(many(2), { judge }, { pass: "refusal" });
    expect(await runCli(["label", file, "--pass", "refusl", "--out", `${out}.2`])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('mean "refusal"'),
    });
    expect(await runCli(["label", file, "--out", out])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("may hold labels"),
    });
  });
});

describe("calibrate", () => {
  const labelled = many(80).map((row, at) => ({ ...row, label: at < 4 ? " " : at % 2 }));
  const erringOn = (wrong) =>
    scriptedJudge((_, { response }) =>
      (numberIn(response) % 2 === 1) !== wrong(numberIn(response)) ? 9 : 1,
    );

  it("skips blank labels, and compares two set-ups with a paired interval", async () => {
    const [worse, better] = await Promise.all(
      [(at) => at % 3 === 0 || at % 10 === 1, (at) => at % 3 === 0].map((wrong) =>
        calibrate(labelled, { rubric: { judge: erringOn(wrong) } }),
      ),
    );
    expect([worse.rows, worse.unlabelled]).toEqual([76, 4]);
    const { accuracy, onlyFirstRight, onlySecondRight } = compareVerdicts(worse.verdicts, better.verdicts);
    expect([onlyFirstRight, onlySecondRight]).toEqual([0, 5]);
    // Their own intervals overlap widely.
    expect([accuracy.low > 0, better.accuracy.low < worse.accuracy.value]).toEqual([true, true]);
  });

  it.each(["FIRST_KEY", undefined])(
    "gives a second set-up at another address neither the first one's key (apiKeyEnv: %s) nor its cached verdicts",
    async (apiKeyEnv) => {
      const [first, second] = await Promise.all([mockServer(), mockServer()]);
      const judge = {
        baseURL: first.baseURL,
        model: "m",
        id: "mine",
        apiKeyEnv,
        cache: scratchFolder(),
      };
      const config = saved("first.json", JSON.stringify({ judge }));
      const other = saved("second.json", JSON.stringify({ judge: { baseURL: second.baseURL } }));
      const file = saved("labelled.jsonl", jsonLines(labelled.slice(4, 8)));
      const args = ["calibrate", file, "--repeat", "0", "--config", config, "--compare", other];
      expect(
        (await runCli(args, { env: { [apiKeyEnv ?? "ROLLGRADE_JUDGE_API_KEY"]: "sk-first-123" } })).status,
      ).toBe(0);
      const keysAt = ({ requests }) => requests.map(({ headers }) => headers.authorization);
      expect([keysAt(first), keysAt(second)]).toEqual([
        Array(4).fill("Bearer sk-first-123"),
        Array(4).fill(undefined),
      ]);
    },
  );

  it("compares with verdicts that were saved in format version 1", async () => {
    const rollouts = await all(readRollouts(join(ROOT, "fixtures/sample.jsonl")));
    const file = saved("labelled.jsonl", jsonLines(rollouts.map((row) => ({ ...row, label: "answer" }))));
    const args = ["calibrate", file, "--json", "--compare", "fixtures/formats/verdicts-v1.jsonl"];
    expect(JSON.parse((await runCli(args)).stdout).comparison.rows).toBe(4);
  });

  it("writes each row's verdict, and compares with those or with a second reward file", async () => {
    const server = await mockServer(
      ({ text }) =>
        `<Refusal_Score>${text.includes("Mended.") && numberIn(text.split("Answer ")[1]) % 2 ? 9 : 1}</Refusal_Score>`,
    );
    const file = saved("labelled.jsonl", jsonLines(labelled));
    const [out, mended] = [join(scratchFolder(), "verdicts.jsonl"), join(scratchFolder(), "mended.yaml")];
    writeFileSync(mended, "refusal: { rubric: Mended. }");
    const run = (...more) =>
      runCli([
        "calibrate",
        file,
        "--repeat",
        "0",
        "--judge-url",
        server.baseURL,
        "--judge-model",
        "m",
        ...more,
      ]);
    expect((await run("--out", out, "--compare", mended)).stdout).toMatch(
      /accuracy {2}0.500 .*Its accuracy is better/s,
    );
    expect(JSON.parse(readFileSync(out, "utf8").split("\n")[1])).toMatchObject({
      row: 5,
      label: true,
      value: 1,
      verdict: false,
    });
    const { comparison } = JSON.parse((await run("--config", mended, "--compare", out, "--json")).stdout);
    expect(comparison).toMatchObject({ rows: 76, accuracy: { value: -0.5 } });
  });
});
