import { compile, createLogitsProcessor, type LogitsProcessor } from "rollgrade/constrain";
import { describe, expect, it } from "vitest";
import { vocabularyOf } from "./support.js";

const [A, B, C, PAD, EOS] = [0, 1, 2, 3, 4];
const constraint = compile({ regex: "ab|cab" }, vocabularyOf(["a", "b", "c", "-"]));

/** The ids that keep their logit, in each row. There are more logits than tokens. */
function allowed(processor: LogitsProcessor, rows: (number | bigint)[][], batch = rows.length) {
  const logits = { dims: [batch, 40], data: new Float32Array(batch * 40).fill(1.5) };
  expect(processor(rows, logits)).toBe(logits);
  expect(new Set(logits.data)).toEqual(new Set([1.5, -Infinity]));
  const ids = Array.from({ length: 40 }, (_, id) => id);
  return Array.from({ length: batch }, (_, row) => ids.filter((id) => logits.data[row * 40 + id] > 0));
}

describe("a logits processor", () => {
  it("follows each row of a padded batch, and holds finished rows to the end token", () => {
    const processor = createLogitsProcessor(constraint);
    const rows = [
      [PAD, PAD, B],
      [A, B, A],
    ].map((row) => row.map(BigInt));
    const after = (...next: number[]) =>
      allowed(
        processor,
        rows.map((row, index) => {
          row.push(BigInt(next[index]));
          return [...row];
        }),
      );
    expect(allowed(processor, structuredClone(rows))).toEqual([
      [A, C],
      [A, C],
    ]);
    expect(after(A, C)).toEqual([[B], [A]]);
    expect(after(B, A)).toEqual([[EOS], [B]]);
    expect(after(EOS, B)).toEqual([[EOS], [EOS]]);
  });

  it("goes on when something else stops one row and pads it", () => {
    const processor = createLogitsProcessor(constraint);
    allowed(processor, [[], []]);
    expect(allowed(processor, [[PAD], [C]])).toEqual([[EOS], [A]]);
    expect(
      allowed(processor, [
        [PAD, A],
        [C, A],
      ]),
    ).toEqual([[EOS], [B]]);
  });

  it("works with no input ids at all", () => {
    const processor = createLogitsProcessor(constraint);
    expect(allowed(processor, [], 1)).toEqual([[A, C]]);
    expect(allowed(processor, [[C]])).toEqual([[A]]);
  });

  it.each([
    ["the same prompt", [[B]]],
    ["the ids of its last call", [[B, A, B]]],
    ["another prompt, one token longer than its last call", [[C, A, B, A]]],
    ["the last output and its end token", [[B, A, B, EOS]]],
    [
      "a larger batch",
      [
        [B, A, B, EOS],
        [B, A, B, A],
      ],
    ],
  ])("starts afresh for %s", (_, prompts) => {
    const processor = createLogitsProcessor(constraint);
    for (const ids of [[B], [B, A], [B, A, B]]) allowed(processor, [ids]);
    expect(allowed(processor, prompts)).toEqual(prompts.map(() => [A, C]));
  });

  it("starts afresh when an output that was cut short comes back as the prompt", () => {
    const processor = createLogitsProcessor(constraint);
    const ids = [B];
    allowed(processor, [ids]);
    ids.push(C);
    expect(allowed(processor, [[...ids]])).toEqual([[A, C]]);
  });

  it("keeps apart two generations that take turns", () => {
    const processor = createLogitsProcessor(constraint);
    const [first, second] = [[B], [B]];
    for (const ids of [first, second]) allowed(processor, [ids]);
    first.push(A);
    second.push(C);
    expect([first, second].flatMap((ids) => allowed(processor, [ids]))).toEqual([[B], [A]]);
  });

  it("starts afresh after reset", () => {
    const processor = createLogitsProcessor(constraint);
    allowed(processor, [[B]]);
    processor.reset();
    expect(allowed(processor, [[B, A]])).toEqual([[A, C]]);
  });

  it("throws rather than forbid every token", () => {
    const processor = createLogitsProcessor(compile({ regex: "z" }, constraint.vocabulary));
    expect(() => allowed(processor, [[]])).toThrow("No token can continue the match");
  });
});
