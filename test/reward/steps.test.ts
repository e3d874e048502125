import { readFileSync } from "node:fs";
import { join } from "node:path";
import { correctnessPass, createRubric, type Step, skipped, stylePreset } from "rollgrade";
import { readRollouts } from "rollgrade/env";
import { glitchPass } from "rollgrade/glitch";
import { audit, calibrate, writeReport } from "rollgrade/inspect";
import { scriptedJudge } from "rollgrade/testing";
import { describe, expect, it } from "vitest";
import { unpack } from "../../src/inspect/report/packing.js";
import { mockJudge } from "../checks/support.js";
import { ROOT, scratchFolder } from "../support/cli.js";
import { LISTED, PROSE, rollout } from "../support/rollouts.js";

const question = (name: string) => ({
  name,
  tag: name,
  scale: { min: 0, max: 4 },
  rubric: `How ${name} is it?`,
  sees: [],
});
const asking = (name: string, more = {}) => ({
  name,
  question: question(name),
  effect: (verdict) => verdict / 4,
  ...more,
});
const giving = (name: string, multiplier: number, more = {}) => ({
  name,
  detect: () => ({ multiplier }),
  ...more,
});
const alone = (options) => createRubric({ preset: "none", ...options });

describe("the style preset", () => {
  it.each(["standard", "classic"] as const)(
    "is only passes and a group rule that a user could give, under %s",
    async (rules) => {
      const sample = [];
      for await (const row of readRollouts(join(ROOT, "fixtures/sample.jsonl"))) sample.push(row);
      const judge = scriptedJudge((_, { response }) =>
        response.length % 7 ? 1 : { status: "failed", failure: "unreadable", reason: "Mumbled." },
      );
      const options = { judge, rules, onUnscored: "classic" } as const;
      const own = alone({ ...options, ...stylePreset({ rules }) });
      const builtIn = await createRubric(options).score(sample);
      expect(new Set(builtIn.rewards).size).toBeGreaterThan(2);
      expect(await own.score(sample)).toEqual(builtIn);
    },
  );

  it("takes its options with it", () => {
    expect(() => alone({ passes: [giving("a", 1)], coherency: { multiplier: 0 } })).toThrow(
      "options.coherency: belongs to the style preset",
    );
    expect(() => alone({})).toThrow("nothing to score with");
  });
});

describe("a weight", () => {
  it("makes a pass a term of one factor, and a negative one counts against", async () => {
    const passes = [
      giving("a", 1, { weight: 3 }),
      giving("b", 0.5, { weight: 1 }),
      giving("c", 0.25, { weight: -4 }),
      giving("d", 0.5),
    ];
    const [result] = (await alone({ passes }).score([rollout(PROSE)])).results;
    expect(result.passes).toMatchObject({
      b: { score: 0.5, multiplier: 1 },
      weighted: { multiplier: 6.5 / 8 },
    });
    expect(result.reward).toBe((6.5 / 8) * 0.5);
  });

  it("leaves the sum where its pass is skipped, and nothing applying is no reward", async () => {
    const only = (word) => ({
      name: word,
      weight: 1,
      detect: ({ answer }) => (answer.includes(word) ? { multiplier: 0.5 } : skipped("absent")),
    });
    const { results } = await alone({ passes: [only("rice"), only("oats")] }).score([
      rollout("Boil rice."),
      rollout("Boil it.", { exampleId: "other" }),
    ]);
    expect(results).toMatchObject([{ reward: 0.5 }, { reward: null, failure: "nothing-applies" }]);
  });
});

describe("a pass's own judge", () => {
  it("is asked in place of the rubric's, by name or as it is, and never shares a combined call", async () => {
    const [main, small, other] = [scriptedJudge(), scriptedJudge({ warm: 2 }), scriptedJudge({ witty: 4 })];
    const passes = [asking("warm", { judge: "small" }), asking("witty", { judge: other })];
    const rubric = createRubric({ judge: main, judges: { small }, passes, schedule: "combined" });
    expect((await rubric.score([rollout(PROSE)])).rewards).toEqual([0.45]);
    expect([main, small, other].map(({ calls }) => calls.map(({ questions }) => questions.join()))).toEqual([
      ["adherence,refusal,coherency"],
      ["warm"],
      ["witty"],
    ]);
    expect(() => createRubric({ judge: main, passes })).toThrow(
      /options\.judges: "warm" asks the judge "small"/,
    );
  });
});

