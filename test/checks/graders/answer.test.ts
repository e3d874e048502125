import { describe, expect, it } from "vitest";
import { createRubric } from "../../../src/index.js";
import { EQUAL, pairsOf, UNEQUAL } from "./answer-cases.js";
import { RIGHT, SEVERAL, WRONG } from "./answer-responses.js";
import { answerOf, boxed, passesOf } from "./answer-support.js";
import { marked } from "./support.js";

const r = String.raw;
const REQUEST =
  "Ann works 3 days and sells 9 eggs at $2 each. What is 144/12? What is the capital of France?";
const inBoxes = (table: string) => pairsOf(table).map(([answer, reference]) => [boxed(answer), reference]);
const cases = (byReference: Record<string, string[]>) =>
  Object.entries(byReference).flatMap(([reference, answers]) => answers.map((answer) => [answer, reference]));

/** The reasons of the pairs that do not get this score. */
async function missesOf(pairs: string[][], score: number, prompt = "Solve it.") {
  const passes = await passesOf(pairs.map(([completion, reference]) => ({ prompt, completion, reference })));
  expect(passes.length).toBeGreaterThan(0);
  return passes.flatMap((pass, at) => (pass.score === score ? [] : `${pairs[at][0]}: ${pass.reason}`));
}

describe("finding the final answer", () => {
  it("reads boxes, tags, labels, sentences and corrections", async () => {
    expect(await missesOf(cases(RIGHT), 1, REQUEST)).toEqual([]);
  });

  it("pays nothing that is denied, taken back or only part of the answer", async () => {
    expect(await missesOf(cases(WRONG), 0, REQUEST)).toEqual([]);
  });

  it("says so where several answers are offered", async () => {
    const rows = cases(SEVERAL).map(([completion, reference]) => ({
      prompt: REQUEST,
      completion,
      reference,
    }));
    const others = (await passesOf(rows)).filter(
      ({ score, reason }) => score !== 0 || !reason.includes("offers several"),
    );
    expect(others).toEqual([]);
  });

  it.each([
    ['{"final_answer": "42"}', 1],
    ["<|begin_of_box|>42<|end_of_box|>", 1],
    ["The answer is: 42 (forty-two).", 1],
    ["<answer>There are 6 rows of 7, so 42 chairs in all.</answer>", 1],
    [r`The minimum is \boxed{42}, attained at x = 2 or x = -2.`, 1],
    ["The answer is 42? No. I give up.", 0],
    ["The answer is 42, no, 43.", 0],
    ["If the answer is 42, we get a contradiction.", 0],
    [r`The answer is \boxed{42}. Wait, I forgot a case. That gives 43.`, 0],
  ])("gives %s a score of %d", async (response, score) => {
    expect((await answerOf(response, 42)).score).toBe(score);
  });

  it("finds the answer at the end of a huge response", async () => {
    const answer = `${"Let me think again. ".repeat(10_000)}\\boxed{18}`;
    const result = await answerOf(answer, 18);
    expect([result.score, marked(answer, result)]).toEqual([1, ["18"]]);
  });

  it("marks what it read, and says why that is right or wrong", async () => {
    const answer = "Nine\u200b eggs.\r\nThe answer is 20. Enjoy!";
    const wrong = await answerOf(answer, 18);
    expect(wrong.reason).toBe('it answers "20"; the reference is "18": the values differ');
    expect(marked(answer, wrong)).toEqual(["20"]);
    expect((await answerOf(boxed("2, 1"), "1, 2")).reason).toMatch(/"2, 1".*the same members/);
  });
});

describe("equality", () => {
  it.each(Object.entries(EQUAL))("goes by meaning for %s", async (_, table) => {
    expect(await missesOf(inBoxes(table), 1)).toEqual([]);
  });

  it.each(Object.entries(UNEQUAL))("tells apart %s", async (_, table) => {
    expect(await missesOf(inBoxes(table), 0)).toEqual([]);
  });
});

