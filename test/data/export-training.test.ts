import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { exportResults } from "rollgrade/env";
import { expect, it } from "vitest";
import { rowOf } from "../inspect/watch-runs.js";
import { scratchFolder } from "../support/cli.js";

async function exported(rows, options) {
  const out = join(scratchFolder(), "out.jsonl");
  const count = await exportResults(rows, { out, ...options });
  const lines = readFileSync(out, "utf8").trim().split("\n");
  expect(lines).toHaveLength(count);
  return lines.map((line) => JSON.parse(line));
}

const unscored = (reward) => ({ ...rowOf(1, "One?", "filled in", reward), status: "unscored" });
const ROWS = [
  rowOf(1, "One?", "fair", 0.8),
  rowOf(2, "Two?", "poor", 0.1),
  unscored(1),
  rowOf(1, "One?", "good", 0.9),
  unscored(0),
  rowOf(2, "Two?", "less poor", 0.2),
  rowOf(1, "One?", "weak", 0.7),
  rowOf(3, "Three?", "first", 0.5),
  rowOf(3, "Three?", "second", 0.5),
];

it("pairs the best and worst scored rows of each group that has a margin", async () => {
  const first = { prompt: "One?", chosen: "good", rejected: "weak" };
  expect(await exported(ROWS, { format: "dpo" })).toEqual([
    { prompt: "Two?", chosen: "less poor", rejected: "poor" },
    first,
  ]);
  expect(await exported(ROWS, { format: "dpo", minMargin: 0.2 })).toEqual([first]);
  expect(await exported(ROWS, { format: "dpo", minReward: 0.5, columns: ["reward"] })).toEqual([
    { ...first, reward: 0.9 },
  ]);
});

it("gives the best of each group that reaches the least reward", async () => {
  expect(await exported(ROWS, { format: "sft", minReward: 0.5 })).toEqual([
    { prompt: "One?", completion: "good" },
    { prompt: "Three?", completion: "first" },
  ]);
});

it("never pairs across steps or prompts, an answer with itself, or an empty answer as the better", async () => {
  const rows = [
    ...[0, 1].map((step) => ({ ...rowOf(1, "One?", `at ${step}`, step), step })),
    ...[0, 1].map((reward) => rowOf(2, `Prompt ${reward}`, `to ${reward}`, reward)),
    ...[0, 1].map((reward) => rowOf(3, "Three?", "same", reward)),
    ...["some", " "].map((text, reward) => rowOf(4, "Four?", text, reward)),
  ];
  const out = join(scratchFolder(), "out.jsonl");
  await expect(exportResults(rows, { out, format: "dpo" })).rejects.toThrow(
    "None of the 6 groups has two answers",
  );
  expect(existsSync(out)).toBe(false);
});

it("writes conversations throughout if any row is one, with the reasoning opened", async () => {
  const chat = { ...rowOf(2, "", "Hm.</think>Hello.", 1), responsePrefix: "<think>\n" };
  const prompt = [{ role: "user", content: [{ type: "text", text: "Hi" }] }];
  const turn = (role, content) => [{ role, content }];
  expect(await exported([ROWS[0], { ...chat, prompt }], { format: "sft" })).toEqual([
    { prompt: turn("user", "One?"), completion: turn("assistant", "fair") },
    { prompt: turn("user", "Hi"), completion: turn("assistant", expect.stringMatching(/^<think>\s*Hm/)) },
  ]);
});

it("refuses a limit that the format would not heed, and rows that are all unscored", async () => {
  await expect(exported(ROWS, { format: "sft", minMargin: 0.1 })).rejects.toThrow("is for the format dpo");
  await expect(exported(ROWS, { minReward: 0.1 })).rejects.toThrow("is for the formats sft and dpo");
  await expect(exported([unscored(1)], { format: "sft" })).rejects.toThrow("No row is scored");
});

const scored = (completion, reward, more = {}) => ({ ...rowOf(1, "One?", completion, reward), ...more });
const says = (content, more = {}) => [{ role: "assistant", content, ...more }];
const failed = (weight) => ({ passes: { apt: { status: "failed", value: null, multiplier: null, weight } } });

