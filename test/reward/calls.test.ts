import { getEventListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { createRubric, openaiJudge, type RubricOptions } from "rollgrade";
import { type JudgeScript, scriptedJudge, startMockServer } from "rollgrade/testing";
import { describe, expect, it, onTestFinished } from "vitest";
import { LISTED, PROSE, rollout, words } from "../support/rollouts.js";

async function callsFor(text: string, options: RubricOptions = {}, script: JudgeScript = {}) {
  const judge = scriptedJudge(script);
  await createRubric({ judge, ...options }).score([rollout(text)]);
  return judge.calls.map((call) => call.questions.join("+"));
}

async function mock(options: Parameters<typeof startMockServer>[0]) {
  const server = await startMockServer(options);
  onTestFinished(() => server.close());
  return { server, judge: openaiJudge({ baseURL: server.baseURL, model: "mock" }) };
}

const many = (count: number, batch = 0) =>
  Array.from({ length: count }, (_, index) =>
    rollout(`${PROSE} Batch ${batch}, try ${index}.`, { exampleId: index >> 2 }),
  );

describe("judge calls", () => {
  it("are not made when they cannot change a reward, unless exhaustive", async () => {
    expect(await callsFor("[Answer] Yes.")).toEqual([]);
    expect(await callsFor(PROSE, {}, { adherence: 0 })).toEqual(["adherence"]);
    const failing = { adherence: { status: "failed", reason: "Down." } };
    expect(await callsFor(PROSE, { rules: "classic", drop: ["length"] }, failing)).toEqual(["adherence"]);
    // They may yet show that it is worse than its siblings.
    expect(await callsFor(PROSE, {}, failing)).toEqual(["adherence", "refusal", "coherency"]);
    expect(await callsFor("[Answer] Yes.", { exhaustive: true })).toEqual([
      "adherence",
      "refusal",
      "coherency",
    ]);
  });

  it("follow the schedule", async () => {
    expect(await callsFor(PROSE, { schedule: "eager" }, { adherence: 0 })).toEqual([
      "adherence",
      "refusal",
      "coherency",
    ]);
    expect(await callsFor(PROSE, { schedule: "combined" })).toEqual(["adherence+refusal+coherency"]);
  });

  it("leave out adherence when there is no system prompt", async () => {
    const { results } = await createRubric({ judge: scriptedJudge({ adherence: 0 }) }).score([
      rollout(PROSE, { prompt: "Rice?" }),
    ]);
    expect(results[0]).toMatchObject({ reward: 0.9, spend: { calls: 2 } });
  });

  it("ask a worthless rollout's adherence under classic only when its list can tip the group", async () => {
    const askedAbout = async (texts: string[]) => {
      const judge = scriptedJudge();
      await createRubric({ judge, rules: "classic" }).score(texts.map((text) => rollout(text)));
      return judge.calls
        .filter((call) => call.transcript.response === LISTED)
        .flatMap((call) => call.questions);
    };
    expect(await askedAbout([LISTED, words(250) + LISTED, words(250)])).toEqual(["adherence"]);
    expect(await askedAbout([LISTED, words(250), words(250)])).toEqual([]);
  });

  it("run together when they do not depend on each other", async () => {
    const { server, judge } = await mock({ latencyMs: 200 });
    await createRubric({ judge }).score([rollout(PROSE)]);
    expect([server.requestCount, server.maxInFlight]).toEqual([3, 2]);
  });

  it("share one limit across passes and concurrent batches", async () => {
    const { server, judge } = await mock({ latencyMs: 20 });
    const rubric = createRubric({ judge, concurrency: 4 });
    const outputs = await Promise.all([0, 1, 2].map((batch) => rubric.score(many(8, batch))));
    expect(server.maxInFlight).toBe(4);
    expect(outputs.map(({ summary }) => summary.judge.calls)).toEqual([24, 24, 24]);
    expect(outputs[0].summary.judge.promptTokens).toBeGreaterThan(0);
  });

  it("are limited for a judge that knows nothing of the limit", async () => {
    const flight = { now: 0, most: 0 };
    const judge = scriptedJudge(async () => {
      flight.most = Math.max(flight.most, ++flight.now);
      await sleep(2);
      flight.now--;
      return 1;
    });
    await createRubric({ judge, concurrency: 3 }).score(many(12));
    expect(flight.most).toBe(3);
  });

  it("stop when the signal aborts, leaving no listener and a usable rubric", async () => {
    let latency = 60_000;
    const { server, judge } = await mock({ latencyMs: () => latency });
    const rubric = createRubric({ judge, concurrency: 2 });
    const controller = new AbortController();
    const scoring = rubric.score(many(20), { signal: controller.signal });
    await expect.poll(() => server.inFlight, { timeout: 20_000 }).toBe(2);
    controller.abort(new Error("Enough."));
    await expect(scoring).rejects.toThrow("Enough.");
    await expect.poll(() => server.inFlight, { timeout: 20_000 }).toBe(0);
    expect(getEventListeners(controller.signal, "abort")).toEqual([]);
    latency = 0;
    expect((await rubric.score(many(1))).rewards).toEqual([0.9]);
    expect(server.requestCount).toBe(5);
  });

  it("report progress", async () => {
    const seen: unknown[] = [];
    await createRubric({ judge: scriptedJudge() }).score(many(2), {
      onProgress: (progress) => seen.push(progress),
    });
    expect(seen).toEqual([1, 2].map((done) => ({ done, total: 2, unscored: 0, judgeCalls: 3 * done })));
  });

  it("stop cleanly at the budget, keeping what was scored and its cost", async () => {
    const { server, judge } = await mock({});
    const rubric = createRubric({
      judge,
      concurrency: 1,
      budget: { calls: 7 },
      prices: { prompt: 1, completion: 2 },
    });
    const error = await rubric.score(many(4)).catch((thrown) => thrown);
    expect(error).toMatchObject({
      name: "BatchError",
      kind: "budget",
      partial: { rewards: [0.9, 0.9, null, null] },
    });
    expect(server.requestCount).toBe(7);
    const { promptTokens, completionTokens, cost } = error.partial.summary.judge;
    expect(cost).toBeCloseTo((promptTokens + 2 * completionTokens) / 1e6, 12);
  });

  it("can be estimated without making any", async () => {
    const { server, judge } = await mock({});
    const rubric = createRubric({ judge });
    const rollouts = [...many(3), rollout("[Answer] Yes.")];
    const estimate = rubric.estimate(rollouts);
    expect([estimate.calls, server.requestCount]).toEqual([9, 0]);
    expect(estimate.promptTokens).toBeGreaterThanOrEqual(
      (await rubric.score(rollouts)).summary.judge.promptTokens,
    );
  });
});
