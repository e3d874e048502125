import { getEventListeners } from "node:events";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { createRubric, openaiJudge } from "../src/index.js";
import { distinctRollouts, isRight, startFaultyJudge } from "../test/model/faulty-judge.js";
import { soakReplicas } from "../test/model/faulty-replicas.js";
import type { Figure } from "./measure.js";

const BATCH = 2000;
const BATCHES = 6;

function liveBytes(): number {
  setFlagsFromString("--expose-gc");
  runInNewContext("gc")();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}

export default async function* soak(): AsyncIterable<Figure> {
  yield* badReplicas();
  yield* manyBatches();
}

async function* badReplicas(): AsyncIterable<Figure> {
  const { rollouts, wrong, unscored, guilty, calls, turns } = await soakReplicas(10_000, 1000);
  const what = `of ${rollouts} rollouts on three replicas, one bad in turn`;
  yield { what: `${what}: share with a wrong reward`, ratios: [wrong / rollouts], atMost: 0 };
  yield {
    what: `${what}: share unscored`,
    ratios: [unscored / rollouts],
    atMost: 0.005,
    note: `${unscored} unscored, of which ${guilty} are refused by every replica; ${calls} calls, ${turns} turns`,
  };
}

/** One rubric and one signal over many batches, against a judge that fails a quarter of its calls. */
async function* manyBatches(): AsyncIterable<Figure> {
  const { server, tally, options } = await startFaultyJudge();
  const rubric = createRubric({ judge: openaiJudge(options) });
  const { signal } = new AbortController();
  const sizes: number[] = [];
  let [wrong, unscored] = [0, 0];
  try {
    for (let from = 0; from < BATCH * BATCHES; from += BATCH) {
      const { results } = await rubric.score(distinctRollouts(from, BATCH), { signal });
      for (const [offset, result] of results.entries()) {
        if (result.status === "unscored") unscored++;
        if (!isRight(result, from + offset)) wrong++;
      }
      sizes.push(liveBytes());
    }
  } finally {
    await server.close();
  }
  const [first = Number.NaN, ...later] = sizes;
  const listeners = getEventListeners(signal, "abort").length;
  yield {
    what: `live memory after each later batch of ${BATCH}, over that after the first`,
    ratios: later.map((size) => size / first),
    atMost: 1.1,
    note: `${tally.faults} of ${server.requestCount} calls failed; of ${BATCH * BATCHES} rollouts ${wrong} wrong, ${unscored} unscored; ${listeners} listeners left`,
  };
}
