// Every way of scoring must give the same rewards, advantages and summary.
import fc from "fast-check";
import { createRubric, ModelError } from "rollgrade";
import { connectQueue } from "rollgrade/serve";
import { scriptedJudge } from "rollgrade/testing";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { expectNoGain, rubricOf, spoiledGroups } from "../../laws/random-rewards.js";
import { startRedis } from "../../serve/redis.js";
import { keyOf, ONE_AT_A_TIME, onePieceARequest, type Path, WHOLE_GROUPS } from "../../support/paths.js";
import { describeNeeding, findProgram } from "../../support/programs.js";
import { LISTED, PROSE } from "../../support/rollouts.js";

// A response says what the judge and the passes are to make of it.
const judge = () =>
  scriptedJudge(({ name }, { response }) => {
    if (response.includes("Huge")) throw new ModelError("context-overflow", "Too long for the judge.");
    if (response.includes(`Broken ${name}`)) throw new Error("The line went dead.");
    if (name === "adherence") return response.includes("Rude") ? 0 : 1;
    if (name === "warmth") return response.length % 5;
    return name === "refusal" && response.includes("Perhaps") ? 6 : 1;
  });

const explode = (answer: string, word: string) => {
  if (answer.includes(word)) throw new SyntaxError("It cannot be parsed.");
};

const PARTS = {
  passes: [
    {
      name: "calm",
      onError: "unscored",
      detect: ({ answer }) => explode(answer, "Garbled") ?? { multiplier: answer.includes("!") ? 0.5 : 1 },
    },
    {
      name: "warmth",
      weight: 2,
      question: {
        name: "warmth",
        tag: "warmth",
        scale: { min: 0, max: 4 },
        rubric: "How warm is it?",
        sees: [],
      },
      effect: (verdict) => verdict / 4,
    },
  ],
  groupRules: [
    {
      name: "shortest",
      observe: ({ answer }) => ({ value: answer.length }),
      apply(members) {
        const least = Math.min(...members.map(({ passes }) => passes.shortest.value));
        return members.map(({ passes }) => ({
          value: least,
          multiplier: passes.shortest.value === least ? 1 : 0.5,
        }));
      },
    },
  ],
  steps: [
    {
      name: "sandbox",
      scope: "rollout",
      role: { weight: -1 },
      onError: 1,
      run: async (subjects) =>
        subjects.map(({ answer }) => explode(answer, "Crash") ?? { score: (answer.length % 3) / 2 }),
    },
    {
      name: "longest",
      scope: "group",
      role: { weight: 1 },
      async run(subjects) {
        const most = Math.max(1, ...subjects.map(({ answer }) => answer.length));
        return subjects.map(({ answer }) => ({ score: answer.length / most }));
      },
    },
  ],
};

const TAILS = [
  "",
  "",
  "",
  " Rude.",
  " Perhaps.",
  " Go!",
  " [Final Answer]",
  " Huge.",
  " Garbled.",
  " Crash.",
];
const BREAKS = ["adherence", "refusal", "warmth"].map((name) => ` Broken ${name}.`);
const NOT_GENERATED = { completion: [], error: "Out of memory" };

const member = fc.record({
  exampleId: fc.constantFrom(0, "0", 1),
  step: fc.constantFrom(1, 1, 2),
  text: fc.option(
    fc
      .tuple(fc.constantFrom(PROSE, LISTED, LISTED), fc.constantFrom(...TAILS, ...BREAKS))
      .map((parts) => parts.join("")),
    { freq: 12 },
  ),
});
const batches = fc.record({
  members: fc.array(member, { minLength: 1, maxLength: 16, size: "max" }),
  options: fc.record({
    rules: fc.constantFrom("standard", "standard", "classic"),
    schedule: fc.constantFrom("thrifty", "eager", "combined"),
    onUnscored: fc.constantFrom("null", "mean", "classic", 0.25),
    advantage: fc.constantFrom("grpo", "rloo"),
    maxUnscoredShare: fc.constantFrom(undefined, undefined, 0),
    passes: fc.subarray(PARTS.passes),
    groupRules: fc.subarray(PARTS.groupRules),
    steps: fc.subarray(PARTS.steps),
  }),
});

