import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { createRubric } from "rollgrade";
import { estimateFile, readResults, ScoringStoppedError, scoreFile } from "rollgrade/env";
import { scriptedJudge } from "rollgrade/testing";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { ModelError } from "../../../src/model/errors.js";
import { createRandom, shuffled } from "../../../src/random.js";
import { all, jsonLines, saved } from "../../data/files.js";
import { runCli, scratchFolder } from "../../support/cli.js";

const LIST = "- the first thing\n- the second thing";
const rolloutsOf = (groups: number, size = 4) =>
  Array.from({ length: groups * size }, (_, at) => {
    const exampleId = Math.floor(at / size);
    const completion = `${at % size <= exampleId % size ? LIST : "A plain answer."}\n\nNumber ${at}.`;
    return { exampleId, prompt: `Question ${exampleId}?`, completion };
  });
const numberIn = ({ response }) => Number(/Number (\d+)/.exec(response)?.[1] ?? 0);
const varied = (question, transcript) => (question.name === "refusal" ? 1 + (numberIn(transcript) % 7) : 1);
const outcomes = (rows) =>
  rows.map(({ exampleId, status, reward, advantage }) => [exampleId, status, reward, advantage]);

function prepare(rows: object[], rubricOptions = {}, script = varied) {
  const input = saved("in.jsonl", jsonLines(rows));
  const out = join(dirname(input), "out.jsonl");
  const judge = scriptedJudge(script);
  const rubric = createRubric({ judge, ...rubricOptions });
  const run = (options = {}) => scoreFile(input, rubric, { out, ...options });
  return { input, out, judge, rubric, run, results: (path = out) => all(readResults(path)) };
}

describe("scoreFile gives what one call of rubric.score does", () => {
  it.each(["standard", "classic"])("for adjacent and scattered groups, under %s", async (rules) => {
    for (const rows of [rolloutsOf(60), shuffled(rolloutsOf(60), createRandom(1))]) {
      const { run, results, rubric } = prepare(rows, { rules });
      const { summary } = await run();
      const whole = await rubric.score(rows);
      expect(await results()).toEqual(
        rows.map((row, at) => ({ formatVersion: 1, ...row, ...whole.results[at] })),
      );
      expect(summary).toMatchObject({
        scored: 240,
        groups: 60,
        groupsPenalised: whole.summary.groupsPenalised,
      });
    }
  });

  it("when scattered groups outgrow memory and wait on disk, and cleans up after", async () => {
    const rows = shuffled(rolloutsOf(50), createRandom(2)).map((row) => ({
      ...row,
      note: "é😀".repeat(25_000),
    }));
    const { run, results, rubric } = prepare(rows);
    const temporary = scratchFolder();
    vi.stubEnv("TMPDIR", temporary);
    onTestFinished(() => void vi.unstubAllEnvs());
    let mostFiles = 0;
    await run({ onProgress: () => (mostFiles = Math.max(mostFiles, readdirSync(temporary).length)) });
    const written = await results();
    expect(outcomes(written)).toEqual(outcomes((await rubric.score(rows)).results));
    expect(written.every((row, at) => row.note === rows[at].note)).toBe(true);
    expect([mostFiles, readdirSync(temporary)]).toEqual([2, []]);
  });

  it("and its own output scores again to the same, in place", async () => {
    const rows = rolloutsOf(5).map((row) => ({ ...row, length: "terse", system: "Be brief.", reward: 7 }));
    const { run, out, rubric } = prepare(rows);
    await run();
    const first = readFileSync(out, "utf8");
    await scoreFile(out, rubric, { out });
    expect(readFileSync(out, "utf8")).toBe(first);
  });
});

it("gives the same results for a file that is too large to keep in memory", async () => {
  const rows = Array.from({ length: 40 }, (_, at) => ({
    id: at % 10,
    prompt: "Which?",
    response: `${"Hm. ".repeat(50_000)}Number ${at % 3}.`,
  }));
  const reward = { preset: "none", checks: [{ name: "one", type: "regex", pattern: "1", want: "present" }] };
  const [input, config] = [saved("in.jsonl", jsonLines(rows)), saved("reward.json", JSON.stringify(reward))];
  const scored = (heap: number) =>
    runCli(["score", input, "--config", config], { env: { NODE_OPTIONS: `--max-old-space-size=${heap}` } });
  const [readTwice, kept] = [await scored(96), await scored(2048)];
  expect([kept.stdout.split("\n").length, readTwice.stdout === kept.stdout]).toEqual([41, true]);
});

it("skips bad rows when asked, but will not then write over them", async () => {
  const { run, input } = prepare([{ prompt: "no completion" }, ...rolloutsOf(1)]);
  const onInvalid = vi.fn();
  expect(await run({ onInvalid })).toMatchObject({ skipped: 1, summary: { scored: 4 } });
  expect(onInvalid).toHaveBeenCalledOnce();
  await expect(run({ onInvalid, out: input })).rejects.toThrow(/would lose its skipped rows/);
});

