import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { computeAdvantages, createRubric } from "rollgrade";
import { toTrainingBatch } from "rollgrade/env";
import { scriptedJudge } from "rollgrade/testing";
import { describe, expect, it } from "vitest";
import { ROOT } from "../support/cli.js";
import { environmentOf, policyOf } from "./support.js";

const codes = (text: string) => [...text].map((char) => char.codePointAt(0));
const tokenizer = {
  encodePrompt: (messages) => codes(messages.at(-1).content),
  encodeCompletion: codes,
  eosId: 0,
};
const withIds = (content, extra = {}) => ({
  content,
  promptTokenIds: [1, 2],
  completionTokenIds: codes(content),
  logprobs: codes(content).map((id) => ({ token: "", id, logprob: -id })),
  ...extra,
});

/** The judge's refusal score is the response's last digit; with none, it fails. */
async function outputOf(replies, { rollouts = replies.length, ...settings } = {}) {
  const judge = scriptedJudge(({ name }, { response }) =>
    name === "refusal" ? Number(response.at(-1)) || Promise.reject(new Error("Away")) : 1,
  );
  const queue = [...replies];
  const policy = policyOf(() => queue.shift() ?? Promise.reject(new Error("Failed")));
  const environment = await environmentOf({ judge, ...settings });
  return environment.evaluate({ policy, examples: replies.length / rollouts, rollouts, tokenIds: true });
}

