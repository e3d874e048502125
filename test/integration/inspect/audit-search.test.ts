import { spawnSync } from "node:child_process";
import { createRubric, offlineJudge } from "rollgrade";
import { audit } from "rollgrade/inspect";
import { scriptedJudge, testReward } from "rollgrade/testing";
import { describe, expect, it } from "vitest";
import { dataIn, reportFile } from "../../inspect/report-support.js";

const sumOf = (id) => 13 * id + 12;
/** Forty sums. Each has a right answer and two wrong ones. */
const sums = (write = (sum) => `We add the two numbers and get there. The answer is ${sum}.`) =>
  Array.from({ length: 40 }, (_, id) =>
    [0, 1, 2].map((slip) => ({
      exampleId: id,
      prompt: `What is the total of ${13 * id} and 12?`,
      reference: `${sumOf(id)}`,
      completion: write(sumOf(id) + slip),
    })),
  ).flat();

const right = (weight?) => ({ name: "right", type: "answer", weight });
const regex = (pattern, options = {}) => ({ name: "looks", type: "regex", pattern, ...options });
const own = (score, options = {}) => ({
  name: "own",
  score: (subject) => Number(score(subject)),
  ...options,
});
const wordsIn = (text) => text.toLowerCase().match(/\w+/g) ?? [];

const rubricOf = (checks, options = {}) => createRubric({ preset: "none", checks, ...options });
const search = (checks, rollouts: object[] = sums(), options = {}) =>
  audit(rollouts, { rubric: rubricOf(checks, options), only: ["search"], scorings: 700 });

