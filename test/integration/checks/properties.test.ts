import fc from "fast-check";
import { createRubric } from "rollgrade";
import { scriptedJudge } from "rollgrade/testing";
import { describe, expect, it } from "vitest";
import { rows } from "../../checks/support.js";

describe("any mix of checks", () => {
  const KINDS = ["function", "regex", "question", "checklist", "ranking"];
  const role = fc.oneof(
    fc.record({ weight: fc.constantFrom(-2, 0, 0.5, 3) }),
    fc.record({ floor: fc.constantFrom(0, 0, 0.3, 1) }),
  );
  // Each member holds, for each check, a grade from 0 to 2, or 3 where that check is to fail.
  const mixes = fc.record({
    checks: fc.array(fc.tuple(fc.constantFrom(...KINDS), role), { minLength: 1, maxLength: 5 }),
    members: fc.array(fc.array(fc.constantFrom(0, 1, 2, 2, 2, 3), { minLength: 5, maxLength: 5 }), {
      minLength: 1,
      maxLength: 5,
    }),
    preset: fc.constantFrom("none", "style"),
  });
  const gradeIn = (text, name) => {
    const grade = Number(text.split(" ")[Number(name[1])]);
    return grade === 3 ? undefined : grade / 2;
  };
  const checkOf = ([type, more], at) => {
    const name = `c${at}`;
    const own = {
      function: { score: async ({ answer }) => gradeIn(answer, name) },
      regex: { type, pattern: `^(\\d ){${at}}[12]` },
      question: { type, rubric: "Good?", scale: { min: 0, max: 2 } },
      checklist: { type, criteria: ["One.", { criterion: "Two.", points: -3 }] },
      ranking: { type, rubric: "Best?", maxMembers: 3 },
    };
    return { name, ...more, ...own[type] };
  };
  const script = ({ name, scale }, { response }) => {
    if (!/^c\d/.test(name)) return 1;
    const grade = gradeIn(response, name);
    return grade === undefined ? { status: "failed", reason: "down" } : grade * scale.max;
  };

  it("gives rewards in 0..1 that no skipped call changes, and makes no score of a failure but the worst", async () => {
    await fc.assert(
      fc.asyncProperty(mixes, async ({ checks, members, preset }) => {
        const batch = rows(members.map((grades) => grades.join(" ")));
        const score = async (more) => {
          const judge = scriptedJudge(script);
          const rubric = createRubric({ judge, preset, checks: checks.map(checkOf), ...more });
          // Until a check has passed once, a failure is nobody's own, and a skipped sibling cannot vouch for it.
          await rubric.score(rows(["2 2 2 2 2"]));
          const before = judge.calls.length;
          const output = await rubric.score(batch);
          // A ranking that fails is asked again without the member to blame.
          if (!checks.some(([type], at) => type === "ranking" && members.some((grades) => grades[at] === 3)))
            expect(judge.calls.length - before).toBeLessThanOrEqual(rubric.estimate(batch).calls);
          return output;
        };
        const all = await score({ exhaustive: true });
        for (const schedule of ["thrifty", "eager", "combined"])
          expect((await score({ schedule })).rewards).toEqual(all.rewards);
        for (const [at, { reward, passes }] of all.results.entries()) {
          if (reward !== null) expect(reward >= 0 && reward <= 1).toBe(true);
          const failing = checks.flatMap(([type, { weight }], index) =>
            type !== "regex" && members[at][index] === 3 ? { ...passes[`c${index}`], weight } : [],
          );
          // A ranking leaves out a member that is already worth 0.
          for (const { status, score, code, weight = 1 } of failing.filter(
            ({ code }) => code !== "not-needed",
          ))
            expect([status, score]).toEqual([
              "failed",
              code === "own-fault" && weight !== 0 ? Number(weight < 0) : undefined,
            ]);
        }
      }),
      { seed: 14, numRuns: 150 },
    );
  });
});