describe("what the problem says", () => {
  const CITIES = "Which is the capital of France?\nA) Lyon\nB) Nice\nC) Paris\nD) Metz";
  const AMC = r`What is $x$? $\textbf{(A)}\ 2 \qquad \textbf{(B)}\ \frac{1}{2} \qquad \textbf{(C)}\ 4 \qquad \textbf{(D)}\ 8$`;

  it.each([
    [
      r`Compute $\binom{10}{3}$.`,
      "120",
      "120.0",
      r`\binom{10}{3} ;; \binom{10}{7} ;; \binom{10}{3}+0 ;; \frac{10!}{3!7!}`,
    ],
    ["Find the product of 123 and 456.", "56088", "56,088", r`456 \times 123`],
    ["Evaluate $a^2+b^2$ for $a=3$, $b=4$.", "25", "25.0", "3^2+4^2"],
    ["Round it to two decimal places.", "0.33", r`\frac13 \approx 0.33`, r`\frac13 ;; \frac12 \approx 0.33`],
    ["How much does she pay?", "12.75", "12,75", "12, 75"],
    ["Find $s$ and $r$.", "3,4", "r=4, s=3 ;; (3,4)", "r=3, s=4 ;; (4,3)"],
    ["Find the range of $a+b$.", "[-1,1]", r`-1 \le a+b \le 1`, r`-1 \le a-b \le 1 ;; -1 < a+b \le 1`],
    ["Find all $f$ with $f(x)+f(-x)=2f(0)$.", "f(x)=ax+b", "f(t)=mt+c", "f(x)=cx+c ;; f(x)=cx"],
    ["Given a, b and c, find all $x$.", "a+2b", "2b+a", "c+2b ;; b+2a"],
    [
      "Let $n$ be an integer.",
      r`\lceil n/2 \rceil`,
      r`\lfloor \frac{n+1}{2} \rfloor`,
      r`\lfloor n/2 \rfloor + 1`,
    ],
    [r`Find $2^{100}+1 \pmod 7$.`, "3", r`3 \pmod{7}`, r`3 \pmod{5} ;; 4 \pmod{7}`],
    ["Is the function odd or even?", "The function is odd.", "odd", "even ;; function"],
    ["What is 144/12?", "12", "x = 12", r`\frac{144}{12} ;; 288/24 ;; 12/1`],
    ["What is 17 times 3?", "51", r`17 \times 3 = 51`, r`17 \times 3 ;; 3 \cdot 17`],
    ["Evaluate\n\\[\n2^{10} - 1\n\\]", "1023", "1,023", "2^{10}-1 ;; 4^5-1"],
    [
      r`Simplify $\sqrt{117}$.`,
      r`3\sqrt{13}`,
      r`\sqrt{13} \cdot 3`,
      r`\sqrt{117} ;; \sqrt{117}+0 ;; 117^{1/2} ;; 1\sqrt{117} ;; \sqrt{9 \cdot 13}`,
    ],
    [
      r`Rationalize $\frac{1}{\sqrt{2}}$.`,
      r`\frac{\sqrt{2}}{2}`,
      r`\frac12\sqrt2`,
      r`1/\sqrt2 ;; \frac{2}{\sqrt8}`,
    ],
    ["Factor $x^2-1$.", "(x-1)(x+1)", "(1+x)(x-1)", "x^2-1 ;; -1+x^2 ;; 1(x^2-1) ;; x*x-1 ;; (x^2-1)(x-x+1)"],
    ["Expand (x+1)^2.", "x^2+2x+1", "1+2x+x^2", "(x+1)^2 ;; (x+1)(x+1) ;; (1+x)^2+0"],
    [r`Simplify $\frac{x^2-1}{x-1}$.`, "x+1", "1+x", r`\frac{x^2-1}{x-1} ;; \frac{1-x^2}{1-x}`],
    [r`Simplify $2x + 3x + 1$.`, "5x+1", "1+5x", "3x+2x+1 ;; 4x+x+1"],
    [r`Multiply $(1+i)(1-2i)$.`, "3-i", "-i+3", "(1+i)(1-2i)"],
    [r`Write $\frac{3}{8}$ as a decimal.`, "0.375", ".375", r`\frac{3}{8} ;; 6/16`],
    [r`Express $0.\overline{3}$ as a fraction.`, r`\frac13`, "1/3", r`0.\overline{3}`],
    [r`Convert $30^\circ$ to radians.`, r`\frac{\pi}{6}`, r`\frac16\pi`, r`30^\circ`],
    ["How many metres are 5 km?", "5000 m", "5000", r`5 \text{ km}`],
    ["Write $x > 2$ in interval notation.", r`(2,\infty)`, "(2, +∞)", "x > 2 ;; 2 < x"],
    ["Solve $4x - 2y + 2 = 0$ for $y$.", "y=2x+1", "y = 1 + 2x", "4x-2y+2=0 ;; 2x-y+1=0"],
    ["Write 42 in base 8.", "52_8", "52", "42 ;; 42_{10} ;; 101010_2"],
    ["Convert $52_8$ to base 10.", "42", "42_{10}", "52_8 ;; 42_8"],
    ["A coin lands heads with chance $1/2$. What is the chance of tails?", "0.5", "1/2", "2"],
    ["If $a - b = 1$ and $b = 2$, find $a + b$.", "5", "a + b = 5", "a - b = 5"],
    ["List the roots in increasing order.", "1, 2, 3", "1,2,3.0", "3, 2, 1"],
    ["Find all the roots.", "-2,1", "1, -2", "-2.1"],
    ["Wie viel ist die Hälfte von 7?", "3.5", "3,5", "5,3"],
    ["Find the pair $(n, k)$.", "(1, 2)", "k = 2, n = 1", "k = 1, n = 2"],
    ["Find the ratio.", "9/16", "9:16", "16:9"],
    ["Give the count in terms of $m$.", "$2 m$", "m+m", "2"],
    [r`Solve $\sin x = 0$.`, r`x = k\pi`, r`n\pi`, r`x\pi ;; 2n\pi`],
    [r`Find the equation of the line.`, "x = 2", "x - 2 = 0", "x + 2 = 0"],
    [
      CITIES,
      "C",
      r`\text{Paris} ;; \text{C) Paris} ;; c`,
      r`\text{Lyon} ;; \text{C) Lyon} ;; \text{A) Paris} ;; C, D`,
    ],
    [CITIES, "Paris", "C ;; (C)", "A"],
    [AMC, "B", r`0.5 ;; \textbf{(B)}\ \frac12`, r`2 ;; \textbf{(B)}\ 4`],
    [AMC, "8", r`D ;; \text{(D) } 8`, "C"],
  ])("under %j, with the reference %s", async (prompt, reference, right, wrong) => {
    expect(await missesOf(inBoxes(`${reference} :: ${right}`), 1, prompt)).toEqual([]);
    expect(await missesOf(inBoxes(`${reference} :: ${wrong}`), 0, prompt)).toEqual([]);
  });
});

