import { setTimeout as sleep } from "node:timers/promises";
import { BatchError, ModelError, withCache, withMerging } from "rollgrade";
import { scriptedJudge, startMockServer } from "rollgrade/testing";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { scratchFolder } from "../support/cli.js";
import { environmentOf, LIST, policyOf, questions } from "./support.js";

async function serve(options) {
  const server = await startMockServer(options);
  onTestFinished(() => server.close());
  return { server, policy: { baseURL: server.baseURL, model: "policy-7b", retryDelayMs: 1 } };
}

describe("generate", () => {
  it.each(["standard", "classic"])("gives what rubric.score gives, in input order (%s)", async (rules) => {
    const judge = scriptedJudge(({ name }, { response }) =>
      name === "refusal" ? 1 + (response.length % 9) : 1,
    );
    const environment = await environmentOf({ judge, rules });
    const [a, b] = environment.getDataset(2);
    const policy = policyOf(async (_, { seed }) => {
      await sleep(seed % 5);
      return (seed % 3 ? LIST : "Plain words") + " more".repeat(seed % 7);
    });
    const output = await environment.generate([a, b, a, a, b, a, b], { policy, sampling: { seed: 3 } });
    expect(output.results.map((row) => [row.exampleId, row.rolloutIndex].join(""))).toEqual(
      "00 10 01 02 11 03 12".split(" "),
    );
    const { rewards, advantages, groups, summary } = await environment.rubric.score(output.results);
    expect(summary.groupsPenalised).toBeGreaterThan(0);
    expect(output).toMatchObject({ rewards, advantages, groups, errors: 0 });
    expect(output.summary.meanReward).toBeCloseTo(summary.meanReward, 12);
  });

  it("sends the sampling arguments, and keeps the model's name and its reasoning", async () => {
    const { server, policy } = await serve({
      reply: { content: "Blue.", reasoning: "- a list\n- of thoughts" },
    });
    const environment = await environmentOf();
    const sampling = { temperature: 0.7, maxTokens: 50, stop: ["END"], extraBody: { top_a: 1 } };
    const [row] = (await environment.evaluate({ policy, sampling, examples: 1 })).results;
    expect(server.requests[0].body).toMatchObject({
      temperature: 0.7,
      max_tokens: 50,
      stop: ["END"],
      top_a: 1,
    });
    expect(server.requests[0].body).not.toHaveProperty("seed");
    expect(row).toMatchObject({
      model: "policy-7b",
      completionTokens: 2,
      reward: 0.9,
      passes: { listMajority: { found: false } },
    });
    expect(row.completion).toEqual([
      { role: "assistant", content: "Blue.", reasoning: "- a list\n- of thoughts" },
    ]);
  });

  it("sends the policy its own key, never the judge's", async () => {
    onTestFinished(() => vi.unstubAllEnvs());
    const { server, policy } = await serve({});
    const environment = await environmentOf();
    vi.stubEnv("ROLLGRADE_JUDGE_API_KEY", "judge-key");
    await environment.rollout(environment.getDataset(1)[0], { policy });
    vi.stubEnv("ROLLGRADE_POLICY_API_KEY", "policy-key");
    await environment.rollout(environment.getDataset(1)[0], { policy });
    expect(server.requests.map(({ headers }) => headers.authorization)).toEqual([
      undefined,
      "Bearer policy-key",
    ]);
  });

  it("gives equal prompts seeds of their own, the same each time", async () => {
    const environment = await environmentOf();
    const seedsFrom = async (seed) => {
      const policy = policyOf();
      await environment.evaluate({ policy, rollouts: 8, sampling: { seed } });
      return policy.requests.map((request) => request.seed);
    };
    expect(new Set([...(await seedsFrom(0)), ...(await seedsFrom(1))]).size).toBe(64);
    expect(await seedsFrom(1)).toEqual(await seedsFrom(1));
    const shared = environment.evaluate({ policy: policyOf(), sampling: { extraBody: { seed: 1 } } });
    await expect(shared).rejects.toThrow(/set sampling\.seed/);
  });

  it("samples anew even through a cache or a merger", async () => {
    const inner = policyOf();
    const policy = withMerging(withCache(inner, scratchFolder()));
    const options = { policy, examples: 1, rollouts: 3 };
    const environment = await environmentOf();
    await Promise.all([environment.evaluate(options), environment.evaluate(options)]);
    await (await environmentOf()).evaluate(options);
    expect(inner.requests).toHaveLength(9);
  });

  it("hands a constraint to the server", async () => {
    const { server, policy } = await serve({});
    const environment = await environmentOf();
    const options = { policy: { ...policy, server: "vllm" }, examples: 1 };
    await environment.evaluate({ ...options, constraint: { regex: "yes|no" } });
    await expect(environment.evaluate({ ...options, constraint: { regex: "(" } })).rejects.toThrow();
    expect(server.requests.map(({ body }) => body.structured_outputs)).toEqual([{ regex: "yes|no" }]);
  });

  it("can leave scoring out, and then keeps failures apart", async () => {
    const judge = scriptedJudge();
    const environment = await environmentOf({ judge });
    const policy = policyOf((question) =>
      question.includes("1") ? Promise.reject(new Error("No.")) : "Yes.",
    );
    const { rollouts, failures } = await environment.generate(environment.getDataset(), {
      policy,
      score: false,
    });
    expect(rollouts.map((rollout) => rollout.exampleId)).toEqual([0, 2, 3]);
    expect(failures).toMatchObject([{ exampleId: 1, error: "No." }]);
    expect(judge.calls).toEqual([]);
  });

  it("refuses bad inputs and options before it generates anything", async () => {
    const environment = await environmentOf();
    const policy = policyOf();
    const [a, b] = environment.getDataset();
    const generate = (inputs, options = {}) => environment.generate(inputs, { policy, ...options });
    await expect(generate([a, { ...b, exampleId: 0 }])).rejects.toThrow(/inputs\[1\].*another prompt/);
    await expect(generate([a, { ...b, info: { length: "epic" } }])).rejects.toThrow(
      /inputs\[1\]\.info\.length/,
    );
    await expect(generate([a], { sampling: { max_tokens: 5 } })).rejects.toThrow(/sampling\.max_tokens/);
    await expect(generate([a], { policy: { model: "m" } })).rejects.toThrow(/policy\.baseURL/);
    expect(policy.requests).toEqual([]);
    expect((await generate([])).results).toEqual([]);
  });

  it("keeps the finished groups when the judge's budget runs out", async () => {
    const environment = await environmentOf({ budget: { calls: 6 }, concurrency: 1 });
    const error = await environment.evaluate({ policy: policyOf() }).catch((caught) => caught);
    expect(error).toBeInstanceOf(BatchError);
    expect(error.partial.rewards).toEqual([0.9, 0.9]);
  });
});

