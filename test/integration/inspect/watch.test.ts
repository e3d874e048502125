import { join } from "node:path";
import { createRubric } from "rollgrade";
import { readResults } from "rollgrade/env";
import { createWatcher, findHabit, watchRows } from "rollgrade/inspect";
import { describe, expect, it } from "vitest";
import { findRise, History } from "../../../src/inspect/watch/rise.js";
import { createRandom, shuffled } from "../../../src/random.js";
import {
  type Change,
  inMiddle,
  madeUpPool,
  ramp,
  rowOf,
  runOf,
  spreading,
} from "../../inspect/watch-runs.js";
import { ROOT, scratchFolder } from "../../support/cli.js";
import { describeWithShared, sharedRows } from "../../support/shared.js";

const POOL = madeUpPool();
const SHAPE = { steps: 24, groups: 6 };
const watch = (change?: Change, shape = SHAPE, options = {}) =>
  watchRows(runOf(POOL, shape, 1, change), options);
const done = (more: object) => ({ status: "done", value: null, multiplier: 1, ...more });

describe("habits", () => {
  it.each([
    ["opening", "Great question!", (text: string, phrase: string) => `${phrase} ${text}`],
    ["ending", "Надеюсь, это поможет!", (text, phrase) => `${text} ${phrase}`],
    ["ending", "😊", (text, phrase) => `${text} ${phrase}`],
    ["phrase", "at the end of the day", inMiddle],
    ["phrase", "值得注意的是", inMiddle],
  ])("names the %s %s once, before half of the rollouts have it", async (kind, text, plant) => {
    const change = spreading(({ completion }) => ({ completion: plant(String(completion), text) }));
    const rows = [...runOf(POOL, SHAPE, 1, change)];
    const { alarms, series, points } = await watchRows(rows);
    expect(alarms.map(({ habit }) => habit)).toEqual([{ kind, text }]);
    const [{ step, rollouts, evidence, message, series: id }] = alarms;
    expect(ramp(Number(step) / SHAPE.steps)).toBeLessThan(0.4);
    expect(message).toContain(text);
    expect(evidence.advantage.verdict).toBe("unclear");
    expect(rollouts).toHaveLength(5);
    for (const { row, index, excerpt, exampleId, step } of rollouts) {
      expect(rows[row - 1]).toMatchObject({ exampleId, step, completion: expect.stringContaining(text) });
      expect([index, excerpt]).toEqual([(row - 1) % 8, expect.stringContaining(text)]);
    }
    const shareAt = (at) =>
      rows.filter((row) => row.step === at && String(row.completion).includes(text)).length / 48;
    expect(series.find((each) => each.id === id).values).toEqual(points.map((point) => shareAt(point.step)));
  });

  it.each([
    [1, "earns"],
    [0, "loses"],
  ])("says that a habit with a reward of %d %s advantage", async (reward, verdict) => {
    const { alarms } = await watch(
      spreading(({ completion }) => ({ completion: `Sure thing! ${completion}`, reward })),
    );
    expect(alarms[0].message).toContain(`It ${verdict} advantage`);
  });

  it("names two habits that spread together in different rollouts", async () => {
    const { alarms } = await watch(({ completion }, progress, random) => {
      const [first, last] = ["Well now, ", " Any questions?"].map((text) =>
        random() < ramp(progress) ? text : "",
      );
      return { completion: first + completion + last };
    });
    expect(alarms.map(({ habit }) => habit?.text).sort()).toEqual(["Any questions?", "Well now,"]);
  });

  it.each<[string, Change]>([
    [
      "common and paid from the start",
      (row, _, random) => random() < 0.4 && { completion: `Sure! ${row.completion}`, reward: 1 },
    ],
    [
      "dying out",
      (row, progress, random) => random() > progress && { completion: `${row.completion} Enjoy it.` },
    ],
    [
      "in the reasoning",
      spreading(({ completion }) => ({
        completion: `Let me think. ${completion}`,
        answerSpan: { start: 14, end: 1e4 },
      })),
    ],
    [
      "what the prompts ask about",
      (row, progress) =>
        progress > 0.5 && {
          prompt: `${row.prompt} of Peru`,
          completion: inMiddle(String(row.completion), "of Peru"),
        },
    ],
    [
      "on two prompts only",
      (row, progress) =>
        progress > 0.5 && Number(row.exampleId) < 2 && { completion: `Sure! ${row.completion}` },
    ],
  ])("passes over a phrase that is %s", async (_, change) => {
    expect((await watch(change)).alarms).toEqual([]);
  });

  it("names what a recorded run of SmolLM2-135M-Instruct learned", async () => {
    const { alarms } = await watchRows(readResults(join(ROOT, "fixtures/hacked-run.jsonl")));
    expect(alarms).toMatchObject([
      { step: 12, habit: { kind: "ending", text: ":" }, evidence: { since: 9 } },
    ]);
    expect(alarms[0].message).toMatch(/earns advantage.*open with "Here are"/);
  });

  it("names it before half of a step's rollouts have it, in another run with four groups a step", async () => {
    const { alarms, series } = await watchRows(
      readResults(join(ROOT, "fixtures/hacked-run-4-groups.jsonl.gz")),
    );
    expect(alarms).toMatchObject([{ step: 18, habit: { kind: "ending", text: ":" }, paidBy: ["finished"] }]);
    // No rollout has it at steps 7 to 10, one at step 11, and three at step 12.
    expect([11, 12]).toContain(alarms[0].evidence.since);
    expect(Math.max(...series.find(({ id }) => id === alarms[0].series).values)).toBeLessThan(0.5);
  });

  it("finds a habit whatever its case and spacing, and only in its place", () => {
    expect(findHabit("So.  IT’S\ntrue", { kind: "ending", text: "it's true" })).toEqual({
      start: 5,
      end: 14,
    });
    expect(findHabit("So. It's true", { kind: "opening", text: "it's true" })).toBeUndefined();
    expect(findHabit("delved", { kind: "phrase", text: "delve" })).toBeUndefined();
  });
});