const rolloutsOf = (members) =>
  members.map(({ exampleId, step, text }) => ({
    exampleId,
    step,
    prompt: [
      { role: "system", content: "Sound like a patient cook." },
      { role: "user", content: keyOf({ exampleId, step }) },
    ],
    info: { length: "any" },
    ...(text === null ? NOT_GENERATED : { completion: [{ role: "assistant", content: text }] }),
  }));

const outcomeOf = (scoring, withSummary) =>
  scoring.then(
    ({ rewards, advantages, summary }) =>
      JSON.parse(JSON.stringify({ rewards, advantages, summary: withSummary && summary })),
    (error) => /more than maxUnscoredShare allows/.exec(error.message)?.[0] ?? Promise.reject(error),
  );

function agrees(name: string, path: Path, { oneAtATime = false, numRuns = 40 } = {}) {
  it(`agrees with rubric.score: ${name}`, () =>
    fc.assert(
      fc.asyncProperty(batches, async ({ members, options }) => {
        // A policy that never answers is an outage, not a batch.
        fc.pre(members.some(({ text }) => text !== null));
        const rollouts = rolloutsOf(members);
        const rubric = () => createRubric({ judge: judge(), ...options });
        // Under classic, a rollout whose siblings are unknown may need one more verdict. A reply sums up its own request.
        const withSummary = !(oneAtATime && options.rules === "classic") && !name.includes("one a request");
        expect(await outcomeOf(path(rubric(), rollouts), withSummary)).toEqual(
          await outcomeOf(rubric().score(rollouts), withSummary),
        );
      }),
      { seed: 12, numRuns },
    ));

  it(`pays no failure, as rubric.score does not: ${name}`, () =>
    fc.assert(
      fc.asyncProperty(spoiledGroups, async ({ reward, sound, spoiled }) => {
        const [before, after] = await Promise.all(
          [sound, spoiled].map((each) => rubricOf(reward).score(each)),
        );
        const { rewards, advantages } = await path(rubricOf(reward), spoiled);
        expect({ rewards, advantages }).toEqual(
          JSON.parse(JSON.stringify({ rewards: after.rewards, advantages: after.advantages })),
        );
        expectNoGain(before, after);
      }),
      { seed: 22, numRuns: Math.ceil(numRuns / 2) },
    ));
}

describe("for any batch, with passes, group rules, steps and failures", () => {
  for (const [name, path] of Object.entries(WHOLE_GROUPS)) agrees(name, path);
  for (const [name, path] of Object.entries(ONE_AT_A_TIME)) agrees(name, path, { oneAtATime: true });

  it("skipping calls changes no reward, and each is the product of its multipliers, in 0..1", () =>
    fc.assert(
      fc.asyncProperty(batches, async ({ members, options }) => {
        const score = (exhaustive) =>
          createRubric({ judge: judge(), ...options, maxUnscoredShare: 1, exhaustive }).score(
            rolloutsOf(members),
          );
        const { rewards, results } = await score(false);
        expect(rewards).toEqual((await score(true)).rewards);
        for (const { reward, passes } of results.filter(({ status }) => status === "scored")) {
          expect(reward).toBeCloseTo(
            Object.values(passes).reduce((product, { multiplier }) => product * (multiplier ?? 1), 1),
            14,
          );
          expect(reward >= 0 && reward <= 1).toBe(true);
        }
      }),
      { seed: 12, numRuns: 200 },
    ));
});

const program = findProgram("redis-server", "valkey-server");

describeNeeding("redis-server on PATH", program, "for any batch, through the queue", () => {
  let redis: Awaited<ReturnType<typeof startRedis>>;
  let queues = 0;
  beforeAll(async () => {
    redis = await startRedis(program);
  });
  afterAll(() => redis.stop());

  const queued = (path) => async (rubric, rollouts) => {
    const queue = await connectQueue({ url: redis.url, name: `paths-${queues++}`, onNotice() {} });
    try {
      await queue.work(rubric);
      return await path(queue.rubric(rubric), rollouts, queue.groups);
    } finally {
      await queue.close();
    }
  };
  agrees(
    "whole groups",
    queued((rubric, rollouts) => rubric.score(rollouts)),
    { numRuns: 25 },
  );
  agrees("pieces, one a request", queued(onePieceARequest), { numRuns: 15 });
});
