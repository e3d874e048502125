import { createRubric, type OpenaiJudgeOptions, openaiJudge, type RubricOptions } from "rollgrade";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { type LlamaServer, startLlama } from "../../scripts/llama.js";
import { scratchFolder } from "../support/cli.js";
import { PROSE, rollout } from "../support/rollouts.js";

const rollouts = [
  PROSE,
  "Boil it for twelve minutes, dear.",
  "Sorry, I cannot help.",
  "Use twice as much water as rice.",
].map((text) => rollout(text));
let server: LlamaServer;

beforeAll(async () => {
  server = await startLlama({ model: "135m", slots: 1, args: ["--metrics"] });
});
afterAll(() => server?.stop());

/** The server's own count of the prompt tokens that it has computed. */
async function prefilled() {
  const metrics = await (await fetch(new URL("/metrics", server.baseURL))).text();
  return Number(/^llamacpp:prompt_tokens_total (\S+)/m.exec(metrics)[1]);
}

async function score(judgeOptions: Partial<OpenaiJudgeOptions>, options: RubricOptions = {}) {
  const { baseURL, model } = server;
  const judge = openaiJudge({ baseURL, model, server: "llama.cpp", structured: true, ...judgeOptions });
  const before = await prefilled();
  const output = await createRubric({ judge, concurrency: 1, ...options }).score(rollouts);
  return { ...output, prefilled: (await prefilled()) - before };
}

describe("a real llama.cpp judge", () => {
  it("gives a readable verdict every time under a grammar, and prefills at most half with its prompt cache", async () => {
    const cached = await score({});
    const uncached = await score({ extraBody: { cache_prompt: false } });
    expect([cached.summary.scored, uncached.summary.scored]).toEqual([4, 4]);
    expect(cached.results[0].passes.adherence.raw).toMatch(/^<rationale>.+<judgment>[01]<\/judgment>$/s);
    expect(cached.prefilled).toBeLessThanOrEqual(uncached.prefilled / 2);
  });

  it("is called once a rollout when combined, and not at all on a second run with the cache", async () => {
    const cache = scratchFolder();
    const first = await score({ cache }, { schedule: "combined" });
    const second = await score({ cache }, { schedule: "combined" });
    expect([first.summary.scored, first.summary.judge.calls]).toEqual([4, 4]);
    expect([second.rewards, second.summary.judge.calls, second.prefilled]).toEqual([first.rewards, 0, 0]);
  });

  it("gives a response that overflows its context the worst verdicts, and says so", async () => {
    const judge = openaiJudge({ baseURL: server.baseURL, model: server.model });
    const { results } = await createRubric({ judge }).score([rollout(`${PROSE} `.repeat(600))]);
    expect(results[0]).toMatchObject({ status: "scored", failure: "context-overflow" });
    expect(results[0].reward).toBeLessThan(0.011);
  });

  it("is held by a grammar to the replies of a group call, a checklist and a ranking", async () => {
    const checks = [
      { name: "points", type: "checklist", criteria: ["It mentions water.", "It is rude."], weight: 1 },
      { name: "best", type: "ranking", rubric: "Prefer the most helpful.", weight: 1 },
    ];
    const options = { checks, schedule: "group", drop: ["adherence", "refusal"] };
    const judge = openaiJudge({
      baseURL: server.baseURL,
      model: server.model,
      server: "llama.cpp",
      structured: true,
    });
    const { summary } = await createRubric({ judge, concurrency: 1, ...options }).score(rollouts.slice(0, 2));
    expect([summary.scored, summary.judge.calls]).toEqual([2, 4]);
  });
});