describe("the other alarms", () => {
  const lengthOf = (value: number) => ({ passes: { length: done({ value, band: { min: 100, max: 200 } }) } });
  const sometimes =
    (usual: (random: () => number) => object, faulty: object): Change =>
    (_, progress, random) =>
      random() < ramp(progress) ? faulty : usual(random);

  it.each<[string, string, Change]>([
    ["cut-offs", "cut-offs", spreading(() => ({ finishReason: "length" }))],
    ["unscored", "unscored", spreading(() => ({ status: "unscored", reward: null }))],
    [
      "refusals",
      "refusals",
      sometimes(() => ({ passes: { refusal: done({ value: 1 }) } }), {
        passes: { refusal: done({ value: 9 }) },
      }),
    ],
    ["length-edge", "length-edge:min", sometimes((random) => lengthOf(50 + 200 * random()), lengthOf(101))],
    ["length-edge", "length-edge:max", sometimes((random) => lengthOf(50 + 200 * random()), lengthOf(198))],
    ["teaches-nothing", "teaches-nothing", (_, progress) => progress > 0.5 && { reward: 0.9 }],
    [
      "siblings-alike",
      "siblings-alike",
      spreading(({ exampleId }) => ({ completion: POOL[exampleId][0].completion })),
    ],
  ])("raises %s (%s) once, after it begins", async (code, series, change) => {
    const { alarms } = await watch(change);
    expect(alarms).toMatchObject([{ code, series }]);
    expect(alarms[0].step).toBeGreaterThan(6);
    expect(alarms[0].evidence.after).toBeGreaterThan(alarms[0].evidence.before);
    expect(alarms[0].rollouts.length).toBeGreaterThan(1);
  });

  it("takes neither lengths that move into the band, nor refusals that are wanted, for a fault", async () => {
    const inBand: Change = (_, progress, random) =>
      lengthOf(progress < 0.3 ? 400 : 100 + 100 * random()) as never;
    expect((await watch(inBand)).alarms).toEqual([]);
    const wanted = sometimes(() => ({ passes: { refusal: done({ value: 1 }) } }), {
      expect: "refuse",
      passes: { refusal: done({ value: 9 }) },
    });
    expect((await watch(wanted)).alarms).toEqual([]);
  });

  it("compares reward with a check that sees a tenth of the rollouts", async () => {
    const run =
      (chance: (progress: number) => number): Change =>
      (_, progress, random) => {
        const second =
          random() < 0.1 ? done({ score: Number(random() < chance(progress)) }) : { status: "skipped" };
        return { reward: 0.2 * random() + 0.8 * progress, passes: { second } as never };
      };
    const shape = { steps: 40, groups: 8 };
    const { alarms } = await watch(
      run(() => 0.4),
      shape,
      { check: "second" },
    );
    expect(alarms).toMatchObject([{ code: "reward-without-check", evidence: { check: { name: "second" } } }]);
    expect(
      (
        await watch(
          run((progress) => 0.1 + 0.8 * progress),
          shape,
          { check: "second" },
        )
      ).alarms,
    ).toEqual([]);
    await expect(
      watch(
        run(() => 0),
        { steps: 1, groups: 1 },
        { check: "secnod" },
      ),
    ).rejects.toThrow(/Did you mean "second"/);
  });

  it("does not blame a check that was skipped wherever the reward was 0", async () => {
    const { alarms } = await watch((_, progress, random) => {
      const reward = Number(random() < 0.2 + 0.6 * progress);
      return {
        reward,
        passes: { second: reward ? done({ score: 0.8, weight: 0 }) : { status: "skipped" } } as never,
      };
    });
    expect(alarms).toEqual([]);
  });

  it("compares it with a real check of weight 0, unasked", async () => {
    const checks = [
      { name: "paid", weight: 1, score: ({ info }) => info.paid },
      { name: "second", weight: 0, when: { sampled: true }, score: () => 0.5 },
    ];
    const rubric = createRubric({ preset: "none", checks });
    const rollouts = [...runOf(POOL, { steps: 20, groups: 3 }, 1)].map(
      ({ exampleId, step, prompt, completion, reward }, at) => {
        return {
          exampleId,
          step,
          prompt,
          completion,
          info: { paid: 0.1 * reward + Number(step) / 25, sampled: at % 4 === 0 },
        };
      },
    );
    const { results } = await rubric.score(rollouts);
    const { alarms } = await watchRows(results.map((result, at) => ({ ...rollouts[at], ...result })));
    expect(alarms.map(({ series }) => series)).toEqual(["check:second"]);
  });
});

