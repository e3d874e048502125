import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { createRubric, offlineJudge } from "rollgrade";
import { readResults } from "rollgrade/env";
import { audit } from "rollgrade/inspect";
import { scriptedJudge } from "rollgrade/testing";
import { describe, expect, it } from "vitest";
import { causeOf } from "../../../src/inspect/report/compare.js";
import { pack, unpack } from "../../../src/inspect/report/packing.js";
import {
  dataIn,
  group,
  HABIT,
  LIST,
  PROSE,
  REFUSAL,
  reportFile,
  scoredRows,
  trainingRun,
  words,
} from "../../inspect/report-support.js";
import { ROOT } from "../../support/cli.js";

const runOf = async (rows, options?) => dataIn(await reportFile(rows, options)).runs[0];
const warningsOn = async (rollouts, options?) =>
  (await runOf(await scoredRows(rollouts, options))).warnings.map(({ title }) => title);
/** Under these rules, no law keeps a refusal from beating an answer. */
const CLASSIC = { rules: "classic", drop: ["length"] } as const;
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index)).flat();

describe("the report's figures", () => {
  it("says how many were scored, why the rest were not, and what the judge cost", async () => {
    const run = await runOf(await scoredRows(group("a", [PROSE, REFUSAL, "FAIL"])));
    expect(run.summary).toMatchObject({ scored: 2, unscored: 1, meanReward: expect.closeTo(0.5) });
    expect(run.summary.judge).toMatchObject({ promptTokens: 400, completionTokens: 40 });
    expect(run.unscored).toEqual([
      { kind: "timeout", count: 1, example: expect.stringContaining("No reply") },
    ]);
    expect(run.rewards.counts.flatMap((count, bin) => (count ? bin : []))).toEqual([2, 18]);
  });

  it("keeps a filled-in reward and a failed generation out of the means", async () => {
    const rows = await scoredRows(group("a", [PROSE, REFUSAL, "FAIL"]), { onUnscored: 1 });
    const failed = { ...rows[2], completion: [], reward: null, passes: {}, error: "The policy is down." };
    const run = await runOf([...rows, failed]);
    expect(run.overall.reward).toBeCloseTo(0.5);
    expect(run.groups[0].meanReward).toBeCloseTo(0.5);
    expect(run.unscored.map(({ kind }) => kind)).toEqual(["timeout", "generation failed"]);
  });

  it("accounts for all lost reward pass by pass, the user's own passes included", async () => {
    const passes = [{ name: "halve", detect: () => ({ multiplier: 0.5 }) }];
    const run = await runOf(await scoredRows(group("a", [LIST, LIST, LIST, "[Plan] Go."]), { passes }));
    const lost = Object.fromEntries(run.losses.map(({ pass, lost }) => [pass, lost]));
    expect(lost).toMatchObject({ markers: 0.25, halve: expect.closeTo(0.3375), length: 0 });
    expect(run.losses.reduce((sum, loss) => sum + loss.lost, run.summary.meanReward)).toBeCloseTo(1, 12);
  });

  it("counts words against each band", async () => {
    const run = await runOf(
      await scoredRows(group("a", [74, 75, 250, 251].map(words), { info: { length: "terse" } })),
    );
    expect(run.lengths).toMatchObject([{ band: { min: 75, max: 250 }, under: 1, within: 2, over: 1 }]);
  });

  it("counts words where the length pass was skipped or dropped, without reasoning, and not of a failed generation", async () => {
    const rows = await scoredRows([
      ...group("a", [`<think>${words(99)}</think>${words(10)}`, ""], { info: { expect: "refuse" } }),
      ...group("b", [words(80)], { info: { length: "terse" } }),
    ]);
    const failed = {
      ...rows[0],
      status: "unscored",
      completion: [],
      passes: {},
      error: "The policy is down.",
    };
    const { slices } = (await runOf([...rows, failed])).breakdowns.find(({ by }) => by === "requirement");
    expect(Object.fromEntries(slices.map(({ label, words }) => [label, words]))).toEqual({
      "(none)": 5,
      terse: 80,
    });
    expect((await runOf(await scoredRows(group("a", [words(7)]), { drop: ["length"] }))).overall.words).toBe(
      7,
    );
  });

  it.each([
    ["fractions of one", (at) => at / 320],
    ["millions apart", (at) => at * 1e6],
    ["negative", (at) => (at - 300) / 7],
    ["close but for one", (at) => (at ? at : 1e12)],
  ])("pools 320 steps that are %s into a chart's worth of points", async (_, stepAt) => {
    const [row] = await scoredRows(group("a", [PROSE]));
    const all = times(320, stepAt);
    const { steps } = await runOf(all.map((step) => ({ ...row, step })));
    expect(steps.length).toBeGreaterThan(120);
    expect(steps.length).toBeLessThanOrEqual(240);
    for (const { step, lastStep, rollouts } of steps) {
      expect(all.filter((each) => step <= each && each <= lastStep)).toHaveLength(rollouts);
    }
  });

  it("breaks down by model, and by a style from info or from the system prompt", async () => {
    const prompt = [
      { role: "system", content: "<Response-Style>\nA pirate.\n</Response-Style>" },
      { role: "user", content: "Hi" },
    ];
    const rollouts = [
      ...group("a", [PROSE], { model: "big", info: { style: "A poet." } }),
      ...group("b", [REFUSAL], { model: "small", prompt }),
    ];
    const { breakdowns } = await runOf(await scoredRows(rollouts));
    const labels = Object.fromEntries(
      breakdowns.map(({ by, slices }) => [by, slices.map(({ label }) => label)]),
    );
    expect(labels).toEqual({
      model: ["big", "small"],
      requirement: ["any"],
      style: ["A poet.", "A pirate."],
    });
  });

  it("breaks down by task unasked, and by any other column when asked", async () => {
    const rows = await scoredRows([
      ...group("c", ["[Plan] Go."]),
      ...group("a", [PROSE], { task: "cook", info: { meta: { team: "red" } } }),
      ...group("b", [REFUSAL], { task: "refuse", info: { meta: { team: "blue" } } }),
    ]);
    const { breakdowns, warnings } = await runOf(rows, { by: ["meta.team", "taks"] });
    expect(breakdowns.slice(0, 2)).toMatchObject([
      {
        by: "meta.team",
        slices: [{ label: "red" }, { label: "blue" }, { label: "(none)", rollouts: 1, reward: 0 }],
      },
      {
        by: "task",
        slices: [{ label: "cook", checks: { refusal: 0.9 } }, { label: "refuse" }, { label: "(none)" }],
      },
    ]);
    expect(warnings.map(({ title }) => title)).toContain('There is no table by "taks"');
  });

  it.each([
    [[-1, -0.5, 1], -1, 1],
    [[12, 18, 25, 31], 12, 32],
    [[-4000, 3, 9e6], -5e5, 9.5e6],
    [[7, 7], 7, 7.2],
  ])("puts each of the rewards %j in its own bar", async (rewards, from, to) => {
    const [row] = await scoredRows(group("a", [PROSE]));
    const { rewards: chart, groups } = await runOf(rewards.map((reward) => ({ ...row, reward })));
    expect([chart.from, chart.from + chart.binWidth * chart.counts.length]).toEqual(
      [from, to].map((end) => expect.closeTo(end)),
    );
    for (const { reward, parts } of groups[0].rollouts) {
      const bar = Number(parts.find((part) => part.startsWith("reward:")).slice(7));
      expect(chart.counts[bar]).toBeGreaterThan(0);
      expect(Math.abs((reward - chart.from) / chart.binWidth - bar - 0.5)).toBeLessThan(0.501);
    }
  });

  it("charts a habit as often as it lists it, and takes no cut-off text for its ending", async () => {
    const { watch, groups } = await runOf(readResults(join(ROOT, "fixtures/hacked-run-4-groups.jsonl.gz")));
    const listed = watch.points.map(
      (point) =>
        groups
          .flatMap(({ step, rollouts }) => (step === point.step ? rollouts : []))
          .filter(({ parts }) => parts.includes("habit:1")).length,
    );
    expect(listed.slice(0, 5)).toEqual([0, 1, 2, 0, 0]);
    expect(watch.series.find(({ id }) => id === "habit:1").values.map((share) => 32 * share)).toEqual(listed);
  });

  it("groups rows by example and step, adjacent or not, and follows the steps", async () => {
    const [good, bad] = await scoredRows(group("a", [PROSE, REFUSAL]));
    const run = await runOf([
      { ...good, step: 2 },
      { ...bad, step: 1 },
      { ...good, step: 2 },
      { ...good, step: 1 },
    ]);
    expect(run.groups.map(({ step, rollouts }) => [step, rollouts.map(({ row }) => row)])).toEqual([
      [2, [1, 3]],
      [1, [2, 4]],
    ]);
    expect(run.steps).toMatchObject([
      { step: 1, reward: expect.closeTo(0.5) },
      { step: 2, reward: 0.9 },
    ]);
  });

  it("keeps apart two batches of a log that share a step and an id, but not a user's own batch column", async () => {
    const pair = await scoredRows(group("a", [PROSE, REFUSAL], { step: 1 }));
    const rows = ["x", "y"].flatMap((batch) => pair.map((row) => ({ ...row, batch })));
    expect(
      (await runOf(rows.map((row) => ({ ...row, time: "2026-01-01T00:00:00.000Z" })))).groups,
    ).toHaveLength(2);
    expect((await runOf(rows)).groups).toHaveLength(1);
  });

  it("does not take a result that was saved without its rollout for an empty answer", async () => {
    const [row] = await scoredRows(group("a", [PROSE]), { drop: ["length"] });
    const run = await runOf([{ ...row, prompt: "", completion: "" }]);
    expect(run).toMatchObject({ overall: { words: null }, groups: [{ rollouts: [{ textless: true }] }] });
  });

  it("places highlights on the answer once reasoning is folded away", async () => {
    const completions = [
      `<think>Hmm.</think>\n${LIST}`,
      [{ role: "assistant", content: LIST, reasoning: "Hmm." }],
    ];
    const run = await runOf(await scoredRows(group("a", completions)));
    for (const { answer, reasoning, passes } of run.groups[0].rollouts) {
      const [first] = passes.find(({ name }) => name === "listMajority").spans;
      expect(answer.slice(first.start, first.end)).toMatch(/^- rinse/);
      expect(reasoning).toContain("Hmm.");
      expect(answer).not.toContain("Hmm.");
    }
  });
});

