import { describe, expect, it, vi } from "vitest";
import { scratchFolder } from "../support/cli.js";
import { mockServer, only, rows } from "./support.js";

async function endpoint(reply, options = {}, rubricOptions = {}) {
  const server = await mockServer(reply);
  const check = { name: "own", type: "http", url: `${server.baseURL}/score`, retryDelayMs: 1, ...options };
  return { server, rubric: only([check], rubricOptions) };
}
const ok = (body) => ({ status: 200, body });

describe("an http check", () => {
  it("posts the rollout to its address, whatever the rollout names", async () => {
    const { server, rubric } = await endpoint(
      ok({ score: 0, reason: "1 test failed", error: "AssertionError" }),
    );
    const { results } = await rubric.score(
      rows(["<think>Hm.</think>A pear."], { tests: ["t"], info: { url: "elsewhere" } }),
    );
    expect(results[0]).toMatchObject({
      reward: 0,
      passes: { own: { rationale: "1 test failed" } },
      spend: { calls: 1 },
    });
    expect(server.requests).toMatchObject([
      { path: "/v1/score", body: { prompt: "Name a fruit.", answer: "A pear.", info: { tests: ["t"] } } },
    ]);
  });

  it.each([
    ["0.25", undefined, 0.25],
    [{ reward: 4 }, { min: 1, max: 5 }, 0.75],
    [{ score: 0 }, "logit", 0.5],
    [{ score: true }, undefined, 1],
    [{ score: 7 }, { min: 0, max: 14 }, 0.5],
    [{ score: null }, undefined, null],
    [{ score: "1" }, undefined, null],
    ["NaN", undefined, null],
    ["<html>", undefined, null],
  ])("reads %j on the scale %j as %j", async (body, scale, reward) => {
    expect((await (await endpoint(ok(body), { scale })).rubric.score(rows(["a"]))).rewards).toEqual([reward]);
  });

  it("is retried like a judge", async () => {
    const { rubric, server } = await endpoint(({ index }) =>
      index < 2 ? { status: [503, 429][index] } : ok("1"),
    );
    expect([(await rubric.score(rows(["a"]))).rewards, server.requestCount]).toEqual([[1], 3]);
  });

  it("stops the job for a wrong address, but not for what a sandbox prints", async () => {
    await expect((await endpoint({ status: 404 })).rubric.score(rows(["a"]))).rejects.toThrow(/"own".*url/);
    const { rubric } = await endpoint({
      status: 400,
      body: { error: "insufficient_quota: invalid api key" },
    });
    expect((await rubric.score(rows(["a"]))).results[0]).toMatchObject({ reward: null, failure: "rejected" });
  });

  it("is estimated, cached and held to the budget", async () => {
    const { rubric, server } = await endpoint(ok("1"), { cache: scratchFolder() }, { budget: { calls: 2 } });
    expect(rubric.estimate(rows(["a", "b"])).calls).toBe(2);
    for (const step of [1, 2])
      expect((await rubric.score(rows(["a", "b"], { step }))).rewards).toEqual([1, 1]);
    await expect(rubric.score(rows(["c"]))).rejects.toMatchObject({ kind: "budget" });
    expect(server.requestCount).toBe(2);
  });

  it("sends its own key, never the judge's, and shows neither", async () => {
    vi.stubEnv("ROLLGRADE_JUDGE_API_KEY", "judge-secret-1");
    const plain = await endpoint(ok("1"));
    await plain.rubric.score(rows(["a"]));
    vi.stubEnv("ROLLGRADE_CHECK_API_KEY", "check-secret-2");
    const keyed = await endpoint(({ headers }) => ok({ score: 1, reason: headers.authorization }), {
      headers: { "x-token": "header-secret-3" },
    });
    const output = await keyed.rubric.score(rows(["a"]));
    vi.unstubAllEnvs();
    expect([plain, keyed].map(({ server }) => server.requests[0].headers.authorization)).toEqual([
      undefined,
      "Bearer check-secret-2",
    ]);
    expect(JSON.stringify([output, keyed.rubric.describe()])).not.toContain("secret");
  });
});
