import pLimit from "p-limit";
import { onTestFinished } from "vitest";
import { type ChatModel, type OpenaiModelOptions, openaiModel } from "../../src/model/index.js";
import { type MockServerOptions, startMockServer } from "../../src/testing/mock-server.js";

export const ask = (content = "Hello", fields = {}) => ({ messages: [{ role: "user", content }], ...fields });

export const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

export async function mockServer(options: MockServerOptions = {}) {
  const server = await startMockServer(options);
  onTestFinished(() => server.close());
  return server;
}

/** A mock server, and a model on it that backs off only briefly. */
export async function served(mock: MockServerOptions = {}, options: Partial<OpenaiModelOptions> = {}) {
  const server = await mockServer(mock);
  return { server, model: openaiModel({ baseURL: server.baseURL, model: "m", retryDelayMs: 2, ...options }) };
}

/** Makes `count` different calls under one limit, and gives "ok" or the kind of failure for each. */
export function batch(
  model: ChatModel,
  count: number,
  { limit = 32, label = "call", signal = undefined } = {},
) {
  const slot = pLimit(limit);
  return Promise.all(
    Array.from({ length: count }, (_, index) =>
      model.chat(ask(`${label} ${index}`), { slot, signal }).then(
        () => "ok",
        (error) => error.kind ?? error.name,
      ),
    ),
  );
}

export const failures = (outcomes: string[]) => outcomes.filter((outcome) => outcome !== "ok").length;
