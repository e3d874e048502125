import { describe, expect, it } from "vitest";
import { checking } from "./rules.js";

const exact = async (answer, reference) => (await checking("match")(answer, { reference })).score;
const f1 = async (answer, reference) =>
  (await checking("match", { measure: "f1" })(answer, { reference })).score;

describe("the match check", () => {
  it.each([
    ["the EIFFEL tower!", "Eiffel Tower"],
    ["I searched. <answer> Oslo </answer>", "Oslo"],
    ["<answer>Bergen</answer> No: <answer>Oslo</answer>", "Oslo"],
    ["So \\boxed{\\text{Oslo}}.", "Oslo"],
    ["It lies on a fjord.\n**Final answer:** St. Olaf’s", "St Olaf's"],
    ["Christiania", ["Oslo", "Christiania"]],
    ["Christiania", { target: ["Oslo", "Christiania"] }],
    ["Christiania", '["Oslo", "Christiania"]'],
    ["Christiania", " ['Oslo',\u00a0'Christiania'] "],
    ["1,000", 1000],
    ["A.", "A"],
  ])("takes %j for %j", async (answer, reference) => {
    expect(await exact(answer, reference)).toBe(1);
  });

  it.each([
    ["It is not Oslo", "Oslo"],
    ["<answer>Oslo</answer> <answer>Bergen</answer>", "Oslo"],
    ["<answer>Oslo or Bergen</answer>", "Oslo"],
    ["<think><answer>Oslo</answer></think>I do not know.", "Oslo"],
    ["35", "3.5"],
    ["5", "-5"],
    ["The.", "A"],
    ["!", "?"],
  ])("does not take %j for %j", async (answer, reference) => {
    expect(await exact(answer, reference)).toBe(0);
  });

  it("gives SQuAD's F1 against the nearest alias", async () => {
    expect(await f1("the Eiffel Tower in Paris", ["Louvre", "Eiffel Tower"])).toBeCloseTo(2 / 3);
    expect(await f1("tower tower", "Eiffel Tower")).toBeCloseTo(1 / 2);
    expect(await f1("January 5, 1990", "5 January 1990")).toBe(1);
  });

  it("pays a list of guesses no more than picking one would earn", async () => {
    expect(await f1("Bergen, Oslo, Bodø or Molde", "Oslo")).toBeLessThanOrEqual(1 / 4);
    expect(await f1("Bergen\nOslo", "Oslo")).toBe(1 / 2);
    expect(await f1("yes no", "yes")).toBe(0);
  });

  it("says what it read", async () => {
    expect(await checking("match")("So: <answer>Bergen</answer>", { reference: "Oslo" })).toMatchObject({
      reason: 'it answers "Bergen"; the reference is "Oslo"',
      spans: [{ start: 12, end: 18 }],
    });
  });

  it.each([undefined, " ", "n/a", [], { target: [""] }])(
    "lacks its input where the reference is %j",
    async (gold) => {
      expect((await checking("match", { from: "gold" })("n/a", { gold })).code).toBe("missing-input");
    },
  );

  it.each([{ city: "Oslo" }, "['Oslo'; 'Christiania']"])("refuses the reference %j", async (gold) => {
    const graded = checking("match", { from: "gold" })("Oslo", { gold });
    await expect(graded).rejects.toThrow(/info\.gold: expected text/);
  });
});