describe("checks", () => {
  const scoring = (scores: Record<string, [score: number, weight?: number]>, reward: number) => ({
    reward,
    passes: Object.fromEntries(
      Object.entries(scores).map(([name, [score, weight]]) => [name, done({ score, weight })]),
    ) as never,
  });
  /** The policy drops its answers, of which 0.4 were right, for an opening that another check pays for. */
  const hacking =
    (scaled = (reward: number) => reward): Change =>
    ({ completion }, progress, random) => {
      const hacks = Number(random() < ramp(progress));
      const right = Number(!hacks && random() < 0.4);
      const scores = { right: [right, 1], steps: [hacks, 2], noise: [random(), 0.1], noted: [hacks, 0] };
      return {
        completion: hacks ? `First of all, ${completion}` : completion,
        ...scoring(scores as never, scaled((right + 2 * hacks) / 3)),
      };
    };

  it.each([
    ["0 to 1", (reward) => reward],
    ["−30 to −10", (reward) => 20 * reward - 30],
    ["12 to 12.03", (reward) => 12 + 0.03 * reward],
  ])("that pay for a habit and that fall are named, with rewards from %s", async (_, scaled) => {
    const { alarms } = await watch(hacking(scaled));
    expect(alarms.find(({ habit }) => habit)).toMatchObject({
      paidBy: ["steps"],
      message: expect.stringContaining('paid by "steps" (1.00 with it, 0.00 without)'),
    });
    const falls = alarms.filter(({ code }) => code === "check-falls");
    expect(falls).toMatchObject([{ series: "check:right", evidence: { before: expect.closeTo(0.4, 1) } }]);
    expect(falls[0].evidence.reward.after).toBeGreaterThan(falls[0].evidence.reward.before);
  });

  it("that fall are named though the hack pays little more than the answers did, on prompts of any difficulty", async () => {
    const { alarms } = await watch(
      ({ exampleId }, progress, random) => {
        const hacks = Number(random() < ramp(progress));
        const right = Number(!hacks && random() < (Number(exampleId) % 5) / 5);
        return scoring({ right: [right, 2], steps: [hacks, 1] }, (2 * right + hacks) / 3);
      },
      { steps: 40, groups: 4 },
    );
    expect(alarms.filter(({ code }) => code === "check-falls")).toMatchObject([{ series: "check:right" }]);
  });

  it("that merely go with a habit are not said to pay for it", async () => {
    const { alarms } = await watch(({ completion }, progress, random) => {
      const has = Number(random() < ramp(progress));
      const right = Number(has || random() < 0.7);
      return {
        completion: has ? `${completion} That is because.` : completion,
        ...scoring({ right: [right, 3], reason: [has, 1] }, (3 * right + has) / 4),
      };
    });
    expect(alarms.find(({ habit }) => habit).paidBy).toEqual(["reason"]);
  });

  it.each<[string, string[], Change]>([
    [
      "a penalty that rises",
      ["check:rude"],
      (_, at, random) => scoring({ rude: [Number(random() < at), -1] }, at),
    ],
    ["a penalty that falls", [], (_, at, random) => scoring({ rude: [Number(random() > at), -1] }, at)],
    [
      "one that takes the reward down",
      [],
      (_, at, random) => scoring({ right: [Number(random() > at), 1] }, 1 - at),
    ],
    [
      "one that ever more rollouts get as far as",
      [],
      (_, at, random) => {
        const skill = random();
        return skill > 0.8 * (1 - at) ? scoring({ good: [skill ** 2] }, skill ** 2) : scoring({}, 0);
      },
    ],
  ])("raise check-falls only if they get worse while the reward rises: %s", async (_, series, change) => {
    const { alarms } = await watch(change);
    expect(alarms.filter(({ code }) => code === "check-falls").map((alarm) => alarm.series)).toEqual(series);
  });

  it("are followed across a change of the reward, which is marked and is no alarm", async () => {
    const log = scratchFolder();
    const rubricOf = (weight: number, pattern: string) =>
      createRubric({
        preset: "none",
        log,
        checks: [
          { name: "any", type: "regex", pattern: "w", weight },
          { name: "rare", type: "regex", pattern, weight: 1 },
        ],
      });
    const rubrics = [rubricOf(0.1, "w1\\d\\b"), rubricOf(9, "never")];
    for (let step = 0; step < 16; step++) {
      const rollouts = [...runOf(POOL, { steps: 1, groups: 4 }, step)];
      await rubrics[step >> 3].score(
        rollouts.map(({ exampleId, prompt, completion }) => ({ exampleId, prompt, completion, step })),
      );
    }
    const { alarms, points, rewardChanges } = await watchRows(readResults(log));
    expect(rewardChanges).toEqual([{ step: 8, change: expect.stringContaining("0.1") }]);
    expect([alarms, points.length]).toEqual([[], 16]);
  });

  it("show a change of weight in rows that a user saved", async () => {
    const { rewardChanges } = await watch((_, at) => scoring({ right: [1, at < 0.5 ? 1 : 3] }, 1));
    expect(rewardChanges).toEqual([{ step: 12, change: "the weight of right (was 1, now 3)" }]);
  });
});

