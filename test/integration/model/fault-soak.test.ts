import { getEventListeners } from "node:events";
import { createRubric, openaiJudge } from "rollgrade";
import { expect, it, onTestFinished, vi } from "vitest";
import { distinctRollouts, isRight, startFaultyJudge } from "../../model/faulty-judge.js";

it("gives no wrong reward and loses under 0.5% of 10,000 rollouts when a quarter of calls fail", async () => {
  const { server, tally, options } = await startFaultyJudge();
  const warned = vi.fn();
  process.on("warning", warned);
  onTestFinished(() => server.close().then(() => void process.off("warning", warned)));
  const rubric = createRubric({ judge: openaiJudge(options) });
  const { signal } = new AbortController();

  const results = [];
  while (results.length < 10_000) {
    results.push(...(await rubric.score(distinctRollouts(results.length, 5000), { signal })).results);
    expect(getEventListeners(signal, "abort")).toEqual([]);
  }
  expect(results.filter((result, at) => !isRight(result, at))).toEqual([]);
  expect(results.filter(({ status }) => status === "unscored").length).toBeLessThan(50);
  expect(tally.faults / server.requestCount).toBeCloseTo(0.25, 1);
  expect(warned).not.toHaveBeenCalled();
}, 900_000);
