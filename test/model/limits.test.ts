import { describe, expect, it } from "vitest";
import { createRandom } from "../../src/random.js";
import { ask, batch, failures, pause, served } from "./support.js";

/** Answers after 20 ms, and at once with 429 where `refuses(busy)`. */
function limitedServer(refuses) {
  const state = { busy: 0, levels: [] };
  const reply = async () => {
    if (refuses(state.busy)) return { fault: "rate-limit" };
    state.levels.push(++state.busy);
    await pause(20);
    state.busy--;
    return "fine";
  };
  return { state, reply };
}

describe("under 429s", () => {
  it("concurrency falls to what the server takes, and rises again when it takes more", async () => {
    let capacity = 4;
    const { state, reply } = limitedServer((busy) => busy >= capacity);
    const { model, server } = await served({ reply });
    expect(failures(await batch(model, 200))).toBe(0);
    expect(server.requestCount).toBeLessThan(330);

    capacity = Infinity;
    await batch(model, 300);
    expect(Math.max(...state.levels)).toBeGreaterThan(24);
  });

  it("that come by chance, concurrency does not collapse", async () => {
    const random = createRandom(2);
    const { state, reply } = limitedServer(() => random() < 0.25);
    const { model } = await served({ reply });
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
