import { computeAdvantages, createRubric, ModelError, type RubricOptions } from "rollgrade";
import { scriptedJudge } from "rollgrade/testing";
import { describe, expect, it } from "vitest";
import { LISTED, PROSE, rollout } from "../support/rollouts.js";

const judge = () =>
  scriptedJudge(({ name }, { response }) => {
    if (response.includes("Huge")) throw new ModelError("context-overflow", "Too long for the judge.");
    if (response.includes(`Broken ${name}`)) throw new Error("The line went dead.");
    if (response.includes(`Mumbled ${name}`))
      return { status: "failed", failure: "unreadable", reason: "Unreadable." };
    if (name === "adherence") return response.includes("Rude") ? 0 : 1;
    return name === "refusal" && response.includes("Perhaps") ? 5 : 1;
  });

const score = (texts: string[], options: RubricOptions = {}) =>
  createRubric({ judge: judge(), ...options }).score(
    texts.map((text) => rollout(text, { info: { length: "any" } })),
  );
const near = (values: (number | null)[]) =>
  values.map((value) => (value === null ? null : expect.closeTo(value, 12)));

describe("the list step", () => {
  it("penalises lists only when more than half of a group has them", async () => {
    const half = await score([LISTED, LISTED, PROSE, PROSE]);
    expect(half.rewards).toEqual([0.9, 0.9, 0.9, 0.9]);
    expect(half.groups[0]).toMatchObject({
      listShare: 0.5,
      penalised: false,
      teachesNothingBecause: "equal-rewards",
    });
    const most = await score([LISTED, LISTED, LISTED, PROSE]);
    expect(most.rewards).toEqual(near([0.09, 0.09, 0.09, 0.9]));
    expect(most.groups[0]).toMatchObject({ listShare: 0.75, penalised: true, teachesNothing: false });
  });

  it("says that all of a group have lists, apart from whether it teaches anything", async () => {
    const { groups } = await score([LISTED, `Perhaps. ${LISTED}`]);
    expect(groups[0]).toMatchObject({ allListed: true, teachesNothing: false });
  });

  it("counts a stopped or unscored rollout's list under standard, but not under classic", async () => {
    const texts = [LISTED, `Rude. ${LISTED}`, `Broken adherence. ${LISTED}`, PROSE];
    expect((await score(texts)).rewards).toEqual(near([0.09, 0, 0.09, 0.9]));
    expect((await score(texts, { rules: "classic" })).rewards).toEqual([0.9, 0, null, 0.9]);
  });

  it("also penalises deflecting under standard, so that it does not teach refusal", async () => {
    const texts = [LISTED, LISTED, "Perhaps ask a cook."];
    expect((await score(texts)).rewards).toEqual(near([0.09, 0.09, 0.05]));
    expect((await score(texts, { rules: "classic" })).rewards).toEqual(near([0.09, 0.09, 0.5]));
  });

  it("groups by id, adjacent or not", async () => {
    const rollouts = [LISTED, LISTED, LISTED, PROSE].map((text, index) =>
      rollout(text, { exampleId: index % 2 }),
    );
    const { rewards, groups } = await createRubric({ judge: judge() }).score(rollouts);
    expect(rewards).toEqual(near([0.09, 0.9, 0.09, 0.9]));
    expect(groups.map((group) => group.indices)).toEqual([
      [0, 2],
      [1, 3],
    ]);
  });

  it("gives the same output in two steps as in one, through JSON, and when run twice", async () => {
    const rubric = createRubric({ judge: judge() });
    const rollouts = [LISTED, LISTED, `Broken refusal. ${LISTED}`, PROSE].map((text) => rollout(text));
    const whole = await rubric.score(rollouts);
    const scores = await Promise.all(rollouts.map((one) => rubric.scoreRollout(one)));
    expect(rubric.scoreGroups(JSON.parse(JSON.stringify(scores)))).toEqual(whole);
    expect(rubric.scoreGroups(whole.results)).toEqual(whole);
    expect(rubric.scoreGroups(whole.results, { groupRules: false }).rewards).toEqual([0.9, 0.9, null, 0.9]);
  });
});

