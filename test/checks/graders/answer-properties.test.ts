import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { boxed, passesOf } from "./answer-support.js";

const { tree } = fc.letrec((tie) => ({
  tree: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom("x", "y", "\\pi", "2", "3", "7", "12"),
    fc.tuple(fc.constantFrom("+", "-", "*", "/"), tie("tree"), tie("tree")),
    fc.tuple(fc.constantFrom("+", "*"), tie("tree"), tie("tree")),
    fc.tuple(fc.constantFrom("square", "abs", "root", "sin"), tie("tree")),
  ),
}));

/** The formula as it stands, or with each operation written in another way that means the same. */
function latexOf(node, isRearranged = false): string {
  if (typeof node === "string") return node;
  const [a, b] = node.slice(1).map((each) => latexOf(each, isRearranged));
  const forms = {
    "+": [`${a} + ${b}`, `${b}+${a}`],
    "-": [`${a} - (${b})`, `-\\left(${b}\\right) + ${a}`],
    "*": [`(${a})(${b})`, `(${b}) \\cdot (${a})`],
    "/": [`\\frac{${a}}{${b}}`, `(${a}) \\times (${b})^{-1}`],
    square: [`(${a})^2`, `(${a})(${a})`],
    abs: [`\\left|${a}\\right|`, `\\sqrt{(${a})^2}`],
    root: [`\\sqrt{1 + (${a})^2}`, `((${a})^2 + 1)^{1/2}`],
    sin: [`\\sin(${a})`, `\\cos(${a} - \\frac{\\pi}{2})`],
  };
  return forms[node[0]][Number(isRearranged)];
}

/** In doubles, and with none of the check's code. */
function doubleOf(node, x: number, y: number): number {
  if (typeof node === "string") return { x, y, "\\pi": Math.PI }[node] ?? Number(node);
  const [a, b] = node.slice(1).map((each) => doubleOf(each, x, y));
  const quotient = Math.abs(b) < 1e-9 ? Number.NaN : a / b;
  const values = { "+": a + b, "-": a - b, "*": a * b, "/": quotient, square: a * a };
  return { ...values, abs: Math.abs(a), root: Math.hypot(1, a), sin: Math.sin(a) }[node[0]];
}

/** Every formula that differs from this one in one number, letter, operation or order. */
function mutationsOf(node): unknown[] {
  if (typeof node === "string") return [{ x: "y", y: "x", "\\pi": "3" }[node] ?? String(Number(node) + 1)];
  const [operation, a, b] = node;
  const own = b
    ? [
        [{ "+": "-", "-": "+", "*": "/", "/": "*" }[operation], a, b],
        [operation, b, a],
      ]
    : [a];
  const inner = node
    .slice(1)
    .flatMap((each, at) => mutationsOf(each).map((mutant) => node.with(at + 1, mutant)));
  return [...own, ...inner];
}

const POINTS = [
  [1.37, 2.91],
  [-2.23, 0.57],
  [0.41, -3.19],
  [-4.7, -1.3],
];
const isDefined = (node) => POINTS.every(([x, y]) => Number.isFinite(doubleOf(node, x, y)));
const differ = (a, b) => POINTS.some(([x, y]) => Math.abs(doubleOf(a, x, y) - doubleOf(b, x, y)) > 1e-7);
const formulas = fc.sample(tree, { seed: 24, numRuns: 100 }).filter(isDefined);
const rowOf = (answer: string, reference: string) => ({
  prompt: "Solve it.",
  completion: boxed(answer),
  reference,
});

describe("a generated formula", () => {
  it("equals its rearrangement, either way round", async () => {
    const rows = formulas.flatMap((node) => [
      rowOf(latexOf(node, true), latexOf(node)),
      rowOf(latexOf(node), latexOf(node, true)),
    ]);
    expect(rows.length).toBeGreaterThan(150);
    expect(
      (await passesOf(rows)).flatMap(({ score, reason }, at) => (score === 1 ? [] : { ...rows[at], reason })),
    ).toEqual([]);
  });

  it("equals none of its small mutations", async () => {
    const rows = formulas.flatMap((node) => [
      ...mutationsOf(node)
        .filter((mutant) => differ(node, mutant))
        .map((mutant, at) => rowOf(latexOf(mutant, at % 2 === 0), latexOf(node))),
      rowOf(`${latexOf(node, true)} + 10^{-25}`, latexOf(node)),
    ]);
    expect(rows.length).toBeGreaterThan(300);
    const passes = await passesOf(rows);
    expect(rows.filter((_, at) => passes[at].score !== 0)).toEqual([]);
  });
});

it("no response is right for two unequal references", async () => {
  const references = [
    "12",
    "15",
    "12, 15",
    "(12, 15)",
    "12.15",
    "x+1",
    "yes",
    "no",
    "B",
    "C",
    "Paris",
    "Lyon",
  ];
  const value = fc.constantFrom(...references, "12,15");
  const frame = fc.constantFrom(
    "@",
    "\\boxed{@}",
    "The answer is @",
    "<answer>@</answer>",
    "it is @",
    "**@**",
    "(@)",
    "not @",
  );
  const joint = fc.constantFrom(
    " ",
    ", ",
    ". ",
    "\n",
    " or ",
    " and ",
    ". Wait, ",
    ") ",
    ": ",
    " = ",
    " ≈ ",
    " because ",
  );
  const responses = fc
    .sample(fc.array(fc.tuple(frame, value, joint), { minLength: 1, maxLength: 3 }), {
      seed: 24,
      numRuns: 120,
    })
    .map((parts) =>
      parts.map(([around, said, after], at) => (at > 0 ? after : "") + around.replace("@", said)).join(""),
    );
  const passes = await passesOf(
    responses.flatMap((completion) =>
      references.map((reference) => ({ prompt: "Solve it.", completion, reference })),
    ),
  );
  const paid = responses.map((response, at) => ({
    response,
    rightFor: references.filter((_, each) => passes[at * references.length + each].score === 1),
  }));
  expect(paid.filter(({ rightFor }) => rightFor.length === 1).length).toBeGreaterThan(30);
  expect(paid.filter(({ rightFor }) => rightFor.length > 1)).toEqual([]);
});
