import { execFileSync, spawnSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import fc from "fast-check";
import { createRubric } from "rollgrade";
import { scriptedJudge } from "rollgrade/testing";
import { Tinypool } from "tinypool";
import { afterEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { BUNDLED_CLI } from "../../../scripts/bundle-cli.js";
import { serve } from "../../serve/support.js";
import { ROOT, scratchFolder } from "../../support/cli.js";

const ENGLISH = "The farmer sells the eggs that are left at the market. ";
const HUGE = ENGLISH.repeat(4000);
/** `repetition` takes seconds over this. */
const SLOW = "日本語 я é ".repeat(300_000);
const REWARD = {
  preset: "none",
  checks: [
    { name: "right", type: "answer", weight: 2 },
    { name: "english", type: "language", language: "en", weight: 1 },
    { name: "sorry", type: "regex", pattern: "sorry", flags: "i", weight: -1, when: { task: "sum" } },
    { name: "fresh", type: "repetition", floor: 0.5 },
    { name: "markers", type: "markers", allow: [/\[1\]/] },
    { name: "lists", type: "lists", majority: {} },
  ],
};
const row = (completion, more = {}) => ({
  exampleId: 1,
  prompt: "Add.",
  completion,
  reference: "18",
  ...more,
});

const PIECES = [
  ENGLISH,
  "Sorry. ",
  "Der Bauer verkauft die Eier. ",
  "\\boxed{18}",
  "\\boxed{36/3}",
  "[Name] [1]",
];
const text = fc
  .array(fc.constantFrom(...PIECES, "\n- one\n- two\n- three\n", "<think>17?</think>", "</think>", "😀"))
  .map((pieces) => pieces.join(""));
const anyRow = fc.record({
  exampleId: fc.integer({ min: 1, max: 60 }),
  prompt: fc.constant("Add."),
  completion: fc.oneof(
    text,
    text.map((content) => [{ role: "assistant", content, reasoning: "Hm." }]),
  ),
  reference: fc.constantFrom("18", "12", "18", ""),
  task: fc.constantFrom("sum", "other"),
  finishReason: fc.constantFrom("stop", "stop", "stop", "length", "error"),
});

/** The rollouts that threads have scored since this was called. */
function watchThreads() {
  const run = vi.spyOn(Tinypool.prototype, "run");
  return () =>
    run.mock.calls.flatMap(([task], at) =>
      run.mock.settledResults[at]?.type === "fulfilled" ? task.rollouts : [],
    );
}

afterEach(() => {
  vi.restoreAllMocks();
  vi.useRealTimers();
});

describe("threads", () => {
  it("are not started for small batches, however many, and are no part of the reward", async () => {
    const started = vi.fn();
    process.on("worker", started);
    onTestFinished(() => void process.off("worker", started));
    const rubric = createRubric({ ...REWARD, threads: 2 });
    const rows = Array.from({ length: 8 }, (_, at) => row(ENGLISH.repeat(40), { exampleId: at >> 1 }));
    for (const end = Date.now() + 1000; Date.now() < end; ) await rubric.score(rows);
    await createRubric({ ...REWARD, threads: 0 }).score([row(HUGE)]);
    expect(started).not.toHaveBeenCalled();
    expect(rubric.describe()).toEqual(createRubric(REWARD).describe());
  });

  it("share a heavy batch with the main thread, with the same results in the same order", async () => {
    const inThreads = watchThreads();
    const [shared, alone] = [2, 0].map((threads) => createRubric({ ...REWARD, threads }));
    const warmUp = fc.sample(anyRow, { seed: 1, numRuns: 600 });
    for (const end = Date.now() + 90_000; inThreads().length === 0 && Date.now() < end; )
      await shared.score(warmUp);

    const before = inThreads().length;
    let total = 0;
    const batches = fc.array(anyRow, { minLength: 600, maxLength: 800 });
    const same = fc.asyncProperty(batches, async (rows) => {
      total += rows.length;
      expect(JSON.stringify(await shared.score(rows))).toBe(JSON.stringify(await alone.score(rows)));
    });
    await fc.assert(same, { seed: 28, numRuns: 5, endOnFailure: true });
    expect(inThreads().length - before).toBeGreaterThan(0);
    expect(inThreads().length - before).toBeLessThan(total);
  });

  it("let a small batch past a large one that came first", async () => {
    const rubric = createRubric(REWARD);
    const rows = Array.from({ length: 1000 }, (_, at) => row(ENGLISH.repeat(4), { exampleId: at >> 3 }));
    let done = 0;
    let small: Promise<number> | undefined;
    const onProgress = (progress) => {
      done = progress.done;
      small ??= nextTurn().then(async () => (await rubric.score([row(ENGLISH)])) && done);
    };
    await rubric.score(rows, { onProgress });
    expect(await small).toBeLessThan(rows.length / 2);
  });

  it("leave a row on the main thread if its copy would fail or read differently", async () => {
    const inThreads = watchThreads();
    class Meta {
      get kind() {
        return "sum";
      }
    }
    const rows = [row(HUGE, { tell: () => {} }), row(HUGE, { meta: new Meta() }), row(HUGE, { plain: true })];
    const [shared, alone] = [1, 0].map((threads) => createRubric({ ...REWARD, threads }));
    expect(await shared.score(rows)).toEqual(await alone.score(rows));
    expect(inThreads().map(({ plain }) => plain)).toEqual([true]);
  });

  it.each(["standard", "classic"])(
    "take a huge rollout's stock checks out of a %s reward with a judge",
    async (rules) => {
      const inThreads = watchThreads();
      const checks = [{ name: "own", weight: 1, score: ({ answer }) => answer.length > 100 }];
      const list = "\n\n- one\n- two\n- three\n";
      const rows = [row(HUGE + list), row(ENGLISH + list), row(`${HUGE} <verdict>`), row(ENGLISH + list)];
      const [shared, alone] = [1, 0].map((threads) =>
        createRubric({ judge: scriptedJudge(), rules, checks, threads }),
      );
      expect(await shared.score(rows)).toEqual(await alone.score(rows));
      expect(inThreads()).toHaveLength(2);
    },
  );
});

describe("a check that is far too slow on one response", () => {
  const checks = [
    { name: "fresh", type: "repetition", weight: 1 },
    { name: "short", type: "regex", pattern: "^", weight: 1 },
  ];

  it("is stopped and counts at its worst, while its other checks and its siblings stand", async () => {
    // The limit passes in about half a second.
    vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
    let clock = setTimeout(function tick() {
      vi.advanceTimersByTime(250);
      clock = setTimeout(tick, 12);
    });
    onTestFinished(() => clearTimeout(clock));
    const rubric = createRubric({ preset: "none", checks, threads: 1 });
    const rows = [row(ENGLISH), row(SLOW), row(`<think>${HUGE}</think>${ENGLISH}`)];
    const { results, rewards } = await rubric.score(rows);
    expect(rewards).toEqual([1, 0.5, 1]);
    expect(results[1]).toMatchObject({
      status: "scored",
      passes: {
        fresh: { status: "failed", failure: "context-overflow", code: "own-fault", score: 0 },
        short: { status: "done", score: 1 },
      },
    });
    expect(results[1].advantage).toBeLessThan(0);
  });

  it("does not keep the server from answering /healthz, or from scoring others", async () => {
    const run = vi.spyOn(Tinypool.prototype, "run");
    const server = await serve({ rubric: createRubric({ preset: "none", checks }) });
    const leaving = new AbortController();
    const slow = server.score([row(SLOW)], { signal: leaving.signal }).catch(() => {});
    const runningStep = () => run.mock.lastCall && Atomics.load(run.mock.lastCall[0].running, 0);
    await expect.poll(runningStep, { timeout: 60_000 }).toBe(1);
    expect((await fetch(`${server.url}/healthz`)).status).toBe(200);
    expect((await server.score([row(ENGLISH)])).body.rewards).toEqual([1]);
    expect(runningStep()).toBe(1);

    // A client that leaves takes its work with it.
    leaving.abort();
    await slow;
    await expect(run.mock.results[0].value).rejects.toThrow("aborted");
  });
});

describe("the command", () => {
  function score(command: string, folder: string) {
    const checks = [
      REWARD.checks[0],
      REWARD.checks[1],
      { name: "half", type: "regex", pattern: "(\\w+ )+sells" },
    ];
    writeFileSync(join(folder, "reward.json"), JSON.stringify({ preset: "none", checks }));
    writeFileSync(join(folder, "in.jsonl"), JSON.stringify(row(`${HUGE}\\boxed{36/2}`)));
    const args = [command, "score", "in.jsonl", "--config", "reward.json", "--out", "-"];
    const env = { ...process.env, NODE_DEBUG: "rollgrade" };
    // An idle thread would outlive this.
    const { stdout, stderr, status } = spawnSync(process.execPath, args, {
      cwd: folder,
      env,
      timeout: 25_000,
    });
    expect([status, JSON.parse(String(stdout)).reward]).toEqual([0, 1]);
    return String(stderr);
  }

  it("finds its thread, and ends when it is done", () => {
    expect(score(BUNDLED_CLI, scratchFolder())).toContain("a thread scored 1 rollouts");
  });

  it("finds it in the Python wheel, and goes on without one that is lost or broken", () => {
    const folder = scratchFolder();
    execFileSync(process.execPath, [join(ROOT, "scripts/bundle-command.mjs"), folder]);
    expect(score("cli.mjs", folder)).toContain("a thread scored 1 rollouts");
    writeFileSync(join(folder, "rollgrade-thread.mjs"), 'import "./not-there.mjs";');
    expect(score("cli.mjs", folder)).toContain("a thread gave up");
    rmSync(join(folder, "rollgrade-thread.mjs"));
    expect(score("cli.mjs", folder)).toContain("a thread gave up");
  });
});
