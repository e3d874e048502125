import { describe, expect, it, vi } from "vitest";
import { formatFields, openaiModel } from "../../src/model/index.js";
import { ask, served } from "./support.js";

const sampling = { temperature: 0.8, minP: 0.05, topK: 40, maxTokens: 99, sample: 3 };
const completion = (extra = {}, choice = {}) => ({
  status: 200,
  body: { choices: [{ message: { content: "fine" }, ...choice }], ...extra },
});

/** Nothing is sent: the injected fetch answers. */
async function fieldsSent(options, fields = sampling) {
  const fetch = vi.fn(async () => Response.json(completion().body));
  await openaiModel({ baseURL: "https://judge.example/v1", model: "m", fetch, ...options }).chat(
    ask("", fields),
  );
  expect(fetch).toHaveBeenCalledOnce();
  const { model: _, messages: __, ...rest } = JSON.parse(fetch.mock.calls[0][1].body);
  return rest;
}

describe("each server gets the fields that it accepts", () => {
  const all = { temperature: 0.8, min_p: 0.05, top_k: 40, max_tokens: 99 };
  const openai = "https://api.openai.com/v1";
  it.each([
    [{}, all],
    [{ server: "vllm" }, all],
    [{ server: "sglang" }, all],
    [{ server: "llama.cpp" }, all],
    [{ baseURL: "http://judge.example:11434/v1" }, { temperature: 0.8, max_tokens: 99 }],
    [
      { baseURL: "https://openrouter.ai/api/v1" },
      { ...all, plugins: [{ id: "context-compression", enabled: false }] },
    ],
    [
      { baseURL: openai, model: "gpt-4.1" },
      { temperature: 0.8, max_completion_tokens: 99 },
    ],
    [{ baseURL: openai, model: "o4-mini" }, { max_completion_tokens: 99 }],
    [{ extraBody: { min_p: null, top_k: 1, extra: {} } }, { ...all, min_p: undefined, top_k: 1, extra: {} }],
  ])("%j", async (options, fields) => {
    expect(await fieldsSent(options)).toEqual(fields);
  });
});

describe("a field that the server refuses", () => {
  const refusing = (field, message) => ({
    reply: ({ body }) => (field in body ? { status: 400, body: { error: { message } } } : "fine"),
  });

  it.each([
    ["min_p", "Unrecognized request argument supplied: min_p"],
    [
      "min_p",
      "The min_p and logit_bias sampling parameters are not yet supported with speculative decoding.",
    ],
    ["temperature", "Unsupported value: 'temperature' does not support 0.8 with this model."],
    ["max_tokens", "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."],
  ])("is left out from then on: %s", async (field, message) => {
    const { model, server } = await served(refusing(field, message), { maxRetries: 0 });
    await model.chat(ask("One", sampling));
    await model.chat(ask("Two", sampling));
    const { body } = server.requests[2];
    expect(server.requestCount).toBe(3);
    expect(body.max_tokens ?? body.max_completion_tokens).toBe(99);
  });

  it("stops the job if the user put it in extraBody", async () => {
    const { model } = await served(refusing("min_p", "min_p is not supported"), { extraBody: { min_p: 1 } });
    await expect(model.chat(ask())).rejects.toMatchObject({
      kind: "setup",
      message: expect.stringContaining("does not take min_p"),
    });
  });

  it("is not dropped merely for a value out of range", async () => {
    const { model } = await served(refusing("temperature", "temperature must be at most 2"));
    await expect(model.chat(ask("", { temperature: 9 }))).rejects.toMatchObject({ kind: "rejected" });
  });
});

describe("the kind of server", () => {
  it.each([
    ["llama.cpp", completion({ timings: {} })],
    ["ollama", completion({ system_fingerprint: "fp_ollama" })],
    ["vllm", completion({ prompt_logprobs: null }, { stop_reason: null })],
    ["sglang", completion({}, { matched_stop: 2 })],
    ["generic", completion()],
  ])("is learnt from a reply: %s", async (kind, reply) => {
    const { model } = await served({ reply });
    await model.chat(ask());
    expect(await model.server()).toBe(kind);
  });

  it("is asked for only when a feature needs it", async () => {
    const get = vi.fn(() => ({ status: 200, body: { data: [{ owned_by: "sglang" }] } }));
    const { model, server } = await served({ get });
    await model.chat(ask("", { format: { jsonSchema: {} } }));
    expect(get).not.toHaveBeenCalled();
    await model.chat(ask("", { format: { regex: "a", jsonSchema: {} } }));
    expect(server.requests[1].body.regex).toBe("a");
  });
});

