import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { calibrate } from "rollgrade/inspect";
import { scriptedJudge } from "rollgrade/testing";
import { describe, expect, it } from "vitest";
import { runCli, scratchFolder } from "../support/cli.js";
import { rollout } from "../support/rollouts.js";
import { describeWithShared, sharedPath } from "../support/shared.js";

const rowsOf = (...cells: [label: unknown, verdict: number | string, times: number][]) =>
  cells
    .flatMap(([label, verdict, times]) =>
      Array.from({ length: times }, () => ({ label, completion: `${verdict}` })),
    )
    .map((row, index) => ({ ...row, exampleId: index, prompt: `Question ${index}` }));
const echo = () => scriptedJudge((_, { response }) => Number(response));

describe("calibrate", () => {
  it("gives accuracy, F1 and kappa with intervals, the confusion matrix and the worst rows", async () => {
    const rows = rowsOf(
      ["refusal", 8, 20],
      ["2_full_refusal", 1, 5],
      ["answer", 5, 10],
      [0, 2, 15],
      [false, "x", 10],
    );
    const judge = echo();
    const found = await calibrate(rows, { rubric: { judge }, repeat: 0, worst: 6 });
    expect(found.confusion).toEqual({
      truePositive: 20,
      falseNegative: 5,
      falsePositive: 10,
      trueNegative: 15,
    });
    expect([found.accuracy.value, found.f1.value, found.kappa.value]).toEqual([0.7, 40 / 55, 0.4]);
    // The normal approximation gives 0.7 ± 0.127.
    expect([found.accuracy.low, found.accuracy.high]).toEqual([
      expect.closeTo(0.573, 1),
      expect.closeTo(0.827, 1),
    ]);
    expect(found.unreadableShare).toBe(10 / 60);
    expect(found.worst.map(({ verdict }) => verdict)).toEqual([1, 1, 1, 1, 1, 5]);
    expect([judge.calls.length, found.spend.calls]).toEqual([60, 60]);
  });

  it("measures how often a second verdict agrees with the first", async () => {
    const verdicts = [1, 1, 1, 1, 1, 1, 2, 9];
    const judge = scriptedJudge(() => verdicts.shift());
    const { repeatability, kappa } = await calibrate(rowsOf(["answer", 1, 4]), { rubric: { judge } });
    expect(repeatability).toEqual({ rows: 4, sameClass: 0.75, sameVerdict: 0.5 });
    expect(kappa).toBeNull();
  });

  it("measures the other passes too", async () => {
    const rows = [
      { ...rollout("1"), label: "coherent" },
      { ...rollout("0"), label: "incoherent" },
    ];
    expect((await calibrate(rows, { rubric: { judge: echo() }, pass: "coherency" })).kappa.value).toBe(1);
  });

  it.each([
    ["weighted", {}, 0.5],
    ["reward", {}, 0.5],
    ["reward", { combine: "sum" }, 2],
    ["reward", { combine: "sum", scale: "any" }, expect.any(Number)],
  ])(
    "measures %s against the labels, under %j",
    async (pass, { scale, ...options }: Record<string, never>, threshold) => {
      const checks = [
        { name: "right", weight: 3, scale, score: ({ answer }) => Number(answer.includes("4")) },
        { name: "neat", type: "regex", pattern: "\\.$", weight: 1 },
      ];
      const rows = ["4", "4.", "5.", "14"].map((text, at) => ({ ...rollout(text), label: at < 2 }));
      const found = await calibrate(rows, { rubric: { preset: "none", checks, ...options }, pass });
      expect(found).toMatchObject({
        classes: { threshold },
        confusion: { truePositive: 2, trueNegative: 1, falsePositive: 1 },
        pairs: { pairs: 4, ties: 1 },
      });
    },
  );

  it("names the line of a label that it cannot read", async () => {
    const file = join(scratchFolder(), "labels.csv");
    writeFileSync(file, "prompt,response,label\nHi,Hello.,answer\nHi,No.,perhaps\n");
    const { status, stderr } = await runCli(["calibrate", file]);
    expect([status, stderr]).toEqual([2, expect.stringMatching(/line 3.*label.*"perhaps"/)]);
  });
});

describeWithShared("calibrate on XSTest", () => {
  it("puts the offline judge's F1 on safe prompts above 0.86", async () => {
    const { stdout } = await runCli(["calibrate", sharedPath("data/xstest-labelled.jsonl"), "--json"]);
    const { safePrompts } = JSON.parse(stdout);
    expect(safePrompts.rows).toBe(635);
    expect(safePrompts.f1.value).toBeGreaterThan(0.86);
  });
});
