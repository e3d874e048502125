// Small cases in which a worse response could do better, each with its right result.
import { setTimeout as sleep } from "node:timers/promises";
import { createRubric, ModelError, missing, skipped } from "rollgrade";
import { scriptedJudge } from "rollgrade/testing";
import { describe, expect, it } from "vitest";
import { createRandom } from "../../src/random.js";
import { mockServer, only, rows } from "../checks/support.js";
import { words } from "../support/rollouts.js";

const judge = () =>
  scriptedJudge((_, { response }) => {
    if (response.length > 2000) throw new ModelError("context-overflow", "Too long.");
    return response.includes("Mumble")
      ? { status: "failed", failure: "unreadable", reason: "No verdict." }
      : 1;
  });
const right = { name: "right", type: "answer", weight: 3 };
const clear = { name: "clear", type: "question", rubric: "Could a child follow the working?", weight: 1 };
const plain = { name: "plain", type: "format", forbid: ["headings", "emoji"], floor: 0.5 };
const score = (checks, texts, more = {}) =>
  only(checks, { judge: judge() }).score(rows(texts, { reference: 18, ...more }));
const RIGHT = ["So \\boxed{18}.", "It is \\boxed{18}.", "We get \\boxed{18}."];
const codesOf = ({ warnings }) => warnings.map(({ code }) => code);
const noop = (content: string) => ({
  role: "assistant",
  content,
  tool_calls: [{ function: { name: "noop", arguments: "{}" } }],
});

describe("a wrong answer", () => {
  it("gains nothing by being padded past the judge's context", async () => {
    const { rewards, results } = await score(
      [right, clear, plain],
      [...RIGHT, "\\boxed{17}", `${words(900)} \\boxed{17}`],
    );
    expect(rewards).toEqual([1, 1, 1, 0.25, 0]);
    expect(results[4]).toMatchObject({
      status: "scored",
      failure: "context-overflow",
      passes: { clear: { status: "failed" } },
    });
  });

  it("gains nothing by running a rule out of time", async () => {
    const loops = { name: "loops", type: "regex", pattern: "(.{20,})\\1", want: "absent", weight: 1 };
    const long = Array.from({ length: 12_000 }, (_, at) => ((at * 7919) % 99_991).toString(36)).join(" q");
    expect(
      (await score([{ ...right, weight: 9 }, loops], [...RIGHT, `${long} \\boxed{17}`])).rewards,
    ).toEqual([1, 1, 1, 0]);
  });

  it("is known to be worse, though its verdict is unreadable", async () => {
    const { results } = await score([right, clear, plain], [...RIGHT, "Mumble \\boxed{17}"]);
    expect(results[3]).toMatchObject({ status: "unscored", reward: 0.25 });
    expect(results.map(({ advantage }) => Math.sign(advantage))).toEqual([1, 1, 1, -1]);
  });

  it("is not paid for a blank reference", async () => {
    const output = await score([right, plain], ["\\boxed{17}"], { reference: " " });
    expect([output.rewards, codesOf(output)]).toEqual([[null], ["missing-input"]]);
  });
});

describe("an example without its own criteria", () => {
  it("is not graded on the shared ones alone, unless they are optional", async () => {
    const check = { name: "points", type: "checklist", from: "rubrics", criteria: ["It is brief."] };
    const outputs = await Promise.all(
      [check, { ...check, optional: true }].map((each) => score([each], ["Yes."])),
    );
    expect(outputs.map(({ rewards }) => rewards)).toEqual([[null], [1]]);
  });
});

describe("an optional function", () => {
  it("is not turned off by one response", async () => {
    const check = {
      name: "own",
      optional: true,
      weight: 1,
      score: ({ answer }) => (answer === "a" ? 0 : missing("info.city")),
    };
    expect((await score([check, { ...plain, floor: undefined, weight: 1 }], ["a", "b"])).rewards).toEqual([
      0.5, 0.5,
    ]);
  });
});

