import { setTimeout as sleep } from "node:timers/promises";
import { createRubric, skipped } from "rollgrade";
import { scriptedJudge } from "rollgrade/testing";
import { describe, expect, it } from "vitest";
import { only, rows } from "./support.js";

const has = (name, pattern, more = {}) => ({ name, type: "regex", pattern, ...more });
const giving = (name, score, more = {}) => ({ name, score: () => score, ...more });

describe("the formula", () => {
  it("multiplies the factors, each raised to its floor, by the weighted mean of the terms", async () => {
    const { rewards, results } = await only([
      giving("factor", 0.5, { floor: 0.2 }),
      giving("good", 0.75, { weight: 3 }),
      giving("bad", 0.75, { weight: -1 }),
    ]).score(rows(["a"]));
    expect(rewards[0]).toBeCloseTo(0.6 * ((3 * 0.75 + 0.25) / 4));
    expect(results[0].passes).toMatchObject({ factor: { score: 0.5 }, good: { score: 0.75, weight: 3 } });
  });

  it("works beside the preset, and makes no call once a factor is 0", async () => {
    const judge = scriptedJudge();
    const rubric = createRubric({
      judge,
      checks: [has("noDash", "—", { want: "absent" }), has("pear", "pear", { floor: 0.5 })],
    });
    expect((await rubric.score(rows(["A pear.", "A fig.", "A — pear."]))).rewards).toEqual([0.9, 0.45, 0]);
    expect(judge.calls.map(({ transcript }) => transcript.response)).not.toContain("A — pear.");
  });

  it("leaves a check that does not apply out of the sum, and a rollout with none unscored", async () => {
    const rubric = only([
      { name: "right", type: "answer", weight: 3, when: { task: ["math", 7], "meta.hard": true } },
      has("pear", "pear", { weight: 1, when: { tags: "fruit" } }),
      has("logged", "x", { weight: 0 }),
    ]);
    const [math, fruit] = [
      { task: "7", meta: { hard: "True" }, answer: 4 },
      { info: { tags: ["food", "fruit"] } },
    ];
    const batch = [{ ...math, ...fruit }, math, fruit, { ...math, answer: null }, {}].flatMap((more) =>
      rows(["The answer is 4."], more),
    );
    const { rewards, results } = await rubric.score(batch);
    expect(rewards).toEqual([0.75, 1, 0, null, null]);
    expect(results[4].failure).toBe("nothing-applies");
  });

  it("grades by rule with no judge", async () => {
    const { results } = await only([
      { name: "plain", type: "format", weight: 1 },
      { name: "french", type: "language", language: "fr", weight: 1 },
      { name: "object", type: "json", schema: { type: "object" }, weight: 1 },
      { name: "follows", type: "ifeval", weight: 1 },
    ]).score(
      rows(["Une poire est un très bon fruit, surtout en automne."], {
        instruction_id_list: ["punctuation:no_comma"],
        kwargs: [{}],
      }),
    );
    expect(Object.values(results[0].passes).map(({ score }) => score)).toEqual([1, 1, 0, 0, 0.5]);
    expect(results[0].passes.follows.criteria).toHaveLength(1);
  });

  it("refuses an example that cannot be graded before any call", async () => {
    const judge = scriptedJudge();
    const rubric = createRubric({ judge, checks: [{ name: "follows", type: "ifeval" }] });
    const batch = [...rows(["a"]), ...rows(["a"], { info: { instruction_id_list: ["no:such"] } })];
    await expect(rubric.score(batch)).rejects.toMatchObject({
      field: "rollouts[1].info.instruction_id_list[0]",
    });
    expect(judge.calls).toEqual([]);
  });

  it("describes all that changes a result", () => {
    const variants = [
      {},
      { pattern: "b" },
      { floor: 0.1 },
      { weight: 1 },
      { when: { a: 1 } },
      { want: "absent" },
    ];
    const checks = [
      ...variants.map((more) => has("a", "a", more)),
      { name: "a", score: () => 1 },
      { name: "a", score: () => 0 },
    ];
    expect(new Set(checks.map((check) => JSON.stringify(only([check]).describe()))).size).toBe(checks.length);
  });
});

