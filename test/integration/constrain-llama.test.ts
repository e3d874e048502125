import { Ajv } from "ajv";
import { compile, type Grammar, toGbnf, toRequestFields } from "rollgrade/constrain";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { z } from "zod";
import { type LlamaServer, startLlama } from "../../scripts/llama.js";
import { PERSON_LARK, PERSON_SCHEMA, PHONE } from "../constrain/examples.js";
import { BYTES } from "../constrain/support.js";

describe("exported GBNF on llama.cpp with SmolLM2-135M-Instruct", () => {
  let server: LlamaServer;
  beforeAll(async () => {
    server = await startLlama({ model: "135m" });
  });
  afterAll(() => server?.stop());

  async function post(path: string, body: object) {
    const response = await fetch(new URL(path, server.baseURL), {
      method: "POST",
      // The server may close an idle connection while a large grammar is being compiled here.
      headers: { connection: "close" },
      body: JSON.stringify({ seed: 1, temperature: 0, ...body }),
    });
    expect(response.status, JSON.stringify(body)).toBe(200);
    return response.json();
  }

  async function answer(content: string, grammar: Grammar) {
    const body = {
      messages: [{ role: "user", content }],
      max_tokens: 100,
      ...toRequestFields(grammar, "llama.cpp"),
    };
    return (await post("/v1/chat/completions", body)).choices[0].message.content;
  }

  /** A few tokens from the route that refuses a grammar which it cannot parse; the chat route may ignore it. */
  const opening = async (grammar: Grammar) =>
    (await post("/completion", { prompt: "Data:", n_predict: 12, grammar: toGbnf(grammar) })).content;

  it("gives a phone number", async () => {
    expect(await answer("Make up a phone number.", { regex: PHONE })).toMatch(new RegExp(`^${PHONE}$`));
  });

  it.each<Grammar>([{ lark: PERSON_LARK }, { jsonSchema: PERSON_SCHEMA, maxWhitespace: 1 }])(
    "gives a person as JSON (%#)",
    async (grammar) => {
      const text = await answer("As JSON: Ana, 31 years old, 1.7 m tall, lives in Porto.", grammar);
      expect(new Ajv().validate(PERSON_SCHEMA, JSON.parse(text)), text).toBe(true);
    },
  );

  it.each<Grammar>([
    { regex: String.raw`[\]^-]"\\😀[а-я]{2}` },
    { regex: "([a-z]{1,300} ){2,300}" },
    { regex: "x{2500,12000}" },
    { regex: "(a?b?)*c" },
    { lark: 'start: start "+" term | term\nterm: term "*" INT | INT\n%import common.INT\n%ignore " "' },
    {
      lark: 'start: sign list "."\nlist: more "a" | "b"\nmore: sign list ","\nsign: | never\nnever: "-" never',
    },
    {
      jsonSchema: z.object({
        id: z.int().min(5),
        mail: z.email().max(60),
        note: z.string().max(5000),
        rest: z.json(),
      }),
    },
  ])("keeps to escapes, large counts, empty repeats and left recursion (%#)", async (grammar) => {
    const matcher = compile(grammar, BYTES).matcher();
    const text = await opening(grammar);
    expect(text).not.toBe("");
    expect([...Buffer.from(text)].every(matcher.accept), text).toBe(true);
  });
});
