import { compile, createVocabulary } from "rollgrade/constrain";
import { describe, expect, it } from "vitest";
import { BYTES, idsIn } from "./support.js";

const tokens = ["a", "b", "a", "", "ab", "a", "a"].map((token) => Buffer.from(token));
const vocabulary = createVocabulary(tokens, { eos: [5, 6], special: [2] });

describe("a matcher", () => {
  it("allows end tokens only on a whole match, and other special or empty tokens never", () => {
    const matcher = compile({ regex: "a+" }, vocabulary).matcher();
    expect(idsIn(matcher.mask())).toEqual([0]);
    expect([2, 3, 5, 7, -1, 0.5, 4].map(matcher.accept)).not.toContain(true);
    expect(matcher.accept(0)).toBe(true);
    expect(idsIn(matcher.mask())).toEqual([0, 5, 6]);
  });

  it("allows only end tokens once it has ended", () => {
    const matcher = compile({ regex: "a*" }, vocabulary).matcher();
    expect([6, 0].map(matcher.accept)).toEqual([true, false]);
    expect(matcher.isFinished()).toBe(true);
    expect(idsIn(matcher.mask())).toEqual([5, 6]);
  });

  it("shares nothing with other matchers, not even a mask", () => {
    const constraint = compile({ regex: "ab" }, vocabulary);
    const first = constraint.matcher();
    first.mask().fill(0);
    first.accept(0);
    expect(idsIn(constraint.matcher().mask())).toEqual([0, 4]);
    expect(idsIn(first.mask())).toEqual([1]);
  });

  it("keeps its place when a grammar with endless states has filled the constraint's memory", () => {
    const constraint = compile({ lark: 'start: "(" start? ")" | "é" start "à"' }, BYTES);
    const matcher = constraint.matcher();
    const [open, close] = Buffer.from("()");
    const depth = 60_000;
    for (let count = 0; count < depth; count++) matcher.accept(open);
    for (let count = 1; count < depth; count++) matcher.accept(close);
    expect(idsIn(matcher.mask())).toEqual([close]);
    matcher.accept(close);
    expect(idsIn(matcher.mask())).toEqual([256]);
  });
});

describe("compile", () => {
  it.each([
    [{}, vocabulary, "exactly one of regex, jsonSchema and lark"],
    [{ regex: "a", lark: "b" }, vocabulary, "exactly one of"],
    [{ regex: 1 }, vocabulary, "grammar.regex: expected a string or a RegExp"],
    [{ jsonSchema: {}, whitespace: 0 }, vocabulary, "grammar.whitespace: unknown option"],
    [{ jsonSchema: "{}" }, vocabulary, "expected a schema"],
    [{ regex: "a" }, Promise.resolve(vocabulary), "await loadVocabulary"],
    [{ regex: "a" }, createVocabulary(tokens, { eos: [] }), "no end token"],
  ])("names what is wrong with its arguments (%#)", (grammar, given, message) => {
    expect(() => compile(grammar, given)).toThrow(message);
  });
});
