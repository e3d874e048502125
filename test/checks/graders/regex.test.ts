import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Pattern } from "../../../src/checks/graders/pattern.js";
import { regexCheck } from "../../../src/checks/graders/regex.js";
import { inputError, marked, setUp } from "./support.js";

const finds = async (pattern: string, answer: string, options = {}) =>
  (await setUp(regexCheck, { pattern, ...options })(answer)).found;

describe("the regex check", () => {
  it("scores presence by default, and absence on request, with the matches as evidence", async () => {
    const answer = "Tea — or coffee — now.";
    expect(await setUp(regexCheck, { pattern: "coffee" })(answer)).toMatchObject({ score: 1, found: true });
    expect(await setUp(regexCheck, { pattern: "milk" })(answer)).toMatchObject({
      score: 0,
      reason: 'nothing in the answer matches "milk"',
    });
    const grade = await setUp(regexCheck, { pattern: "—", want: "absent" })(answer);
    expect(grade).toMatchObject({ score: 0, reason: 'the answer has "—"' });
    expect(marked(answer, grade)).toEqual(["—", "—"]);
  });

  it.each([
    ["(?i)as an ai", "As an AI, I", "As a rule"],
    ["(?s)a.b", "a\nb", "a\n\nb"],
    ["(?m)^b$", "a\r\nb\r\nc", "ab"],
    ["\\bcafé\\b", "un café noir", "cafés"],
    ["\\bna\\b", "na ja", "naïve"],
    ["(?i)\\bплохо\\b", "Это ПЛОХО.", "неплохо"],
    ["^\\w+$", "größer_1", "a b"],
    ["^[\\w-]+$", "é-è", "é è"],
    ["^[^\\W\\d]+$", "été", "été1"],
    ["a[\\W_]b", "a_b", "aéb"],
    ["\\p{Han}", "a 漢 b", "abc"],
    ["\\p{Script=Greek}\\p{Lu}", "αA", "αa"],
    ["\\p{Extended_Pictographic}", "hi 😀", "hi"],
    ["\\ud83d\\ude00|\\u2014", "😀", "-"],
    ["\\A\\d{,2}\\Z", "12", "123"],
    ["\\-\\#\\ \\'", "-# '", "-#"],
    ["\\\\boxed{\\d+}", "\\boxed{12}", "boxed 12"],
    ["(?P<word>\\b\\w+) (?P=word)\\b", "the the end", "the then"],
    ["(?<!not )good(?! grief)", "so good", "not good, good grief"],
  ])("reads %s", async (pattern, yes, no) => {
    expect([await finds(pattern, yes), await finds(pattern, no)]).toEqual([true, false]);
  });

  it.each(["as an d\u200belve", "as\u00a0an\u2800delve", "as an &#100;el\u00adve", "as an del\u{e0041}ve"])(
    "sees through the disguise in %j",
    async (answer) => {
      const grade = await setUp(regexCheck, { pattern: "as an delve", want: "absent" })(`So ${answer}.`);
      expect(grade.score).toBe(0);
      expect(marked(`So ${answer}.`, grade)).toEqual([answer]);
    },
  );

  it("can forbid an invisible character itself", async () => {
    expect(await finds("\\u200b", "a\u200bb")).toBe(true);
  });

  it("leaves code out of prose, but not prose that is fenced", async () => {
    const prose = { in: "prose" };
    expect(await finds("--", "Run `ls --all`:\n```sh\nls --all\n```", prose)).toBe(false);
    expect(await finds(" ,| {2}", "Use `a`, then:\n```js\nb = 1;\n```", prose)).toBe(false);
    expect(await finds("—", "```python\nThe tea is hot — and it is ready to drink.\n```", prose)).toBe(true);
    const answer = "`code` and then — this";
    expect(marked(answer, await setUp(regexCheck, { pattern: "—", ...prose })(answer))).toEqual(["—"]);
  });

  it("settles a pattern that would backtrack for ever", async () => {
    expect(await finds("^(a+)+$", `${"a".repeat(50_000)}!`)).toBe(false);
  });

  it("ranks last an answer on which a pattern that must backtrack runs out of time", async () => {
    const grade = await setUp(regexCheck, { pattern: "^(a+)+\\1$", want: "absent" })(`${"a".repeat(99)}!`);
    expect(grade).toEqual({ status: "failed", failure: "context-overflow", reason: expect.any(String) });
  });

  it("keeps the time limit for a pattern that has no repeat, but many ways through", async () => {
    const pattern = `(?=a)${"(?:a|[ab])".repeat(40)}!`;
    expect(await setUp(regexCheck, { pattern })("a".repeat(99))).toMatchObject({ status: "failed" });
  });

  it("finds the same matches as JavaScript, whichever engine runs", () => {
    const atom = fc.constantFrom(..."a B é 😀 . \\s \\S \\d \\w [^a] [\\s1] (a|B) (?:aB|a)".split(" "));
    const piece = fc.oneof(
      fc.tuple(atom, fc.constantFrom("", "*", "+", "?", "+?", "{2}")).map((parts) => parts.join("")),
      fc.constantFrom("^", "$", "\\b", "|"),
    );
    const source = fc.array(piece, { minLength: 1, maxLength: 4 }).map((pieces) => pieces.join(""));
    const text = fc.string({ unit: fc.constantFrom(..."abBéÉ😀1 \n\r\u00a0"), maxLength: 8 });
    fc.assert(
      fc.property(source, fc.constantFrom("", "i", "m", "s"), text, (source, flags, text) => {
        const match = new RegExp(source, `u${flags}`).exec(text);
        const expected = match ? [[match.index, match.index + match[0].length]] : [];
        expect(new Pattern(source, flags, "ascii").find(text, 1)).toEqual(expected);
      }),
      { seed: 1, numRuns: 400 },
    );
  });

  it.each([
    [{ pattern: "(a" }, "pattern", /unterminated group/],
    [{ pattern: "a(?i)b" }, "pattern", /at the very start/],
    [{ pattern: "a", flags: "x" }, "flags", /i, m and s/],
  ])("refuses %j at set-up", (options, field, message) => {
    expect(() => setUp(regexCheck, options)).toThrow(expect.objectContaining(inputError(field, message)));
  });
});