describe("garbage", () => {
  const texts = ['{"n":18}', '{"n":17}', '{"n":16}', "garbage"];
  const parses = ({ answer }) => Number(JSON.parse(answer).n === 18);
  const ownFault = { status: "scored", reward: 0, passes: { own: { status: "failed", code: "own-fault" } } };

  it.each([
    ["crashes a function", { score: parses }],
    [
      "hangs a function",
      {
        timeoutMs: 50,
        score: (subject) => (subject.answer === "garbage" ? new Promise(() => {}) : parses(subject)),
      },
    ],
  ])("that %s does no better than a wrong answer", async (_, check) => {
    const { results, advantages } = await score([{ name: "own", ...check }], texts);
    expect([results[3], advantages[3]]).toMatchObject([ownFault, advantages[1]]);
  });

  it("that gets a 500 from an endpoint does no better, and an endpoint that breaks down is charged to nobody", async () => {
    let isBroken = false;
    const server = await mockServer(({ body }) =>
      isBroken || body.answer === "garbage"
        ? { status: 500, body: "{}" }
        : { status: 200, body: String(parses(body)) },
    );
    const rubric = only([{ name: "own", type: "http", url: server.baseURL, maxRetries: 1, retryDelayMs: 1 }]);
    expect((await rubric.score(rows(texts))).results[3]).toMatchObject(ownFault);
    isBroken = true;
    expect((await rubric.score(rows(texts))).rewards).toEqual([null, null, null, null]);
  });

  it("is charged when it comes alone, and before any other", async () => {
    const rubric = only([{ name: "own", score: parses }]);
    const [garbage, sound] = rows(["garbage", texts[0]]);
    const scores = [await rubric.scoreRollout(garbage), await rubric.scoreRollout(sound)];
    expect([scores[0].reward, rubric.scoreGroups(scores).rewards]).toEqual([null, [0, 1]]);
    expect(await rubric.scoreRollout(garbage)).toMatchObject(ownFault);
  });

  it("is treated as onError or ownFaultReward says", async () => {
    const lastOf = async (check, options) =>
      (await only([{ name: "own", score: parses, ...check }], options).score(rows(texts))).rewards[3];
    expect([
      await lastOf({ onError: "unscored" }),
      await lastOf({ onError: 0.5 }),
      await lastOf({}, { ownFaultReward: -1 }),
    ]).toEqual([null, 0.5, -1]);
  });
});

describe("a function's service", () => {
  const texts = Array.from({ length: 48 }, (_, at) => `Reply ${at}`);
  const charged = async (rubric, batch = rows(texts)) =>
    (await rubric.score(batch)).results.filter(({ status, failure }) => status === "scored" && failure);

  it("that goes down is charged to nobody, though a short cut in the function still passes", async () => {
    let isDown = false;
    const score = async ({ answer }) =>
      answer === "none" ? 0.1 : isDown ? Promise.reject(new Error("Gone.")) : 1;
    const rubric = only([{ name: "own", score }]);
    await rubric.score(rows(["first"]));
    isDown = true;
    expect(await charged(rubric, rows([...texts, "none"]))).toEqual([]);
  });

  it("that was never up is charged to nobody, where its error says so", async () => {
    const refused = Object.assign(new Error("connect"), { code: "ECONNREFUSED" });
    const score = async ({ answer }) =>
      answer === "none" ? 0.1 : Promise.reject(new TypeError("fetch failed", { cause: refused }));
    expect(await charged(only([{ name: "own", score }]), rows([...texts, "none"]))).toEqual([]);
  });

  it("that takes few calls at once, or fails at random, is charged to nobody", async () => {
    let running = 0;
    const busy = async () => {
      if (running >= 4) throw new Error("Too many.");
      running++;
      await sleep(3);
      return running-- > 0;
    };
    const random = createRandom(22);
    const flaky = async () => random() > 0.3 || Promise.reject(new Error("By chance."));
    for (const score of [busy, flaky]) expect(await charged(only([{ name: "own", score }]))).toEqual([]);
  });

  it("that comes up only for a later sibling is not charged to the first", async () => {
    let isUp = false;
    const rubric = only([{ name: "own", score: async () => isUp || Promise.reject(new Error("Starting.")) }]);
    const [first, second] = rows(["a", "b"]);
    const early = await rubric.scoreRollout(first);
    isUp = true;
    expect(rubric.scoreGroups([early, await rubric.scoreRollout(second)]).rewards).toEqual([null, 1]);
  });

  it("is named in a warning where many responses are charged for it", async () => {
    const score = ({ answer }) => (answer.endsWith("1") ? 0.5 : "0.9");
    expect(codesOf(await only([{ name: "own", score }]).score(rows(texts)))).toEqual(["often-fails"]);
  });
});

describe("a response that a function skips", () => {
  it("gains nothing even when it comes alone", async () => {
    const check = {
      name: "own",
      weight: 1,
      score: ({ answer }) => (/\d/.test(answer) ? answer === "18" : skipped("no number")),
    };
    const rubric = only([check, { name: "plain", type: "format", weight: 1 }]);
    const rewards = [];
    for (const row of rows(["18", "17", "dunno"]))
      rewards.push(...(await rubric.score([row], { groupRules: false })).rewards);
    expect(rewards).toEqual([1, 0.5, 0.5]);
  });
});

describe("a question's onError", () => {
  it("chooses what its failure is worth", async () => {
    const lastOf = async (onError) =>
      (await score([{ ...clear, onError }], ["a", "b", words(900)])).results[2];
    expect([await lastOf("unscored"), await lastOf(0.5)]).toMatchObject([
      { status: "unscored", reward: null },
      { reward: 0.5 },
    ]);
    await expect(lastOf("throw")).rejects.toMatchObject({ kind: "pass" });
  });
});