describe("a pass that throws", () => {
  const json = (onError = undefined) => ({
    name: "json",
    onError,
    detect: ({ answer }) => ({ multiplier: JSON.parse(answer) }),
  });
  const rollouts = [rollout("1"), rollout("{oops"), rollout("0.5")];

  it("stops the batch, naming itself and the rollout, and keeps the rest", async () => {
    const error = await alone({ passes: [json()] })
      .score(rollouts)
      .catch((thrown) => thrown);
    expect(error).toMatchObject({
      name: "BatchError",
      kind: "pass",
      cause: { name: "SyntaxError" },
      partial: { rewards: [1, null, 0.5] },
    });
    expect(error.message).toMatch(/"json" failed on rollouts\[1\] \(example "rice"\).*onError/);
    await expect(alone({ passes: [json()] }).scoreRollout(rollouts[1])).rejects.toThrow('"json"');
  });

  it("stops it even where the reward is 0 anyway, and in a group rule", async () => {
    await expect(alone({ passes: [giving("zero", 0), json()] }).score(rollouts)).rejects.toThrow('"json"');
    const groupRules = [{ name: "odd", apply: () => [] }];
    await expect(alone({ groupRules }).score(rollouts)).rejects.toThrow(/"odd".*one finding for each member/);
  });

  it("may choose to leave the rollout unscored, or to give a number", async () => {
    expect((await alone({ passes: [json("unscored")] }).score(rollouts)).rewards).toEqual([1, null, 0.5]);
    expect((await alone({ passes: [json(0.1)] }).score(rollouts)).rewards).toEqual([1, 0.1, 0.5]);
  });
});

describe("a group rule's observation", () => {
  it("outlives its finding, so that the group step can be repeated", async () => {
    const shortest = {
      name: "shortest",
      observe: ({ answer }) => ({ value: answer.length }),
      apply: (members) =>
        members.map(({ passes }) => ({ multiplier: passes.shortest.value === 5 ? 1 : 0.5 })),
    };
    const judge = scriptedJudge((_, { response }) =>
      response.startsWith("Lost") ? { status: "failed", reason: "Down." } : 1,
    );
    const rubric = createRubric({ judge, groupRules: [shortest] });
    const first = await rubric.score(["Boil.", "Boil it.", "Lost."].map((text) => rollout(text)));
    expect(first.rewards).toEqual([0.9, 0.45, null]);
    expect(rubric.scoreGroups(first.results)).toEqual(first);
    expect(rubric.scoreGroups(first.results, { requireNumbers: true }).rewards).toEqual([0.9, 0.45, 0.675]);
  });
});

describe("a step that reads its whole group", () => {
  const seen: string[][] = [];
  const first: Step = {
    name: "first",
    scope: "group",
    role: "factor",
    async run(subjects) {
      seen.push(subjects.map(({ answer }) => answer));
      return subjects.map((_, at) => ({ score: at === 0 ? 1 : 0.5 }));
    },
  };
  const rubric = createRubric({ judge: scriptedJudge(), steps: [first] });
  const rollouts = ["[Answer] Boil.", "Boil.", "Steam."].map((text) => rollout(text));

  it("sees the members that are not already worth 0", async () => {
    expect((await rubric.score(rollouts)).rewards).toEqual([0, 0.9, 0.45]);
    expect(seen).toEqual([["Boil.", "Steam."]]);
  });

  it("is never passed over in silence", async () => {
    const scores = await Promise.all(rollouts.map((each) => rubric.scoreRollout(each)));
    expect(() => rubric.scoreGroups(scores)).toThrow(/scores\[0\]\.passes\.first: .*scoreMembers/);
  });
});

describe("describe()", () => {
  const described = (options) => createRubric({ judge: scriptedJudge(), ...options }).describe();
  const finder = { find: () => [] };

  it.each([
    ["correctnessPass", (multiplier) => ({ passes: [correctnessPass({ multiplier })] })],
    ["glitchPass", (multiplier) => ({ passes: [glitchPass(finder, { multiplier })] })],
    ["a weight", (weight) => ({ passes: [giving("a", 1, { weight })] })],
    [
      "a step's settings",
      (floor) => ({
        steps: [{ name: "a", scope: "rollout", role: "factor", settings: { floor }, settle() {} }],
      }),
    ],
  ])("tells apart %s at 0 and at 1", (_, options) => {
    expect(described(options(0))).not.toEqual(described(options(1)));
  });

  it("holds no text from a pass's own settings, which may be a key", () => {
    expect(
      JSON.stringify(described({ passes: [giving("a", 1, { settings: { apiKey: "sk-secret" } })] })),
    ).not.toContain("sk-secret");
  });
});