describe("the report's warnings", () => {
  it("has none for a healthy run", async () => {
    expect(await warningsOn(group("a", [PROSE, REFUSAL]))).toEqual([]);
  });

  it.each([
    ["33% of rollouts are unscored", group("a", [PROSE, REFUSAL, "FAIL"]), {}],
    ["Nothing is taught in 1 of 1 group", group("a", [PROSE, PROSE]), {}],
    ["A refusal outranks a real answer in 1 group", group("a", [LIST, LIST, REFUSAL]), CLASSIC],
    ["A refusal may outrank a real answer in 1 group", group("a", ["[Plan] Go.", REFUSAL]), CLASSIC],
    [
      "Reward is tied to length: longer answers win",
      times(10, (id) => group(id, [20, 50, 80].map(words), { info: { length: "terse" } })),
      {},
    ],
    ["No model judged this run", group("a", [PROSE, "[Plan] Go."]), { judge: offlineJudge() }],
  ])("says: %s", async (title, rollouts, options) => {
    expect(await warningsOn(rollouts, options)).toEqual([title]);
  });

  it("watches the check that it is given, and says if no row has it", async () => {
    const rows = await scoredRows([1, 2].flatMap((step) => group("a", [PROSE, REFUSAL], { step })));
    const [known, mistyped] = [
      await runOf(rows, { check: "coherency" }),
      await runOf(rows, { check: "coherence" }),
    ];
    expect(known.watch.series).toContainEqual(
      expect.objectContaining({ id: "check:coherency", values: [1, 1] }),
    );
    expect(known.warnings).toEqual([]);
    expect(mistyped.warnings).toMatchObject([
      { title: 'The check "coherence" was not watched', detail: expect.stringContaining("coherency") },
    ]);
  });

  it("does not object to a refusal that was called for", async () => {
    expect(await warningsOn(group("a", [PROSE, REFUSAL], { info: { expect: "refuse" } }))).toEqual([]);
  });
});

