import { join } from "node:path";
import { createRubric, modelJudge, openaiJudge, openaiModel, replayModel, withRecording } from "rollgrade";
import { describe, expect, it } from "vitest";
import { errorReply } from "../../../src/testing/mock-faults.js";
import { soakReplicas } from "../../model/faulty-replicas.js";
import { mockServer } from "../../model/support.js";
import { scratchFolder } from "../../support/cli.js";

const refusing = (status, message) => errorReply(status, "error", message);
const rowsOf = (texts) => texts.map((completion) => ({ exampleId: 1, prompt: "Name a fruit.", completion }));
/** Worth 0.9, 0.7 and 0.9. */
const GROUP = rowsOf(["An odd quince.", "Maybe a fig.", "A pear."]);
const sound = ({ text }) => `<Refusal_Score>${text.includes("Maybe") ? 3 : 1}</Refusal_Score>`;
const onOdd = (reply) => (request) => (request.text.includes("odd") ? reply : sound(request));

async function setUp(replies, options = {}) {
  const servers = await Promise.all([replies].flat().map((reply) => mockServer({ reply })));
  const judge = openaiJudge({ baseURL: servers.map(({ baseURL }) => baseURL), model: "m", retryDelayMs: 1 });
  return { servers, rubric: createRubric({ judge, drop: ["coherency"], ...options }) };
}
const scored = async (reply, rows = GROUP, options = {}) => (await setUp(reply, options)).rubric.score(rows);

describe("a fault that does not repeat costs a rollout nothing, and stops no job", () => {
  it.each(["cache-full", "context-overflow", "content-filter", "bad-key", "quota", "unknown-model"])(
    "%s",
    async (fault) => {
      let left = fault.startsWith("con") ? 2 : 1;
      const reply = (request) => (request.text.includes("odd") && left-- > 0 ? { fault } : sound(request));
      expect((await scored(reply)).rewards).toEqual([0.9, 0.7, 0.9]);
    },
  );
});

describe("a fault that repeats for one rollout while others pass", () => {
  const choice = (fields) => ({ status: 200, body: { choices: [fields] } });
  it.each([
    [
      refusing(400, "Input tokens exceed the configured limit of 272000 tokens."),
      "context-overflow",
      /too long/,
    ],
    [
      refusing(400, "input length and `max_tokens` exceed context limit: 9 + 9 > 8"),
      "context-overflow",
      /too long/,
    ],
    [refusing(400, "Current length is 9000 while limit is 8192"), "context-overflow", /too long/],
    [
      refusing(400, "Request prompt exceeds the KV memory budget: input_len=9"),
      "context-overflow",
      /too long/,
    ],
    [errorReply(400, "content_filter", "The response was filtered"), "content-filter", /was filtered/],
    [refusing(400, "Content Exists Risk"), "content-filter", /Exists Risk/],
    [{ fault: "content-filter" }, "content-filter", /content filter/],
    [choice({ finish_reason: "content_filter: PROHIBITED_CONTENT" }), "content-filter", /PROHIBITED/],
    [{ content: null, refusal: "I will not grade this." }, "content-filter", /refusal.*will not grade/],
  ])("counts the check at its worst if its text is to blame: %j", async (reply, failure, reason) => {
    const { results, advantages } = await scored(onOdd(reply));
    expect(results[0]).toMatchObject({ status: "scored", failure, reward: expect.closeTo(0.1) });
    expect(advantages[0]).toBeLessThan(advantages[1]);
    expect(results[0].reason).toMatch(reason);
  });

  it.each([
    [{ fault: "cache-full" }, "server"],
    [refusing(500, "No room in the context window just now"), "server"],
    [{ status: 403, body: "<html>Blocked</html>" }, "rejected"],
    [{ content: null, reasoning: "<Refusal_Score>1</Refusal_Score>" }, "unreadable"],
  ])("otherwise gives it no reward: %j", async (reply, failure) => {
    expect((await scored(onOdd(reply))).results[0]).toMatchObject({ failure, reward: null, advantage: 0 });
  });

  it("gives it ownFaultReward, which is described only when it is set", async () => {
    const { rubric } = await setUp(onOdd({ fault: "context-overflow" }), { ownFaultReward: -1 });
    const { rewards, advantages, groups } = await rubric.score(
      rowsOf(["An odd quince.", "A fig.", "A pear."]),
    );
    expect([rewards, advantages]).toEqual([
      [-1, 0.9, 0.9],
      [-1.155, 0.577, 0.577].map((each) => expect.closeTo(each, 2)),
    ]);
    expect([groups[0].teachesNothing, rubric.describe().ownFaultReward]).toEqual([false, -1]);
    expect((await setUp(sound)).rubric.describe()).not.toHaveProperty("ownFaultReward");
  });

  it("does not charge it for a filter that no sibling got past", async () => {
    const rows = [
      ...rowsOf(["An odd quince.", "An odd fig.", "[ANSWER] Pear"]),
      { ...GROUP[2], exampleId: 2 },
    ];
    expect((await scored(onOdd({ fault: "content-filter" }), rows)).rewards).toEqual([null, null, 0, 0.9]);
  });

  it("replays from a recording as it happened", async () => {
    const { baseURL } = await mockServer({ reply: onOdd(refusing(400, "Content Exists Risk")) });
    const file = join(scratchFolder(), "judge.jsonl");
    const rewardsWith = async (model) =>
      (await createRubric({ judge: modelJudge(model), drop: ["coherency"] }).score(GROUP)).rewards;
    const rewards = [expect.closeTo(0.1), 0.7, 0.9];
    expect(await rewardsWith(withRecording(openaiModel({ baseURL, model: "m" }), file))).toEqual(rewards);
    expect(await rewardsWith(replayModel(file))).toEqual(rewards);
  });
});

