// What the wording of a problem says about its answer: its options, its variables, and what would only repeat it.
import { areSameFunction, constantOf } from "./evaluate.js";
import {
  formOf,
  isFraction,
  isNumeral,
  nodesOf,
  operandsOf,
  parseFormula,
  type Tree,
  unsigned,
  variablesOf,
} from "./expressions.js";
import { evenOf, spellingOf, splitOutside, standardNotation } from "./notation.js";
import { areEqual, attempt, gcd } from "./numbers.js";
import { formulasIn } from "./sentences.js";
import type { Conventions } from "./values.js";

/** The question comes last in a prompt with worked examples. */
const LONGEST_READ = 4000;
const MOST_FORMULAS = 40;
const MATHS = /\$\$?([^$]+)\$|\\[([](.+?)\\[)\]]/gs;
const OPTION = /(?<![\w\\^_])(?:\(([A-Ja-j])\)|([A-J])[).:．]|(?<=^[ \t]*)([a-j])[).])(?=[\s}$*\\])/gm;
const ORDERED =
  /\b(?:in (?!any|no)(?:\w+ ){1,2}order(?! to)|in order(?! to| for)|order (?:them|these|from|the)|from (?:the )?(?:least|smallest|lowest|greatest|largest|highest) to|respectively|(?:arrange|sort|rank) (?:the|these|them))\b/i;
const CONVERTS =
  /\bconvert|\b(?:as|to|in|into) (?:an? )?(?:\w+ )?(?:decimal(?! place)|fraction|percent|mixed|radians|degrees|scientific|interval)/i;
const OPERATORS: Record<string, string> = {
  plus: "+",
  minus: "-",
  times: "*",
  "multiplied by": "*",
  "divided by": "/",
  squared: "^{2}",
  cubed: "^{3}",
  factorial: "!",
};
const IN_WORDS = new RegExp(`(?<=\\d) (${Object.keys(OPERATORS).join("|")})\\b`, "g");

/** The options A, B, … that a text lists last, by their letters. */
function optionsIn(text: string): Map<string, string> {
  let run: { letter: string; start: number; end: number }[] = [];
  let best = run;
  for (const { 0: mark, 1: a, 2: b, 3: c, index } of text.matchAll(OPTION)) {
    const letter = (a ?? b ?? c ?? "").toUpperCase();
    if (letter === "A") run = [];
    if (letter === "ABCDEFGHIJ"[run.length]) run.push({ letter, start: index, end: index + mark.length });
    if (run.length > 1) best = run;
  }
  return new Map(
    best.map(({ letter, end }, at) => {
      const [line = ""] = text
        .slice(end, best[at + 1]?.start)
        .trimStart()
        .split("\n");
      const bare = line.replace(/^[ *]*\}|(?:\\q?quad|\\[a-z]+ ?\{|[\s$*,;]){1,20}$/g, "");
      return [letter, bare.replaceAll("$", "").slice(0, 400)];
    }),
  );
}

function isInLowestTerms(tree: Tree): boolean {
  return isFraction(tree) && tree[2] !== "1" && attempt(() => gcd(BigInt(tree[1]), BigInt(tree[2]))) === 1n;
}

/** How many operations are left to do in a formula. A fraction in lowest terms has none. */
function workIn(signed: Tree): number {
  const tree = unsigned(signed);
  if (typeof tree === "string" || isInLowestTerms(tree)) return 0;
  const operands = operandsOf(tree);
  const own = tree[0] === "Mixed" ? 0 : Math.max(operands.length - 1, 1);
  return operands.reduce((sum, operand) => sum + workIn(operand), own);
}

/** How a formula is factored: its sums, and how many of those are the whole of it. */
function sumsIn(tree: Tree): string {
  const sums = nodesOf(tree).filter((node) => node[0] === "Add" && variablesOf(node).length > 0);
  return `${sums.length} ${sums.includes(tree)}`;
}

export class Problem implements Conventions {
  readonly text: string;
  readonly variables: ReadonlySet<string>;
  readonly hasRatios: boolean;
  #options?: Map<string, string>;
  #written?: string[];
  #spellings?: Set<string>;
  #formulas?: Tree[];

