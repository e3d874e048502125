import { isUtf8 } from "node:buffer";
import fc from "fast-check";
import { compile, GrammarError } from "rollgrade/constrain";
import { describe, expect, it } from "vitest";
import {
  accepts,
  allStrings,
  BYTES,
  expectExactMasks,
  expectLanguage,
  randomWalks,
  vocabularyOf,
} from "./support.js";

/** A pattern, and one for its prefixes, in which the end of the text may stand for any character. */
type Pattern = { whole: string; prefix: string };

const ATOMS = ["a", "b", "é", "😀", "<", "[ab]", "[^<]", "[^a]", "[^é]", "[é€]", ".", "\\w", "\\S", "[^]"];
const atom = fc.oneof(
  { weight: 12, arbitrary: fc.constantFrom(...ATOMS).map((whole) => ({ whole, prefix: `(?:${whole}|$)` })) },
  {
    weight: 1,
    arbitrary: fc.constantFrom("[]", "[^\\s\\S]", "\\ud800", "").map((whole) => ({ whole, prefix: whole })),
  },
);
const combine = (parts: Pattern[], write: (sources: string[]) => string) => ({
  whole: write(parts.map((part) => part.whole)),
  prefix: write(parts.map((part) => part.prefix)),
});
const { pattern } = fc.letrec<{ pattern: Pattern }>((tie) => {
  const parts = fc.array(tie("pattern"), { minLength: 2, maxLength: 3 });
  const quantifier = fc.constantFrom("*", "+", "?", "{2}", "{0,3}", "{2,}", "{1,2}?", "{0}");
  return {
    pattern: fc.oneof(
      { maxDepth: 3 },
      atom,
      parts.map((all) => combine(all, (sources) => sources.join(""))),
      parts.map((all) => combine(all, (sources) => `(?:${sources.join("|")})`)),
      fc
        .tuple(tie("pattern"), quantifier)
        .map(([body, sign]) => combine([body], ([source]) => `(?:${source})${sign}`)),
    ),
  };
});

const PIECES = [
  "c3",
  "a9",
  "a961",
  "61c3",
  "e282",
  "ac",
  "f09f",
  "9880",
  "f0",
  "ed",
  "eda080",
  "c0",
  "e080",
  "f490",
  "ff",
];
const vocabulary = vocabularyOf([
  ...["a", "a", "b", "ab", "aaa", "abab", "é", "éa", "€", "😀", "<", "a<", "<b", " ", "\n", "ÿ", "\ufffd"],
  ...PIECES.map((hex) => Buffer.from(hex, "hex")),
]);

/** The text, or where it stops within a character, its completions by the characters that the patterns tell apart. */
function completions(bytes: Buffer) {
  if (isUtf8(bytes)) return [`${bytes}`];
  const endings = Array.from("éÿ€₭😀😁\ud000\u{10000}", (one) => Buffer.from(one)).flatMap((one) =>
    [1, 2, 3].map((cut) => one.subarray(cut)),
  );
  const others = ["80", "8080", "808080", "a080"].map((hex) => Buffer.from(hex, "hex"));
  return [...endings, ...others]
    .map((ending) => Buffer.concat([bytes, ending]))
    .filter(isUtf8)
    .map(String);
}

