// Responses made to be slow: deep, long, huge or repetitive.
const r = String.raw;
const boxed = (text: string) => `\\boxed{${text}}`;
const nested = (open: string, close: string, depth: number) =>
  `${open.repeat(depth)}x+1${close.repeat(depth)}`;
const listed = (item: (at: number) => string, count: number) =>
  Array.from({ length: count }, (_, at) => item(at)).join(",");

const BRACKETS: [string, string][] = [
  ["(", ")"],
  ["[1+", "]"],
  ["|", "|"],
  ["(|", ")"],
  ["{", "}"],
  [r`\{`, r`\}`],
  [r`\frac{1}{`, "}"],
  [r`\sqrt{`, "}"],
  [r`\sqrt[`, "]{2}"],
  [r`\sin(`, ")"],
  [r`\ln `, ""],
  [r`\lfloor `, r`\rfloor `],
  ["2^{", "}"],
  ["x_{", "}"],
  [r`\text{`, "}"],
  ["(1,", ")"],
  ["-", "!"],
  ["f(", ")"],
  [r`(\pm `, ")"],
  [r`\binom{`, "}{2}"],
  ["x=", ""],
  [r`\log_{`, "}2"],
];
const HUGE = [
  "9^{9^{9^9}}",
  "(10^{9})!",
  "6000!/5999!",
  r`\binom{10^{9}}{10^{8}}`,
  r`\sqrt{3^{60000}}`,
  r`\sqrt[5]{7^{30000}}`,
  "x^{x^{x^x}}",
  "(x+1)^{9999}",
  r`\gcd(3^{60000},2^{90000}+1)`,
  "1e999999999",
  "0.1^{10^{20}}",
  "(3/7)^{30000}+(5/11)^{20000}",
  "(n^3)!",
  "9".repeat(990),
  listed((at) => `\\ln ${at + 2}`, 60),
  listed((at) => `x^{${at}.5}`, 60),
  listed((at) => `(${at},${at + 1})`, 60).replaceAll("),", r`)\cup`),
];
const REPEATED = [
  ..."1 1, 1. ( { $ * _ \\ | = - a x+ 1= \\boxed{ \\boxed{1} \\frac \\text{ <answer> <answer>1</answer> #### ** ^( 1,000 ≈ 答案是".split(
    " ",
  ),
  ...[
    " ",
    "\n",
    "1 ",
    "or ",
    "or 1 ",
    "one ",
    "not ",
    "A) ",
    "answer is ",
    "The answer is 1. ",
    "Wait, ",
    "x = 1, ",
    "1\n",
    "a b ",
    ", ",
  ],
];

export const LOADS: string[] = [
  ...BRACKETS.flatMap(([open, close]) => [8, 10, 90].map((depth) => boxed(nested(open, close, depth)))),
  ...HUGE.flatMap((text) => [boxed(text), `${boxed(text)} ${boxed(`${text}+1`)} `.repeat(12)]),
  ...REPEATED.flatMap((piece) => {
    const [short = "", long = ""] = [990, 300_000].map((length) =>
      piece.repeat(Math.floor(length / piece.length)),
    );
    return [
      boxed(short),
      short,
      `The answer is ${short}\n`.repeat(30),
      `${boxed(short)} ${boxed(`2${short}`)} `.repeat(12),
      long,
      `${boxed("1")} ${long}`,
      `<answer>${long}</answer>`,
    ];
  }),
];
