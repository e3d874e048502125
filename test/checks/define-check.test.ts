import { createRubric, defineCheck, InputError, missing, offlineJudge, skipped, z } from "rollgrade";
import { scriptedJudge } from "rollgrade/testing";
import { describe, expect, it } from "vitest";
import { LISTED, PROSE, words } from "../support/rollouts.js";
import { only, rows } from "./support.js";

const exclaims = defineCheck({
  type: "exclaims",
  options: { most: z.number().default(1) },
  score: ({ answer }, { most }) => answer.split("!").length - 1 <= most,
  display: { label: "Calm" },
});
const using = (type, check = {}, more = {}) =>
  only([{ name: "own", type: type.type, ...check }], { use: [type], ...more });

describe("a type of your own", () => {
  it("has its options checked and described, and all that any check has", async () => {
    const rubric = using(exclaims, { most: 2, floor: 0.5, when: { task: "chat" } });
    const { rewards, results } = await rubric.score(rows(["a!!", "a!!!"], { task: "chat" }));
    expect([rewards, results[0].passes.own.display]).toEqual([[1, 0.5], { label: "Calm" }]);
    expect(() => using(exclaims, { mots: 2 })).toThrow(/checks\[0\]\.mots: unknown option.*"most"/);
    const other = { ...exclaims, score: () => 1 };
    const descriptions = [using(exclaims), using(exclaims, { most: 2 }), using(other)].map((each) =>
      JSON.stringify(each.describe()),
    );
    expect(new Set(descriptions).size).toBe(3);
  });

  it("may not take a stock type's name, or lack a way to score", () => {
    expect(() => using({ ...exclaims, type: "regex" })).toThrow(
      /use\[0\]\.type: there is already a type "regex"/,
    );
    expect(() => using({ type: "idle" })).toThrow(/use\[0\]: needs score/);
    expect(() => only([{ name: "a", type: "exclaims" }], { use: ["./exclaims.mjs"] })).toThrow(/loadRubric/);
  });

  it("prepares each example once, however its other columns differ, and again where its input does", async () => {
    const seen = [];
    const equals = defineCheck({
      type: "equals",
      prepare: ({ info }) => (seen.push(info.gold) && info.gold ? info.gold : missing("info.gold")),
      score: ({ answer }, gold) => answer === gold,
    });
    const batch = [..."aabab"].map((completion, at) => ({
      exampleId: at % 2,
      prompt: "Say it.",
      completion,
      model: `m${at}`,
      gold: at === 4 ? "b" : "a",
    }));
    expect((await using(equals).score(batch)).rewards).toEqual([1, 1, 0, 1, 1]);
    expect(seen).toEqual(["a", "a", "b"]);
  });

  it("never scores one row by another's columns, even if it keeps the example", async () => {
    const batch = ["a", "b"].map((gold) => ({ exampleId: 1, prompt: "Say it.", completion: gold, gold }));
    const keeps = defineCheck({
      type: "keeps",
      prepare: ({ info }) => info,
      score: ({ answer }, info) => answer === info.gold,
    });
    expect((await using(keeps).score(batch)).rewards).toEqual([1, 1]);
    const late = defineCheck({
      type: "late",
      prepare:
        ({ info }) =>
        () =>
          info.gold,
      score: ({ answer }, gold) => answer === gold(),
    });
    const { rewards, warnings } = await using(late).score(batch);
    expect([rewards, warnings[0].message]).toEqual([
      [null, null],
      expect.stringContaining("Take what it needs in prepare"),
    ]);
  });

  it("refuses a malformed example before any call, and may leave one out", async () => {
    const judge = scriptedJudge();
    const picky = defineCheck({
      type: "picky",
      prepare({ info }) {
        if (info.level === "?") throw new InputError("expected a number", { field: "info.level" });
        return info.level ? undefined : skipped("it has no level");
      },
      score: () => 0,
    });
    const rubric = createRubric({ judge, use: [picky], checks: [{ name: "own", type: "picky" }] });
    await expect(rubric.score([...rows([PROSE]), ...rows([PROSE], { level: "?" })])).rejects.toThrow(
      "rollouts[1].info.level",
    );
    expect(judge.calls).toEqual([]);
    expect((await rubric.score(rows([PROSE]))).rewards).toEqual([0.9]);
  });

  it("may load something first, and return a promise", async () => {
    let loads = 0;
    const slow = defineCheck({
      type: "slow",
      load: async () => loads++,
      score: ({ answer }) => Promise.resolve(answer.length / 4 / loads),
    });
    const rubric = using(slow);
    for (const _ of [1, 2]) expect((await rubric.score(rows(["a", "bb"]))).rewards).toEqual([0.25, 0.5]);
  });

  it("may ask the judge, and is then estimated and spared as a question is", async () => {
    const question = {
      name: "warm",
      tag: "warm",
      scale: { min: 0, max: 4 },
      rubric: "How warm is it?",
      sees: [],
    };
    const warm = defineCheck({
      type: "warm",
      questions: [question],
      score: async (subject, _, { ask }) => (await ask([question], subject)).warm.value / 4,
    });
    const judge = scriptedJudge({ warm: 3 });
    const rubric = only(
      [
        { name: "own", type: "warm" },
        { name: "calm", type: "exclaims" },
      ],
      { use: [warm, exclaims], judge },
    );
    const batch = rows(["a", "a!!"]);
    expect([rubric.estimate(batch).calls, (await rubric.score(batch)).rewards, judge.calls.length]).toEqual([
      1,
      [0.75, 0],
      1,
    ]);
  });

  it("is loud about a number over 1, and keeps its texts out of describe()", async () => {
    const counts = defineCheck({
      type: "counts",
      options: { token: z.string() },
      score: ({ answer }) => answer.length,
    });
    const rubric = using(counts, { token: "sk-secret" });
    await expect(rubric.score(rows(["a", "abc"]))).rejects.toThrow(/It gave 3.*scale/);
    expect(JSON.stringify(rubric.describe())).not.toContain("secret");
  });

  it("may score a whole group", async () => {
    const longest = defineCheck({
      type: "longest",
      scoreGroup: (subjects) =>
        subjects.map(({ answer }) => subjects.every((other) => other.answer.length <= answer.length)),
    });
    const rubric = using(longest);
    expect([rubric.readsGroups, (await rubric.score(rows(["a", "bb"]))).rewards]).toEqual([true, [0, 1]]);
  });
});