describe("a regular expression", () => {
  it("allows a token exactly when RegExp says that the output can still be completed", () => {
    const property = fc.property(pattern, fc.integer(), ({ whole, prefix }, seed) => {
      const [full, partial] = [whole, prefix].map((source) => new RegExp(`^(?:${source})$`, "u"));
      if (!partial.test(""))
        return void expect(() => compile({ regex: whole }, vocabulary)).toThrow(/nothing can match/);
      const oracle = {
        matches: (bytes: Buffer) => isUtf8(bytes) && full.test(`${bytes}`),
        canComplete: (bytes: Buffer) => completions(bytes).some((text) => partial.test(text)),
      };
      expectExactMasks(compile({ regex: whole }, vocabulary), oracle, seed, 4);
    });
    fc.assert(property, { seed: 1, numRuns: 400 });
  });

  it("counts characters exactly up to a bound, with tokens longer than the room left", () => {
    const words = vocabularyOf([
      ...[1, 2, 5, 23, 24, 25, 30].flatMap((n) => ["x".repeat(n), "é".repeat(n)]),
      "<",
      "xx<",
      "x.",
      "<x",
    ]);
    const oracle = {
      matches: (bytes: Buffer) => /^[^<]{3,60}<$/.test(`${bytes}`),
      canComplete: (bytes: Buffer) => /^([^<]{0,60}|[^<]{3,60}<)$/.test(`${bytes}`),
    };
    const constraint = compile({ regex: "[^<]{3,60}<" }, words);
    for (let seed = 0; seed < 60; seed++) expectExactMasks(constraint, oracle, seed, 20);
  });

  it.each([
    /\+?[1-9][0-9]{7,14}/u,
    /[а-я]+ \p{Lu}\P{L}\p{Script=Greek}/u,
    /(?<word>\w+\s?){1,5}\W\D./u,
    /[^k\W]straße[^a-z]/iu,
    /\x41\u0042\u{1F600}\ud83d\ude01[\b\-\]]\cJ\0./su,
  ])("writes only what %s matches", (regex) => {
    const outputs = randomWalks(compile({ regex }, BYTES), 100);
    expect(outputs.length).toBeGreaterThan(50);
    expect(outputs.filter((text) => !new RegExp(`^(?:${regex.source})$`, regex.flags).test(text))).toEqual(
      [],
    );
  });

  it.each([
    "^a|b$",
    "(^a|^b)(a$|b)",
    "^$",
    "(a?){3}b",
    "(a*)*b?",
    "(a|ab){2,3}",
    "[a-]b|[-b]",
    "(a{1,2}){2}",
  ])("agrees with RegExp on every short string for %s", (regex) => {
    const constraint = compile({ regex }, BYTES);
    const texts = allStrings("ab-", 5);
    expect(texts.filter((text) => accepts(constraint, text))).toEqual(
      texts.filter((text) => new RegExp(`^(?:${regex})$`).test(text)),
    );
  });

  it("takes braces and escaped punctuation as text, as people write them", () => {
    expectLanguage({ regex: String.raw`{\"a\": \d\}` }, ['{"a": 1}'], ['{"a": 11}']);
    expectLanguage({ regex: "(?i)(?P<answer>yes)" }, ["YES", "yes"], ["no"]);
  });

  it("handles the largest repeat, also of something that can be empty", () => {
    expectLanguage({ regex: "(a?){100000}b" }, ["b", `${"a".repeat(5000)}b`], ["a"]);
  });

  it.each([
    ["ab(?=c)", "position 2: a lookahead"],
    ["(?<!a)b", "position 0: a lookbehind"],
    ["(a)\\1", "position 3: the backreference \\1"],
    ["a\\b", "position 1: the word boundary \\b"],
    ["a^b", "position 1: the anchor ^"],
    ["(a$)+", "position 2: the anchor $"],
    ["a++", "position 1: a possessive"],
    ["a(?i:b)", "position 1: an inline flag"],
    ["[[:alpha:]]", "position 1: a POSIX class"],
    ["\\p{Nope}", "position 0: the Unicode property Nope"],
    ["a\\Z", "position 1: the escape \\Z"],
    ["a{,3}", "position 1: {,3} needs a lower bound"],
    ["a{3,2}", "position 1: the bounds"],
    ["a{100001}", "position 1: this repeat is over the limit of 100000"],
    ["a**", "position 2: there is nothing to repeat"],
    ["[z-a]", "position 1: this range is out of order"],
    ["a(b", "position 1: this ( is never closed"],
    ["a[b", "position 1: this [ is never closed"],
    ["a)", "position 1: this ) closes nothing"],
    ["a\\", "position 1: the pattern ends"],
    ["(".repeat(101), "position 101: groups are nested past the limit of 100"],
    [/a/m, "position 0: the flag m"],
  ])("refuses %s by name and position", (regex, message) => {
    expect(() => compile({ regex }, BYTES)).toThrow(GrammarError);
    expect(() => compile({ regex }, BYTES)).toThrow(`regex, ${message}`);
  });
});
