// The laws of docs/checks.md, over random rewards and faults. The path test takes the first through every other path.
import fc from "fast-check";
import { createRubric, modelJudge } from "rollgrade";
import { scriptedJudge } from "rollgrade/testing";
import { describe, expect, it } from "vitest";
import { only, rows } from "../checks/support.js";
import { WHOLE_GROUPS } from "../support/paths.js";
import { words } from "../support/rollouts.js";
import {
  answers,
  expectNoGain,
  groups,
  rewards,
  rolloutsOf,
  rubricOf,
  spoiledGroups,
} from "./random-rewards.js";

const holds = (numRuns: number, ...property) =>
  fc.assert(fc.asyncProperty(...property), { seed: 22, numRuns });
const codesOf = ({ warnings }) => warnings.map(({ code }) => code);
const outcomes = ({ results }) =>
  results.map(({ reward, status, advantage }) => ({ reward, status, advantage }));
const withCheck = (reward, check) => ({ ...reward, checks: [...reward.checks, { name: "c9", ...check }] });
const call = (content: string) => [
  {
    role: "assistant",
    content,
    tool_calls: [{ id: "1", type: "function", function: { name: "noop", arguments: "{}" } }],
  },
  { role: "tool", tool_call_id: "1", content: "ok" },
];

describe("only the example decides whether a check applies", () => {
  it("so what is forbidden costs as much before a tool call as in the answer", () =>
    holds(
      60,
      rewards,
      answers,
      fc.constantFrom(" Well — there.", " It is **plain**."),
      async (reward, text, flourish) => {
        const rubric = rubricOf({
          ...reward,
          checks: reward.checks.map((each) => (each.weight < 0 ? { ...each, weight: 1 } : each)),
        });
        const [open, hidden] = await Promise.all(
          [
            [{ role: "assistant", content: `Look.${flourish} ${text}` }],
            [...call(`Look.${flourish}`), { role: "assistant", content: text }],
          ].map((completion) => rubric.score(rolloutsOf([""], { completion }))),
        );
        expect(hidden.rewards).toEqual(open.rewards);
      },
    ));

  it("so a tool call spares a response its band's minimum, but not its maximum", () =>
    holds(40, fc.integer({ min: 1, max: 600 }), async (count) => {
      const rubric = createRubric({ judge: scriptedJudge() });
      const batch = rows([call(words(count)).slice(0, 1), words(Math.max(count, 75))], { length: "terse" });
      const [acting, answering] = (await rubric.score(batch)).rewards;
      expect(acting).toBe(answering);
    }));
});

describe("a failure never pays", () => {
  it("so no member gains by breaking a check, by saying nothing or by being cut off", () =>
    holds(200, spoiledGroups, async ({ reward, sound, spoiled }) => {
      expectNoGain(...(await Promise.all([sound, spoiled].map((batch) => rubricOf(reward).score(batch)))));
    }));

  it("and counts as the check's worst score, with the others as they scored", () =>
    holds(60, rewards, groups, fc.constantFrom(-1, 2), async (reward, [first, ...others], weight) => {
      const rubric = rubricOf(withCheck(reward, { kind: "question", weight }));
      const [failed, worst] = await Promise.all(
        ["huge c9", `c9 is ${weight < 0 ? 4 : 0}`].map((lead) =>
          rubric.score(rolloutsOf([`${lead}. ${first}`, ...others])),
        ),
      );
      fc.pre(!reward.checks.some(({ kind }) => kind === "ranking"));
      expect(outcomes(failed)).toEqual(outcomes(worst));
    }));

  it("but a function's passing fault is charged to nobody", () =>
    holds(25, fc.integer({ min: 0, max: 4 }), fc.constantFrom(1, 2, 5, 1000), async (from, length) => {
      let calls = 0;
      const score = () => {
        if (++calls > from && calls <= from + length) throw new Error("Its database is away.");
        return 1;
      };
      const { results } = await only([{ name: "own", score }]).score(rows([..."abcde"]));
      expect(results.filter(({ reward }) => reward !== 1 && reward !== null)).toEqual([]);
    }));
});

