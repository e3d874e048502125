import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createRubric } from "rollgrade";
import { RewardTestError, scriptedJudge, testReward } from "rollgrade/testing";
import { describe, expect, it } from "vitest";
import { scratchFolder } from "../support/cli.js";

const rubric = createRubric({
  preset: "none",
  checks: [
    { name: "right", type: "answer", weight: 3 },
    { name: "givesReason", type: "regex", pattern: "because", weight: 1 },
  ],
});
const sum = { prompt: "7 + 5?", reference: "12" };
const user = { role: "user", content: sum.prompt };
const said = (content) => ({ role: "assistant", content });
const failureOf = (cases, options = {}) =>
  testReward(cases, { rubric, ...options }).then(
    () => undefined,
    (error) => error,
  );

describe("testReward", () => {
  it("passes a reward that keeps to its cases", async () => {
    const cases = [
      { ...sum, chosen: "12", rejected: "13" },
      { ...sum, chosen: "12", rejected: "It is 12.", allowTie: true },
      { ...sum, completion: "12", wants: { min: 0.75, max: 0.75 } },
    ];
    expect(await testReward(cases, { rubric })).toEqual({ cases: 3, failures: [] });
  });

  it("throws with each failure and the checks behind it", async () => {
    const error = await failureOf([
      { ...sum, chosen: "12", rejected: "Just because. It is 12." },
      { ...sum, chosen: "12", rejected: "It is 12." },
      { ...sum, completion: "because", wants: { max: 0.1 } },
      { ...sum, completion: "13", wants: { min: 0.1 } },
      { ...sum, completion: "12", wants: { min: 0.1 } },
    ]);
    expect(error).toBeInstanceOf(RewardTestError);
    expect(error.message).toMatch(/^4 of 5 cases failed.\n\ncases\[0\]: chosen earns 0.75 and rejected 1,/);
    const [first, , third] = error.result.failures.map(({ message }) => message);
    expect(first).toMatch(/givesReason: chosen 0.*, rejected 1/);
    expect(first).not.toContain("right:");
    expect(third).toMatch(/earns 0.25, and must earn at most 0.1.*right: 0.*givesReason: 1/s);
  });

  it.each([
    ["messages beside a prompt", (text) => [said(text)], { prompt: [user] }],
    ["whole conversations", (text) => [user, said(text)], {}],
    [
      "whole conversations beside a prompt",
      (text) => [user, said(text)],
      { prompt: sum.prompt, messages: [user, said("12")] },
    ],
    [
      "transcripts in one text",
      (text) => `\n\nHuman: Hi\n\nAssistant: Hello\n\nHuman: 7 + 5?\n\nAssistant: ${text}`,
      {},
    ],
    [
      "ShareGPT turns",
      (value) => ({ from: "gpt", value }),
      { conversations: [{ from: "human", value: sum.prompt }] },
    ],
    ["a question and a system prompt", (text) => text, { system: "Add.", question: sum.prompt }],
  ])("reads a pair of %s", async (_, side, columns) => {
    const pair = (chosen, rejected) => [
      { ...columns, reference: "12", chosen: side(chosen), rejected: side(rejected) },
    ];
    expect(await failureOf(pair("12", "13"))).toBeUndefined();
    expect((await failureOf(pair("13", "12"))).message).toContain('chosen "13"');
  });

  it("reads OpenAI's preference format", async () => {
    const pair = {
      input: { messages: [user] },
      preferred_output: [said("12")],
      non_preferred_output: [said("13")],
    };
    expect(await failureOf([{ ...pair, reference: "12" }])).toBeUndefined();
  });

  it("reads a table with both kinds of case, and names the line that fails", async () => {
    const file = join(scratchFolder(), "cases.csv");
    writeFileSync(
      file,
      'prompt,reference,chosen,rejected,completion,wants.max\n7 + 5?,12,12,13,,\n7 + 5?,12,,,because,"0,1"\n',
    );
    expect((await failureOf(file)).result).toMatchObject({
      cases: 2,
      failures: [{ where: expect.stringMatching(/cases.csv, (line|row) 3/) }],
    });
  });

  it("shows a check neither side of a pair, nor the bounds", async () => {
    const seen: string[] = [];
    const look = ({ info }) => Number(seen.push(...Object.keys(info)) > 0);
    const cases = [
      { ...sum, topic: "sums", chosen: "a", rejected: "b", allowTie: true },
      { ...sum, completion: "a", wants: { min: 1 } },
    ];
    await testReward(cases, {
      rubric: createRubric({ preset: "none", checks: [{ name: "look", score: look }] }),
    });
    expect(seen).toContain("topic");
    expect(seen.filter((name) => /chosen|rejected|wants|allowTie/.test(name))).toEqual([]);
  });

  it("fails a case that could not be scored, whatever is filled in", async () => {
    const judge = scriptedJudge(() => ({ status: "failed", reason: "No route to the judge." }));
    const checks = [{ name: "good", type: "question" as const, rubric: "Is it good?" }];
    const down = createRubric({ preset: "none", checks, judge, onUnscored: 0 });
    const error = await failureOf([{ ...sum, completion: "13", wants: { max: 0 } }], { rubric: down });
    expect(error.message).toMatch(/could not be scored.*No route/);
  });

  it.each([
    [[], /no cases/],
    [[{ ...sum, completion: "12" }], /cases\[0\].*needs chosen and rejected, or a completion and wants/],
    [[{ ...sum, chosen: "12" }], /needs chosen and rejected/],
    [[{ ...sum, completion: "12", wants: {} }], /wants.*a min, a max or both/],
    [[{ ...sum, completion: "12", wants: { most: 1 } }], /most/],
    [[{ ...sum, completion: "12", wants: { min: 1, max: 0 } }], /min is above its max/],
    [[{ chosen: "12", rejected: "13" }], /prompt: missing/],
  ])("names the fault in %j", async (cases, message) => {
    expect(await failureOf(cases)).toMatchObject({ message: expect.stringMatching(message) });
  });
});
