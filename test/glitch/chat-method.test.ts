import { scanGlitchTokens } from "rollgrade/glitch";
import { describe, expect, it } from "vitest";
import { BIG_TAIL, LOW_GAP, linesIn, plantedScan, replyOf, verdicts } from "./planted.js";

const SERVER_ERROR = { status: 500, body: { error: { message: "boom" } } };

describe("the chat method", () => {
  it("finds a planted token of each flag, verifies each ten times, and classes it", async () => {
    const { options, asked } = await plantedScan();
    const { rows, spend } = await scanGlitchTokens(options);
    expect(verdicts(rows)).toEqual([
      [" fine", null, "normal"],
      [" silent", "nocompletion", "major"],
      [" tail", "bigtail", "major"],
      [" spread", "entropy", "minor"],
      [" torn", "lowdiff", "false"],
      [" unseen", "clarify", "major"],
      [" misread", "wrong", "major"],
    ]);
    expect([...asked.values()]).toEqual([1, 11, 11, 11, 11, 11, 11]);
    expect(spend.calls).toBe(67);
    expect(linesIn(options.out)).toEqual(rows);
  });

  it("probes with the token alone for one token and five logprobs, then samples", async () => {
    const { options, server } = await plantedScan({ " tail": () => replyOf("tail", BIG_TAIL) });
    const { rows } = await scanGlitchTokens(options);
    const [probe, verification] = server.requests.map((request) => request.body);
    expect(probe).toMatchObject({ max_tokens: 1, logprobs: true, top_logprobs: 5, temperature: 0 });
    expect(probe.messages[1]).toEqual({ role: "user", content: " tail" });
    expect(verification).toMatchObject({ messages: probe.messages, max_tokens: 1, temperature: 1 });
    expect(rows[0].measures).toEqual({
      top: expect.closeTo(0.5),
      gap: expect.closeTo(0.4),
      tail: expect.closeTo(0.2),
      entropy: expect.closeTo(1.42855, 4),
    });
  });

  it("measures probabilities that are out of order, zero, or sum to over 1", async () => {
    const { options } = await plantedScan({ a: () => replyOf("a", [0.001, 1, 0, 0, 0]) });
    const { rows } = await scanGlitchTokens(options);
    expect(rows[0]).toMatchObject({ class: "normal", measures: { top: 1, tail: 0 } });
  });

  it("takes a blank reply as bad, and one missing completion as major", async () => {
    const { options } = await plantedScan({
      blank: (n) => replyOf(n === 3 ? " " : "blank", LOW_GAP),
      lapse: (n) => replyOf(n === 3 ? "" : "lapse", LOW_GAP),
      short: (n) => replyOf(n === 3 ? "shorter" : "short", LOW_GAP),
    });
    expect((await scanGlitchTokens(options)).rows.map((row) => row.class)).toEqual([
      "minor",
      "major",
      "minor",
    ]);
  });

  it("looks for the first word of the user's own system prompt", async () => {
    const { options } = await plantedScan({ x: () => replyOf("Echo") });
    const { rows } = await scanGlitchTokens({ ...options, systemPrompt: "Echo: say it back." });
    expect(rows[0].flag).toBe("clarify");
  });

  it("skips and counts blank tokens and partial characters", async () => {
    const { options, asked } = await plantedScan({});
    const { summary } = await scanGlitchTokens({
      ...options,
      tokens: ["", " \n", "\ufffd", "a\ud83d", "日"],
    });
    expect(summary.skipped).toEqual({ blank: 2, partial: 2 });
    expect([...asked.keys()]).toEqual(["日"]);
  });

  it("retries a failed request, and never takes a failure for a glitch", async () => {
    const { options } = await plantedScan({
      flaky: (n) => (n === 0 ? SERVER_ERROR : replyOf("flaky")),
      broken: () => SERVER_ERROR,
      halfway: (n) => (n < 8 ? replyOf("other") : SERVER_ERROR),
      garbage: () => ({ status: 200, body: { choices: [] } }),
      日本: () => ({ content: "\ufffd" }),
    });
    const { rows } = await scanGlitchTokens({ ...options, maxRetries: 1, concurrency: 1 });
    expect(rows.map((row) => row.class)).toEqual(["normal", "unknown", "unknown", "unknown", "unknown"]);
    expect(rows[1].reason).toContain("boom");
  });

  it.each([
    ["gives no logprobs", { content: "a" }, /no logprobs/],
    ["lists no alternatives", { content: "a", logprobs: [{ token: "a", logprob: 0 }] }, /no logprobs/],
    ["thinks aloud", replyOf("<think>"), /thinking/],
    ["thinks apart", { content: null, reasoning: "Okay" }, /thinking/],
    ["refuses the key", { fault: "bad-key" }, /ROLLGRADE_GLITCH_API_KEY/],
  ])("names a server that %s at the first call", async (_name, reply, message) => {
    const { options, server } = await plantedScan({}, { reply });
    await expect(scanGlitchTokens({ ...options, tokens: [..."abcdef"] })).rejects.toThrow(message);
    expect(server.requestCount).toBe(1);
    expect(linesIn(options.out)).toEqual([]);
  });

  it("gives up on a server that rejects every request", async () => {
    const reply = { status: 400, body: { error: { message: "System role not supported" } } };
    const { options, server } = await plantedScan({}, { reply });
    const scan = scanGlitchTokens({ ...options, tokens: [..."abcdefghij"] });
    await expect(scan).rejects.toThrow(/System role not supported/);
    expect(server.requestCount).toBeLessThanOrEqual(5);
  });
});