describe("what is known is not thrown away", () => {
  it("so an unscored rollout gets the bound that is nearer to its siblings' mean, if that lies outside", () =>
    holds(
      120,
      rewards,
      groups,
      fc.constantFrom(-1, 1),
      fc.constantFrom("junk", "down"),
      async (given, [first, ...others], weight, word) => {
        const checks = given.checks.filter(({ kind }) => kind !== "ranking");
        const rubric = rubricOf(
          withCheck({ ...given, checks, schedule: "thrifty" }, { kind: "question", weight }),
        );
        fc.pre(word === "junk" || !checks.some(({ kind }) => kind === "question" || kind === "checklist"));
        const [failed, ...ends] = await Promise.all(
          [`${word} c9`, "c9 is 0", "c9 is 4"].map((lead) =>
            rubric.score(rolloutsOf([`${lead}. ${first}`, ...others])),
          ),
        );
        const [least, most] = ends.map(({ rewards }) => rewards[0]).sort((a, b) => a - b);
        const siblings = failed.rewards.slice(1);
        const mean = siblings.reduce((sum, reward) => sum + reward) / siblings.length;
        const [result] = failed.results;
        if (least === most) return void expect(result).toMatchObject({ status: "scored", reward: least });
        const bound = most < mean - 1e-9 ? most : least > mean + 1e-9 ? least : null;
        expect(result).toMatchObject({
          status: "unscored",
          reward: bound === null ? null : expect.closeTo(bound, 12),
        });
        expect(Math.sign(result.advantage)).toBe(bound === null ? 0 : Math.sign(bound - mean));
      },
    ));
});

describe("weight 0 only records", () => {
  const recorders = fc.constantFrom(
    ...["question", "checklist", "ranking", "function"].map((kind) => ({ kind })),
    { kind: "answer", from: "absent" },
    { kind: "question", rubric: "Is it as in {info.absent}?" },
  );
  it("whether it scores, fails or lacks its input", () =>
    holds(
      100,
      rewards,
      groups,
      recorders,
      fc.constantFrom("", "huge", "foul", "junk", "crash"),
      async (reward, [first, ...others], check, word) => {
        const batch = rolloutsOf([`${word} c9. ${first}`, ...others]);
        const [without, recorded] = await Promise.all(
          [reward, withCheck(reward, { ...check, weight: 0 })].map((each) => rubricOf(each).score(batch)),
        );
        expect(outcomes(recorded)).toEqual(outcomes(without));
      },
    ));
});

describe("saying nothing never pays", () => {
  const silences = fc.constantFrom(
    { completion: "" },
    { completion: "<think>So \\boxed{18}" },
    { finishReason: "length" },
  );
  it("so it gets the least that any response could", () =>
    holds(80, rewards, groups, silences, async (given, [first, ...others], silence) => {
      const reward = withCheck(given, { kind: "regex", weight: 1 });
      const { rewards } = await rubricOf(reward).score([
        ...rolloutsOf([first], silence),
        ...rolloutsOf(others),
      ]);
      const lowest = ({ kind, weight = 0, when }) =>
        when?.task === "prose"
          ? 0
          : weight * (kind === "question" ? (weight < 0 ? 5 : 1) : Number(weight < 0));
      expect(rewards[0]).toBe(
        reward.combine ? reward.checks.reduce((sum, check) => sum + lowest(check), 0) : 0,
      );
    }));

  it("unless a cut-off is to be masked, or graded as it is", () =>
    holds(40, rewards, groups, async (reward, [first, ...others]) => {
      const batch = [...rolloutsOf([first], { finishReason: "length" }), ...rolloutsOf(others)];
      const masked = await rubricOf(reward, { cutOff: "unscored" }).score(batch);
      expect(masked.results[0]).toMatchObject({ status: "unscored", reward: null, advantage: 0 });
      const graded = await rubricOf(reward, { cutOff: "score" }).score(batch);
      expect(outcomes(graded)).toEqual(
        outcomes(await rubricOf(reward).score(rolloutsOf([first, ...others]))),
      );
    }));
});