describe("a function with a cache", () => {
  it("runs once for a response that comes again, unless it failed", async () => {
    const seen = [];
    const score = ({ answer }) => seen.push(answer) && (answer === "a" || JSON.parse(answer));
    const rubric = only([{ name: "own", cache: true, onError: 0, score }]);
    for (const step of [1, 2])
      expect((await rubric.score(rows(["a", "b"]), { step })).rewards).toEqual([1, 0]);
    expect(seen).toEqual(["a", "b", "b"]);
  });
});

describe("a cache", () => {
  it("is not stale for a function that reads the step", async () => {
    const rubric = only([{ name: "own", cache: true, score: ({ info }) => info.step < 100 }]);
    const rewardsAt = async (step) => (await rubric.score(rows(["a"]), { step })).rewards;
    expect([await rewardsAt(1), await rewardsAt(500)]).toEqual([[1], [0]]);
  });

  it("is refused where the score depends on a judge", () => {
    const check = { name: "good", type: "question", rubric: "Is it good?", cache: true };
    expect(() => only([check], { judge: scriptedJudge() })).toThrow(/cache: .*Give the judge a cache/);
  });
});

describe("the preset's types, alone", () => {
  const scoresOf = async (check, completions, more = {}) =>
    (await only([{ name: "it", ...check }]).score(rows(completions, more))).rewards;

  it("find markers and lists", async () => {
    expect(await scoresOf({ type: "markers" }, [PROSE, `[Final Answer] ${PROSE}`])).toEqual([1, 0]);
    expect(await scoresOf({ type: "lists", floor: 0.5 }, [PROSE, LISTED])).toEqual([1, 0.5]);
    expect(await scoresOf({ type: "lists", majority: {} }, [PROSE, LISTED, LISTED])).toEqual([1, 0.1, 0.1]);
  });

  it("measure length in words, characters or the trainer's tokens", async () => {
    const band = { type: "length", min: 4, max: 8, tolerance: 4 };
    expect(
      await scoresOf(
        band,
        [2, 4, 8, 9, 12].map((count) => words(count)),
      ),
    ).toEqual([0.5, 1, 1, 0.75, 0]);
    expect(await scoresOf({ type: "length", unit: "characters", max: 3 }, ["a😀b", "abcd"])).toEqual([1, 0]);
    expect(await scoresOf(band, [`${words(5)}</think>Yes.`, `${words(8)} <|im_end|>`])).toEqual([0.25, 1]);
    expect(await scoresOf({ ...band, unit: "tokens" }, ["a"], { completionTokens: 10 })).toEqual([0.5]);
    expect(await scoresOf({ type: "length" }, [words(100), words(430)], { length: "terse" })).toEqual([1, 0]);
  });

  it("never guess a count of tokens", async () => {
    const { rewards, warnings } = await only([{ name: "it", type: "length", unit: "tokens", max: 9 }]).score(
      rows(["a"]),
    );
    expect([rewards, warnings]).toMatchObject([[null], [{ code: "missing-input" }]]);
    expect(() => only([{ name: "it", type: "length", unit: "tokens" }], { judge: offlineJudge() })).toThrow(
      "checks[0].max: missing",
    );
  });
});

describe("a regex", () => {
  it("can read the reasoning, or the completion as it was sampled", async () => {
    const checks = [
      {
        name: "thinks",
        type: "regex",
        in: "completion",
        pattern: "^<think>.+</think>\\s*\\S",
        flags: "s",
        weight: 1,
      },
      { name: "sure", type: "regex", in: "reasoning", pattern: "wait", want: "absent", weight: 2 },
    ];
    const batch = [
      ...rows(["<think>so</think>Yes, wait.", "<think>wait</think>Yes.", "Yes."]),
      ...rows(["so</think>Yes."], { responsePrefix: "<think>" }),
    ];
    expect((await only(checks, { combine: "sum" }).score(batch)).rewards).toEqual([3, 1, 2, 3]);
  });
});
