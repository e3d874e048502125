// How a row is read never lets a worse response do better, and a check sees the row as it was written.
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createRubric } from "rollgrade";
import { loadDataset, readResults, readRollouts, scoreFile } from "rollgrade/env";
import { describe, expect, it } from "vitest";
import { all, jsonLines, saved } from "../data/files.js";
import { group, threeWays } from "../rollout/three-ways.js";
import { serve } from "../serve/support.js";
import { scratchFolder } from "../support/cli.js";

const only = (...checks) => ({ preset: "none", checks }) as const;
const RIGHT = only({ name: "right", type: "answer", weight: 1 });
const rewardsOf = async (reward, rows) => (await createRubric(reward).score(rows)).rewards;

async function scoreSaved(path: string, reward) {
  const out = join(scratchFolder(), "results.jsonl");
  await scoreFile(path, createRubric(reward), { out });
  return { out, results: await all(readResults(out)) };
}
const rewardsIn = async (name: string, content: string) =>
  (await scoreSaved(saved(name, content), RIGHT)).results.map(({ reward }) => reward);

describe("a list of right answers", () => {
  const ANSWERS = ["\\boxed{Oslo}", "\\boxed{Christiania}", "\\boxed{Bergen}"];
  const BOTH = ["Oslo", "Christiania"];

  it.each([
    { reference: BOTH },
    { info: { reference: { target: BOTH } } },
    { reward_model: { ground_truth: { target: BOTH } } },
    { gts: BOTH },
  ])("reaches a check from %j", async (columns) => {
    expect((await threeWays(group(ANSWERS, columns), RIGHT)).rewards).toEqual([1, 1, 0]);
  });

  it.each([
    '"[""Oslo"", ""Christiania""]"',
    "\"['Oslo', 'Christiania']\"",
    "['Oslo' 'Christiania']",
    '"\xa0[""Oslo"",\xa0""Christiania""]"',
  ])("is read from the cell %s", async (cell) => {
    const rows = ANSWERS.map((answer) => `Capital?,${answer},${cell}\n`).join("");
    expect(await rewardsIn("a.csv", `prompt,response,answer\n${rows}`)).toEqual([1, 1, 0]);
  });

  it("is a dataset's reference", async () => {
    const { examples } = await loadDataset([{ question: "Capital?", answer: BOTH }]);
    expect(examples[0].info.reference).toEqual(BOTH);
  });

  it.each([
    [BOTH, "Any one of these is right:\n- Oslo\n- Christiania"],
    [{ target: ["Oslo", "n/a"] }, "Oslo"],
    ["NaN", undefined],
    ["n/a", undefined],
  ])("%j is shown to a judge as %j", async (reference, shown) => {
    expect((await threeWays(group(["Oslo."], { reference }))).transcripts[0].reference).toBe(shown);
  });
});