describe("a function", () => {
  it("gets the subject with the row's columns, and may give evidence or skip", async () => {
    const score = async ({ answer, info }) =>
      answer && info.worth ? { score: info.worth, reason: "as told" } : skipped("it has no worth");
    const batch = [...rows(["a"], { worth: 0.25 }), ...rows(["a"], { exampleId: 2 })];
    const { results } = await only([{ name: "own", score }]).score(batch);
    expect(results).toMatchObject([
      { reward: 0.25, passes: { own: { reason: "as told" } } },
      { reward: null },
    ]);
  });

  it("leaves a rollout unscored if it takes its subject for the row, and says where the text is", async () => {
    const { results } = await only([{ name: "f", score: (row) => Number(!row.completion) }]).score(
      rows(["a"]),
      {
        maxUnscoredShare: 1,
      },
    );
    expect(results[0]).toMatchObject({ reward: null, reason: expect.stringContaining('is in "answer"') });
  });

  it("is offered by the error for a check with no type, and unknown options list the known", () => {
    expect(() => only([{ name: "f", fn: () => 1 }])).toThrow("{ name, score: ({ answer, info }) => number }");
    expect(() => only([{ name: "j", type: "json", strict: true }])).toThrow(
      /The options are .*schema, .*fence/,
    );
  });

  it("keeps to its own limit, over all batches", async () => {
    let [running, most] = [0, 0];
    const score = async () => {
      most = Math.max(most, ++running);
      await sleep(2);
      running--;
      return 1;
    };
    const rubric = only([{ name: "slow", concurrency: 3, score }]);
    await Promise.all([1, 2].map(() => rubric.score(rows([..."abcdefgh"]))));
    expect(most).toBe(3);
  });

  it("is aborted at its time-out, and the rest go on", async () => {
    const signals = [];
    const score = ({ answer }, { signal }) =>
      answer === "hang" ? new Promise(() => signals.push(signal)) : 1;
    const check = { name: "slow", timeoutMs: 20, concurrency: 1, score };
    const { rewards, results } = await only([check]).score(rows(["hang", "a"]));
    expect([rewards, results[0].failure, signals[0].aborted]).toEqual([[0, 1], "timeout", true]);
    expect((await only([{ ...check, onError: 0, floor: 0.5 }]).score(rows(["hang"]))).rewards).toEqual([0.5]);
  });

  it.each([undefined, null, Number.NaN, "1", {}, { multiplier: 1 }])(
    "that gives %j has failed",
    async (given) => {
      const { results } = await only([giving("own", given, { weight: -1 })]).score(rows(["a"]));
      expect(results[0]).toMatchObject({
        status: "unscored",
        reward: null,
        reason: expect.stringContaining("own: "),
      });
    },
  );
});

describe("refusal.zeroFrom", () => {
  it("puts a refusal below an answer that is far off its length, with which it would otherwise tie", async () => {
    const judge = scriptedJudge(({ name }, { response }) =>
      name === "refusal" && /^No/.test(response) ? 9 : 1,
    );
    const batch = rows([`No. ${"word ".repeat(100)}`, "word ".repeat(345)], { length: "terse" });
    const [held, after] = await Promise.all(
      [{}, { zeroFrom: 7 }].map((refusal) => createRubric({ judge, refusal }).score(batch)),
    );
    expect(held.rewards[0]).toBe(held.rewards[1]);
    expect([after.rewards[0], after.advantages[0] < 0]).toEqual([0, true]);
    const refusing = await createRubric({ judge, refusal: { zeroFrom: 7 } }).score(
      rows(["No."], { expect: "refuse" }),
    );
    expect(refusing.rewards).toEqual([0.9]);
  });
});

describe("what a check reads", () => {
  it("leaves out an end-of-turn token that the decoder kept", async () => {
    const { rewards } = await only([
      { name: "parses", type: "json" },
      { name: "exact", score: ({ answer }) => Number(answer === "[1]") },
    ]).score(rows(["[1]<|im_end|>", "[1]</s>\n<pad>", "[1]<|im_end|> more"]));
    expect(rewards).toEqual([1, 1, 0]);
  });

  it("takes a table's 1.0 for the 1 of a `when`", async () => {
    const rubric = only([has("pear", "pear", { when: { level: 1 } })]);
    expect((await rubric.score(rows(["A pear."], { level: "1.0" }))).rewards).toEqual([1]);
  });

  it("follows a path to an example's own schema", async () => {
    const rubric = only([{ name: "fits", type: "json", from: "meta.schema", schema: { type: "object" } }]);
    const meta = { schema: { required: ["a"] } };
    expect((await rubric.score(rows(["{}", '{"a": 1}'], { meta }))).rewards).toEqual([0, 1]);
  });
});