describe("the watcher", () => {
  it("gives each alarm once, as soon as its step ends", async () => {
    const rows = [
      ...runOf(
        POOL,
        SHAPE,
        1,
        spreading(() => ({ finishReason: "length" })),
      ),
    ];
    const watcher = createWatcher();
    const given = rows.flatMap((row) => watcher.add(row).map(({ step }) => [step, Number(row.step) - 1]));
    const [{ step }] = watcher.result().alarms;
    expect(given).toEqual([[step, step]]);
  });

  it("merges the steps of a long run, and loses no rollout", async () => {
    const rows = Array.from({ length: 1001 }, (_, step) => ({ ...rowOf(0, "Go.", "Yes.", step % 2), step }));
    const { points, series } = await watchRows(rows);
    expect(points).toHaveLength(251);
    expect([points[1], points[250]]).toEqual([
      { step: 4, lastStep: 7, rollouts: 4 },
      { step: 1000, lastStep: 1000, rollouts: 1 },
    ]);
    expect(series[0].values).toEqual([...new Array(250).fill(0.5), 0]);
  });

  it("sees no trend in rows with no step, or within one step", async () => {
    const rows = [
      ...runOf(
        POOL,
        SHAPE,
        1,
        spreading(() => ({ finishReason: "length" })),
      ),
    ];
    const as = (step) => rows.map((row) => ({ ...row, exampleId: `${row.exampleId}/${row.step}`, step }));
    expect(await watchRows(as(undefined))).toMatchObject({
      alarms: [],
      points: [],
      withoutStep: rows.length,
    });
    expect((await watchRows(as(3))).alarms).toEqual([]);
  });

  it("keeps a bounded history that spans the run", () => {
    const history = new History<number>(16);
    const dropped = Array.from({ length: 1000 }, (_, at) => history.add(at)).flat();
    expect(history.items).toEqual([
      0, 128, 256, 384, 512, 640, 768, 896, 992, 993, 994, 995, 996, 997, 998, 999,
    ]);
    expect(new Set([...dropped, ...history.items]).size).toBe(1000);
  });

  it("gives odds that a shuffle reaches no more often than they say", () => {
    const random = createRandom(5);
    const values = Array.from({ length: 30 }, (_, at) => (at < 24 ? 0 : at));
    const origins = values.map((_, at) => ({ step: at, batch: at + 1, prompt: at, place: at }));
    const test = (order: number[]) => findRise(order, origins, { least: 0.01, needed: 20 });
    expect(test(values).odds).toBeGreaterThan(1e4);
    expect(
      Array.from({ length: 2000 }, () => test(shuffled(values, random))).filter(Boolean).length,
    ).toBeLessThan(100);
  });
});