describe("an output format", () => {
  const jsonSchema = { type: "object", properties: { a: {} }, required: ["a"], additionalProperties: false };
  const format = { regex: "a", gbnf: 'root ::= "a"', jsonSchema };

  it("goes in the notation that the server takes", () => {
    expect(formatFields(format, "vllm")).toEqual({ structured_outputs: { regex: "a" } });
    expect(formatFields({ gbnf: format.gbnf }, "sglang")).toEqual({ ebnf: format.gbnf });
    expect(formatFields(format, "llama.cpp")).toEqual({ grammar: format.gbnf });
    expect(formatFields(format, "ollama").response_format.json_schema.schema).toBe(jsonSchema);
    expect(() => formatFields({ regex: "a" }, "ollama")).toThrow(/only a JSON Schema/);
  });

  it("is strict on OpenAI where OpenAI allows that", () => {
    const strict = (schema) =>
      formatFields({ jsonSchema: schema }, "openai").response_format.json_schema.strict;
    expect([strict(jsonSchema), strict({ ...jsonSchema, required: [] })]).toEqual([true, undefined]);
  });
});

describe("a reply", () => {
  it.each([
    { content: "answer", reasoning: "thought" },
    { content: "answer", reasoning_content: "thought" },
    {
      content: [
        { type: "thinking", text: "thought" },
        { type: "text", text: "answer" },
      ],
    },
  ])("keeps thinking out of the content: %j", async (message) => {
    const { model } = await served({ reply: completion({}, { message }) });
    expect((await model.chat(ask())).content).toBe("answer");
  });

  it.each([
    ["vllm", completion({ prompt_token_ids: [1, 2] }, { token_ids: [3] })],
    ["sglang", completion({}, { prompt_token_ids: [1, 2], response_token_ids: [3] })],
  ])("has the token ids of %s", async (kind, reply) => {
    const { model, server } = await served({ reply }, { server: kind });
    const { promptTokenIds, completionTokenIds } = await model.chat(ask("", { tokenIds: true }));
    expect([promptTokenIds, completionTokenIds]).toEqual([[1, 2], [3]]);
    expect(server.requests[0].body.return_token_ids).toBe(true);
  });

  it("has llama.cpp's token ids, from its own routes", async () => {
    const routes = {
      "/apply-template": { prompt: "<|user|>Hi" },
      "/tokenize": { tokens: [1, 2] },
      "/completion": {
        content: "Yo",
        tokens: [3],
        stop_type: "limit",
        tokens_evaluated: 2,
        tokens_predicted: 1,
      },
    };
    const reply = ({ path }) => ({ status: 200, body: routes[path] });
    const { model, server } = await served({ reply }, { server: "llama.cpp" });
    expect(await model.chat(ask("Hi", { tokenIds: true, maxTokens: 1 }))).toEqual({
      content: "Yo",
      finishReason: "length",
      usage: { promptTokens: 2, completionTokens: 1 },
      promptTokenIds: [1, 2],
      completionTokenIds: [3],
    });
    expect(server.requests[2].body).toMatchObject({ prompt: [1, 2], max_tokens: 1, return_tokens: true });
  });

  it("survives extras that a server writes oddly", async () => {
    const { model } = await served({
      reply: completion({ usage: { prompt_tokens: "?" } }, { logprobs: [] }),
    });
    expect(await model.chat(ask())).toEqual({ content: "fine" });
  });
});

describe("a prompt that the server cut without saying so", () => {
  const outcome = async (words, promptTokens, options) => {
    const reply = { content: "fine", usage: { promptTokens, completionTokens: 50 } };
    const { model } = await served({ reply }, options);
    return model.chat(ask("word ".repeat(words))).then(
      () => "whole",
      (error) => error.kind,
    );
  };

  it.each([
    [4000, 4096, { server: "ollama" }],
    [2100, 2050, { server: "ollama" }],
    [3000, 300, { server: "ollama" }],
    [2900, 3002, { server: "ollama", contextTokens: 6000 }],
    [2900, 2980, { server: "ollama", contextTokens: 3000 }],
    [9000, 7000, { server: "openrouter" }],
    [9000, 4096, {}],
    [2900, 3000, { contextTokens: 3000 }],
    [9000, 10, { contextTokens: 3000 }],
  ])("is an overflow: %i words seen as %i tokens, %j", async (words, tokens, options) => {
    expect(await outcome(words, tokens, options)).toBe("context-overflow");
  });

  it.each([
    [3000, 3100, { server: "ollama" }],
    [4000, 4096, { server: "ollama", contextTokens: 32_768 }],
    [4000, 4096, {}],
    [9000, 10, {}],
  ])("is not seen in %i words counted as %i tokens, %j", async (words, tokens, options) => {
    expect(await outcome(words, tokens, options)).toBe("whole");
  });
});

it("posts to other routes under the same retries", async () => {
  const reply = ({ index, path }) => (index === 0 ? { fault: "reset" } : { status: 200, body: { path } });
  const { model } = await served({ reply });
  expect(await model.post("../completion", {})).toEqual({ path: "/completion" });
  expect(await model.post("/completions", {})).toEqual({ path: "/v1/completions" });
});