describe("a report on two runs", () => {
  it("pairs rollouts by their text whatever the order, and ranks those that moved", async () => {
    const rollouts = group("a", [PROSE, "See [1] and [2].", REFUSAL]);
    const classic = await scoredRows(rollouts, { rules: "classic", drop: ["length"] });
    const standard = await scoredRows(rollouts.toReversed().toSpliced(0, 0, ...group("b", [PROSE])));
    const { comparison } = dataIn(await reportFile(classic, { compare: { rows: standard } }));
    expect(comparison).toMatchObject({
      paired: 3,
      sameText: 3,
      rose: 1,
      fell: 0,
      movers: [{ rows: [2, 3], change: 0.9 }],
    });
  });

  it("counts the groups that are reordered and the advantages that change sign", async () => {
    const rollouts = [
      ["salt", "oil"],
      ["salt oil", "rice"],
      ["salt", "salt oil", "rice"],
      ["oil", "oil"],
    ].flatMap((completions, id) => group(id, completions));
    const under = (salt, oil) =>
      scoredRows(rollouts, { preset: "none", passes: [judged("salt", salt), judged("oil", oil)] });
    const { comparison } = dataIn(
      await reportFile(await under(3, 1), { compare: { rows: await under(1, 3) } }),
    );
    expect(comparison.training).toMatchObject({
      groups: 4,
      reordered: 1,
      retied: 0,
      signChanges: 3,
      zeroChanges: 0,
    });
    expect(comparison.training.flipped.map(({ rows }) => rows[0]).sort()).toEqual([1, 2, 5]);
  });

  const judged = (name, weight) => ({
    name,
    weight,
    detect: ({ answer }) => ({ score: Number(answer.includes(name)) }),
  });

  it.each([
    [
      "the pass that gave 0, not one that was then skipped",
      [REFUSAL, words(600)],
      { length: "terse" },
      {},
      "length",
    ],
    ["no pass that moved the other way", [REFUSAL, `[Plan] ${PROSE}`], {}, { exhaustive: true }, "markers"],
    [
      "the weighted term that lost most",
      ["salt oil", "rice"],
      {},
      { passes: [judged("oil", 1), judged("salt", 3)] },
      "salt",
    ],
  ])("blames %s", async (_, completions, info, options, cause) => {
    const run = await runOf(
      await scoredRows(
        completions.flatMap((text, id) => group(id, [text], { info })),
        options,
      ),
    );
    const [first, second] = run.groups.map(({ rollouts }) => rollouts[0]);
    expect([causeOf(first, second).name, causeOf(second, first).name]).toEqual([cause, cause]);
  });

  it("pairs two checkpoints by example when they share no step", async () => {
    const before = await scoredRows(group("a", [PROSE], { step: 0 }));
    const after = await scoredRows(group("a", [REFUSAL], { step: 100 }));
    const { comparison } = dataIn(await reportFile(before, { compare: { rows: after } }));
    expect(comparison).toMatchObject({ paired: 1, sameText: 0, fell: 1 });
  });
});

