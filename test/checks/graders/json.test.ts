import { describe, expect, it } from "vitest";
import { z } from "zod";
import { jsonCheck } from "../../../src/checks/graders/json.js";
import { inputError, setUp } from "./support.js";

const scores = (options: object, ...answers: string[]) => {
  const grade = setUp(jsonCheck, options);
  return Promise.all(answers.map(async (answer) => (await grade(answer)).score));
};
const FENCED = '```json\n{"a": 1}\n```';

describe("the json check", () => {
  it("takes the whole answer, or one fenced block alone", async () => {
    expect(
      await scores({}, ' {"a": "```"}\n', "null", FENCED, "~~~\r\n[1]\r\n~~~\r\n", '\n\n    {"a": 1}'),
    ).toEqual([1, 1, 1, 1, 1]);
  });

  it.each([
    "",
    "{'a': 1}",
    '{"a": 1,}',
    '{"a": NaN}',
    "{} {}",
    `Here:\n${FENCED}`,
    `${FENCED}\n${FENCED}`,
    "```json\n{}",
    "```json and a note\n{}\n```",
  ])("gives %j nothing, with a reason", async (answer) => {
    expect(await setUp(jsonCheck)(answer)).toEqual({ score: 0, reason: expect.any(String) });
  });

  it("can allow text round the fence, or no fence", async () => {
    expect(await scores({ fence: "anywhere" }, `Here:\n${FENCED}\nDone.`, `${FENCED}\n${FENCED}`)).toEqual([
      1, 0,
    ]);
    expect(await scores({ fence: "never" }, "{}", FENCED)).toEqual([1, 0]);
  });

  it("says where the value departs from the schema", async () => {
    const grade = setUp(jsonCheck, { schema: z.toJSONSchema(z.strictObject({ mail: z.email() })) });
    expect((await grade('{"mail": "a@example.org"}')).score).toBe(1);
    expect((await grade('{"mail": 1}')).reason).toMatch("/mail must be string");
    expect((await grade('{"mail": "a@example.org", "b": 1}')).reason).toMatch("additional properties (b)");
  });

  const draft = (name: string) => ({ $schema: `http://json-schema.org/${name}/schema#` });
  it.each([
    [{ ...draft("draft-04"), id: "a", minimum: 1, exclusiveMinimum: true }, "2", "1"],
    [{ ...draft("draft-06"), const: 1 }, "1", "2"],
    [
      { ...draft("draft-07"), items: [{ $ref: "#/definitions/a" }], definitions: { a: { type: "null" } } },
      "[null]",
      "[1]",
    ],
    [
      { ...draft("draft/2019-09"), properties: { a: true }, unevaluatedProperties: false },
      '{"a":1}',
      '{"b":1}',
    ],
    [{ prefixItems: [{ type: "string" }] }, '["a", 1]', "[1]"],
    [{ items: [{ type: "string" }] }, '["a", 1]', "[1]"],
    [{ maximum: 1, exclusiveMaximum: true }, "0", "1"],
    [{ type: "string", nullable: true, format: "date", "x-note": 1 }, "null", '"2023-02-30"'],
    [{ multipleOf: 0.01 }, "1234567.89", "0.001"],
    [{ type: "number" }, "1e9", "1e999"],
    [{ required: ["constructor"] }, '{"constructor": 1}', "{}"],
    [{ $async: true, type: "string" }, '"a"', "1"],
    [{ items: [{ pattern: "^a\\-$" }, { pattern: "^(?=.*\\d)\\w+$" }] }, '["a-", "b1"]', '["a-", "a-"]'],
    [{ pattern: "^(a+)+$" }, '"aa"', `"${"a".repeat(99)}!"`],
    [{ items: { $ref: "#" } }, "[[[]]]", "[".repeat(100_000) + "]".repeat(100_000)],
  ])("follows %j", async (schema, fitting, other) => {
    expect(await scores({ schema }, fitting, other)).toEqual([1, 0]);
  });

  it("ranks last a value that takes too long to check", async () => {
    const branch = { type: "array", items: { $ref: "#" } };
    const grade = setUp(jsonCheck, { schema: { anyOf: [branch, branch] } });
    expect(await grade(`${"[".repeat(60)}1${"]".repeat(60)}`)).toMatchObject({
      status: "failed",
      failure: "context-overflow",
    });
  });

  it("takes the example's own schema, as an object or as text, and skips where there is none", async () => {
    const grade = setUp(jsonCheck, { from: "shape" });
    expect((await grade("1", { shape: { $id: "a", type: "number" } })).score).toBe(1);
    expect((await grade("1", { shape: '{"$id": "a", "type": "string"}' })).score).toBe(0);
    expect(await grade("1", { shape: null })).toEqual({
      status: "skipped",
      reason: "there is no info.shape",
    });
    expect((await setUp(jsonCheck, { from: "shape", schema: false })("1")).score).toBe(0);
    await expect(grade("1", { shape: "{" })).rejects.toMatchObject(
      inputError("info.shape", /not valid JSON/),
    );
    await expect(grade("1", { shape: 3 })).rejects.toMatchObject(inputError("info.shape", /JSON Schema/));
  });

  it.each([
    [{ type: "text" }, /\/type must/],
    [{ $ref: "#/$defs/absent" }, /can't resolve/],
    [{ pattern: "(" }, /unterminated group/],
    [{ name: "reply", schema: { type: "object" } }, /any value would fit/],
    [draft("draft-03"), /draft 03/],
  ])("refuses the schema %j at set-up", (schema, message) => {
    expect(() => setUp(jsonCheck, { schema })).toThrow(
      expect.objectContaining(inputError("schema", message)),
    );
  });
});
