import {
  createRubric,
  type DetectorPass,
  type GroupRule,
  type JudgePass,
  type RubricOptions,
} from "rollgrade";
import { scriptedJudge } from "rollgrade/testing";
import { describe, expect, it } from "vitest";
import { LISTED, PROSE, rollout, words } from "../support/rollouts.js";

const rewardsOf = async (options: RubricOptions, ...rollouts) =>
  (await createRubric({ judge: scriptedJudge(), ...options }).score(rollouts)).rewards;

const noShouting: DetectorPass = {
  name: "calm",
  detect: ({ answer }) => ({ multiplier: answer.includes("!") ? 0.5 : 1 }),
};
const warmth: JudgePass = {
  name: "warmth",
  question: { name: "warmth", tag: "warmth", scale: { min: 0, max: 4 }, rubric: "How warm is it?", sees: [] },
  effect: (verdict) => verdict / 4,
};

describe("passes", () => {
  it("can be added, replaced and dropped", async () => {
    expect(await rewardsOf({ passes: [noShouting] }, rollout("Boil it!"))).toEqual([0.45]);
    expect(
      await rewardsOf({ passes: [{ ...noShouting, name: "markers" }] }, rollout("[Answer] Boil it.")),
    ).toEqual([0.9]);
    expect(await rewardsOf({ drop: ["refusal", "listMajority"] }, rollout(LISTED))).toEqual([1]);
  });

  it("need no judge when none asks a question", async () => {
    const rubric = createRubric({ drop: ["adherence", "refusal", "coherency"] });
    expect(rubric.passes).toEqual(["length", "markers", "listMajority"]);
    expect((await rubric.score([rollout(PROSE)])).rewards).toEqual([1]);
  });

  it("may put a question of the user's own, which is asked early if it can zero the reward", async () => {
    const judge = scriptedJudge({ warmth: 0 });
    expect(await rewardsOf({ judge, passes: [warmth] }, rollout(PROSE))).toEqual([0]);
    expect(judge.calls.flatMap((call) => call.questions)).toEqual(["adherence", "warmth"]);
    expect(await rewardsOf({ passes: [warmth] }, rollout(PROSE), rollout("`<warmth>4</warmth>`"))).toEqual([
      0.225, 0,
    ]);
  });

  it("include correctness when asked, for rollouts with a reference", async () => {
    const judge = scriptedJudge({ correctness: 0 });
    const rollouts = [rollout("It is 41.", { info: { reference: 42 } }), rollout(PROSE)];
    expect(await rewardsOf({ judge }, ...rollouts)).toEqual([0.9, 0.9]);
    expect(await rewardsOf({ judge, correctness: true }, ...rollouts)).toEqual([0, 0.9]);
  });

  it("may be joined by group rules", async () => {
    const shortest: GroupRule = {
      name: "shortest",
      apply(members) {
        const least = Math.min(...members.map((member) => member.passes.length.value));
        return members.map((member) => ({ multiplier: least / member.passes.length.value }));
      },
    };
    expect(await rewardsOf({ groupRules: [shortest] }, rollout(words(5)), rollout(words(10)))).toEqual([
      0.9, 0.45,
    ]);
  });

  it.each([Number.NaN, 2, -1, undefined])(
    "cannot slip the multiplier %s into a reward",
    async (multiplier) => {
      const passes = [{ name: "odd", detect: () => ({ multiplier }) }];
      await expect(rewardsOf({ passes }, rollout(PROSE))).rejects.toThrow(/"odd".*from 0 to 1/);
    },
  );

  it.each([10, Number.NaN, "1"])("take the verdict %s from a user's judge as unreadable", async (value) => {
    expect(await rewardsOf({ judge: scriptedJudge({ coherency: { value } }) }, rollout(PROSE))).toEqual([
      null,
    ]);
  });
});

describe("options", () => {
  it("change the spec's numbers", async () => {
    const length = { bands: { tweet: { min: 10, max: 30 } }, toleranceShare: 0.5 };
    expect(await rewardsOf({ length }, rollout(words(35), { info: { length: "tweet" } }))).toEqual([0.45]);
    expect(await rewardsOf({ refusal: { divisor: 20 } }, rollout(PROSE))).toEqual([0.95]);
    const listMajority = { threshold: 0.4, multiplier: 0.5 };
    expect(await rewardsOf({ listMajority }, rollout(LISTED), rollout(PROSE))).toEqual([0.45, 0.9]);
    expect(await rewardsOf({ markers: { allow: [/\[Verse \d\]/] } }, rollout("[Verse 1]\nLa la."))).toEqual([
      0.9,
    ]);
  });

  it.each([
    [{ concurency: 4 }, "options.concurency"],
    [{ listMajority: { treshold: 0.4 } }, "options.listMajority.treshold"],
    [{ correctness: { multiplyer: 0.4 } }, "options.correctness.multiplyer"],
    [{ coherency: { multiplier: 2 } }, "options.coherency.multiplier"],
    [{ drop: ["lists"] }, "options.drop"],
    [{ passes: [{ name: "odd" }] }, "options.passes[0].detect"],
    [{ passes: [noShouting, noShouting] }, "options.passes"],
    [{ budget: { cost: 5 } }, "options.budget.cost"],
    [{ judge: undefined }, "options.judge"],
  ])("are named when wrong: %j", (options, field) => {
    expect(() => createRubric({ judge: scriptedJudge(), ...options })).toThrow(`${field}:`);
  });

  it("are described without those that only decide speed", () => {
    const described = (options: RubricOptions) =>
      createRubric({ judge: scriptedJudge(), ...options }).describe();
    expect(described({ concurrency: 2 })).toEqual(described({}));
    expect(described({ refusal: { rubric: "Be harsh." } }).promptHashes).not.toEqual(
      described({}).promptHashes,
    );
  });
});

describe("input", () => {
  it("is checked before any call, naming the field", async () => {
    const judge = scriptedJudge();
    const bad = rollout(PROSE, { info: { expect: "maybe" } });
    await expect(rewardsOf({ judge }, rollout(PROSE), bad)).rejects.toThrow("rollouts[1].info.expect:");
    await expect(rewardsOf({ judge }, rollout("x".repeat(10_000_001)))).rejects.toThrow(/completion.*limit/);
    expect(judge.calls).toEqual([]);
  });

  it("is never changed, and the output is plain JSON", async () => {
    const rollouts = [
      rollout([{ role: "assistant", content: `<think>Hm.</think>${LISTED}` }], { info: { mine: [1] } }),
    ];
    const before = structuredClone(rollouts);
    const output = await createRubric({ judge: scriptedJudge() }).score(rollouts);
    expect(rollouts).toEqual(before);
    expect(JSON.parse(JSON.stringify(output))).toStrictEqual(output);
  });

  it("may be empty", async () => {
    expect(await rewardsOf({})).toEqual([]);
  });
});
