// What the wording of a problem says about its answer: its options, its variables, and what would only repeat it.
import { areSameFunction, constantOf } from "./evaluate.js";
import {
  formOf,
  isFraction,
  nodesOf,
  operandsOf,
  parseFormula,
  type Tree,
  unsigned,
  uses,
} from "./expressions.js";
import { formulasIn } from "./formulas.js";
import { evenOf, spellingOf, splitOutside, standardNotation } from "./notation.js";
import { areEqual, attempt, gcd } from "./numbers.js";
import { type Conventions, readValue } from "./reading.js";
import type { Interval } from "./regions.js";

/** The question comes last in a prompt with worked examples. */
const LONGEST_READ = 4000;
const MOST_FORMULAS = 40;
const MATHS = /\$\$?([^$]+)\$|\\[([](.+?)\\[)\]]/gs;
const OPTION = /(?<![\w\\^_])(?:\(([A-Ja-j])\)|([A-J])[).:．]|(?<=^[ \t]*)([a-j])[).])(?=[\s}$*\\])/gm;
const ORDERED =
  /\b(?:in (?!any|no)(?:\w+ ){1,2}order(?! to)|in order(?! to| for)|order (?:them|these|from|the)|from (?:the )?(?:least|smallest|lowest|greatest|largest|highest) to|respectively|(?:arrange|sort|rank) (?:the|these|them))\b/i;
const CONVERTS =
  /\bconvert|\b(?:as|to|in|into) (?:an? )?(?:\w+ )?(?:decimal(?! place)|fraction|percent|mixed|radians|degrees|scientific|interval)/i;
/** A sum that is set in words, or by values for its letters. */
const COMPUTES =
  /\b(?:sum|product|difference|quotient|root|square|cube|reciprocal|divisor|factor|multiple|gcd|lcm|factorial) (?:of|between) \$?-?\d|\b(?:is|find|calculate|compute) \$?[\d.]+ ?(?:\\?%|percent)\$? of \$?\d|\d\$? (?:raised )?to the (?:power|\d)|\b(?:add|subtract|multiply|divide) \$?\d[\d.,]*\$? (?:and|to|from|by) \$?\d|\b(?:evaluate|value of) [^.?]{1,80} (?:when|for|if|at) \W{0,3}[a-z] ?= ?-?\d/i;