describe("toTrainingBatch", () => {
  it("uses the server's own ids, even when given a tokenizer", async () => {
    const output = await outputOf([withIds("a1"), withIds("b5")]);
    expect(toTrainingBatch(output, { tokenizer })).toEqual({
      indices: [0, 1],
      exampleIds: [0, 0],
      promptIds: Array(2).fill([1, 2]),
      promptMask: Array(2).fill([0, 0]),
      completionIds: [codes("a1"), codes("b5")],
      completionMask: Array(2).fill([1, 1]),
      completionLogprobs: ["a1", "b5"].map((text) => codes(text).map((id) => -id)),
      rewards: [0.9, 0.5],
      advantages: output.advantages,
      truncated: [false, false],
      dropped: { errors: 0, unscored: 0, promptTooLong: 0, uninformative: 0 },
    });
  });

  it("gives no logprobs rather than ones that do not line up", async () => {
    const output = await outputOf([withIds("ab1", { logprobs: withIds("a1").logprobs })]);
    expect(toTrainingBatch(output).completionLogprobs).toEqual([null]);
  });

  it("falls back on a tokenizer, and ends only completions that the model ended", async () => {
    const output = await outputOf(["a1", { content: "b1", finishReason: "length" }]);
    expect(() => toTrainingBatch(output)).toThrow(/rows\[0\] has no token ids.*tokenIds.*tokenizer/);
    expect(toTrainingBatch(output, { tokenizer })).toMatchObject({
      promptIds: Array(2).fill(codes("Question 0?")),
      completionIds: [codes("a1\0"), codes("b1")],
      completionLogprobs: [null, null],
      truncated: [false, true],
    });
  });

  it("never encodes an answer without the reasoning that came before it", async () => {
    const output = await outputOf([{ content: "a1", reasoning: "hm" }]);
    expect(() => toTrainingBatch(output, { tokenizer })).toThrow(/joinReasoning/);
    const joinReasoning = (reasoning, content) => `<${reasoning}>${content}`;
    const batch = toTrainingBatch(output, { tokenizer: { ...tokenizer, joinReasoning } });
    expect(batch.completionIds).toEqual([codes("<hm>a1\0")]);
  });

  it("leaves out error rows and rows with no reward, and counts them", async () => {
    const batch = toTrainingBatch(await outputOf([withIds("a1"), null, withIds("unjudged"), withIds("b5")]));
    expect(batch).toMatchObject({
      indices: [0, 3],
      rewards: [0.9, 0.5],
      dropped: { errors: 1, unscored: 1 },
    });
  });

  it("cuts at maxLength, and can mask what was cut", async () => {
    const output = await outputOf([withIds("abc1"), withIds("b5")]);
    expect(toTrainingBatch(output, { maxLength: 4, maskTruncated: true })).toMatchObject({
      completionIds: [codes("ab"), codes("b5")],
      completionMask: [Array(2).fill(0), Array(2).fill(1)],
      completionLogprobs: [{ length: 2 }, { length: 2 }],
      truncated: [true, false],
      rewards: [0.9, 0.5],
    });
    expect(toTrainingBatch(output, { maxLength: 2 })).toMatchObject({
      indices: [],
      dropped: { promptTooLong: 2 },
    });
  });

  it.each(["grpo", "dr-grpo", "rloo"])(
    "zeroes what was cut, with %s advantages to match",
    async (advantage) => {
      const output = await outputOf([withIds("abc1"), withIds("b5"), withIds("c2")], { advantage });
      const before = structuredClone(output);
      const batch = toTrainingBatch(output, { maxLength: 4, zeroTruncated: true });
      expect(batch.rewards).toEqual([0, 0.5, 0.8]);
      expect(batch.advantages).toEqual(computeAdvantages([0, 0.5, 0.8], { advantage }));
      expect(output).toEqual(before);
      expect(() => toTrainingBatch(output.results.slice(1), { zeroTruncated: true })).toThrow(/whole groups/);
    },
  );

  it("can drop groups that teach nothing, judged after zeroing", async () => {
    const output = await outputOf(
      ["a1", "b1", "c1", "d5", "e1", "long1"].map((text) => withIds(text)),
      { rollouts: 2 },
    );
    expect(toTrainingBatch(output, { dropUninformative: true }).indices).toEqual([2, 3]);
    const batch = toTrainingBatch(output, { dropUninformative: true, zeroTruncated: true, maxLength: 4 });
    expect(batch).toMatchObject({ indices: [2, 3, 4, 5], dropped: { uninformative: 2 } });
  });

  /** Each inner list is a group. An answer earns 1 or -1, less a little for each character. */
  async function summed(groups, more = {}) {
    const checks = [
      { name: "right", type: "match", scale: { min: -1, max: 1 }, weight: 1, optional: true },
      {
        name: "short",
        type: "length",
        unit: "characters",
        max: 0,
        tolerance: 20,
        scale: { min: -1, max: 0 },
        weight: 1,
      },
    ];
    const rows = groups.flatMap((group, exampleId) =>
      group.map((completion) => ({
        ...{ exampleId, prompt: "Well?", completion, reference: exampleId === 3 ? "" : "yes" },
        finishReason: completion.endsWith("…") ? "length" : "stop",
        tokens: { promptIds: [1], completionIds: codes(completion) },
      })),
    );
    const { results } = await createRubric({ preset: "none", combine: "sum", checks, ...more }).score(rows);
    return rows.map((row, at) => ({ ...row, ...results[at] }));
  }

  it("can drop the groups that one check cannot tell apart, as DAPO does by accuracy", async () => {
    const rows = await summed([
      ["yes", "Yes!!"],
      ["yes", "no"],
      ["no", "never"],
      ["no", "never"],
      ["yes", "yes…"],
      ["no", "yes…"],
    ]);
    const keptBy = (dropUninformative) => [
      ...new Set(toTrainingBatch(rows, { dropUninformative }).exampleIds),
    ];
    expect([keptBy(true), keptBy("right")]).toEqual([
      [0, 1, 2, 3, 4, 5],
      [1, 3, 4],
    ]);
    expect(() => keptBy("rihgt")).toThrow(/no check is named "rihgt".*right, short/);
  });

  it.each(["grpo", { passAtK: 2 }])(
    "never lifts what was cut where rewards are negative, under %j",
    async (advantage) => {
      const rows = await summed([["no", "nay", "yes!!!!!"]], { advantage });
      const { rewards, advantages } = toTrainingBatch(rows, { maxLength: 5, zeroTruncated: true, advantage });
      expect(rewards).toEqual([rows[0].reward, rows[1].reward, rows[1].reward]);
      expect(advantages).toEqual(computeAdvantages(rewards, { advantage }));
    },
  );
});

it("the example's policy learns to drop lists, markers and refusals", async () => {
  const args = ["--import", "tsx", "examples/train-softmax.ts"];
  const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: ROOT });
  for (const habit of ["lists", "markers", "refusals"]) {
    const rates = [...stdout.matchAll(new RegExp(`${habit} +(\\d+)%`, "g"))].map((match) => Number(match[1]));
    expect(rates.at(-1), stdout).toBeLessThan(rates[0] / 3);
  }
});
