import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createRubric, offlineJudge } from "rollgrade";
import {
  checkDataset,
  glitchLogitBias,
  glitchPass,
  loadGlitchFinder,
  scanGlitchTokens,
} from "rollgrade/glitch";
import { describe, expect, it } from "vitest";
import { scratchFolder } from "../support/cli.js";
import { plantedScan, replyOf } from "./planted.js";

async function plantedFolder() {
  const { options } = await plantedScan();
  await scanGlitchTokens({ ...options, tokens: [...options.tokens, " tailor"] });
  return options.out;
}

async function finderFor(tokenizer: string, ids: number[]) {
  const { options } = await plantedScan({}, { reply: replyOf("zzz") });
  await scanGlitchTokens({ ...options, tokens: undefined, tokenizer, ids });
  return () => loadGlitchFinder(options.out);
}

const foundIn = (finder, text) => finder.find(text).map(({ start, end }) => text.slice(start, end));

describe("finding a scan's tokens", () => {
  it("goes by tokenization, not by spelling, and gives exact places", async () => {
    // " practition" and "ortunately" are spelt inside everyday words that are other tokens.
    const finder = await (await finderFor("gpt2", [17629, 4690]))();
    expect(finder.find("Unfortunately the practitioner left.")).toEqual([]);
    const text = `日本語 😀 ${"filler ".repeat(70)}<|endoftext|> a practition\nortunately`;
    expect(foundIn(finder, text)).toEqual([" practition", "ortunately"]);
    expect(foundIn(finder, `${"x".repeat(20_000)} practition`)).toEqual([" practition"]);
  });

  it("uses its own copy of a tokenizer.json, also one that adds a space at the start", async () => {
    const path = join(scratchFolder(), "tokenizer.json");
    const metaspace = { type: "Metaspace", replacement: "▁", prepend_scheme: "always" };
    const vocab = { "▁": 0, a: 1, b: 2, "▁a": 3, "▁ab": 4 };
    const model = { type: "BPE", vocab, merges: ["▁ a", "▁a b"] };
    const file = { model, added_tokens: [], normalizer: null, post_processor: null };
    writeFileSync(path, JSON.stringify({ ...file, pre_tokenizer: metaspace, decoder: metaspace }));
    const load = await finderFor(path, [3]);
    rmSync(path);
    expect((await load()).find("a ab b aa")).toEqual([
      { id: 3, text: " a", start: 0, end: 1 },
      { id: 3, text: " a", start: 6, end: 8 },
    ]);
  });

  it("takes the longest token of a plain list, and only the classes asked for", async () => {
    const dir = await plantedFolder();
    const text = "The tailor has torn a tail and spread it.";
    expect(foundIn(await loadGlitchFinder(dir), text)).toEqual([" tail", " spread"]);
    expect(foundIn(await loadGlitchFinder(dir, { classes: ["major"] }), text)).toEqual([" tail"]);
  });
});

it("exports a logit_bias map", async () => {
  const dir = await plantedFolder();
  expect(await glitchLogitBias(dir)).toEqual({ 1: -100, 2: -100, 3: -100, 5: -100, 6: -100 });
  expect(await glitchLogitBias(dir, { classes: ["minor"], bias: -5 })).toEqual({ 3: -5 });
  await expect(glitchLogitBias(scratchFolder())).rejects.toThrow(/holds no scan/);
});

it("checks every text of a dataset's rows", async () => {
  const file = join(scratchFolder(), "data.jsonl");
  const rows = [{ prompt: "All fine." }, { messages: [{ role: "user", content: "Be silent." }] }];
  writeFileSync(file, rows.map((row) => JSON.stringify(row)).join("\n"));
  const checked = [];
  for await (const row of checkDataset(file, await loadGlitchFinder(await plantedFolder())))
    checked.push(row);
  expect(checked.map(({ matches }) => matches)).toEqual([
    [],
    [{ id: 1, text: " silent", start: 2, end: 9, field: "messages[0].content" }],
  ]);
});

describe("the glitch pass", () => {
  const rollouts = [
    { exampleId: 1, prompt: "Describe the night.", completion: "The night was dark and calm." },
    { exampleId: 2, prompt: "Describe the night.", completion: "The night was dark and silent." },
    { exampleId: 3, prompt: "Describe the silent night.", completion: "The night was dark and calm." },
    {
      exampleId: 4,
      prompt: "Describe the night.",
      completion: "<think>Say silent?</think>The night was calm.",
    },
  ];
  async function score(options?) {
    const pass = glitchPass(await loadGlitchFinder(await plantedFolder()), options);
    return createRubric({ judge: offlineJudge(), passes: [pass] }).score(rollouts);
  }

  it("flags where a token stands, and by default leaves rewards alone", async () => {
    const { results, rewards } = await score();
    expect(results.map(({ passes }) => passes.glitch.kinds)).toEqual([[], ["answer"], ["prompt"], ["other"]]);
    expect(results[1].passes.glitch.spans).toEqual([{ start: 22, end: 29, kind: "token 1" }]);
    expect(rewards[1]).toBe(rewards[0]);
  });

  it("charges the policy only for its answer", async () => {
    const { rewards } = await score({ multiplier: 0.5 });
    expect(rewards.map((reward) => reward / rewards[0])).toEqual([1, 0.5, 1, 1]);
  });
});
