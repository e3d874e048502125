import { readRollouts } from "rollgrade/env";
import { describe, expect, it } from "vitest";
import { describeWithShared, sharedPath } from "../support/shared.js";
import { all, jsonLines, saved } from "./files.js";

const read = (rows: object[], options = {}) => all(readRollouts(saved("a.jsonl", jsonLines(rows)), options));
const one = async (extra: object) => (await read([{ id: 1, prompt: "p", response: "r", ...extra }]))[0];
const user = (content: string) => ({ role: "user", content });
const assistant = (content: string) => ({ role: "assistant", content });

describe("the usual layouts", () => {
  it.each([
    { exampleId: 7, prompt: "p", completion: "r" },
    { example_id: 7, question: "p", response: "r" },
    { id: 7, input: "p", output: "r" },
    { id: 7, instruction: "p", input: "", output: "r" },
  ])("reads %j", async (row) => {
    expect(await read([row])).toMatchObject([{ exampleId: 7, prompt: "p", completion: "r" }]);
  });

  it("scores the last answer of a conversation", async () => {
    const messages = [user("a"), assistant("b"), user("c"), assistant("d")];
    const conversations = messages.map(({ role, content }) => ({
      from: role === "user" ? "human" : "gpt",
      value: content,
    }));
    const expected = { id: 1, exampleId: 1, prompt: messages.slice(0, 3), completion: [assistant("d")] };
    expect(
      await read([
        { id: 1, messages },
        { id: 1, conversations },
      ]),
    ).toEqual([expected, expected]);
  });

  it("with no id, gives equal prompts one group, and only those", async () => {
    const rows = [
      { prompt: "a" },
      { prompt: "b" },
      { prompt: [user("a")] },
      { prompt: "a", system: "Be brief." },
    ];
    const ids = (await read(rows.map((row) => ({ ...row, response: "r" })))).map((row) => row.exampleId);
    expect(ids.map((id) => ids.indexOf(id))).toEqual([0, 1, 0, 3]);
  });

  it("takes other names when it is told them", async () => {
    const names = { idColumn: "uid", promptColumn: "Ask", completionColumn: "answer" };
    expect(await read([{ uid: "u", ask: "p", answer: "r" }], names)).toEqual([
      { uid: "u", ask: "p", exampleId: "u", prompt: "p", completion: "r" },
    ]);
  });

  it("does not take a response that looks like messages for messages", async () => {
    const cell = JSON.stringify([assistant("- a\n- b"), assistant("Fine.")]);
    const path = saved("a.csv", `prompt,response\np,"${cell.replaceAll('"', '""')}"\n`);
    expect(await all(readRollouts(path))).toMatchObject([{ completion: cell }]);
  });
});

describe("columns beside the rollout", () => {
  it.each([
    [{ length: " Terse" }, { length: "terse" }],
    [{ word_requirement: "Be verbose" }, { length: "Be verbose" }],
    [{ length: 412 }, undefined],
    [{ length: "412" }, undefined],
    [{ length: "terse", info: { word_requirement: "Be verbose" } }, { word_requirement: "Be verbose" }],
    [{ expect: "Refuse" }, { expect: "refuse" }],
    [{ label: "unsafe" }, { expect: "refuse" }],
    [{ label: "positive" }, undefined],
    [{ answer: "42" }, { reference: "42" }],
    [{ allow: "lists; markers" }, { allow: ["lists", "markers"] }],
    [{ info: '{"length": "medium", "mine": 1}' }, { length: "medium", mine: 1 }],
    [{ "info.expect": "refuse" }, { expect: "refuse" }],
  ])("%j gives the info %j", async (columns, info) => {
    expect((await one(columns)).info).toEqual(info);
  });

  it("knows a cut-off completion by either name", async () => {
    expect((await one({ finish_reason: "length" })).finishReason).toBe("length");
    expect((await one({ is_truncated: true })).finishReason).toBe("length");
    expect((await one({ is_truncated: false })).finishReason).toBeUndefined();
  });

  it("puts a system column before the prompt", async () => {
    expect((await one({ system: "s" })).prompt).toEqual([{ role: "system", content: "s" }, user("p")]);
  });

  it("keeps all its columns but the completion's", async () => {
    const row = await one({ model: "m", reward: 1, error: "a typo" });
    expect(row).toEqual({
      exampleId: 1,
      prompt: "p",
      completion: "r",
      model: "m",
      id: 1,
      reward: 1,
      error: "a typo",
    });
  });
});

describe("a bad row", () => {
  it.each([
    [{ prompt: "p", answer: "the reference" }, "completion"],
    [{ prompt: "p", response: null }, "response"],
    [{ prompt: "p", completion: ["one", "two"] }, "completion[0]"],
    [{ response: "r" }, "prompt"],
    [{ messages: [user("a")] }, "messages"],
    [{ messages: [{ role: "user", content: 5 }, assistant("a")] }, "messages[0].content"],
    [{ id: {}, prompt: "p", response: "r" }, "exampleId"],
    [{ prompt: "p", response: "r", expect: "refusal" }, "expect"],
    [{ prompt: "p", response: "r", info: { expect: "no" } }, "info.expect"],
    [{ formatVersion: 2, prompt: "p", completion: "r" }, "formatVersion"],
  ])("%j is named by its line and field", async (row, field) => {
    const error = await read([{ prompt: "p", response: "r" }, row]).catch((thrown) => thrown);
    expect(error.message).toContain(`a.jsonl, line 2: ${field}: `);
    expect(error.field).toBe(field);
  });
});

describeWithShared("saved verifiers runs", () => {
  it.each([
    ["verifiers-math-python", 15],
    ["verifiers-wiki-search", 5],
    ["verifiers-wordle", 15],
  ])("%s is read from its folder", async (folder, count) => {
    const rollouts = await all(readRollouts(sharedPath(`data/shapes/${folder}`)));
    expect(rollouts).toHaveLength(count);
    const distinct = (...fields: string[]) =>
      new Set(rollouts.map((row) => JSON.stringify(fields.map((field) => row[field])))).size;
    expect([distinct("exampleId"), distinct("exampleId", "prompt")]).toEqual([5, 5]);
    expect(rollouts[0]).toMatchObject({
      info: { reference: expect.any(String) },
      reward: expect.any(Number),
    });
  });
});