  constructor(request: string) {
    this.text = request.slice(-LONGEST_READ);
    const maths = Array.from(this.text.matchAll(MATHS), ([, a, b]) => a ?? b ?? "")
      .map((each) => each.replace(/\\(?:text|mathrm|mbox) ?\{[^{}]*\}|\\[a-zA-Z]+/g, " "))
      .filter((each) => !/[a-z]{4}/.test(each));
    const typed = this.text.match(/(?<![a-z\\])[a-z](?= ?[-+=^<>] ?[\w(]\b)|(?<=[+=<>] ?\d*)[a-z]\b/gi) ?? [];
    this.variables = new Set([...maths, ...typed].join("").match(/[a-z]/gi));
    this.hasRatios = /\bratio|\bodds\b|比/i.test(this.text);
  }

  /** No problem at all, for comparing two things of which neither is the reference. */
  get unworded(): Problem {
    return new Problem("");
  }

  get options(): Map<string, string> {
    this.#options ??= optionsIn(this.text);
    return this.#options;
  }

  get asksForOrder(): boolean {
    return ORDERED.test(this.text);
  }

  get asksForSeveral(): boolean {
    return /\b(?:all|values|roots|solutions|commas?)\b/i.test(this.text);
  }

  get speaksOfBases(): boolean {
    return /\bbase[- ]?\$?(?:\d|two|three|four|five|six|seven|eight|nine|ten)|binary|octal|hexadecimal|进制/i.test(
      this.text,
    );
  }

  /** Whether `3,5` is likely to be one number: the problem writes decimals so, or is in a language that does. */
  get hasDecimalCommas(): boolean {
    return /\d,\d\d? ?(?:\p{Sc}|%|[a-z]{1,2}\b)|\b(?:und|ist|wie|est|quel(?:le)?|combien|que|quanto)\b|[а-яё]{3}|¿/iu.test(
      this.text,
    );
  }

  /** The formulas of the problem, in standard notation. */
  #writtenFormulas(): string[] {
    this.#written ??= this.text.split(/\n(?![^$\n]*\$\$)|\\[[\]]|\$\$|\?/).flatMap((line) => {
      const text = standardNotation(line).replace(IN_WORDS, (_, word) => OPERATORS[word] as string);
      return formulasIn(text).map(({ start, end }) => text.slice(start, end));
    });
    return this.#written;
  }

  /** Whether the problem holds this very formula, equation or inequality. */
  holds(text: string): boolean {
    const bare = (each: string) => spellingOf(each).replace(/^\p{Sc}/u, "");
    this.#spellings ??= new Set(this.#writtenFormulas().map(bare));
    return this.#spellings.has(bare(text));
  }

  get asksToConvert(): boolean {
    return CONVERTS.test(this.text);
  }

  /**
   * Whether an answer that equals the reference has left the task undone. Where the problem itself holds a formula
   * of that value, the task is to rewrite it, so the answer must be worked out as far as the reference is.
   */
  isRestatedBy(answer: Tree, reference: Tree): boolean {
    const [form, wanted] = [formOf(answer), formOf(reference)];
    const isPlain = workIn(answer) === 0;
    if (form === wanted || (isPlain && !this.asksToConvert)) return false;
    this.#formulas ??= [
      ...new Set(this.#writtenFormulas().flatMap((each) => evenOf(splitOutside(each, /=/)))),
    ]
      .slice(-MOST_FORMULAS)
      .map((each) => parseFormula(each.replace(/ ?[%°]$/, "")))
      .filter((tree) => tree !== undefined);
    const others = this.#formulas.filter((tree) => formOf(tree) !== wanted);
    if (others.some((tree) => formOf(tree) === form)) return true;

    const value = constantOf(reference);
    // Variables may be written in more ways than numbers: x/2 + 1/2 is as good as (x + 1)/2.
    const isDone = value
      ? workIn(answer) <= workIn(reference)
      : sumsIn(answer) === sumsIn(reference) && workIn(answer) <= workIn(reference) + 2;
    if (isDone) return false;
    return others.some((tree) => {
      if (isNumeral(tree) || workIn(tree) === 0) return false;
      const other = value && constantOf(tree);
      return value ? other && attempt(() => areEqual(other, value)) : areSameFunction(tree, reference);
    });
  }
}