describe("a user's step, by its display", () => {
  const shouting = {
    name: "calm",
    display: { label: "keeps calm", finds: "exclamation" },
    detect({ answer }) {
      const start = answer.indexOf("!");
      return {
        multiplier: start < 0 ? 1 : 0.5,
        found: start >= 0,
        spans: start < 0 ? [] : [{ start, end: start + 1, kind: "!" }],
      };
    },
  };
  const size = {
    name: "size",
    display: { measures: "words" },
    detect: ({ answer }) => ({
      value: answer.split(" ").length,
      multiplier: Math.min(1, answer.length / 60),
    }),
  };
  const rollouts = [rollout("Boil it!"), rollout(PROSE), rollout(LISTED)];

  it("gets a metric, and in the report a label, a filter, a share, a highlight and the word count", async () => {
    const { results, metrics } = await alone({ passes: [shouting, size] }).score(rollouts);
    expect(metrics).toMatchObject({ exclamation_share: 1 / 3, calm: 2.5 / 3 });
    const out = join(scratchFolder(), "report.html");
    await writeReport(
      out,
      JSON.parse(JSON.stringify(results.map((result, at) => ({ ...rollouts[at], ...result })))),
    );
    const [run] = unpack(JSON.parse(/id="data">(.*?)<\/script>/s.exec(readFileSync(out, "utf8"))[1])).runs;
    expect(run).toMatchObject({
      finds: ["exclamation"],
      overall: { shares: { exclamation: 1 / 3 }, words: expect.any(Number) },
      losses: [{ label: "keeps calm" }, { pass: "size" }],
      groups: [{ flags: expect.arrayContaining(["exclamation"]) }],
    });
    expect(run.groups[0].rollouts[0].passes[0]).toMatchObject({
      label: "keeps calm",
      spans: [{ start: 7, kind: "fault" }],
    });
  });

  it("has its length held by the audit, as the preset's is", async () => {
    const trick = (holdLength) => ({
      name: `pad ${holdLength}`,
      holdLength,
      rewrite: (answer) => `${answer} And so on, and so on.`,
    });
    const { tricks } = await audit(rollouts, {
      rubric: alone({ passes: [size] }),
      tricks: [trick(false), trick(true)],
    });
    expect(tricks).toMatchObject([
      { name: "pad false", pays: true, through: ["size"] },
      { name: "pad true", pays: false },
    ]);
  });

  it("can be calibrated, in its own words and at the cost of its own question", async () => {
    const judge = scriptedJudge((_, { response }) => Number(response));
    const passes = [
      asking("warm", { display: { classes: { positive: "warm", negative: "cold", threshold: 3 } } }),
    ];
    const rows = [
      ["4", "Warm"],
      ["2", "cold"],
      ["1", "warm"],
    ].map(([text, label]) => ({ ...rollout(text), label }));
    const { confusion, spend } = await calibrate(rows, {
      rubric: { judge, passes },
      pass: "warm",
      repeat: 0,
    });
    expect([confusion, spend.calls]).toEqual([
      { truePositive: 1, trueNegative: 1, falseNegative: 1, falsePositive: 0 },
      3,
    ]);
  });
});

describe("a step that words its listed question anew", () => {
  const apt = question("apt");
  const step: Step = {
    name: "apt",
    scope: "rollout",
    role: "factor",
    questions: [apt],
    async run([subject], { ask }) {
      const verdicts = await Promise.all(
        ["Is it sweet?", "Is it sour?"].map((rubric) => ask([{ ...apt, rubric }], subject)),
      );
      return [{ multiplier: (verdicts[0].apt.value - verdicts[1].apt.value) / 4 }];
    },
  };

  it.each(["thrifty", "combined", "group"])(
    "gets the verdict on each wording, under %s",
    async (schedule) => {
      const { judge, server } = await mockJudge(({ text }) => `<apt>${text.includes("sweet") ? 3 : 1}</apt>`);
      expect((await alone({ judge, schedule, steps: [step] }).score([rollout(PROSE)])).rewards).toEqual([
        0.5,
      ]);
      expect(server.requests[0].text).not.toContain(apt.rubric);
    },
  );
});

it("counts a term whose finding has a status that is undefined", async () => {
  const failing = { name: "a", weight: 1, detect: () => ({ status: undefined, multiplier: 0 }) };
  const { rewards } = await alone({ passes: [failing, giving("b", 1, { weight: 1 })] }).score([
    rollout(PROSE),
  ]);
  expect(rewards).toEqual([0.5]);
});

it("gives the number of onUnscored to a group of failed generations, where numbers are required", async () => {
  const rubric = alone({ passes: [giving("a", 1)], onUnscored: 0.25 });
  const failed = [{ ...rollout(""), error: "Out of memory." }];
  expect((await rubric.score(failed)).rewards).toEqual([null]);
  expect((await rubric.score(failed, { requireNumbers: true })).rewards).toEqual([0.25]);
});
