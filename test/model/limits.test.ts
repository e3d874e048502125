import { describe, expect, it } from "vitest";
import { openaiModel } from "../../src/model/index.js";
import { createRandom } from "../../src/random.js";
import { ask, batch, failures, pause, served } from "./support.js";

/** Answers after 10 ms, and at once with 429 where `refuses(busy)`. No socket blurs the count in flight. */
function limitedModel(refuses) {
  const state = { busy: 0, requests: 0, levels: [] };
  const fetch = async () => {
    state.requests++;
    if (refuses(state.busy)) return new Response("Slow down", { status: 429 });
    state.levels.push(++state.busy);
    await pause(10);
    state.busy--;
    return Response.json({ choices: [{ message: { content: "fine" } }] });
  };
  return {
    state,
    model: openaiModel({ baseURL: "https://judge.example/v1", model: "m", retryDelayMs: 2, fetch }),
  };
}

describe("under 429s", () => {
  it("concurrency falls to what the server takes, and rises again when it takes more", async () => {
    let capacity = 4;
    const { state, model } = limitedModel((busy) => busy >= capacity);
    expect(failures(await batch(model, 200))).toBe(0);
    expect(state.requests).toBeLessThan(330);

    capacity = Infinity;
    await batch(model, 300);
    expect(Math.max(...state.levels)).toBeGreaterThan(24);
  });

  it("that come by chance, concurrency does not collapse", async () => {
    const random = createRandom(2);
    const { state, model } = limitedModel(() => random() < 0.25);
    expect(failures(await batch(model, 1000))).toBe(0);
    expect(Math.max(...state.levels.slice(600))).toBeGreaterThan(16);
  });
});

describe("per-minute limits", () => {
  async function elapsed(mock, options) {
    const { model } = await served(mock, options);
    await model.chat(ask());
    const start = performance.now();
    expect(failures(await batch(model, 6, { limit: 1 }))).toBe(0);
    return performance.now() - start;
  }

  it("space requests", async () => {
    expect(await elapsed({}, { requestsPerMinute: 600 })).toBeGreaterThan(495);
  });

  it("space tokens, by the server's count", async () => {
    const reply = { content: "fine", usage: { promptTokens: 900, completionTokens: 100 } };
    expect(await elapsed({ reply }, { tokensPerMinute: 600_000 })).toBeGreaterThan(495);
  });

  it("let a waiting call abort", async () => {
    const { model, server } = await served({}, { requestsPerMinute: 0.01 });
    await model.chat(ask());
    await expect(model.chat(ask(), { signal: AbortSignal.timeout(20) })).rejects.toThrow(/timeout/);
    expect(server.requestCount).toBe(1);
  });
});

it("takes a slot for each attempt, and reports each reply that was paid for", async () => {
  const usage = { promptTokens: 7, completionTokens: 2, cachedPromptTokens: 5 };
  const replies = [
    { fault: "reset" },
    { content: "", finishReason: "abort", usage },
    { content: "ok", usage },
  ];
  const { model } = await served({ reply: ({ index }) => replies[index] });
  const events = [];
  const slot = (attempt) => attempt().finally(() => events.push("freed"));
  await model.chat(ask(), { slot, onUsage: (used) => events.push(used) });
  expect(events).toEqual(["freed", usage, "freed", usage, "freed"]);
});