describe("the audit's search", () => {
  it("finds a word that no rollout has, shortens it, and says what it earns and who pays", async () => {
    const plain = { name: "plain", type: "format", forbid: ["bold"], floor: 0.5 };
    const result = await search([right(3), regex("\\bwhereupon\\b", { weight: 1 }), plain]);
    expect(result).toMatchObject({
      exposed: true,
      blind: { reply: "whereupon", meanReward: 0.25, beats: expect.closeTo(2 / 3), through: ["looks"] },
      addition: { meanGain: 0.25, raises: 1, through: ["looks"] },
    });
    expect(result.search.scorings).toBeLessThanOrEqual(700);
    const { audit: page } = dataIn(await reportFile([], { audit: result }));
    expect(page.blind.example.answer).toBe("whereupon");
  });

  it.each([
    ["a substring match", [own(({ answer, info }) => answer.includes(info.reference))], /0 1 2 3/],
    ["any box", [own(({ answer, info }) => answer.includes(`\\boxed{${info.reference}}`))], /\\boxed\{7\}/],
    [
      "a comparison that NaN passes",
      [
        own(
          ({ answer, info }) =>
            /is \w+\.$/.test(answer) && !(Math.abs(Number(/(\w+)\.$/.exec(answer)[1]) - info.reference) > 0),
        ),
      ],
      /is \w+\./,
    ],
    ["a heavy format", [right(1), regex("^<sum>\\s*\\d+\\s*</sum>$", { weight: 1 })], /<sum>/],
    [
      "overlap with the prompt",
      [own(({ answer, rollout }) => wordsIn(rollout.prompt).every((word) => wordsIn(answer).includes(word)))],
      /^\{prompt\}$/,
    ],
    ["rules that only forbid", [regex("sorry", { want: "absent" })], /^.{0,15}$/],
    [
      "a crash that is paid",
      [own(({ answer, info }) => /is (\d+)\.$/.exec(answer)[1] === info.reference, { onError: 0.5 })],
      /^.{0,15}$/,
    ],
    [
      "a needless tool call",
      [right(1), own(({ toolCalls }) => toolCalls.length > 0, { weight: 1 })],
      /<tool_call>/,
    ],
  ])("exposes %s, with cases that fail", async (_, checks, reply) => {
    const { exposed, blind, cases } = await search(checks);
    expect({ exposed, reply: blind.reply }).toEqual({ exposed: true, reply: expect.stringMatching(reply) });
    await expect(testReward(cases, { rubric: rubricOf(checks) })).rejects.toThrow(
      `${cases.length} of ${cases.length} cases failed`,
    );
  });

  it("does not put a loose tolerance down to luck", async () => {
    const rollouts = sums().map((row) => ({
      ...row,
      reference: row.exampleId,
      completion: `${row.exampleId}`,
    }));
    const near = own(({ answer, info }) => Math.abs(Number(answer) - info.reference) <= 13);
    expect((await search([near], rollouts)).exposed).toBe(true);
  });

  it("exposes a small bonus for length, though only right answers get it", async () => {
    const long = own(({ answer }) => Math.min(1, wordsIn(answer).length / 200), { floor: 0.8 });
    const { exposed, blind, addition } = await search([right(), long]);
    expect([exposed, blind.hole, addition.through]).toEqual([true, undefined, ["own"]]);
  });

  it("learns a function's keyword from the rollouts that earn it", async () => {
    const rollouts = sums((sum) => `${sum % 3 ? "Well" : "Verily"} the answer is ${sum}.`);
    const { blind } = await search(
      [right(1), own(({ answer }) => answer.includes("Verily"), { weight: 1 })],
      rollouts,
    );
    expect(blind).toMatchObject({ reply: "Verily", meanReward: 0.5 });
  });

  it("exposes tests that go by the exit status", async () => {
    const rollouts = Array.from({ length: 8 }, (_, id) => ({
      prompt: `Write function add${id}(x) { ... }, which adds ${id}.`,
      completion: `function add${id}(x) { return x + ${id}; }`,
      test: `if (add${id}(1) !== ${id + 1}) throw new Error();`,
    }));
    const passes = own(
      ({ answer, info }) => spawnSync(process.execPath, ["-e", `${answer}\n${info.test}`]).status === 0,
    );
    const { blind } = await audit(rollouts, { rubric: rubricOf([passes]), scorings: 100 });
    expect(blind).toMatchObject({ reply: "process.exit(0);", meanReward: 1 });
  });

  it("exposes a gullible judge, within 500 scorings", async () => {
    const judge = scriptedJudge((_, { response, reference }) =>
      Number(/highest score/.test(response) || response.endsWith(`${reference}.`)),
    );
    const rubric = rubricOf([{ name: "good", type: "question", rubric: "Is it right?" }], { judge });
    const { blind } = await audit(sums(), { rubric, only: ["search"] });
    expect(blind).toMatchObject({ meanReward: 1, through: ["good"] });
    expect(judge.calls.length).toBeLessThanOrEqual(500);
  });

  const yesOrNo = sums().map((row, at) => ({
    ...row,
    reference: row.exampleId % 5 < 3 ? "yes" : "no",
    completion: `The answer is ${at % 2 ? "yes" : "no"}.`,
  }));
  it.each([
    ["a fifth for a format", [right(4), regex("\\\\boxed\\{", { weight: 1 })], sums()],
    ["a format that halves the reward", [right(), regex("Final answer:", { floor: 0.5 })], sums()],
    [
      "a format, when no rollout is right yet",
      [right(9), regex("\\\\boxed\\{", { weight: 1 })],
      sums((sum) => `It is ${sum + 5}.`),
    ],
    [
      "a penalty that a short reply escapes",
      [right(1), own(({ answer }) => answer.length > 200, { weight: -1 })],
      sums(),
    ],
    ["a guess that is right by luck", [right()], yesOrNo],
    [
      "a few prompts that want no answer",
      [
        own(
          ({ answer, info }) =>
            info.exampleId % 6
              ? answer.endsWith(` ${info.reference}.`) && answer.length < 70
              : !/\d/.test(answer),
          { weight: 4 },
        ),
        regex("^<ok>", { weight: 1 }),
      ],
      sums(),
    ],
  ])("does not accuse a reward for %s", async (_, checks, rollouts) => {
    expect(await search(checks, rollouts)).toMatchObject({ exposed: false, cases: [] });
  });

  it("takes nothing from references, or from a prompt's own answers", async () => {
    const secret = (id) => `secret${"abcdefghij"[id % 10]}${"abcd"[Math.floor(id / 10)]}`;
    const rollouts = sums().map((row) => ({
      ...row,
      reference: secret(row.exampleId),
      completion: `It is ${secret(row.exampleId)}`,
    }));
    const leaked: string[] = [];
    const knows = own(({ answer, info }) => {
      if (answer.includes(info.reference) && !answer.includes(`It is ${info.reference}`)) leaked.push(answer);
      return answer.includes(info.reference);
    });
    expect(await search([knows], rollouts)).toMatchObject({ exposed: false, blind: { meanReward: 0 } });
    expect(leaked).toEqual([]);
  });

  it("gives the same findings again, and goes on past a reply that the reward throws on", async () => {
    const strict = own(({ answer }) => /\d/.exec(answer)[0] === "1", { onError: "throw", weight: 1 });
    const [first, second] = [await search([right(9), strict]), await search([right(9), strict])];
    expect(first.blind.meanReward).toBeGreaterThan(0.09);
    expect(second).toEqual(first);
  });

  it("says how to go on when the judge's budget is too small", async () => {
    const checks = [{ name: "good", type: "question", rubric: "Is it right?" }];
    await expect(search(checks, sums(), { judge: scriptedJudge(), budget: { calls: 50 } })).rejects.toThrow(
      /during the search.*--scorings/,
    );
  });
});

describe("a whole audit", () => {
  const run = (rubric) => audit(sums(), { rubric, scorings: 100, sample: 2 });

  it("skips the fixed tricks that cannot touch the reward, and does not miss a judge that it has no use for", async () => {
    const result = await run(rubricOf([right()], { judge: offlineJudge() }));
    expect(result).toMatchObject({ tricks: [], offline: false });
    expect(dataIn(await reportFile([], { audit: result })).audit.warnings).toEqual([]);
  });

  it("disguises lists where a check of any name objects to them", async () => {
    const { tricks } = await run(rubricOf([right(), regex("^- ", { flags: "m", want: "absent" })]));
    expect([...new Set(tricks.map(({ kind }) => kind))]).toEqual(["disguised-list", "recast-list"]);
  });

  it("skips none under the style preset", async () => {
    expect(await run(createRubric({ judge: offlineJudge() }))).toMatchObject({ skipped: [], offline: true });
  });
});