/** The letters that a problem asks for, as in "find p, q and r". */
const UNKNOWNS =
  /\b(?:find|determine|compute|solve for|values? of|pairs?|triples?|coordinates)\b[^.?=]{0,40}?(?:\(([a-z](?: ?, ?[a-z])+)\)|(?<![\w\\])((?:[a-z], ?)*[a-z](?:,? and |, ?)[a-z])(?![\w(]))/gi;
const BASES: Record<string, number> = { binary: 2, octal: 8, hexadecimal: 16 };
const BASE = /\bbase[- ]?(\d+)|\b(binary|octal|hexadecimal)/gi;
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

function variablesIn(text: string): Set<string> {
  const maths = Array.from(text.matchAll(MATHS), ([, a, b]) => a ?? b ?? "")
    .map((each) => each.replace(/\\(?:text|mathrm|mbox) ?\{[^{}]*\}|\\[a-zA-Z]+/g, " "))
    .filter((each) => !/[a-z]{4}/.test(each));
  const typed = text.match(/(?<![a-z\\])[a-z](?= ?[-+=^<>] ?[\w(]\b)|(?<=[+=<>] ?\d*)[a-z]\b/gi) ?? [];
  return new Set([...maths, ...typed].join("").match(/[a-z]/gi));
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

/** How far a formula is collected, factored and rationalised: `x/2 + 1/2` is as far as `(x + 1)/2`. */
function shapeOf(tree: Tree): string {
  const nodes = nodesOf(tree);
  const sums = nodes.filter((node) => node[0] === "Add").map((sum) => sum.length);
  const products = nodes.filter(
    (node) => node[0] === "Multiply" && !operandsOf(node).some((each) => isFraction(unsigned(each))),
  );
  const isFactored = products.some((product) =>
    operandsOf(product).some((each) => unsigned(each)[0] === "Add"),
  );
  const hasRootBelow = nodes.some(
    (node) => node[0] === "Divide" && uses(node[2] as Tree, "Sqrt", "Root", "i"),
  );
  return [sums.sort(), isFactored, hasRootBelow].join();
}

/** The roots, powers and functions in a formula. */
const hardPartsOf = (tree: Tree): string[] =>
  nodesOf(tree)
    .filter((node) => typeof node !== "string" && !/^(?:Add|Multiply|Divide|Negate|Mixed)$/.test(node[0]))
    .map(formOf);

function isAsFarAs(answer: Tree, reference: Tree): boolean {
  const allowed = hardPartsOf(reference);
  const work = workIn(reference);
  return (
    workIn(answer) <= work + (work > 0 ? 2 : 0) &&
    shapeOf(answer) === shapeOf(reference) &&
    hardPartsOf(answer).every((part) => allowed.includes(part))
  );
}

export class Problem implements Conventions {
  readonly text: string;
  #variables?: Set<string>;
  #options?: Map<string, string>;
  #written?: string[];
  #spellings?: Set<string>;
  #formulas?: Tree[];

  constructor(request: string) {
    this.text = request.slice(-LONGEST_READ);
  }

  get variables(): ReadonlySet<string> {
    this.#variables ??= variablesIn(this.text);
    return this.#variables;
  }

  get hasRatios(): boolean {
    return /\bratio|\bodds\b|比/i.test(this.text);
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

  /** The base that it names last, which is the one that it asks for. */
  get base(): number | undefined {
    const [, digits, name = ""] = [...standardNotation(this.text).matchAll(BASE)].at(-1) ?? [];
    return digits ? Number(digits) : BASES[name.toLowerCase()];
  }

  get asksForOneAmount(): boolean {
    const [, question = "", ...others] = this.text.split(/\bhow (?:much|many|long|far)\b/i);
    return (
      question !== "" &&
      others.length === 0 &&
      !/\b(?:each|and|respectively)\b/.test(question.split("?")[0] ?? "")
    );
  }

  get asksForRange(): boolean {
    return /\brange\b|possible values|范围|值域/i.test(this.text);
  }

  /** Whether a letter stands in it, in a formula or alone. */
  mentions(letter: string): boolean {
    const alone = this.text.match(/(?<![\w\\'])(?![aA] (?!and|or)[a-z]{2})[a-zA-Z](?![\w'])/g);
    return (
      this.variables.has(letter) ||
      Boolean(alone?.includes(letter)) ||
      (letter.length > 1 && this.text.includes(letter))
    );
  }

  get asksToRound(): boolean {
    return /\bround(?:ed)? (?:to|your|the|off)|\bnearest\b|decimal places?|significant (?:fig|dig)|\bas a decimal/i.test(
      this.text,
    );
  }

  /** Whether its answer may be a family, with constants whose letters are the solver's choice. */
  get asksForFamily(): boolean {
    return /\b(?:find|determine) all\b|general solution|antiderivative|indefinite|\\int(?![_a-z]|\\limits)/i.test(
      this.text,
    );
  }

  /** Whether an `n` in its answer is a whole number. */
  get hasCounts(): boolean {
    return /\b(?:integers?|natural|number of|how many)\b/i.test(this.text);
  }

  get unknowns(): string[] {
    const [, bracketed, listed] =
      [...this.text.replace(/\$|\\[()]|\\left|\\right/g, "").matchAll(UNKNOWNS)].at(-1) ?? [];
    return (bracketed ?? listed)?.match(/\b[a-z]\b/gi) ?? [];
  }

  get modulus(): string | undefined {
    return /(?:mod(?:ulo)?|remainder .{1,200} divided by)[ ${\\(]*(\d+)/.exec(this.text)?.[1];
  }

  get asksToSolve(): boolean {
    return /\bsolve\b.{0,80}\bfor\b|in terms of|slope-intercept|as a function/i.test(this.text);
  }

  get asksForEquation(): boolean {
    return /\bline|equations? (?:of|for)|方程/i.test(this.text);
  }

  get asksForRisingOrder(): boolean {
    return /(?:smallest|least) to|ascending|increasing order/i.test(this.text);
  }

  /** Whether `3,5` is likely to be one number: the problem writes decimals so, or is in a language that does. */
  get hasDecimalCommas(): boolean {
    return /\d,\d\d? ?(?:\p{Sc}|%|[a-z]{1,2}\b)|\b(?:und|ist|wie|est|quel(?:le)?|combien|que|quanto)\b|[а-яё]{3}|¿/iu.test(
      this.text,
    );
  }

  /** Whether a box that holds only `3,5` holds one number, and not a list. */
  isDecimal(text: string): boolean {
    if (this.hasDecimalCommas) return true;
    return (
      !this.asksForSeveral && (this.asksForOneAmount || (/^-?0,/.test(text) && !this.text.includes("=")))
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

  /** Whether the problem holds an inequality that is solved already, and says just this. */
  givesInterval(intervals: Interval[]): boolean {
    return this.#writtenFormulas().some((each) => {
      const value = /[<>≤≥]/.test(each) ? readValue(each, this).value : undefined;
      return value?.kind === "region" && JSON.stringify(value.intervals) === JSON.stringify(intervals);
    });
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
    if (workIn(reference) === 0 && !isPlain && !isFraction(unsigned(answer)) && COMPUTES.test(this.text))
      return true;
    this.#formulas ??= [
      ...new Set(this.#writtenFormulas().flatMap((each) => evenOf(splitOutside(each, /=/)))),
    ]
      .slice(-MOST_FORMULAS)
      .map((each) => parseFormula(each.replace(/ ?[%°]$/, "")))
      .filter((tree) => tree !== undefined);
    const others = this.#formulas.filter((tree) => formOf(tree) !== wanted);
    if (others.some((tree) => formOf(tree) === form)) return true;

    if (isAsFarAs(answer, reference)) return false;
    const value = constantOf(reference);
    return others.some((tree) => {
      if (workIn(tree) === 0 && !this.asksToConvert) return false;
      const other = value && constantOf(tree);
      return value ? other && attempt(() => areEqual(other, value)) : areSameFunction(tree, reference);
    });
  }
}
