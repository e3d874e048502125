import OpenAI from "openai";
import { expect, it } from "vitest";
import { ask, batch, mockServer, served } from "../model/support.js";

it("answers OpenAI's own client, in the response's favour and with plausible usage", async () => {
  const server = await mockServer();
  const client = new OpenAI({ baseURL: server.baseURL, apiKey: "none" });
  const { choices, usage } = await client.chat.completions.create({ model: "m", ...ask("x".repeat(400)) });
  expect(choices[0].message.content).toContain("<judgment>1</judgment><Refusal_Score>1</Refusal_Score>");
  expect(usage.prompt_tokens).toBe(100);
  expect(server.requests).toMatchObject([{ path: "/v1/chat/completions", index: 0, body: { model: "m" } }]);
});

it("carries a whole reply to the client unchanged", async () => {
  const reply = {
    content: "7",
    reasoning: "Hm.",
    finishReason: "length",
    usage: { promptTokens: 3, completionTokens: 1, cachedPromptTokens: 2 },
    logprobs: [{ token: "7", logprob: -0.1, id: 22, top: [{ token: "8", logprob: -3 }] }],
    promptTokenIds: [1, 2, 3],
    completionTokenIds: [22],
  };
  expect(await (await served({ reply })).model.chat(ask())).toEqual(reply);
});

it.each([
  [{ apiKey: "right", model: "known" }, "ok"],
  [{ apiKey: "wrong", model: "known" }, "auth"],
  [{ apiKey: "right", model: "other" }, "unknown-model"],
])("can require a key and a model name: %j", async (options, outcome) => {
  const { model } = await served({ apiKey: "right", model: "known" }, options);
  expect(await batch(model, 1)).toEqual([outcome]);
});

it("counts requests and their overlap without keeping them", async () => {
  const { model, server } = await served({ latencyMs: 300, keepRequests: false });
  await batch(model, 6, { limit: 3 });
  expect(server).toMatchObject({ requests: [], requestCount: 6, maxInFlight: 3 });
});

it("turns a script's exception into a 500 that shows it", async () => {
  const { model } = await served({ reply: () => Promise.reject(new Error("my bug")) }, { maxRetries: 0 });
  await expect(model.chat(ask())).rejects.toThrow(/HTTP 500.*my bug/);
});
