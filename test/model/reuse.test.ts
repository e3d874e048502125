import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { ModelError, openaiModel, withCache, withMerging } from "../../src/model/index.js";
import { mockServer, only, rows } from "../checks/support.js";
import { ROOT, scratchFolder } from "../support/cli.js";
import { ask, served } from "./support.js";

const fixed = (reply = { content: "fine" }, id = "m") => ({ id, chat: vi.fn(async () => reply) });
const filesIn = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));

describe("merging", () => {
  it("pays once for identical calls in flight, and again afterwards", async () => {
    const { model, server } = await served();
    const [merged, onUsage] = [withMerging(model), vi.fn()];
    const requests = [ask(), ask(), ask("Hello", { sample: 1 })];
    const replies = await Promise.all(requests.map((request) => merged.chat(request, { onUsage })));
    expect(replies.map((reply) => reply.reused)).toEqual([undefined, true, undefined]);
    expect(onUsage).toHaveBeenCalledTimes(2);
    await merged.chat(ask(), {});
    expect(server.requestCount).toBe(3);
  });

  it.each([0, 1])("serves the others when caller %i aborts", async (quitter) => {
    const merged = withMerging((await served({ reply: "fine" })).model);
    const controllers = [0, 1, 2].map(() => new AbortController());
    const calls = controllers.map(({ signal }) => merged.chat(ask(), { signal }));
    controllers[quitter].abort();
    const results = await Promise.allSettled(calls);
    expect(results.map((result) => result.status === "rejected")).toEqual(
      [0, 1, 2].map((at) => at === quitter),
    );
  });

  it("shares the server's failure, but not a caller's spent budget", async () => {
    const { model, server } = await served({ reply: { fault: "context-overflow" } });
    const merged = withMerging(model);
    const slot = () => Promise.reject(new ModelError("budget", "Spent."));
    const kinds = [{ slot }, {}, {}].map((context) =>
      merged.chat(ask(), context).catch((error) => error.kind),
    );
    expect(await Promise.all(kinds)).toEqual(["budget", "context-overflow", "context-overflow"]);
    expect(server.requestCount).toBe(1);
  });
});