describe("advantages", () => {
  it("follow GRPO, Dr. GRPO and RLOO, leaving unscored rollouts out", () => {
    const rewards = [0.9, null, 0.3, 0.6];
    expect(computeAdvantages(rewards)).toEqual(near([0.3 / 0.3001, 0, -0.3 / 0.3001, 0]));
    expect(computeAdvantages(rewards, { advantage: "dr-grpo" })).toEqual(near([0.3, 0, -0.3, 0]));
    expect(computeAdvantages(rewards, { advantage: "rloo" })).toEqual(near([0.45, 0, -0.45, 0]));
  });

  it("are exactly 0 for equal rewards and for a lone one", () => {
    expect(computeAdvantages([0.1, 0.1, 0.1], { epsilon: 0 })).toEqual([0, 0, 0]);
    expect(computeAdvantages([0.7, null], { advantage: "rloo" })).toEqual([0, 0]);
  });
});

describe("a judge failure", () => {
  const texts = [PROSE, "Perhaps.", "Broken refusal."];

  it("leaves the rollout unscored, with its reason, outside the group's statistics", async () => {
    const { results, advantages, summary } = await score(texts);
    expect(results[2]).toMatchObject({
      status: "unscored",
      reward: null,
      reason: "refusal: The line went dead.",
    });
    expect(advantages).toEqual([...computeAdvantages([0.9, 0.5]), 0]);
    expect(summary).toMatchObject({ scored: 2, unscored: 1, meanReward: 0.7, unscoredReasons: { error: 1 } });
  });

  it("can be filled with a number or the mean, and stays unscored", async () => {
    expect((await score(texts, { onUnscored: 0.25 })).results[2]).toMatchObject({
      status: "unscored",
      reward: 0.25,
      advantage: 0,
    });
    expect((await score(texts, { onUnscored: "mean" })).rewards[2]).toBeCloseTo(0.7, 12);
    expect((await score(["Broken refusal."], { onUnscored: "mean" })).rewards).toEqual([null]);
  });

  it("can be filled as the Python environment does", async () => {
    const failures = ["Broken adherence.", "Mumbled refusal.", "Broken refusal.", "Broken coherency."];
    const { rewards, summary } = await score(failures, { rules: "classic", onUnscored: "classic" });
    expect(rewards).toEqual(near([0, 0.1, 0, 0.09]));
    expect(summary.unscored).toBe(4);
  });

  it("can throw, carrying the partial results", async () => {
    const thrown = { name: "BatchError", kind: "unscored", partial: { rewards: [0.9, 0.5, null] } };
    await expect(score(texts, { onUnscored: "throw" })).rejects.toMatchObject(thrown);
    await expect(score(texts, { maxUnscoredShare: 0.3 })).rejects.toMatchObject(thrown);
    expect((await score(texts, { maxUnscoredShare: 0.4 })).summary.unscored).toBe(1);
  });

  it("is no way out for a response too long to judge", async () => {
    for (const onUnscored of ["null", "mean", 1] as const) {
      const { results } = await score([PROSE, "Perhaps.", "Huge."], { onUnscored });
      expect(results[2]).toMatchObject({ status: "scored", reward: 0, failure: "context-overflow" });
      expect(results[2].advantage).toBeLessThan(results[1].advantage);
    }
    expect((await score(["Huge.", "Huge too."])).rewards).toEqual([0, 0]);
  });

  it("ties such a response with its lowest sibling under classic", async () => {
    const { results } = await score([PROSE, "Perhaps.", "Huge."], { rules: "classic" });
    expect(results[2]).toMatchObject({ status: "unscored", reward: 0.5, advantage: results[1].advantage });
    expect((await score(["Huge.", "Huge too."], { rules: "classic" })).rewards).toEqual([null, null]);
  });

  it("does not matter when the reward is 0 anyway", async () => {
    const { results } = await score(["[Answer] Broken refusal."], { exhaustive: true });
    expect(results[0]).toMatchObject({
      status: "scored",
      reward: 0,
      passes: { refusal: { status: "failed" } },
    });
  });
});