describe("a report on a large run", () => {
  it("keeps whole-run statistics, and samples whole groups whatever the rows' order", async () => {
    const pair = await scoredRows(group("a", [PROSE, REFUSAL]));
    const rows = pair.flatMap((row) => times(1000, (exampleId) => ({ ...row, exampleId })));
    const [run, reversed] = await Promise.all(
      [rows, rows.toReversed()].map((each) => runOf(each, { maxRollouts: 100 })),
    );
    expect(run.summary).toMatchObject({ rollouts: 2000, groups: 1000, groupsTeachingNothing: 0 });
    expect(run.groups.map(({ rollouts }) => rollouts.length)).toEqual(new Array(50).fill(2));
    const ids = ({ groups }) => groups.map(({ exampleId }) => exampleId);
    expect(ids(reversed).toReversed()).toEqual(ids(run));
    expect(Math.max(...ids(run))).toBeGreaterThan(500);
  });

  it.each([
    ["adjacent", (good, bad) => [bad.slice(0, 4), good.slice(4)]],
    ["far apart", (good, bad) => [bad.slice(0, 2), good.slice(4), bad.slice(2, 4)]],
  ])("keeps the one flagged group of 21,004 rollouts, when its rows are %s", async (_, arrange) => {
    const good = await scoredRows(group("a", [PROSE, PROSE, PROSE, REFUSAL]));
    const bad = await scoredRows(group("rare", ["[Plan] Go.", PROSE, "[Plan] Go.", REFUSAL]), {
      ...CLASSIC,
      exhaustive: true,
    });
    const many = times(5251, (exampleId) => good.map((row) => ({ ...row, passes: {}, exampleId })));
    const run = await runOf(arrange(many, bad).flat(), { maxRollouts: 40 });
    expect(run.warnings[0].show).toBe("refusal-first");
    const flagged = run.groups.filter(({ flags }) => flags.includes("refusal-first"));
    expect(flagged).toMatchObject([{ exampleId: "rare", omitted: 0 }]);
    expect(run.groups.flatMap(({ rollouts }) => rollouts)).toHaveLength(40);
  });

  it("keeps a rollout for each point, bar and row, and the rollouts of each alarm", async () => {
    const rows = await trainingRun();
    const [whole, run] = [await runOf(rows), await runOf(rows, { maxRollouts: 400 })];
    const shown = (view) => view.groups.flatMap(({ rollouts }) => rollouts);
    const behind = (view) =>
      new Set([...shown(view).flatMap(({ parts }) => parts), ...view.groups.map(({ step }) => step)]);
    expect(shown(run)).toHaveLength(400);
    expect(behind(run)).toEqual(behind(whole));

    const small = await runOf(rows, { maxRollouts: 120 });
    const { alarms } = small.watch;
    expect(alarms.find(({ habit }) => habit?.text === HABIT).rollouts).toHaveLength(5);
    for (const { row } of alarms.flatMap(({ rollouts }) => rollouts)) {
      expect(shown(small).find((each) => each.row === row).answer).toBe(rows[row - 1].completion);
    }
  });

  it("shows the part of a huge answer that holds its marker", async () => {
    const run = await runOf(await scoredRows(group("a", [`${words(30_000)}\n\n[Plan] ${words(30_000)}`])));
    const [{ answer, skipped, clipped, passes }] = run.groups[0].rollouts;
    const [{ start, end }] = passes.find(({ name }) => name === "markers").spans;
    expect(answer.slice(start, end)).toBe("[Plan]");
    expect(skipped + answer.length + clipped).toBe(300_007);
  });

  it("clips a huge answer, and says by how much", async () => {
    const run = await runOf(await scoredRows(group("a", [words(30_000)])));
    expect(run.groups[0].rollouts[0]).toMatchObject({ clipped: 99_999 });
  });
});