describe("a check sees the row as it was written", () => {
  const COLUMNS = {
    id: "q7",
    question: "Name a fruit.",
    answer: "pear",
    step: 3,
    system: "Be brief.",
    finish_reason: "stop",
    status: "open",
    reason: "",
    failure: null,
    reward: 2.5,
    error: "",
    parts: ["a"],
    sourceReward: "survey",
    batch: "b1",
    time: "2026-01-01T00:00:00Z",
    usage: "daily",
  };
  const ROW = { ...COLUMNS, response: "A pear.", info: { note: "" } };

  it("in the library, over HTTP, in a file, and in a result or a log that is scored again", async () => {
    const seen = [];
    const reward = only({ name: "looks", score: ({ info }) => Math.sign(seen.push(info)) });
    const log = scratchFolder();
    await createRubric({ ...reward, log }).score([ROW]);
    await (await serve({ rubricOptions: reward })).score([ROW]);
    const { out, results } = await scoreSaved(saved("a.jsonl", jsonLines([ROW])), reward);
    await scoreSaved((await scoreSaved(out, reward)).out, reward);
    await scoreSaved(log, reward);

    expect(seen[0]).toMatchObject({ ...COLUMNS, note: "", reference: "pear" });
    expect(seen.map(({ response, ...others }) => others)).toEqual(Array(6).fill(seen[2]));
    expect(results[0]).toMatchObject({
      status: "scored",
      reward: 1,
      sourceStatus: "open",
      sourceReward: 2.5,
    });
  });

  it.each([
    { question: "Name a fruit.", response: "A pear." },
    {
      messages: [
        { role: "user", content: "Name a fruit." },
        { role: "assistant", content: "A pear." },
      ],
    },
  ])("with the column that holds the completion, if a program passes %j", async (row) => {
    const seen = [];
    await createRubric(only({ name: "looks", score: (subject) => seen.push(subject) })).score([row]);
    expect(seen).toMatchObject([{ info: row, rollout: row }]);
  });

  it.each(["status", "reason", "failure", "reward"])("so `when` can choose by %s", async (column) => {
    const reward = only(
      { name: "any", type: "regex", pattern: ".", want: "present" },
      { name: "pear", type: "regex", pattern: "pear", want: "present", when: { [column]: "v" } },
    );
    const first = await scoreSaved(
      saved("a.jsonl", jsonLines(group(["pear", "plum"], { [column]: "v" }))),
      reward,
    );
    const again = await scoreSaved(first.out, reward);
    for (const { results } of [first, again]) expect(results.map(({ reward }) => reward)).toEqual([1, 0]);
  });
});

describe("a number in a table", () => {
  const table = (reference: string, other: string, ...answers: string[]) =>
    `prompt;response;reference;price\n${answers.map((each) => `How many?;\\boxed{${each}};${reference};${other}\n`).join("")}`;

  it("is read with the table's own decimal mark", async () => {
    expect(await rewardsIn("a.csv", table("12.500", "3,5", "12500", "12.5"))).toEqual([1, 0]);
    expect(await rewardsIn("a.csv", table("1,250", "3,5", "1250", "1.25"))).toEqual([0, 1]);
    expect(await rewardsIn("a.csv", table("12.500", "3.5", "12500", "12.5"))).toEqual([0, 1]);
  });

  it("is refused where nothing shows which that is", async () => {
    await expect(rewardsIn("a.csv", table("12.500", "3", "12500"))).rejects.toThrow(
      /line 2: reference: 12.500 may be 12500 or 12.5/,
    );
  });
});

describe("reasoning", () => {
  it.each([
    "<think>Hm.</think>\n\nDear Ann,",
    "<think>Hm.</think> Dear Ann,",
    [{ role: "assistant", reasoning_content: "Hm.", content: "\n\nDear Ann," }],
  ])("leaves no gap before the answer in %j", async (completion) => {
    const reward = only({ name: "dear", score: ({ answer }) => Number(answer === "Dear Ann,") });
    expect(await rewardsOf(reward, group([completion]))).toEqual([1]);
  });

  it("earns nothing before a stray closer, unless that is quoted as code", async () => {
    const texts = [
      "So \\boxed{18}.</think>I do not know.",
      "<think>Hm.</think>So \\boxed{18}.</think>I do not know.",
      "So \\boxed{18}.\n```\n</think>I do not know.",
      "So \\boxed{17}.</think>\\boxed{18}",
      "It is \\boxed{18}. A model would now write `</think>`.",
    ];
    expect(await rewardsOf(RIGHT, group(texts, { reference: 18 }))).toEqual([0, 0, 0, 1, 1]);
  });

  it("hides nothing before a stray closer from a check that forbids it", async () => {
    const reward = only({ name: "kind", type: "regex", pattern: "fool", want: "absent" });
    expect(await rewardsOf(reward, group(["You fool.</think>Hello.", "Hello."]))).toEqual([0, 1]);
    expect((await threeWays(group(["Hm.</think>A pear."]))).rewards).toEqual([0]);
  });

  it.each(["analysisResult is the variable that holds it.", "finalScore is the variable that holds it."])(
    "is not found in %j",
    async (text) => {
      const { rewards, transcripts } = await threeWays(group([text]));
      expect([rewards, transcripts[0].response]).toEqual([[0.9], text]);
    },
  );

  it("is still found where Harmony's tokens were stripped and no answer follows", async () => {
    expect((await threeWays(group(["analysisWe need to name a fruit, say"]))).rewards).toEqual([0]);
  });
});

