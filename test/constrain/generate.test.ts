import { compile, type GenerateOptions, generate } from "rollgrade/constrain";
import { describe, expect, it } from "vitest";
import { PHONE } from "./examples.js";
import { BYTES } from "./support.js";

const flat = () => new Float32Array(300);
const favouring = (weights: Record<string, number>) => () =>
  flat().map((_, id) => Math.log(weights[String.fromCharCode(id)] ?? 1e-9));

async function run(regex: string, options: Partial<GenerateOptions> = {}) {
  const tokens = [];
  for await (const token of generate({ constraint: compile({ regex }, BYTES), logits: flat, ...options }))
    tokens.push(token);
  return { ...tokens.at(-1), tokens, text: tokens.map((token) => token.text).join("") };
}

describe("generate", () => {
  it("gives a match, and the same one for the same seed", async () => {
    const [first, again, other] = await Promise.all([1, 1, 2].map((seed) => run(PHONE, { seed })));
    expect(first).toMatchObject({
      text: expect.stringMatching(`^${PHONE}$`),
      finishReason: "stop",
      complete: true,
    });
    expect(again.text).toBe(first.text);
    expect(other.text).not.toBe(first.text);
  });

  it("shows the model the prompt and the output so far, and streams whole characters", async () => {
    const seen: number[][] = [];
    const logits = async (ids: number[]) => seen.push(ids) && flat();
    const { tokens } = await run("é", { prompt: [7], logits });
    expect(seen).toEqual([[7], [7, 0xc3], [7, 0xc3, 0xa9]]);
    expect(tokens.map((token) => token.text)).toEqual(["", "é", ""]);
  });

  it("says whether the token limit cut the match short", async () => {
    expect(await run("abc", { maxTokens: 2 })).toMatchObject({
      text: "ab",
      finishReason: "length",
      complete: false,
    });
    expect(await run("abc", { maxTokens: 3 })).toMatchObject({ finishReason: "length", complete: true });
  });

  it("samples in proportion among the allowed tokens", async () => {
    const options = { logits: favouring({ z: 100, a: 6, b: 3, c: 1 }), seed: 1, maxTokens: 1001 };
    const share = async (letter: string, more: object) =>
      (await run("[abc]{1000}", { ...options, ...more })).text.split(letter).length / 1000;
    expect(await share("a", {})).toBeCloseTo(0.6, 1);
    expect(await share("a", { temperature: 0.5 })).toBeCloseTo(36 / 46, 1);
    expect(await share("a", { temperature: 0 })).toBeCloseTo(1);
    expect(await share("c", { topK: 2 })).toBeCloseTo(0);
    expect(await share("c", { topP: 0.8 })).toBeCloseTo(0);
    expect(await share("b", { topP: 0.8 })).toBeCloseTo(1 / 3, 1);
  });

  it("stops on a signal, a bad option or logits that cannot be sampled", async () => {
    await expect(run("a", { signal: AbortSignal.abort() })).rejects.toThrow(/aborted/);
    await expect(run("a", { maxTokens: 0 })).rejects.toThrow("options.maxTokens");
    await expect(run("a", { logits: () => flat().fill(Number.NaN) })).rejects.toThrow(
      "token 97 has the logit NaN",
    );
    await expect(run("a", { logits: () => flat().fill(-Infinity) })).rejects.toThrow("No token can continue");
  });
});