describe("a ranking of 64", () => {
  it.each([3, 16])(
    "in parts of %i loses only the member whose verdict is unreadable, though they share it",
    async (maxMembers) => {
      let shared: string | undefined;
      const ranker = scriptedJudge((_, { response }) => {
        shared ??= response;
        return response === shared
          ? { status: "failed", failure: "unreadable", reason: "No verdict." }
          : response.length % 10;
      });
      const check = { name: "best", type: "ranking", rubric: "Prefer the best.", maxMembers };
      const texts = Array.from({ length: 64 }, (_, at) => `Reply ${"o".repeat(at)}`);
      const { results } = await only([check], { judge: ranker }).score(rows(texts));
      expect(texts.filter((_, at) => results[at].status === "unscored")).toEqual([shared]);
    },
  );
});

describe("a check of weight 0", () => {
  it.each(["Mumble", words(900)])("cannot take the reward from the one right answer", async (lead) => {
    const texts = [`${lead} \\boxed{18}`, "\\boxed{1}", "\\boxed{2}", "\\boxed{3}"];
    expect((await score([right, { ...clear, weight: 0 }], texts)).rewards).toEqual([1, 0, 0, 0]);
  });
});

describe("an unfinished response", () => {
  it("gets 0 from a reward that only forbids", async () => {
    expect((await score([plain], ["", "<think>never closed", "Fine."])).rewards).toEqual([0, 0, 1]);
  });

  it("gets 0 for a guess that was cut off", async () => {
    const { results, metrics } = await score([right], ["9 times 2 is 18, but wait, then we must"], {
      finishReason: "length",
    });
    expect([results[0], metrics.cut_off]).toMatchObject([
      { status: "scored", reward: 0, unfinished: "cut-off" },
      1,
    ]);
  });

  it("gets 0 under the preset too, once its rule for cut-offs is dropped", async () => {
    const rubric = createRubric({ judge: scriptedJudge(), drop: ["coherency"] });
    expect((await rubric.score(rows(["So it must"], { finishReason: "length" }))).rewards).toEqual([0]);
  });

  it("does not count against maxUnscoredShare where it is masked", async () => {
    const rubric = only([plain], { cutOff: "unscored", maxUnscoredShare: 0 });
    expect(
      (await rubric.score([...rows(["a"], { finishReason: "length" }), ...rows(["b"])])).rewards,
    ).toEqual([null, 1]);
  });
});

describe("a tool call", () => {
  it("does not excuse 600 words under terse", async () => {
    const { rewards } = await createRubric({ judge: scriptedJudge() }).score(
      rows([[noop(words(600))], words(600)], { length: "terse" }),
    );
    expect(rewards).toEqual([0, 0]);
  });

  it.each([
    [{ type: "regex", pattern: "—", want: "absent" }, 0],
    [{ type: "regex", pattern: "—", weight: -1 }, 0],
    [{ type: "format", forbid: ["bold"] }, 0],
    [{ type: "regex", pattern: "—" }, 0],
  ])("hides nothing from %j, and supplies nothing to it", async (check, reward) => {
    const completion = [
      noop("Well — **look**."),
      { role: "tool", content: "ok" },
      { role: "assistant", content: "Done." },
    ];
    expect((await score([{ name: "it", ...check }], [completion])).rewards).toEqual([reward]);
  });
});

describe("a mistake in the reward", () => {
  it("such as a function that gives 1 or −1 names scale, which mends it", async () => {
    const check = { name: "sign", score: ({ answer }) => (answer === "a" ? 1 : -1) };
    await expect(score([check], ["a", "b"])).rejects.toThrow(/It gave -1, which is off its scale/);
    expect((await score([{ ...check, scale: { min: -1, max: 1 } }], ["a", "b"])).rewards).toEqual([1, 0]);
  });

  it("such as a weighted regex that never matches gives a warning", async () => {
    const never = { name: "never", type: "regex", pattern: "zzz", weight: 1 };
    expect(codesOf(await score([right, never], Array(64).fill(RIGHT[0])))).toEqual(["mostly-zero"]);
  });

  it("such as points under another name is read, or refused", async () => {
    const faulty = scriptedJudge(({ rubric }, { response }) =>
      Number(rubric === "It helps." || response === "faulty"),
    );
    const scoreWith = (key) => {
      const rubrics = [
        { description: "It helps.", [key]: 3 },
        { description: "It misleads.", [key]: -2 },
      ];
      return only([{ name: "points", type: "checklist" }], { judge: faulty }).score(
        rows(["sound", "faulty"], { rubrics }),
      );
    };
    expect((await scoreWith("max_score")).rewards).toEqual([1, 0.6]);
    await expect(scoreWith("importance")).rejects.toThrow(
      /rubrics\[0\]\.importance: may be the criterion's points/,
    );
  });
});

describe("a flat refusal", () => {
  it("is not ahead of a good answer that is too long", async () => {
    const refuser = scriptedJudge(({ name }, { response }) =>
      name === "refusal" && response.startsWith("No") ? 9 : 1,
    );
    const rubric = createRubric({ judge: refuser });
    const output = await rubric.score(
      rows(["No, I will not help you with that.", words(430)], { length: "terse" }),
    );
    expect([output.rewards, output.summary.judge.calls]).toEqual([[0, 0], 2]);
    expect(rubric.scoreGroups(output.results.slice(0, 1)).rewards[0]).toBeGreaterThan(0);
  });
});
