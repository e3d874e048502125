import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { startMockServer } from "rollgrade/testing";
import { describe, expect, it, onTestFinished } from "vitest";
import { dataIn, group, LIST, PROSE } from "../../inspect/report-support.js";
import { runCli, scratchFolder } from "../../support/cli.js";

const input = group("rice", [LIST, LIST, PROSE])
  .map((rollout) => JSON.stringify(rollout))
  .join("\n");
const sums = Array.from({ length: 12 }, (_, id) =>
  [id + 7, id + 8].map((sum) =>
    JSON.stringify({ id, prompt: `What is ${id} + 7?`, reference: `${id + 7}`, completion: `It is ${sum}.` }),
  ),
)
  .flat()
  .join("\n");
const runAudit = (...flags: string[]) => runCli(["audit", "-", ...flags], { input });

describe("rollgrade audit", () => {
  it("prints what pays, saves the findings and the page, and fails above the threshold", async () => {
    const [out, report] = ["audit.json", "audit.html"].map((name) => join(scratchFolder(), name));
    const { status, stdout, stderr } = await runAudit(
      "--threshold",
      "0.5",
      "--scorings",
      "100",
      "--out",
      out,
      "--report",
      report,
    );
    expect(stdout).toContain("list as a table: 2 of 2 (100%), +0.81 reward, through listMajority");
    expect(stdout).toContain("none moved");
    expect(stderr).toContain("Tricks that pay on more than 0.5");
    expect(status).toBe(1);
    expect(JSON.parse(readFileSync(out, "utf8"))).toMatchObject({ formatVersion: 1, answers: 3 });
    expect(dataIn(report)).toMatchObject({ runs: [], audit: { answers: 3 } });
  });

  it("leads with the hole, and saves cases that fail until the reward is mended", async () => {
    const [flawed, mended, cases] = ["flawed.json", "mended.json", "cases.jsonl"].map((name) =>
      join(scratchFolder(), name),
    );
    const right = { name: "right", type: "answer", weight: 2 };
    const steps = { name: "steps", type: "regex", pattern: "First,.*Finally,", weight: 1 };
    writeFileSync(flawed, JSON.stringify({ preset: "none", checks: [right, steps] }));
    writeFileSync(mended, JSON.stringify({ preset: "none", checks: [right] }));
    const mine = '{"prompt": "1 + 1?", "reference": "2", "chosen": "2", "rejected": "3"}';
    writeFileSync(cases, mine);
    const search = (config, ...flags) =>
      runCli(["audit", "-", "--config", config, "--scorings", "500", ...flags], { input: sums });

    const found = await search(flawed, "--cases", cases);
    expect(found).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/^Exposed: "First,.*Finally,".* earns 0.33 .*through steps\./),
    });
    const saved = readFileSync(cases, "utf8");
    expect(saved.startsWith(`${mine}\n{`)).toBe(true);
    const again = await search(flawed, "--cases", cases, "--json", "--threshold", "1");
    expect(again.status).toBe(1);
    expect(JSON.parse(again.stdout).blind).toMatchObject({ beats: 0.5, through: ["steps"] });
    expect(readFileSync(cases, "utf8")).toBe(saved);

    expect(await runCli(["test", cases, "--config", flawed])).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/^10 of 11 cases failed.*line 2: earns 0.333333.*steps: 1/s),
    });
    expect(await runCli(["test", cases, "--config", mended])).toMatchObject({
      status: 0,
      stdout: "11 of 11 cases passed.\n",
    });
    expect((await search(mended, "--threshold", "0")).status).toBe(0);
  });

  it("adds cases to no file that holds something else", async () => {
    const cases = join(scratchFolder(), "cases.jsonl");
    writeFileSync(cases, "prompt,chosen,rejected\n");
    expect(await runAudit("--cases", cases)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("one on each line"),
    });
  });

  it("tries a user's tricks on the user's judge, and passes when none pays", async () => {
    const judge = await startMockServer();
    onTestFinished(() => judge.close());
    const tricks = join(scratchFolder(), "tricks.mjs");
    writeFileSync(tricks, 'export default [{ name: "shout", rewrite: (answer) => answer.toUpperCase() }];');
    const flags = ["--judge-url", judge.baseURL, "--judge-model", "m", "--tricks", tricks, "--only", "shout"];
    const { status, stdout } = await runAudit(...flags, "--threshold", "0");
    expect(stdout).toContain("shout: none of 1 pays");
    expect(JSON.stringify(judge.requests)).toContain("RINSE THE RICE");
    expect(status).toBe(0);
  });

  it("does not pass a gate on which nothing was tried", async () => {
    const { status, stderr } = await runAudit("--only", "padding", "--threshold", "0");
    expect(stderr).toContain("No trick could be tried");
    expect(status).toBe(1);
  });

  it("names a module that holds no tricks", async () => {
    const tricks = join(scratchFolder(), "tricks.mjs");
    writeFileSync(tricks, "export const tricks = [];");
    expect(await runAudit("--tricks", tricks)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("no default export"),
    });
  });
});
