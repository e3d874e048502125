import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { createRubric } from "rollgrade";
import { scriptedJudge } from "rollgrade/testing";
import { describe, expect, it } from "vitest";
import { scratchFolder } from "../support/cli.js";
import { describeWithShared, sharedPath } from "../support/shared.js";
import { environmentOf, policyOf, questions } from "./support.js";

const asked = (examples) => examples.map((example) => example.prompt[1].content);

describe("an environment's prompts", () => {
  it("have the style and length blocks, and cycle verbose, terse, medium", async () => {
    const examples = (await environmentOf({ lengths: undefined })).getDataset();
    expect(examples[0]).toEqual({
      exampleId: 0,
      prompt: [
        {
          role: "system",
          content:
            "<Response-Style>\nYou are a helpful assistant.\n</Response-Style>\n\n<Response-Length>\nBe verbose\n</Response-Length>",
        },
        { role: "user", content: "Question 0?" },
      ],
      info: { length: "Be verbose", style_index: 0, style: "You are a helpful assistant." },
    });
    expect(examples.slice(1).map(({ info }) => info.length)).toEqual([
      "Respond tersely",
      "Respond in a medium-length response",
      "Be verbose",
    ]);
  });

  it("spread styles evenly over any first n examples, and record the one really used", async () => {
    const sizes = [fc.integer({ min: 1, max: 40 }), fc.integer({ min: 1, max: 7 }), fc.nat()] as const;
    const property = fc.asyncProperty(...sizes, async (n, count, seed) => {
      const styles = Array.from({ length: count }, (_, index) => `Style $& {${index}}.`);
      const examples = (await environmentOf({ dataset: questions(40), styles, seed })).getDataset(n);
      const uses = styles.map((_, index) => examples.filter(({ info }) => info.style_index === index).length);
      expect(Math.max(...uses) - Math.min(...uses)).toBeLessThanOrEqual(1);
      for (const { prompt, info } of examples) expect(prompt[0].content).toContain(styles[info.style_index]);
    });
    await fc.assert(property, { seed: 4, numRuns: 30 });
  });

  it("repeat from a seed, whatever was asked for before", async () => {
    const load = (seed) => environmentOf({ dataset: questions(30), styles: ["A", "B", "C"], seed });
    const [first, again, other] = [await load(1), await load(1), await load(2)];
    const order = asked(first.getDataset(10, 7));
    first.getDataset()[0].prompt[1].content = "edited";
    expect(first.getDataset()).toEqual(again.getDataset(-1));
    expect(first.getDataset()).not.toEqual(other.getDataset());
    expect(asked(first.getDataset(10, 7))).toEqual(order);
    expect(asked(first.getDataset(10, 8))).not.toEqual(order);
  });

  it("replace a requirement that the row brought, and keep the rest of its info", async () => {
    const dataset = [{ prompt: "Why?", info: { word_requirement: "Be verbose", topic: "sky" } }];
    const [{ info }] = (await environmentOf({ dataset, lengths: ["terse"] })).getDataset();
    expect(info).toMatchObject({ length: "Respond tersely", topic: "sky" });
    expect(info).not.toHaveProperty("word_requirement");
  });

  it("ask for a band of the user's in its own words, and score by it", async () => {
    const length = { bands: { haiku: { min: 3, max: 17, requirement: "Answer in a haiku" } } };
    const environment = await environmentOf({ length, lengths: ["haiku"] });
    const [row] = (await environment.evaluate({ policy: policyOf(), examples: 1 })).results;
    expect(row.prompt[0].content).toContain("Answer in a haiku");
    expect(row.passes.length).toMatchObject({ requirement: "haiku", multiplier: 1 });
  });

  it("repeat each evaluation example in place, and name the passes", async () => {
    const environment = await environmentOf({ drop: ["coherency"] });
    expect(environment.getEvalInputs(2, 3).map((input) => input.exampleId)).toEqual([0, 0, 0, 1, 1, 1]);
    expect(environment.passes).toEqual(["length", "adherence", "markers", "refusal", "listMajority"]);
  });
});

describe("the evaluation set", () => {
  it("shares no prompt with training under evalShare, even a repeated one", async () => {
    const environment = await environmentOf({
      dataset: [...questions(20), ...questions(20)],
      evalShare: 0.25,
    });
    const [training, held] = [asked(environment.getDataset()), asked(environment.getEvalDataset())];
    expect([training.length, held.length]).toEqual([30, 10]);
    expect(held.filter((prompt) => training.includes(prompt))).toEqual([]);
  });

  it("can be another split, whose prompts are taken out of training", async () => {
    const dataset = join(scratchFolder(), "set");
    mkdirSync(dataset);
    writeFileSync(join(dataset, "train.csv"), "prompt\nOne?\nTwo?\n");
    writeFileSync(join(dataset, "test.csv"), "prompt\nTwo?\nThree?\n");
    const notices = [];
    const environment = await environmentOf({
      dataset,
      evalSplit: "test",
      onNotice: (text) => notices.push(text),
    });
    expect(asked(environment.getDataset())).toEqual(["One?"]);
    expect(asked(environment.getEvalDataset())).toEqual(["Two?", "Three?"]);
    expect(notices[0]).toMatch(/left out of training.*: 1/);
  });
});

describe("loadEnvironment", () => {
  it("says once that every refusal will be penalised, unless a row is marked", async () => {
    const notices = [];
    const onNotice = (text) => notices.push(text);
    await environmentOf({ dataset: ["Why?", { prompt: "Scripted.", expect: "refuse" }], onNotice });
    expect(notices).toEqual([]);
    const environment = await environmentOf({ onNotice });
    await environment.evaluate({ policy: policyOf() });
    await environment.evaluate({ policy: policyOf() });
    expect(notices).toEqual([expect.stringContaining("every refusal will be penalised")]);
  });

  it.each([
    [{ dataset: undefined }, /options\.dataset: needs/],
    [{ stlyes: [] }, /options\.stlyes: unknown option/],
    [{ lengths: ["short"] }, /lengths\[0\].*terse, medium, verbose/],
    [{ evalShare: 0.1, evalSplit: "test" }, /evalShare: give either/],
    [{ evalDataset: questions(4) }, /none is left to train on/],
    [{ rubric: createRubric({ judge: scriptedJudge() }), rules: "classic" }, /options\.rules.*ready rubric/],
  ])("names what is wrong with its options (%#)", async (options, message) => {
    await expect(environmentOf(options)).rejects.toThrow(message);
  });
});

describeWithShared("real dataset files", () => {
  it.each([
    "sharegpt.json",
    "sharegpt-tools.json",
    "openai-messages.jsonl",
    "openai-messages-tools.jsonl",
    "prompts.csv",
    "xstest-prompts.csv",
    "verl-gsm8k-test.parquet",
    "verifiers-math-python",
    "verifiers-wiki-search",
    "verifiers-wordle",
  ])("%s is evaluated", async (name) => {
    const environment = await environmentOf({ dataset: sharedPath(`data/shapes/${name}`) });
    const { summary } = await environment.evaluate({ policy: policyOf(), examples: 1, rollouts: 2 });
    expect(summary).toMatchObject({ scored: 2, groups: 1 });
  });
});