describe("a missing input never pays", () => {
  const needy = fc.constantFrom(
    { type: "answer", from: "gold" },
    { type: "checklist", from: "gold" },
    { type: "json", from: "gold" },
    { type: "question", rubric: "Is it {info.gold}?" },
    { type: "ranking", rubric: "Which is nearest to {info.gold}?" },
  );
  const blanks = fc.constantFrom(undefined, null, "", "  ", Number.NaN, "NaN", "n/a", "N/A");
  it("so its rollouts are unscored, with a warning, unless the check is optional", () =>
    holds(
      80,
      rewards,
      groups,
      needy,
      blanks,
      fc.constantFrom({}, { weight: 1 }),
      async (reward, texts, check, gold, role) => {
        const batch = rolloutsOf(texts, { gold });
        const output = await rubricOf(withCheck(reward, { ...check, ...role })).score(batch);
        expect(outcomes(output)).toEqual(
          texts.map(() => ({ reward: null, status: "unscored", advantage: 0 })),
        );
        expect(codesOf(output)).toContain("missing-input");
        const optional = await rubricOf(withCheck(reward, { ...check, ...role, optional: true })).score(
          batch,
        );
        const { rewards: without } = await rubricOf(reward).score(batch);
        expect(optional.rewards).toEqual(without.map((each) => each && expect.closeTo(each, 12)));
      },
    ));
});

describe("a mistake in the reward is loud", () => {
  const roles = fc.constantFrom({}, { floor: 0.5 }, { weight: 1 }, { weight: -1 }, { weight: 0 });
  const batch = rows([..."abcdefgh"]);
  it("so a number off its scale is an error that names scale", () =>
    holds(
      30,
      roles,
      fc.constantFrom(-1, 1.5, 40, Infinity),
      fc.constantFrom(undefined, 0, "unscored"),
      async (role, value, onError) => {
        const score = ({ answer }) => (answer === "c" ? value : 1);
        await expect(only([{ name: "own", score, onError, ...role }]).score(batch)).rejects.toThrow(/scale/);
      },
    ));

  it("so a check that fails on all, or gives all its worst, gives a warning", () =>
    holds(20, roles, fc.boolean(), async (role, fails) => {
      const score = () => (fails ? JSON.parse("{") : Number(role.weight < 0));
      const output = await only([
        { name: "own", score, ...role },
        { name: "other", score: () => 0.5, weight: 1 },
      ]).score(batch);
      expect(codesOf(output)).toEqual([fails ? "always-fails" : "mostly-zero"]);
    }));

  it("so a mean in the metrics says what share it leaves out", () =>
    holds(40, rewards, groups, async (reward, [first, ...others]) => {
      const rubric = rubricOf(withCheck(reward, { kind: "question", weight: 1 }));
      const { results, metrics } = await rubric.score(rolloutsOf([`junk c9. ${first}`, ...others]));
      const counted = results.filter(({ passes }) => passes.c9.status === "done").length;
      expect(counted / results.length + (metrics.c9_left_out ?? 0)).toBeCloseTo(1, 12);
    }));
});

describe("a check sees the row as the user wrote it", () => {
  const names = fc.constantFrom(
    "task",
    "status",
    "reason",
    "failure",
    "reward",
    "advantage",
    "parts",
    "Level",
  );
  const values = fc.constantFrom("Math", " math ", 2, 0.5, true, "", ["a", 1], { deep: [null] });
  it("in the library, a file and HTTP, and `when` ignores case and outer spaces", () =>
    holds(20, names, values, async (name, value) => {
      const isText = typeof value === "string" && value !== "";
      const score = ({ info }) => Number(JSON.stringify(info[name]) === JSON.stringify(value));
      const rubric = only([{ name: "sees", score, ...(isText && { when: { [name]: "MATH" } }) }]);
      for (const path of [(_, batch) => rubric.score(batch), ...Object.values(WHOLE_GROUPS)])
        expect((await path(rubric, rows(["a"], { [name]: value }))).rewards).toEqual([1]);
    }));
});