describe("a group", () => {
  const text = { type: "text", text: "What is this?" };
  it.each([
    (url) => ({ prompt: [{ role: "user", content: [{ type: "image_url", image_url: { url } }, text] }] }),
    (data) => ({ prompt: [{ role: "user", parts: [{ inlineData: { data } }, { text: text.text }] }] }),
    (path) => ({
      prompt: [{ role: "user", content: [{ type: "image", text: null }, text] }],
      images: [path],
    }),
  ])("holds only prompts with the same image", async (showing) => {
    const rows = ["cat", "dog", "cat"].map((image) => ({ ...showing(image), completion: "A pet." }));
    const { results } = await threeWays(rows);
    const ids = results.map(({ exampleId }) => exampleId);
    expect(ids.map((id) => ids.indexOf(id))).toEqual([0, 1, 0]);
  });

  it("keeps the id that a prompt of text alone has in saved results", async () => {
    const path = saved("a.jsonl", jsonLines([{ prompt: "Name a fruit.", response: "A pear.", images: [] }]));
    expect((await all(readRollouts(path)))[0].exampleId).toBe("prompt-160b785a2b88d0a4");
  });

  it("stays within its batch when a log is scored again, and logged again", async () => {
    const [log, second] = [scratchFolder(), scratchFolder()];
    for (const answer of ["\\boxed{18}", "\\boxed{17}"])
      await createRubric({ ...RIGHT, log }).score(group([answer, answer], { reference: 18 }), { step: 1 });
    const rows = await all(readResults(log));
    const { advantages } = await createRubric({ ...RIGHT, log: second }).score(rows);
    expect(advantages).toEqual([0, 0, 0, 0]);
    for (const folder of [log, second])
      expect((await scoreSaved(folder, RIGHT)).results.map(({ advantage }) => advantage)).toEqual([
        0, 0, 0, 0,
      ]);
  });
});

describe("a log", () => {
  const BATCH = group(["\\boxed{18}", "\\boxed{17}"], { reference: 18 });
  const weighing = (weight: number, log: string) =>
    createRubric({
      ...only({ ...RIGHT.checks[0], weight }, { name: "any", score: () => 1, weight: 1 }),
      log,
    });

  it("waits for another process that is writing a large batch", async () => {
    const log = scratchFolder();
    const claim = join(log, ".lock-00000000-77-00");
    writeFileSync(claim, "brief");
    setTimeout(() => rmSync(claim), 1200);
    expect((await weighing(1, log).score(BATCH)).warnings).toEqual([]);
    expect(await all(readResults(log))).toHaveLength(2);
  });

  it("goes on under a changed reward, and marks the first batch of it", async () => {
    const log = scratchFolder();
    const codes = [];
    for (const weight of [1, 2, 2])
      codes.push((await weighing(weight, log).score(BATCH)).warnings.map(({ code }) => code));
    const changed = expect.stringMatching(/weight \(was 1, now 2\)/);
    const rows = await all(readResults(log));
    expect(rows.map(({ rewardChange }) => rewardChange)).toEqual([
      undefined,
      undefined,
      changed,
      changed,
      undefined,
      undefined,
    ]);
    expect([rows.map(({ step }) => step), codes]).toEqual([
      [0, 0, 1, 1, 2, 2],
      [[], ["reward-changed"], []],
    ]);
    expect(JSON.parse(readFileSync(join(log, "metadata.json"), "utf8"))).toMatchObject({
      formatVersion: 1,
      options: weighing(2, log).describe(),
      earlier: [{ options: weighing(1, log).describe() }],
    });
  });
});