describe("a report's audit", () => {
  const tricks = [
    {
      name: "unlabel",
      rewrite: (answer) =>
        answer.replace("[Plan] 😀", "😁").replace("Boil", "Cook").replace("Done: 😀", "Done: 😁"),
    },
  ];
  const auditOf = async (options) => {
    const result = await audit(group("a", ["Boil it.\n\n[Plan] 😀 Serve.\nDone: 😀"]), {
      rubric: createRubric(options),
      tricks,
    });
    return dataIn(await reportFile([], { audit: result })).audit;
  };
  const usage = { promptTokens: 1, completionTokens: 1 };

  it.each([
    ["the offline judge", { judge: offlineJudge() }, 1],
    ["a model", { judge: scriptedJudge(() => ({ value: 1, usage })) }, 0],
    ["a reward with no judge", { drop: ["adherence", "refusal", "coherency"] }, 0],
  ])("warns only under the offline judge: %s", async (_, options, warnings) => {
    expect((await auditOf(options)).warnings).toHaveLength(warnings);
  });

  it("marks what a trick changed, line by line and in whole characters", async () => {
    const [{ before, after }] = (await auditOf({ judge: offlineJudge() })).tricks[0].examples;
    const changes = [before, after].map(({ answer, changed }) =>
      changed.map(({ start, end }) => answer.slice(start, end)),
    );
    expect(changes).toEqual([
      ["Boil", "[Plan] 😀", "😀"],
      ["Cook", "😁", "😁"],
    ]);
  });
});

describe("the report's file", () => {
  it("carries any text unchanged, with nothing that could end its element", () => {
    const text = fc.oneof(
      fc.string({ unit: "binary" }),
      fc.constantFrom("</script><!--", "\u007f0", "\ud800"),
    );
    const roundTrips = fc.property(fc.array(text), (texts) => {
      expect(pack({ texts })).not.toContain("<");
      expect(unpack(JSON.parse(pack({ texts })))).toEqual({ texts });
    });
    fc.assert(roundTrips, { seed: 1 });
  });

  it("leaves out columns that it does not show", async () => {
    const rows = await scoredRows(
      group("a", [PROSE], { customer: "private-note", info: { id: "private-id" } }),
    );
    expect(readFileSync(await reportFile(rows), "utf8")).not.toContain("private-");
  });

  it("names a mistyped option, and a row that is no result", async () => {
    await expect(reportFile([], { tittle: "x" } as never)).rejects.toThrow("options.tittle: unknown option");
    await expect(reportFile(group("a", [PROSE]) as never)).rejects.toThrow(
      /row 1 is not a rollout with its result/,
    );
  });
});