describe("groups", () => {
  const row = (id: unknown, completion: string, more = {}) => ({ id, prompt: "p", completion, ...more });

  it('are formed for each step, and tell 1 from "1"', async () => {
    const rows = [
      row(1, LIST, { step: 1 }),
      row(1, "No.", { step: 2 }),
      row(1, LIST, { step: 1 }),
      row("1", "No.", { step: 1 }),
    ];
    const { run, results } = prepare(rows);
    expect((await run()).summary.groups).toBe(3);
    expect((await results()).map(({ passes }) => passes.listMajority.value)).toEqual([1, 0, 1, 0]);
  });

  it("leave out a failed generation, the first time and the next", async () => {
    const failed = { id: 1, prompt: "p", error: "timed out" };
    const { run, results, rubric, out } = prepare([
      row(1, LIST),
      failed,
      row(1, LIST),
      failed,
      row(1, "Fine."),
    ]);
    await run();
    await scoreFile(out, rubric, { out });
    const written = await results();
    expect(written[1]).toMatchObject({ status: "unscored", reward: null, advantage: 0, error: "timed out" });
    expect(written[0].passes.listMajority.value).toBeCloseTo(2 / 3);
  });

  it.each([
    [[row(1, "a"), row(2, "b")], /Every group has one rollout/],
    [[row(1, "a"), row(1, "b", { prompt: "q" })], /share an id but not a prompt/],
    [[row(1, "a"), row(1, "b"), row("1", "c")], /numbers in quotes/],
    [[row(1, "a", { step: 1 }), row(1, "b", { step: "n/a" })], /step column/],
    [[row(1, "a", { label: "safe" }), row(1, "b", { label: "usafe" })], /"usafe" among safe and unsafe/],
    [[row(1, "a"), row(1, "b"), row(2, "c")], /^$/],
  ])("draw a warning only where the ids look mistaken, case %#", async (rows, warning) => {
    const said: string[] = [];
    await prepare(rows).run({ onWarning: (message) => said.push(message) });
    expect(said.join()).toMatch(warning);
  });
});

describe("the judge", () => {
  it("is kept at its limit across groups, while one call hangs", async () => {
    let [inFlight, most, release] = [0, 0, () => {}];
    const hung = new Promise<void>((resolve) => (release = resolve));
    const { run, results } = prepare(rolloutsOf(300, 2), { concurrency: 48 }, async (_, transcript) => {
      most = Math.max(most, ++inFlight);
      if (numberIn(transcript) === 599) release();
      await (numberIn(transcript) === 0 ? hung : sleep(2));
      inFlight--;
      return 1;
    });
    await run();
    expect(most).toBe(48);
    expect((await results()).map(({ completion }) => numberIn({ response: completion }))).toEqual([
      ...Array(600).keys(),
    ]);
  });

  it("is not called when the last row is bad, or the output cannot be written", async () => {
    const bad = prepare([...rolloutsOf(50), { prompt: "p", completion: "c", info: { length: "brief" } }]);
    await expect(bad.run()).rejects.toThrow(/in\.jsonl, line 201: info\.length/);
    expect(readdirSync(dirname(bad.input))).toEqual(["in.jsonl"]);
    const good = prepare(rolloutsOf(2));
    await expect(good.run({ out: join(good.input, "out.jsonl") })).rejects.toThrow(/Cannot write/);
    expect([...bad.judge.calls, ...good.judge.calls]).toEqual([]);
  });

  it("is not called for an estimate, which is no less than the calls made", async () => {
    const { input, rubric, judge, run } = prepare(rolloutsOf(20));
    const { calls, rollouts } = await estimateFile(input, rubric);
    expect([rollouts, judge.calls.length]).toEqual([80, 0]);
    await run();
    expect(calls).toBe(judge.calls.length);
  });
});

describe("when scoring stops, the old output stays and finished rows are kept beside it", () => {
  async function stopped(rubricOptions: object, script = varied, options = {}) {
    const job = prepare(rolloutsOf(100), { concurrency: 2, ...rubricOptions }, script);
    saved("out.jsonl", "old", dirname(job.out));
    saved("out.partial.jsonl", "older", dirname(job.out));
    const error = await job.run(options).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(ScoringStoppedError);
    expect(error.message).toContain("out.partial-2.jsonl");
    expect(readFileSync(job.out, "utf8")).toBe("old");
    const kept = await job.results(error.partial.saved);
    const whole = await createRubric({ judge: scriptedJudge(varied) }).score(rolloutsOf(100));
    expect(outcomes(kept.slice(0, 64))).toEqual(outcomes(whole.results.slice(0, 64)));
    expect(kept.length).toBeLessThan(400);
    return error;
  }
  const failingFrom = (number: number, error: Error) => (question, transcript) => {
    if (numberIn(transcript) >= number) throw error;
    return varied(question, transcript);
  };

  it("on a spent budget", async () => {
    expect((await stopped({ budget: { calls: 300 } })).message).toMatch(/budget is spent/);
  });

  it("on a fatal error", async () => {
    const error = await stopped({}, failingFrom(150, new ModelError("quota", "The quota is spent.")));
    expect(error.cause).toMatchObject({ kind: "quota" });
  });

  it("on an abort", async () => {
    const controller = new AbortController();
    const onProgress = ({ done }) => done === 150 && controller.abort(new Error("Interrupted."));
    expect((await stopped({}, varied, { signal: controller.signal, onProgress })).message).toMatch(
      /^Interrupted/,
    );
  });

  it("on too many unscored, as a share of the whole file", async () => {
    const down = new ModelError("server", "It broke.");
    expect((await stopped({ maxUnscoredShare: 0.1 }, failingFrom(100, down))).message).toMatch(
      /maxUnscoredShare/,
    );
    const few = prepare(rolloutsOf(100), { maxUnscoredShare: 0.1 }, failingFrom(380, down));
    expect((await few.run()).summary.unscored).toBe(20);
  });

  it("when nothing could be scored", async () => {
    const { run, out } = prepare(rolloutsOf(2), {}, failingFrom(0, new ModelError("server", "It broke.")));
    saved("out.jsonl", "old", dirname(out));
    const result = await run();
    expect(result.firstFailure).toContain("It broke.");
    expect([readFileSync(out, "utf8"), existsSync(result.saved), result.saved === out]).toEqual([
      "old",
      true,
      false,
    ]);
  });
});