describe("the two limits", () => {
  it("hold, and the policy runs on while the judge is busy", async () => {
    const load = { policy: 0, judge: 0 };
    const most = { ...load };
    const busy = async (who, work) => {
      most[who] = Math.max(most[who], ++load[who]);
      await work();
      load[who]--;
    };
    const policy = policyOf((question) => busy("policy", () => sleep(1)).then(() => question));
    const allGenerated = () =>
      vi.waitUntil(() => policy.requests.length === 40, { interval: 1, timeout: 60_000 });
    const judge = scriptedJudge(() => busy("judge", allGenerated).then(() => 1));
    const environment = await environmentOf({ dataset: questions(10), judge, concurrency: 2 });
    const { summary } = await environment.evaluate({ policy, rollouts: 4, policyConcurrency: 3 });
    expect([summary.scored, most]).toEqual([40, { policy: 3, judge: 2 }]);
  });

  it("let the judge start before a group's last rollout exists", async () => {
    const judge = scriptedJudge();
    const policy = policyOf(async () => {
      if (policy.requests.length === 2) await vi.waitUntil(() => judge.calls.length > 0, { timeout: 60_000 });
      return "Fine.";
    });
    const environment = await environmentOf({ judge });
    expect((await environment.evaluate({ policy, examples: 1, rollouts: 2 })).rewards).toEqual([0.9, 0.9]);
  });
});