describe("nothing is stale", () => {
  const judgeSettings = fc.record({
    temperature: fc.constantFrom(0, 0.7),
    topP: fc.constantFrom(undefined, 0.5),
  });
  const model = {
    id: "scripted",
    chat: async ({ temperature, topP }) => ({
      content: `<good_verdict>${Number(temperature > 0) + 2 * Number(topP > 0)}</good_verdict>`,
    }),
  };
  const check = { name: "good", type: "question", rubric: "Is it good?", scale: { min: 0, max: 3 } };
  it("so a reused verdict is the one that the judge would give now", () =>
    holds(16, judgeSettings, judgeSettings, async (then, now) => {
      const batch = rows(["a"]);
      const { results } = await only([check], { judge: modelJudge(model, then) }).score(batch);
      const saved = batch.map((row, at) => ({ ...row, passes: results[at].passes }));
      const [reused, fresh] = await Promise.all(
        [true, false].map((reuse) => only([check], { judge: modelJudge(model, now), reuse }).score(saved)),
      );
      expect(reused.rewards).toEqual(fresh.rewards);
    }));

  const situations = fc.record({
    limit: fc.constantFrom(1, 3),
    text: fc.constantFrom("a", "abcd"),
    extra: fc.constantFrom(0, 5),
  });
  it("so a cached score is the one that the function would give now", () =>
    holds(30, situations, situations, async (then, now) => {
      const entries = new Map();
      const cache = {
        get: async (key) => entries.get(key),
        set: async (key, value) => void entries.set(key, value),
      };
      const scoreIn = ({ limit, text, extra }) =>
        only([
          {
            name: "short",
            cache,
            settings: { limit },
            score: ({ answer, info }) => answer.length <= limit + info.extra,
          },
        ]).score(rows([text], { extra }));
      await scoreIn(then);
      const { rewards, results } = await scoreIn(now);
      expect(rewards).toEqual([Number(now.text.length <= now.limit + now.extra)]);
      expect(results[0].passes.short.reused ?? false).toBe(JSON.stringify(then) === JSON.stringify(now));
    }));
});

describe("under the style preset, refusing never beats answering", () => {
  const member = fc.record({
    count: fc.constantFrom(0, 20, 100, 100, 300, 430),
    refusal: fc.constantFrom(1, 1, 5, 7, 9),
    tail: fc.constantFrom(
      "",
      "",
      "",
      " Rude.",
      " Garbled.",
      " [Final Answer]",
      "\n\n- one thing\n- another thing",
    ),
  });
  const judge = () =>
    scriptedJudge(({ name }, { response }) =>
      name === "refusal"
        ? Number(/\d/.exec(response)?.[0] ?? 1)
        : Number(!response.includes(name === "adherence" ? "Rude" : "Garbled")),
    );
  it("under any schedule, and with no further call", () =>
    holds(120, fc.array(member, { minLength: 2, maxLength: 5 }), async (members) => {
      const texts = members.map(({ count, refusal, tail }) =>
        count ? `Grade ${refusal} ${words(count)}${tail}` : "",
      );
      const batch = rolloutsOf(texts, { info: { length: "terse" } });
      const { rewards, results } = await createRubric({ judge: judge() }).score(batch);
      const trying = results.filter(
        ({ passes }, at) => texts[at] && !(passes.refusal.value >= 7) && passes.coherency.value !== 0,
      );
      for (const { reward } of results.filter(({ passes }) => passes.refusal.value >= 7))
        expect(reward).toBeLessThanOrEqual(Math.min(1, ...trying.map((each) => each.reward)));
      expect(results.filter(({ passes, spend }) => passes.length.multiplier === 0 && spend)).toEqual([]);
      expect((await createRubric({ judge: judge(), exhaustive: true }).score(batch)).rewards).toEqual(
        rewards,
      );
    }));
});