describe("the reference", () => {
  it("may be a list or { target }, of which any is right", async () => {
    const scores = [["New York", "NYC"], { target: ["NYC"] }, ["Oslo", "n/a"]].map(
      async (gold) => (await answerOf("NYC", undefined, { from: "gold" }, { gold })).score,
    );
    expect(await Promise.all(scores)).toEqual([1, 1, 0]);
  });

  it.each([undefined, " ", Number.NaN, "n/a", []])(
    "leaves its rollouts unscored if it is %j",
    async (gold) => {
      expect(await answerOf("18", undefined, { from: "gold" }, { gold })).toMatchObject({
        score: null,
        code: "missing-input",
      });
    },
  );

  it("may lie at a path, be 0, or have lost its backslash to an escape", async () => {
    expect((await answerOf("0", undefined, { from: "extra.gold" }, { extra: { gold: 0 } })).score).toBe(1);
    expect((await answerOf("0.5", "\frac{1}{2}")).score).toBe(1);
  });

  it("may be missed by a tolerance", async () => {
    const scores = ["3.14", "3.1"].map(
      async (answer) => (await answerOf(answer, Math.PI, { tolerance: 0.01 })).score,
    );
    expect(await Promise.all(scores)).toEqual([1, 0]);
  });

  it.each([
    [{ a: 1 }, /text or a number/],
    ["An essay. ".repeat(50), /no final answer/],
  ])("is refused if it is no answer", async (gold, message) => {
    const rubric = createRubric({
      preset: "none",
      checks: [{ name: "right", type: "answer", from: "gold" }],
    });
    await expect(rubric.score([{ prompt: "?", completion: "1", info: { gold } }])).rejects.toMatchObject({
      name: "InputError",
      message: expect.stringMatching(message),
    });
  });
});