describe("generateGroups", () => {
  it("yields a quick group before a slow one, and cancels the rest when the loop is left", async () => {
    const signals = [];
    const policy = policyOf((question, _, { signal }) =>
      question.includes("2") ? "Quick." : new Promise(() => signals.push(signal)),
    );
    const environment = await environmentOf();
    for await (const { exampleId, group } of environment.generateGroups(environment.getEvalInputs(4, 2), {
      policy,
    })) {
      expect([exampleId, group.size]).toEqual([2, 2]);
      break;
    }
    expect(signals.map((signal) => signal.aborted)).toEqual(Array(6).fill(true));
  });

  it("stops running ahead of a caller who does not take its groups", async () => {
    const environment = await environmentOf({
      dataset: questions(40),
      drop: ["adherence", "refusal", "coherency"],
    });
    const policy = policyOf();
    for await (const _ of environment.generateGroups(environment.getEvalInputs(40, 128), { policy })) {
      await sleep(20);
      break;
    }
    expect(policy.requests).toHaveLength(2048);
  });

  it("ends on abort even if the policy ignores the signal", async () => {
    const environment = await environmentOf();
    const policy = policyOf(() => new Promise(() => {}));
    await expect(environment.evaluate({ policy, signal: AbortSignal.timeout(5) })).rejects.toThrow(/timeout/);
  });
});

describe("a failed generation", () => {
  it("is an error row outside its group's statistics, whatever onUnscored says", async () => {
    const replies = [LIST, null, LIST, "Plain."];
    const policy = policyOf(() => replies.shift() ?? Promise.reject(new Error("Out of memory")));
    const environment = await environmentOf({ onUnscored: 0.5 });
    const output = await environment.evaluate({ policy, examples: 1, rollouts: 4 });
    expect(output.results[1]).toMatchObject({
      error: "Out of memory",
      status: "unscored",
      reward: null,
      advantage: 0,
    });
    // Two lists of three is a majority; two of four would not be.
    expect(output.groups).toMatchObject([{ size: 3, indices: [0, 2, 3], listShare: 2 / 3, penalised: true }]);
    expect(output).toMatchObject({ errors: 1, summary: { rollouts: 4, unscored: 1 } });
  });

  it("does not stop the job when many prompts in a row are too long", async () => {
    const policy = policyOf((question) => {
      if (question === "Question 0?") return "Fine.";
      throw new ModelError("context-overflow", "Too long.");
    });
    const environment = await environmentOf({ dataset: questions(40) });
    expect((await environment.evaluate({ policy, policyConcurrency: 1 })).errors).toBe(39);
  });

  it("does not stop the job when one prompt always crashes the server", async () => {
    const { policy } = await serve({
      reply: ({ text }) => (text.includes("Question 1?") ? { fault: "server-error" } : "Fine."),
    });
    const environment = await environmentOf();
    const output = await environment.evaluate({ policy, examples: 2, rollouts: 16, policyConcurrency: 1 });
    expect([output.errors, output.summary.scored]).toEqual([16, 16]);
  });

  it("stops the job at once when the key is refused", async () => {
    const { server, policy } = await serve({ apiKey: "right-key" });
    const environment = await environmentOf({ dataset: questions(200) });
    await expect(environment.evaluate({ policy, policyConcurrency: 2 })).rejects.toThrow(
      /The policy cannot be used.*ROLLGRADE_POLICY_API_KEY/s,
    );
    expect(server.requestCount).toBeLessThan(10);
  });

  it.each([2, 500])("stops a job of %i prompts when no call succeeds", async (size) => {
    const policy = policyOf(() => sleep(1).then(() => Promise.reject(new Error("CUDA error"))));
    const environment = await environmentOf({ dataset: questions(size) });
    await expect(environment.evaluate({ policy })).rejects.toThrow(
      /policy failed \d+ calls in a row.*CUDA error/,
    );
    expect(policy.requests.length).toBeLessThan(130);
  });
});