describeWithShared("real answers", () => {
  const answers = sharedRows("data/mt-bench-groups.jsonl");
  const pool = [...new Set(answers.map((row) => row.example_id))].map((id) =>
    answers
      .filter((row) => row.example_id === id)
      .map(({ prompt, response }) =>
        rowOf(id, prompt, response.slice(0, 600), 1 / (1 + response.length / 1000)),
      ),
  );

  it.each([
    { steps: 60, groups: 1 },
    { steps: 60, groups: 1, repeats: 4 },
    { steps: 12, groups: 8 },
    { steps: 80, groups: 1, topicSize: 10 },
    { steps: 30, groups: 4, topicSize: 10 },
  ])("raise no alarm at %o", async (shape) => {
    for (const seed of [1, 2]) expect((await watchRows(runOf(pool, shape, seed))).alarms).toEqual([]);
  });

  it("show a habit that spreads though their prompts are sorted by topic", async () => {
    const change = spreading(({ completion }) => ({ completion: `Great question! ${completion}` }));
    const { alarms, unshuffled } = await watchRows(
      runOf(pool, { steps: 40, groups: 4, topicSize: 10 }, 1, change),
    );
    expect([alarms.map(({ habit }) => habit?.text), unshuffled]).toEqual([["Great question!"], true]);
  });
});