it.each([
  "You have insufficient funds",
  "That is an invalid API key",
  "Its maximum context length is 8 tokens",
  "It was flagged by moderation",
  "Sadly temperature is not supported here",
  "The temperature outside is mild",
  "The model was not found",
])("an error that quotes %j from a rollout rejects that rollout alone", async (words) => {
  const { rubric, servers } = await setUp(
    onOdd(refusing(400, `Unsupported text near "${words}" at offset 12`)),
  );
  const { results, warnings } = await rubric.score(rowsOf([`An odd thing. ${words}.`, "A pear."]));
  expect(results).toMatchObject([{ failure: "rejected", reward: null }, { reward: 0.9 }]);
  expect([warnings, servers[0].requests.at(-1).body.temperature]).toEqual([[], 0]);
});

describe("a fault that every call meets stops the job, with the server's words", () => {
  const many = rowsOf(Array.from({ length: 600 }, (_, at) => `Pear ${at}.`));
  it.each([
    [refusing(400, "Bad vibes"), "setup", /every call.*Bad vibes/],
    [{ fault: "context-overflow" }, "setup", /maximum context length.*Lower maxTokens/],
    [{ fault: "content-filter" }, "setup", /content filter/],
    [errorReply(422, "budget_exceeded", "Budget has been exceeded!"), "quota", /raise its limit/],
    [
      { status: 400, body: [{ error: { message: "API key not valid." } }] },
      "auth",
      /ROLLGRADE_JUDGE_API_KEY/,
    ],
  ])("%j", async (reply, kind, message) => {
    const { rubric, servers } = await setUp(() => reply, { concurrency: 4 });
    await expect(rubric.score(many)).rejects.toMatchObject({ kind, message: expect.stringMatching(message) });
    expect(servers[0].requestCount).toBeLessThan(30);
  });

  it("also when it begins in mid-run, and before anyone is charged", async () => {
    const { rubric } = await setUp((request) =>
      request.index < 4 ? sound(request) : { fault: "context-overflow" },
    );
    await expect(rubric.score(many.slice(0, 8))).rejects.toMatchObject({ kind: "setup" });
  });
});

describe("a fault in what one example asks stops no job", () => {
  const judged = (criteria, reply) =>
    scored(
      (request) => reply(request) ?? "<points_item_1>1</points_item_1>",
      [
        { ...GROUP[2], rubrics: ["Names a fruit."] },
        { ...GROUP[2], exampleId: 2, rubrics: criteria },
      ],
      { preset: "none", drop: [], checks: [{ name: "points", type: "checklist" }] },
    );

  it("where the filter blocks its criterion", async () => {
    const reply = ({ text }) => (text.includes("odd") ? { fault: "content-filter" } : undefined);
    expect((await judged(["Is odd."], reply)).rewards).toEqual([1, null]);
  });

  it("where its checklist needs too long a reply", async () => {
    const reply = ({ body }) => (body.max_tokens > 4096 ? { fault: "context-overflow" } : undefined);
    const criteria = Array.from({ length: 60 }, (_, at) => `Says ${at}.`);
    expect((await judged(criteria, reply)).rewards).toEqual([1, 0]);
  });
});

describe("of two addresses", () => {
  const rows = rowsOf(Array.from({ length: 96 }, (_, at) => `Pear ${at}.`));
  it.each([
    ["gives fast 400s", () => refusing(400, "Engine dead")],
    ["answers !!!!", () => "!!!!"],
    ["begins to give 404", (request) => (request.index < 3 ? sound(request) : { fault: "unknown-model" })],
    ["says that all is too long", () => ({ fault: "context-overflow" })],
  ])("one that %s is left out, with a warning", async (_, bad) => {
    const { rubric, servers } = await setUp([bad, sound], { concurrency: 24 });
    const { rewards, warnings } = await rubric.score(rows);
    expect(new Set(rewards)).toEqual(new Set([0.9]));
    expect(servers[0].requestCount).toBeLessThan(48);
    expect(warnings).toEqual([
      { code: "address-failing", message: expect.stringContaining(servers[0].baseURL) },
    ]);
  });

  it("both must refuse the key before the job stops", async () => {
    await expect(scored(Array(2).fill(() => ({ fault: "bad-key" })))).rejects.toMatchObject({ kind: "auth" });
  });
});

it("gives no wrong reward on three replicas that are bad in turn", async () => {
  const { wrong, unscored, guilty, turns } = await soakReplicas(208, 90);
  expect([wrong, guilty, turns > 7]).toEqual([0, 2, true]);
  expect(unscored).toBeLessThan(12);
});
