import fc from "fast-check";
import { computeAdvantages } from "rollgrade";
import { describe, expect, it } from "vitest";
import { only, rows } from "../checks/support.js";
import { WHOLE_GROUPS } from "../support/paths.js";

const near = (numbers: number[], digits = 9) => numbers.map((number) => expect.closeTo(number, digits));
const column = (name: string, more = {}) => ({ name, score: ({ info }) => info[name], weight: 1, ...more });
const withColumns = (list: object[], more = {}) =>
  list.flatMap((columns, at) => rows([`Reply ${at}`], { ...columns, ...more }));

describe("a sum", () => {
  it("gives DAPO's rewards exactly, with each check's part", async () => {
    const rubric = only(
      [
        { name: "right", type: "answer", scale: { min: -1, max: 1 }, weight: 1 },
        {
          name: "short",
          type: "length",
          unit: "tokens",
          max: 100,
          tolerance: 40,
          scale: { min: -1, max: 0 },
          weight: 1,
        },
      ],
      { combine: "sum" },
    );
    const batch = [
      [18, 50],
      [17, 50],
      [18, 110],
      [17, 140],
    ].flatMap(([box, completionTokens]) => rows([`\\boxed{${box}}`], { reference: 18, completionTokens }));
    const { rewards, results } = await rubric.score(batch);
    expect([rewards, results[2].parts, rubric.range]).toEqual([
      [1, -1, 0.75, -2],
      { right: 1, short: -0.25 },
      { min: -2, max: 1 },
    ]);
  });

  it("has factors multiply the part above its least, so that they never help", async () => {
    const checks = [column("sign", { scale: { min: -3, max: 3 } }), column("gate", { weight: undefined })];
    const batch = withColumns([
      { sign: 3, gate: 0.5 },
      { sign: -1, gate: 0.5 },
      { sign: -1, gate: 1 },
      { sign: 3, gate: 0 },
    ]);
    expect((await only(checks, { combine: "sum" }).score(batch)).rewards).toEqual([0, -2, -1, -3]);
  });

  it("needs a weight", () => {
    expect(() => only([{ name: "a", type: "format" }], { combine: "sum" })).toThrow(/options\.combine/);
  });
});

describe("scale: any", () => {
  const liked = column("liked", { scale: "any" });
  const batch = withColumns([12, 18, 25, 31].map((liked) => ({ liked })));

  it("keeps a reward model's numbers apart, in a sum and in a mean", async () => {
    expect((await only([liked], { combine: "sum" }).score(batch)).rewards).toEqual([12, 18, 25, 31]);
    expect((await only([liked]).score(batch)).rewards).toEqual(near([0, 6 / 19, 13 / 19, 1]));
  });

  it("takes the group's lowest as its worst", async () => {
    const spoiled = [
      ...batch,
      ...withColumns([{ liked: 40 }], { finishReason: "length" }),
      ...withColumns([{ liked: "oops" }]),
    ];
    expect((await only([liked], { combine: "sum" }).score(spoiled)).rewards).toEqual([
      12, 18, 25, 31, 12, 12,
    ]);
  });

  it("does not pass a lone rollout's place off as a reward", async () => {
    const { results } = await only([liked]).score(batch.slice(0, 1), { groupRules: false });
    expect(results[0]).toMatchObject({ reward: null, reason: expect.stringContaining("whole groups") });
    const lone = async (more) =>
      (await only([liked], { combine: "sum" }).score(withColumns([{ liked: 30 }], more))).rewards[0];
    expect([await lone({}), await lone({ finishReason: "length" })]).toEqual([30, null]);
  });
});

describe("gdpo", () => {
  it("normalises each check in its group, sums by weight, and normalises over the batch", async () => {
    const values = [
      [
        [0, 0.1],
        [1, 0.1],
        [1, 0.12],
      ],
      [
        [1, 0.9],
        [1, 0.2],
        [1, 0.5],
      ],
    ];
    const standard = (list: number[]) => {
      const mean = list.reduce((a, b) => a + b) / list.length;
      const spread = Math.sqrt(list.reduce((sum, each) => sum + (each - mean) ** 2, 0) / (list.length - 1));
      return list.map((each) => (each - mean) / (spread + 1e-4));
    };
    const sums = values.flatMap((group) => {
      const [a, b] = [0, 1].map((at) => standard(group.map((each) => each[at])));
      return a.map((each, at) => 2 * each - b[at]);
    });
    const batch = values.flatMap((group, exampleId) =>
      withColumns(
        group.map(([a, b]) => ({ a, b })),
        { exampleId },
      ),
    );
    const rubric = only([column("a", { weight: 2 }), column("b", { weight: -1 })], {
      combine: "sum",
      advantage: "gdpo",
    });
    const { advantages, results } = await rubric.score(batch);
    expect(advantages).toEqual(near(standard(sums)));
    expect(rubric.scoreGroups(results).advantages).toEqual(advantages);
    for (const path of Object.values(WHOLE_GROUPS))
      expect((await path(rubric, batch)).advantages).toEqual(advantages);
  });
});

describe("under gdpo", () => {
  it("a response whose failure has its own reward ranks last", async () => {
    const checks = [column("a", { weight: 3 }), column("b")];
    const batch = withColumns([
      { a: 1, b: 1 },
      { a: 0, b: 1 },
      { a: 1, b: "oops" },
    ]);
    const { advantages } = await only(checks, {
      combine: "sum",
      advantage: "gdpo",
      ownFaultReward: -5,
    }).score(batch);
    expect(advantages[2]).toBe(Math.min(...advantages));
  });
});

describe("passAtK", () => {
  it("gives two right of four ±1/12 at k = 2", () => {
    expect(computeAdvantages([1, 0, null, 1, 0], { advantage: { passAtK: 2 } })).toEqual(
      near([1 / 12, -1 / 12, 0, 1 / 12, -1 / 12]),
    );
  });

  it("is each member's share of the best of every k, less the mean", () => {
    const subsets = (from: number[], size: number): number[][] =>
      size === 0
        ? [[]]
        : from.flatMap((first, at) => subsets(from.slice(at + 1), size - 1).map((rest) => [first, ...rest]));
    const property = fc.property(
      fc.array(fc.integer({ min: -2, max: 3 }), { minLength: 1, maxLength: 7 }),
      fc.integer({ min: 1, max: 8 }),
      (rewards, k) => {
        const all = subsets([...rewards.keys()], Math.min(k, rewards.length));
        const shares = rewards.map(
          (_, member) =>
            all
              .filter((set) => set.includes(member))
              .reduce((sum, set) => sum + Math.max(...set.map((at) => rewards[at])), 0) / all.length,
        );
        const mean = shares.reduce((a, b) => a + b) / shares.length;
        expect(computeAdvantages(rewards, { advantage: { passAtK: k } })).toEqual(
          near(shares.map((share) => share - mean)),
        );
      },
    );
    fc.assert(property, { seed: 25, numRuns: 200 });
  });
});