it.each([
  ["cut off", scored("9 times 2 is 18, but wait", 1, { finishReason: "length" })],
  ["empty", scored(" ", 1)],
  ["unclosed", scored("<think>hmm hmm", 1)],
  ["unclosed after the template's opener", scored("hmm hmm", 1, { responsePrefix: "<think>\n" })],
  ["unclosed in a format of the user's", scored("«hmm", 1, { answerSpan: { start: 4, end: 4 } })],
  ["all reasoning", scored(says("", { reasoning: "hmm" }), 1)],
  ["marked as unfinished", scored("18", 1, { unfinished: "cut-off" })],
  ["one on which a check failed", scored("garbage", 1, failed(1))],
])("never chooses a response that is %s, whatever its reward", async (_, bad) => {
  const rows = [bad, scored("good", 0.8), scored("poor", 0.1)];
  for (const [format, column] of [
    ["sft", "completion"],
    ["dpo", "chosen"],
  ]) {
    const [row] = await exported(rows, { format });
    expect(row[column][0].content ?? row[column]).toBe("good");
  }
  await expect(exported([bad], { format: "sft", minReward: 0 })).rejects.toThrow("a finished answer");
});

it("pays no heed to a failed check of weight 0", async () => {
  expect(await exported([scored("good", 1, failed(0))], { format: "sft" })).toHaveLength(1);
});

it("does not teach the best of a bad group, unless a least reward allows it", async () => {
  const prompts = async (options) =>
    (await exported(ROWS, { format: "sft", ...options })).map(({ prompt }) => prompt);
  expect(await prompts({})).toEqual(["One?"]);
  expect(await prompts({ minReward: 0 })).toEqual(["Two?", "One?", "Three?"]);
});

it("writes a call's arguments as the object that was sampled, and says what it leaves out", async () => {
  const calling = (input) => says("", { tool_calls: [{ function: { name: "f", arguments: input } }] });
  const audio = [{ role: "user", content: [{ type: "input_audio", input_audio: {} }] }];
  const rows = [
    scored(calling("{broken"), 1),
    scored(calling('{"id": 12345678901234567890,\n"x": 2.0, "s": "$&"}'), 0.9),
    scored("Heard.", 1, { prompt: audio }),
  ];
  const [out, notices] = [join(scratchFolder(), "out.jsonl"), []];
  expect(await exportResults(rows, { out, format: "sft", onNotice: (each) => notices.push(each) })).toBe(1);
  expect(readFileSync(out, "utf8")).toContain(
    '"arguments":{"id": 12345678901234567890, "x": 2.0, "s": "$&"}',
  );
  expect(notices).toEqual([expect.stringMatching(/no JSON object: 1/), expect.stringMatching(/audio.*: 1/)]);
});

it("does not take the end of a prompt for the start of its answer", async () => {
  const text = scored("Two.", 1, { prompt: "Q: One and one?\nA:", responsePrefix: "and one?\nA:" });
  expect(await exported([text], { format: "sft" })).toEqual([{ prompt: text.prompt, completion: "Two." }]);
  const chat = scored(says("Two."), 1, { responsePrefix: "### User: One?\n### Reply:" });
  expect((await exported([chat], { format: "sft" }))[0].completion).toEqual(says("Two."));
});

it("takes no container's image for a picture, and leaves out a rollout whose picture was not kept", async () => {
  const lost = { exampleId: 2, prompt: [{ role: "user", content: "What is this?", mediaDigest: "0" }] };
  const rows = [scored("Done.", 1, { image: "python:3.12" }), scored("A pear.", 1, lost)];
  expect(await exported(rows, { format: "sft", onNotice() {} })).toEqual([
    { prompt: "One?", completion: "Done." },
  ]);
});

it("never pairs answers about different images", async () => {
  const about = (url, reward) =>
    scored(`On ${url}`, reward, {
      prompt: [{ role: "user", content: [{ type: "image_url", image_url: { url } }] }],
    });
  await expect(exported([about("a.png", 1), about("b.png", 0)], { format: "dpo" })).rejects.toThrow(
    "2 groups",
  );
});
