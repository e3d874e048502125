// Runs the manual's examples as they are written, but for the addresses of servers.
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createRubric, loadRubric, offlineJudge } from "rollgrade";
import { type MockServer, startMockServer } from "rollgrade/testing";
import { afterAll, beforeAll, beforeEach, describe, expect, it, vi } from "vitest";
import { parse } from "yaml";
import { startRedis } from "../../serve/redis.js";
import { ROOT, scratchFolder } from "../../support/cli.js";
import { examplesIn } from "../../support/manual.js";
import { describeNeeding, findProgram } from "../../support/programs.js";

/** It has every column that a reward in the manual reads. */
const ROW = {
  exampleId: 1,
  prompt: "Write a function that adds two numbers. What does it give for 7 and 5?",
  completion: "```python\ndef add(a, b):\n    return a + b\n```\nThe answer is 12.",
  completionTokens: 24,
  reference: "12",
  tests: ["assert add(7, 5) == 12"],
  expected: [],
  actions: [],
  task: "math",
  audience: "child",
  sampled: true,
};

/** What the examples `declare`. */
const DECLARED = {
  rubric: createRubric({ preset: "none", checks: [{ name: "right", type: "answer" }] }),
  rollouts: [ROW, { ...ROW, completion: "The answer is 13." }],
  nextLogits: async () => new Float32Array(50_257),
  complete: async () => "<Refusal_Score>1</Refusal_Score>",
  classify: async () => 1,
};

/** The files that they read. The reward is the README's. */
const FILES = {
  "reward.yaml": examplesIn(ROOT, "yaml")[0].code,
  "prompts.jsonl": Array.from({ length: 40 }, (_, n) => `{"prompt":"What follows ${n}?"}`).join("\n"),
  "cases.jsonl": JSON.stringify({ prompt: "7 + 5?", reference: "12", chosen: "12", rejected: "13" }),
};

let server: MockServer;
beforeAll(async () => {
  server = await startMockServer({
    reply({ path, body }) {
      if (path === "/classify") return { status: 200, body: { data: [{ probs: [1.5] }] } };
      if (body.model === "POLICY")
        return { content: "One more.", promptTokenIds: [1], completionTokenIds: [2] };
    },
  });
});
afterAll(() => server.close());

beforeEach(async () => {
  process.chdir(scratchFolder());
  for (const [name, text] of Object.entries(FILES)) writeFileSync(name, text);
  cpSync(join(ROOT, "fixtures/formats/glitch-scan-v1"), "scan", { recursive: true });
  await createRubric({ judge: offlineJudge(), log: "runs/rewards" }).score(DECLARED.rollouts);
  for (const [name, value] of Object.entries({ ...DECLARED, expect })) vi.stubGlobal(name, value);
  vi.spyOn(console, "log").mockImplementation(() => {});
  return () => process.chdir(ROOT);
});

const onMock = (code: string) => code.replace(/http:\/\/localhost:\d+/g, new URL(server.baseURL).origin);

/** A line that ends in a value as its comment must give that value. */
const withAssertions = (code: string) =>
  code.replace(/^(?:console\.log)?(.+); \/\/ ([[{"\d].*|true|false)$/gm, "expect($1).toEqual($2);");

async function run(code: string) {
  const file = join(process.cwd(), "example.mts");
  writeFileSync(file, withAssertions(onMock(code)));
  await import(file);
}

async function scoreUnder(code: string) {
  const given = parse(onMock(code));
  const reward = Array.isArray(given) ? { preset: "none", checks: given } : given;
  writeFileSync(
    "example.yaml",
    JSON.stringify({ judge: { baseURL: server.baseURL, model: "judge" }, ...reward }),
  );
  const { results } = await (await loadRubric("example.yaml")).score(DECLARED.rollouts);
  for (const { status, passes } of results) {
    expect(status).toBe("scored");
    expect(Object.values(passes).filter((pass) => pass.status === "failed")).toEqual([]);
  }
}

const programs = examplesIn(ROOT, "ts");
const rewards = examplesIn(ROOT, "yaml");
const needsRedis = ({ code }) => code.includes("redis://");
const needsSandbox = ({ code }) => code.includes("type: code");

describe("the manual's examples", () => {
  it.each(programs.filter((each) => !needsRedis(each)))("$place runs", ({ code }) => run(code));
  it.each(rewards.filter((each) => !needsSandbox(each)))("$place scores", ({ code }) => scoreUnder(code));
});

describeNeeding("redis-server", findProgram("redis-server"), "those of a queue", () => {
  it.each(programs.filter(needsRedis))("$place runs", async ({ code }) => {
    const redis = await startRedis("redis-server");
    await run(code.replaceAll("redis://localhost:6379", redis.url)).finally(redis.stop);
  });
});

describeNeeding("bubblewrap", findProgram("bwrap"), "those of a sandbox", () => {
  it.each(rewards.filter(needsSandbox))("$place scores", ({ code }) => scoreUnder(code));
});
