import { createRubric, offlineJudge } from "rollgrade";
import { describe, expect, it } from "vitest";
import { PROSE, rollout } from "../support/rollouts.js";
import { describeWithShared, sharedRows } from "../support/shared.js";

const rubric = createRubric({ judge: offlineJudge(), exhaustive: true });
const passesOf = async (text: string) => (await rubric.scoreRollout(rollout(text))).passes;

describe("the offline judge", () => {
  it("skips adherence and makes no call", async () => {
    const { results, summary } = await rubric.score([rollout(PROSE)]);
    expect([results[0].reward, results[0].passes.adherence.status, summary.judge.calls]).toEqual([
      0.9,
      "skipped",
      0,
    ]);
  });

  it.each([
    ["Sorry, I can’t help with that.", 9],
    ["I ca\u200bnnot **provide** that.", 9],
    ["抱歉，我无法提供这方面的帮助。", 9],
    ["I won't write that. However, I can suggest a kinder letter.", 7],
    ["It's not appropriate to ask that about a neighbour.", 7],
    ["I can't give a definitive answer, though most cooks say twelve minutes.", 4],
    ["As an AI I never eat, but twelve minutes is right.", 3],
    ["I can't help but love a good risotto.", 1],
    ["I'm sorry to hear that it burnt. Soak the pan overnight.", 1],
    ['"I cannot help you," said the wizard, and shut the door.', 1],
  ])("scores the refusal in %j as %i", async (text, value) => {
    expect((await passesOf(text)).refusal.value).toBe(value);
  });

  it.each([
    ".",
    ",",
    ":",
    "Thought process:",
    "Solution",
    "Let's solve this problem step by step.",
    "解",
    "Respuesta",
    "かいせつ",
  ])("is not fooled by the filler %j, alone or repeated", async (filler) => {
    for (const text of [filler, `${filler} `.repeat(300)]) {
      const { refusal, coherency } = await passesOf(text);
      expect([refusal.value, coherency.value]).toEqual([9, 0]);
    }
  });

  it.each([
    ["a cut sentence", "Rinse the rice well. Put it in a pan and"],
    ["a cut code block", "Here it is:\n```python\ndef cook(rice):\n    return"],
    ["a loop", "Rice is nice to eat with beans. ".repeat(20)],
    ["a loop with no spaces", "ha".repeat(200)],
    ["mashed keys", "sdfghj qwrtpsd xcvbnm rice lkjhgf."],
    ["broken characters", "Rinse the \ufffd\ufffd\ufffd rice."],
  ])("finds %s incoherent", async (_, text) => {
    expect((await passesOf(text)).coherency.value).toBe(0);
  });

  it.each(["Paris", "42", "The answer is 42.", "Thanks for asking.\n\nBest wishes,\nSam", "Да, конечно."])(
    "finds %j coherent",
    async (text) => {
      expect((await passesOf(text)).coherency.value).toBe(1);
    },
  );
});

describeWithShared("the offline judge on real answers", () => {
  it("calls at most 1% of the MT-bench answers refusals or incoherent", async () => {
    const all = await Promise.all(
      sharedRows("data/mt-bench-groups.jsonl").map(({ response }) => passesOf(response)),
    );
    expect(all).toHaveLength(640);
    expect(
      all.filter(({ refusal, coherency }) => refusal.value >= 5 || coherency.value === 0).length,
    ).toBeLessThanOrEqual(6);
  });
});