describe("the cache", () => {
  it("answers a second run with no call, slot or usage", async () => {
    const [folder, { model, server }] = [join(scratchFolder(), "new"), await served()];
    const first = await withCache(model, folder).chat({ temperature: 0, ...ask() }, {});
    const context = { slot: vi.fn(), onUsage: vi.fn() };
    const second = await withCache(model, folder).chat(ask("Hello", { temperature: 0 }), context);
    expect(second).toEqual({ ...first, reused: true });
    expect([server.requestCount, context.slot.mock.calls, context.onUsage.mock.calls]).toEqual([1, [], []]);
  });

  it("is keyed on the model and on every field of the request", async () => {
    const [folder, a, b] = [scratchFolder(), fixed(), fixed(undefined, "other")];
    const requests = [
      ask(),
      ask("Hello "),
      ask("Hello", { sample: 1 }),
      ask("Hello", { extraBody: { a: 1 } }),
    ];
    for (const request of requests) await withCache(a, folder).chat(request, {});
    await withCache(b, folder).chat(ask(), {});
    expect([a.chat.mock.calls.length, b.chat.mock.calls.length]).toEqual([4, 1]);
  });

  it("tells models apart by what decides their replies, and by nothing else", () => {
    const id = (options) => openaiModel({ baseURL: "https://a.example/v1", model: "m", ...options }).id;
    const others = [{}, { model: "n" }, { baseURL: "https://b.example/v1" }, { extraBody: { a: 1 } }];
    expect(new Set(others.map(id)).size).toBe(4);
    expect(id({ apiKey: "key", timeoutMs: 1, baseURL: "https://a.example/v1/" })).toBe(id({}));
    expect(id({ id: "judge", baseURL: "https://b.example/v1" })).toBe(id({ id: "judge" }));
  });

  it.each([
    { content: null },
    { content: " " },
    { content: "half", finishReason: "length" },
    { content: "no" },
  ])("does not store %j", async (reply) => {
    const folder = scratchFolder();
    await withCache(fixed(reply), folder).chat(ask(), { accept: ({ content }) => content !== "no" });
    expect(filesIn(folder)).toEqual([]);
  });

  it.each([() => "", (text) => text.slice(0, -9), () => "null", (text) => text.replace('"fine"', "7")])(
    "takes a damaged entry for a miss, and mends it (%#)",
    async (damage) => {
      const [folder, model] = [scratchFolder(), fixed()];
      const cached = withCache(model, folder);
      await cached.chat(ask(), {});
      const [file] = filesIn(folder);
      writeFileSync(file, damage(readFileSync(file, "utf8")));
      expect(await cached.chat(ask(), {})).toEqual({ content: "fine" });
      expect(await cached.chat(ask(), {})).toEqual({ content: "fine", reused: true });
    },
  );

  it("ends with one whole entry when many write it at once", async () => {
    const folder = scratchFolder();
    const writers = Array.from({ length: 20 }, (_, at) => fixed({ content: "x".repeat(1 + at * 9999) }));
    await Promise.all(writers.map((model) => withCache(model, folder).chat(ask(), {})));
    expect(filesIn(folder)).toHaveLength(1);
    expect((await withCache(fixed(), folder).chat(ask(), {})).reused).toBe(true);
  });

  it("warns once and goes on when its store fails", async () => {
    const warning = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
    const fail = () => Promise.reject(new Error("disk full"));
    expect(await withCache(fixed(), { get: fail, set: fail }).chat(ask(), {})).toEqual({ content: "fine" });
    expect(warning).toHaveBeenCalledExactlyOnceWith(expect.stringContaining("disk full"));
    warning.mockRestore();
  });

  it("refuses a file for a directory, and an entry from a newer version", async () => {
    await expect(withCache(fixed(), join(ROOT, "package.json")).chat(ask(), {})).rejects.toThrow(/not a dir/);
    const newer = { get: async (key) => JSON.stringify({ version: 2, key }), set: async () => {} };
    await expect(withCache(fixed(), newer).chat(ask(), {})).rejects.toThrow(/version 2.*Upgrade/);
  });

  it("still opens its version 1 sample", async () => {
    const model = { id: "scripted", chat: () => Promise.reject(new Error("missed")) };
    const cached = withCache(model, join(ROOT, "fixtures/formats/cache-v1"));
    expect(await cached.chat(ask("Hello", { temperature: 0, sample: 1 }), {})).toEqual({
      content: "Hi",
      finishReason: "stop",
      usage: { promptTokens: 9, completionTokens: 1 },
      logprobs: [{ token: "Hi", logprob: -0.5, top: [{ token: "Hey", logprob: -1 }] }],
      reused: true,
    });
  });
});

describe("http checks on one cache", () => {
  const scoreAt = ({ index }) => ({ status: 200, body: { score: index === 0 ? 1 : 0.5 } });

  it.each([
    ["a query", 0.5, (url, value) => ({ url: `${url}?metric=${value}` })],
    ...["max_tokens", "author", "answer_key", "key", "tokenizer"].map((name) => [
      name,
      0.5,
      (url, value) => ({ url: `${url}?${name}=${value}` }),
    ]),
    ["a header", 0.5, (url, value) => ({ url, headers: { "X-Metric": value } })],
    ["a key", 1, (url, value) => ({ url: `${url}?api_key=${value}`, headers: { "X-Token": value } })],
  ])("that differ in %s give the second %d", async (_, reward, optionsOf) => {
    const [{ baseURL }, cache] = [await mockServer(scoreAt), scratchFolder()];
    const rewardOf = async (value) =>
      (
        await only([{ name: "own", type: "http", cache, ...optionsOf(`${baseURL}/score`, value) }]).score(
          rows(["a"]),
        )
      ).rewards[0];
    expect([await rewardOf("tone"), await rewardOf("facts")]).toEqual([1, reward]);
  });
});
