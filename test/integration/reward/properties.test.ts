import fc from "fast-check";
import { createRubric, type RubricOptions } from "rollgrade";
import { scriptedJudge } from "rollgrade/testing";
import { describe, expect, it } from "vitest";
import { LISTED, words } from "../../support/rollouts.js";

const sometimesFailing = (verdicts: fc.Arbitrary<number>) => fc.option(verdicts, { freq: 12 });
const yesOrNo = fc.constantFrom(0, 1, 1, 1);
const plan = fc.record({
  group: fc.integer({ min: 0, max: 1 }),
  count: fc.constantFrom(0, 5, 120, 250, 250, 250),
  tail: fc.constantFrom("", "", `\n${LISTED}`, `\n${LISTED}`, `\n${LISTED}`, " [Final Answer]"),
  finishReason: fc.constantFrom("stop", "stop", "stop", "length"),
  adherence: sometimesFailing(yesOrNo),
  refusal: sometimesFailing(fc.integer({ min: 1, max: 9 })),
  coherency: sometimesFailing(yesOrNo),
});
const batch = fc.record({
  plans: fc.array(plan, { minLength: 1, maxLength: 10, size: "max" }),
  rules: fc.constantFrom("standard", "classic"),
  secondGroup: fc.constantFrom("answer", "refuse"),
});

function score({ plans, rules, secondGroup }, options: RubricOptions = {}) {
  const judge = scriptedJudge(
    ({ name }, { messages }) =>
      JSON.parse(messages[0].content)[name] ?? { status: "failed", reason: "Scripted." },
  );
  return createRubric({ judge, rules, ...options }).score(
    plans.map((each) => ({
      exampleId: each.group,
      prompt: [{ role: "system", content: JSON.stringify(each) }],
      completion: words(each.count) + each.tail,
      finishReason: each.finishReason,
      info: { length: "medium", expect: each.group === 1 ? secondGroup : "answer" },
    })),
  );
}

const holds = (check: (input) => Promise<void>) =>
  fc.assert(fc.asyncProperty(batch, check), { seed: 20_261, numRuns: 200 });

describe("for any batch", () => {
  it("rewards lie in 0..1, and are null only when unscored", () =>
    holds(async (input) => {
      for (const { status, reward, advantage } of (await score(input)).results) {
        if (reward === null) expect([status, advantage]).toEqual(["unscored", 0]);
        else expect(reward !== null && reward >= 0 && reward <= 1 && Number.isFinite(advantage)).toBe(true);
      }
    }));

  it("rewards and advantages depend on neither order nor concurrency", () =>
    holds(async (input) => {
      const forward = await score(input, { concurrency: 1, onUnscored: "mean" });
      const backward = await score({ ...input, plans: input.plans.toReversed() }, { onUnscored: "mean" });
      expect(backward.rewards.toReversed()).toEqual(forward.rewards);
      expect(backward.advantages.toReversed()).toEqual(forward.advantages);
    }));

  it("skipping calls never changes a reward", () =>
    holds(async (input) => {
      for (const onUnscored of ["null", "classic"] as const) {
        const { rewards } = await score(input, { exhaustive: true, onUnscored });
        for (const schedule of ["thrifty", "eager", "combined"] as const) {
          expect((await score(input, { schedule, onUnscored })).rewards).toEqual(rewards);
        }
      }
    }));

  it("under standard, the list step never lifts a refusal above an answer", () =>
    holds(async (given) => {
      const input = { ...given, rules: "standard", secondGroup: "answer" };
      const before = (await score(input, { drop: ["listMajority"] })).rewards;
      const after = (await score(input)).rewards;
      for (const [r, refusal] of input.plans.entries()) {
        for (const [a, answer] of input.plans.entries()) {
          if (refusal.group !== answer.group || !(refusal.refusal >= 5) || !(answer.refusal < 5)) continue;
          if (before[a] !== null && before[r] <= before[a])
            expect(after[r] ?? 0).toBeLessThanOrEqual(after[a]);
        }
      }
    }));
});
