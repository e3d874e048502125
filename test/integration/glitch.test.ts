import { readFileSync } from "node:fs";
import { loadGlitchFinder, scanGlitchTokens } from "rollgrade/glitch";
import { expect, it, onTestFinished } from "vitest";
import { startLlama } from "../../scripts/llama.js";
import { scratchFolder } from "../support/cli.js";
import { describeWithShared, sharedPath } from "../support/shared.js";

async function serve(name: "gpt2" | "135m") {
  const { baseURL, model, stop } = await startLlama({ model: name });
  onTestFinished(stop);
  return { baseURL, model, tokenizer: model, out: scratchFolder(), concurrency: 2 };
}

it("the copy method tells GPT-2's glitch tokens from everyday ones", async () => {
  const options = await serve("gpt2");
  // " the", " apple", "rawdownload", and a token after which GPT-2 would write part of a character.
  const ids = [262, 17180, 30905, 9364];
  const { rows } = await scanGlitchTokens({ ...options, method: "copy", ids });
  expect(ids.map((id) => rows.find((row) => row.id === id).class)).toEqual([
    "normal",
    "normal",
    "major",
    "major",
  ]);
  const finder = await loadGlitchFinder(options.out);
  expect(finder.find("See\nrawdownload now")).toEqual([
    { id: 30905, text: "rawdownload", start: 4, end: 15 },
  ]);
});

describeWithShared("the copy method on GPT-2's published ids", () => {
  it("finds verified tokens, and flags none that repeats fine", async () => {
    const { verified, repeatsFine } = JSON.parse(readFileSync(sharedPath("data/glitch-gpt2.json"), "utf8"));
    const some = verified.slice(0, 4);
    const options = { ...(await serve("gpt2")), method: "copy", ids: [...some, ...repeatsFine] };
    const { rows } = await scanGlitchTokens(options);
    const flagged = rows.filter((row) => row.class !== "normal").map((row) => [row.id, row.class]);
    expect(flagged).toEqual(some.toSorted((a, b) => a - b).map((id) => [id, "major"]));
  });
});

it("the chat method measures and verifies a sample of an instruct model's vocabulary", async () => {
  const { rows, summary } = await scanGlitchTokens({ ...(await serve("135m")), sample: 6 });
  expect(summary).toMatchObject({ tokens: 6, classes: { unknown: 0 } });
  const probed = rows.filter((row) => row.class !== "skipped");
  expect(probed.length).toBeGreaterThan(3);
  for (const { measures, flag, replies } of probed) {
    expect(measures.top).toBeGreaterThan(0);
    expect(measures.top + measures.tail).toBeLessThanOrEqual(1);
    expect(replies).toHaveLength(flag ? 10 : 0);
  }
});
