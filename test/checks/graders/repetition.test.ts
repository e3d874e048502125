import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { afterTool, checking } from "./rules.js";

describe("the repetition check", () => {
  it.each([
    ["one two three four five", 1],
    ["too short", 1],
    ["a b c a b c", 3 / 4],
    ["A b c. (a) B, c!", 3 / 4],
    ["a b c a\u200b ｂ c", 3 / 4],
    ["go ".repeat(12), 1 / 10],
    ["= ".repeat(12), 1 / 10],
    ["谢谢".repeat(12), 1 / 10],
  ])("gives %j the share of its runs that are distinct", async (answer, share) => {
    expect((await checking("repetition")(answer)).score).toBeCloseTo(share);
  });

  it("counts runs of n words, and names the commonest", async () => {
    expect(await checking("repetition", { n: 2 })("so it is so it is so it")).toMatchObject({
      score: 3 / 7,
      reason: '4 of its 7 runs of 2 words are repeats; "so it" comes 3 times',
    });
  });

  it("gives the share of distinct runs for any words and any n", async () => {
    const words = fc.array(fc.constantFrom("a", "b", "c", "ab"), {
      minLength: 6,
      maxLength: 300,
      size: "max",
    });
    const agrees = fc.asyncProperty(words, fc.integer({ min: 1, max: 6 }), async (all, n) => {
      const runs = all.slice(n - 1).map((_, at) => all.slice(at, at + n).join(" "));
      const { score } = await checking("repetition", { n })(all.join(" "));
      expect(score).toBe(new Set(runs).size / runs.length);
    });
    await fc.assert(agrees, { seed: 1, numRuns: 50 });
  });

  it("reads the reasoning only in the completion", async () => {
    const scoreIn = async (where) =>
      (await checking("repetition", { in: where })(`<think> ${"hm ".repeat(50)}</think> Done.`)).score;
    expect([await scoreIn("answer"), (await scoreIn("completion")) < 0.1]).toEqual([1, true]);
  });

  it("scores an episode by its worst turn, and lets turns repeat each other", async () => {
    const grade = checking("repetition");
    expect((await grade(afterTool("go ".repeat(12), "Done."))).score).toBeCloseTo(0.1);
    expect((await grade(afterTool("Let me look again.", "Let me look again."))).score).toBe(1);
  });
});
