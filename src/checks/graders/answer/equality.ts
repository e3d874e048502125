// The second stage: whether what was read as the answer means what the reference means.
import { areSameFunction, constantOf, factorBetween } from "./evaluate.js";
import {
  formOf,
  isNumeral,
  operandsOf,
  parseFormula,
  type Tree,
  unsigned,
  uses,
  variablesOf,
} from "./expressions.js";
import { spellingOf } from "./notation.js";
import {
  areEqual,
  attempt,
  divide,
  integerOf,
  isSpent,
  isZero,
  magnitude,
  multiply,
  type Num,
  ratio,
  roughly,
  signOf,
  subtract,
  TWO,
} from "./numbers.js";
import type { Problem } from "./problem.js";
import type { Interval } from "./regions.js";
import { RADIAN } from "./units.js";
import { type Formula, hasWords, intervalsOf, partsOf, type Reading, type Value } from "./values.js";

/** `isEqual` is undefined where the rules cannot tell. */
export interface Comparison {
  isEqual: boolean | undefined;
  why: string;
}

export const equal = (why: string): Comparison => ({ isEqual: true, why });
export const unequal = (why: string): Comparison => ({ isEqual: false, why });
const unsure = (why: string): Comparison => ({ isEqual: undefined, why });

const RESTATES = unequal("it restates the problem, and does not work it out");
const TOO_LARGE = unequal("it is undefined, or too large to work out");
const UNLIKE = unsure("they are answers of different kinds");

/** An answer in decimals needs this many digits to stand for an exact value. */
const ANSWER_DIGITS = 6;
/** A reference in decimals needs this many to be taken for a rounding of an exact answer. */
const REFERENCE_DIGITS = 3;
/** A decimal this near to the other side may be a coarser rounding, which is for a judge to say. */
const NEAR = 0.01;

/** The digits of a decimal, perhaps times a power of ten, that has a point. */
function decimalIn(tree: Tree): string | undefined {
  const [first, second] = operandsOf(tree);
  const isScientific =
    tree[0] === "Multiply" && tree.length === 3 && second?.[0] === "Power" && second[1] === "10";
  const digits = unsigned(isScientific && first ? first : tree);
  return isNumeral(digits) && /^\d+\.\d+$/.test(digits) ? digits : undefined;
}

const hasPlaces = (value: Num, denominator: bigint): boolean =>
  integerOf(multiply(value, ratio(denominator))) === undefined;

/** Whether `value`, written as `tree`, is `exact` rounded, where `exact` cannot be written out. */
function isRounding(tree: Tree, value: Num, exact: Num, leastDigits: number): boolean {
  const written = decimalIn(tree);
  const digits = written?.replace(/^[0.]+|\./g, "") ?? "";
  // A reference such as 1.25 or 2.35 is more likely to be exact.
  if (digits.length < leastDigits || !written || /\.(?:[05]|\d[05]|\d[27]5)0*$/.test(written)) return false;
  if (exact.isExact && !hasPlaces(exact, 10n ** 30n)) return false;
  const halfStep = divide(magnitude(value), multiply(TWO, ratio(BigInt(digits))));
  return signOf(subtract(halfStep, magnitude(subtract(value, exact)))) >= 0;
}

/** The factors by which an answer's number may be put into the reference's unit. */
function scalesBetween({ unit: from }: Formula, { unit: to }: Formula): Num[] | Comparison {
  const SAME = ratio(1n);
  if (from && to) {
    if (!from.measure || !to.measure) {
      const isSame =
        from.name === to.name || from.name.startsWith(`${to.name} `) || to.name.startsWith(`${from.name} `);
      return isSame ? [SAME] : unsure("their units differ");
    }
    if (from.measure.of === to.measure.of) return [divide(from.measure.size, to.measure.size)];
    const [shorter = "", longer = ""] = [from.measure.of, to.measure.of].sort();
    // "5 degrees" may be 5 °C, and "$18" may be $18 an hour.
    const isLoose =
      (shorter === "dollars" && longer.startsWith(shorter)) ||
      (shorter === "angle" && /celsius|fahrenheit/.test(longer));
    return isLoose ? [SAME] : unsure("their units measure different things");
  }
  const { name, measure } = from ?? to ?? {};
  const other =
    measure?.of === "percent"
      ? ratio(100n)
      : measure?.of === "angle" && !name?.startsWith("rad")
        ? RADIAN
        : undefined;
  return other ? [SAME, from ? divide(SAME, other) : other] : [SAME];
}

function renamed(tree: Tree, names: ReadonlyMap<string, string>): Tree {
  if (typeof tree === "string") return names.get(tree) ?? tree;
  return [tree[0], ...operandsOf(tree).map((operand) => renamed(operand, names))];
}

function allOf(comparisons: Comparison[], why: string): Comparison {
  return (
    comparisons.find(({ isEqual }) => isEqual === false) ??
    comparisons.find(({ isEqual }) => !isEqual) ??
    equal(why)
  );
}

/** `y` and `f(x)` name the same thing, and so do `f(x)` and `f(t)`, `x` and `x₁`, and a letter and a word. */
function areSameName(first: string, second: string): boolean {
  const [a = "", b = ""] = [first, second].map((name) => name.replace(/\([a-z]\)$/, "()")).sort();
  const [isWord, isOtherWord] = [a, b].map((name) => /^\p{Ll}{3,}$/u.test(name));
  if (isWord || isOtherWord) return isWord !== isOtherWord || b.startsWith(a);
  return a === b || (a.endsWith("()") && b === "y") || a === b.replace(/_\{\d\}$/, "");
}

/** `x = 2y` as an equation. */
function relationOf(value: Value): Value {
  const [name, bound] = [
    value.name && parseFormula(value.name),
    value.kind === "region" && value.intervals[0],
  ];
  if (name && value.kind === "formula")
    return { kind: "relation", text: value.text, sides: [name, value.tree], signs: ["="] };
  if (!name || !bound || (value.kind === "region" && value.intervals.length > 1)) return value;
  const [low, high] = bound.map((end) => (unsigned(end.at) === "PositiveInfinity" ? [] : [end]));
  const sides = [...(low ?? []).map(({ at }) => at), name, ...(high ?? []).map(({ at }) => at)];
  const signs = [...(low ?? []), ...(high ?? [])].map(({ isClosed }) => (isClosed ? "≤" : "<"));
  return { kind: "relation", text: value.text, sides, signs };
}

const isInequality = ({ text }: Value): boolean => /[<>≤≥]/.test(text);
const isSymbolic = (value: Value): boolean => lettersOf(value).length > 0;

function lettersOf(value: Value): string[] {
  const trees = partsOf(value).flatMap((part): Tree[] => {
    if (part.kind === "region") return part.intervals.flat().map(({ at }) => at);
    return part.kind === "relation" ? part.sides : part.kind === "formula" ? [part.tree] : [];
  });
  return [...new Set(trees.flatMap(variablesOf))];
}

class Comparer {
  readonly #problem: Problem;
  readonly #tolerance: number;
  /** The reference's letter for each parameter of the answer. */
  readonly #names: ReadonlyMap<string, string>;

  constructor(problem: Problem, tolerance: number, names: ReadonlyMap<string, string>) {
    this.#problem = problem;
    this.#tolerance = tolerance;
    this.#names = names;
  }

  values(answer: Value, reference: Value): Comparison {
    if (isSpent()) return TOO_LARGE;
    if (answer.kind === "text" || reference.kind === "text") {
      if (spellingOf(answer.text) === spellingOf(reference.text)) return equal("it is the same text");
      return answer.kind === "list" && answer.isEither
        ? unequal("it offers several answers")
        : unsure("the words differ");
    }
    const isRenamed = answer.name && reference.name && !areSameName(answer.name, reference.name);
    if (
      answer.kind === "relation" ||
      reference.kind === "relation" ||
      (isRenamed && lettersOf(reference).includes(answer.name ?? ""))
    ) {
      return this.#relations(answer, reference);
    }
    const comparison = this.#shapes(answer, reference);
    if (!isRenamed || !comparison.isEqual) return comparison;
    const areLetters = answer.name?.length === 1 && reference.name?.length === 1;
    return (areLetters ? unequal : unsure)("it is the value of something else");
  }

  #shapes(answer: Value, reference: Value): Comparison {
    if (answer.kind === "formula" && reference.kind === "formula") return this.#quantities(answer, reference);
    if (answer.kind === "region" || reference.kind === "region") return this.#regions(answer, reference);
    if (answer.kind === "list" || reference.kind === "list") return this.#lists(answer, reference);
    if (answer.kind === "digits" || reference.kind === "digits") return this.#digits(answer, reference);
    if (answer.kind === "tuple" && reference.kind === "tuple") {
      const [a, b] = [answer, reference].map(({ brackets }) => brackets.replace(/^(?:⟨⟩)?$/, "()"));
      if (a !== b && (answer.items.length === 2 || a === ":" || b === ":"))
        return unequal("their brackets differ");
      return this.#tuples(answer.items, reference.items);
    }
    const [first, second] = [answer, reference].map((value) =>
      value.kind === "matrix" ? value.rows : value.kind === "tuple" ? [value.items] : undefined,
    );
    if (!first || !second) {
      const isAssigned = answer.kind === "tuple" && answer.brackets === "";
      return isAssigned ? UNLIKE : unequal("they have different numbers of entries");
    }
    // A tuple stands for a row or a column.
    const isVector =
      answer.kind !== reference.kind &&
      [first, second].every((rows) => rows.length === 1 || rows[0]?.length === 1);
    const isAlike =
      isVector || first.map((row) => row.length).join() === second.map((row) => row.length).join();
    return isAlike ? this.#inOrder(first.flat(), second.flat()) : unequal("their shapes differ");
  }

  #quantities(answer: Formula, reference: Formula): Comparison {
    const scales = scalesBetween(answer, reference);
    if (!Array.isArray(scales)) return scales;
    const comparisons = scales.map((scale) => this.#formulas(answer.tree, reference.tree, scale));
    const found = comparisons.find(({ isEqual }) => isEqual);
    const isConverted = answer.unit && reference.unit && !areEqual(scales[0] as Num, ratio(1n));
    if (found) return isConverted && this.#problem.holds(formOf(answer.tree)) ? RESTATES : found;
    if (comparisons.includes(RESTATES)) return RESTATES;
    // Of "√2 ≈ 1.41" as a reference, either side will do. An answer's two sides must agree.
    if (reference.rounded && this.#formulas(answer.tree, reference.rounded).isEqual)
      return equal("it is the reference's rounded value");
    if (
      answer.rounded &&
      formOf(answer.rounded) === formOf(reference.tree) &&
      isNear(answer.tree, answer.rounded)
    ) {
      return equal("its rounded value is the reference");
    }
    return comparisons.find(({ isEqual }) => isEqual === undefined) ?? comparisons[0] ?? UNLIKE;
  }

  #formulas(written: Tree, reference: Tree, scale = ratio(1n)): Comparison {
    const answer = renamed(written, this.#names);
    const isScaled = !areEqual(scale, ratio(1n));
    if (!isScaled && formOf(answer) === formOf(reference)) return equal("it is the same formula");
    const hasVariables = variablesOf(answer).length + variablesOf(reference).length > 0;
    const comparison = hasVariables
      ? this.#functions(answer, reference, isScaled)
      : this.#numbers(answer, reference, scale);
    return comparison.isEqual && this.#problem.isRestatedBy(written, reference) ? RESTATES : comparison;
  }

  #functions(answer: Tree, reference: Tree, isScaled: boolean): Comparison {
    const isSame = !isScaled && areSameFunction(answer, reference);
    if (isSame) return equal("the formulas agree at every point that was tried");
    if (isSpent()) return TOO_LARGE;
    if (isSame === undefined) return unsure("the formulas could not be worked out");
    const [a = [], b = []] = [answer, reference].map((tree) => variablesOf(tree).sort());
    const isRelettered = a.length === b.length && a.join() !== b.join();
    const isSubtle =
      [answer, reference].every((tree) => uses(tree, "Floor", "Ceil", "Log", "Ln")) &&
      uses(["", answer, reference], "Floor", "Ceil", "Log");
    return (isRelettered || isSubtle ? unsure : unequal)("the formulas differ");
  }

  #numbers(answer: Tree, reference: Tree, scale: Num): Comparison {
    const [given, wanted] = [constantOf(answer), constantOf(reference)];
    if (!given || !wanted) {
      const isInfinite = [answer, reference].some((tree) => unsigned(tree) === "PositiveInfinity");
      return isInfinite ? unequal("the values differ") : TOO_LARGE;
    }
    const comparison = attempt(() => {
      const value = multiply(given, scale);
      if (areEqual(value, wanted)) return equal("the values are equal");
      const error = isZero(wanted) ? Infinity : roughly(magnitude(divide(subtract(value, wanted), wanted)));
      if (this.#tolerance > 0 && error <= this.#tolerance) return equal("it is within the tolerance");
      if (error > NEAR) return unequal("the values differ");
      if (isRounding(answer, given, divide(wanted, scale), ANSWER_DIGITS))
        return equal("it is the reference, rounded");
      if (isRounding(reference, wanted, value, REFERENCE_DIGITS))
        return equal("the reference is it, rounded");
      const mayBeRounded = this.#tolerance === 0 && (decimalIn(answer) || decimalIn(reference));
      return mayBeRounded ? unsure("the values are near, but not equal") : unequal("the values differ");
    });
    return comparison ?? TOO_LARGE;
  }

  /** Where the problem speaks of bases, the digits are what it asks for. Elsewhere it is the number. */
  #digits(answer: Value, reference: Value): Comparison {
    const [a, b] = [answer, reference].map((value) =>
      value.kind === "digits" ? value : { digits: /^\d+$/.exec(value.text)?.[0], base: undefined },
    );
    if (!a?.digits || !b?.digits) return unequal("the values differ");
    const [first, second] = [a, b].map(({ digits = "", base = 10 }) => {
      const places = [...digits].map((digit) => Number.parseInt(digit, 16));
      return places.every((place) => place < base)
        ? places.reduce((sum, place) => sum * BigInt(base) + BigInt(place), 0n)
        : undefined;
    });
    const asked = this.#problem.base;
    const isSameBase = (a.base ?? 10) === (b.base ?? 10);
    const isEqual =
      isSameBase || !asked
        ? first !== undefined && first === second
        : a.digits === b.digits && (!a.base || (!b.base && a.base === asked));
    if (isEqual && !isSameBase && this.#problem.holds(answer.text)) return RESTATES;
    return isEqual ? equal("it is the same number in that base") : unequal("the digits or the bases differ");
  }

  #inOrder(answer: Value[], reference: Value[]): Comparison {
    if (answer.length !== reference.length) return unequal("they have different numbers of entries");
    const comparisons = answer.map((item, at) => this.values(item, reference[at] as Value));
    return allOf(comparisons, "the entries are equal, in order");
  }

  #inAnyOrder<Item>(
    answer: Item[],
    reference: Item[],
    compare: (a: Item, b: Item) => Comparison,
  ): Comparison {
    if (answer.length !== reference.length) {
      return unequal(
        reference.length === 1 && answer.length > 1
          ? "it offers several answers"
          : "they have different numbers of members",
      );
    }
    const left = [...reference];
    for (const item of answer) {
      const tried: Comparison[] = [];
      const at = left.findIndex((other) => tried[tried.push(compare(item, other)) - 1]?.isEqual);
      if (at < 0)
        return (
          tried.find(({ isEqual }) => isEqual === undefined) ??
          (tried.length === 1 ? (tried[0] as Comparison) : unequal("their members differ"))
        );
      left.splice(at, 1);
    }
    return equal("they have the same members");
  }

  /** Named entries go by their names. Against bare ones, they go in the order in which the problem names them. */
  #tuples(answer: Value[], reference: Value[]): Comparison {
    const isNamed = (items: Value[]) => items.every(({ name }) => name);
    if (isNamed(answer) && isNamed(reference))
      return this.#inAnyOrder(answer, reference, (a, b) => this.values(a, b));
    const [first = [], second = []] = [answer, reference].map((items) => {
      if (!isNamed(items)) return items;
      const listed = this.#problem.text.match(/\([a-z](?:, ?[a-z])+\)/gi) ?? [];
      const order =
        [...listed, "abcd", "xyz"].find((letters) =>
          items.every(({ name = "" }) => letters.includes(name)),
        ) ?? "";
      return items.toSorted((a, b) => order.indexOf(a.name ?? "") - order.indexOf(b.name ?? ""));
    });
    return this.#inOrder(first, second);
  }

  #lists(answer: Value, reference: Value): Comparison {
    const [list, other] = answer.kind === "list" ? [answer, reference] : [reference, answer];
    if (
      list.kind === "list" &&
      other.kind === "tuple" &&
      list.items.length > 1 &&
      list.items.every(({ kind }) => kind === "formula")
    ) {
      const comparison =
        answer === list ? this.#tuples(list.items, other.items) : this.#tuples(other.items, list.items);
      if (other.brackets === "" && !list.isSet && !list.isEither && comparison.isEqual) return comparison;
      const asSet = this.#inAnyOrder(list.items, other.items, (a, b) => this.values(a, b));
      return asSet.isEqual === false ? asSet : UNLIKE;
    }
    const [first = [], second = []] = [answer, reference].map((value) =>
      value.kind === "list" ? value.items : [value],
    );
    // "1/2 or 0.5" is one answer.
    const isOne = list.kind === "list" && list.isEither && other.kind !== "list";
    if (isOne && first.every((a) => second.every((b) => this.values(a, b).isEqual)))
      return equal("the values are equal");
    const comparison = this.#inAnyOrder(first, second, (a, b) => this.values(a, b));
    if (hasWords(answer) || hasWords(reference)) {
      const isSet = [answer, reference].some(
        (value) => value.kind === "list" && (value.isSet || / and /.test(value.text)),
      );
      const isHedged = answer.kind === "list" && answer.isEither && !hasWords(answer);
      if (isHedged && !comparison.isEqual && reference.kind !== "list") return comparison;
      return (isSet && comparison.isEqual) || this.#inOrder(first, second).isEqual
        ? comparison
        : unsure("the words differ");
    }
    const isOrdered =
      reference.kind === "list" &&
      !reference.isSet &&
      !/[±∓]/.test(reference.text) &&
      this.#problem.asksForOrder;
    return comparison.isEqual && isOrdered && !this.#inOrder(first, second).isEqual
      ? unsure("the order differs")
      : comparison;
  }

  #regions(answer: Value, reference: Value): Comparison {
    const [first, second] = [answer, reference].map((value) => attempt(() => intervalsOf(value)));
    if (!first || !second)
      return hasWords(answer) || hasWords(reference) ? UNLIKE : unequal("only one of them is an interval");
    const compare = (a: Interval, b: Interval): Comparison => {
      if (a.some(({ isClosed }, end) => isClosed !== b[end]?.isClosed)) return unequal("their ends differ");
      return allOf(
        a.map(({ at }, end) => this.#formulas(at, b[end]?.at ?? "")),
        "",
      );
    };
    const comparison = this.#inAnyOrder(first, second, compare);
    if (!comparison.isEqual) return { ...comparison, why: "the intervals differ" };
    const isCopied =
      this.#problem.asksToConvert &&
      isInequality(answer) &&
      !isInequality(reference) &&
      this.#problem.givesInterval(first);
    return isCopied ? RESTATES : equal("they are the same part of the real line");
  }

  /** `a + b = 5` gives 5, where the problem asks for `a + b`. */
  #resultOf(value: Value): Formula | undefined {
    if (value.kind !== "relation") return value.kind === "formula" ? value : undefined;
    const isAsked =
      value.signs.every((sign) => sign === "=") && this.#problem.holds(value.text.split("=")[0] ?? "");
    return isAsked ? { kind: "formula", tree: value.sides.at(-1) as Tree } : undefined;
  }

  /** Two equations are the same if one is a multiple of the other, and two inequalities if it is a positive one. */
  #relations(given: Value, wanted: Value): Comparison {
    const [answer, reference] = [relationOf(given), relationOf(wanted)];
    if (answer.kind !== "relation" || reference.kind !== "relation") {
      // b, a, c is b < a < c, where the problem asks for that order.
      if (given.kind === "list" && reference.kind === "relation" && this.#problem.asksForRisingOrder) {
        const isSame = spellingOf(given.text).replaceAll(",", "<") === reference.sides.map(formOf).join("<");
        if (isSame && reference.signs.every((sign) => sign === "<")) return equal("it is the same order");
      }
      const [result, other] = [this.#resultOf(given), this.#resultOf(wanted)];
      if (result && other) return this.#quantities(result, other);
      const last = answer.kind === "relation" ? answer.sides.at(-1) : undefined;
      const isOther =
        last && wanted.kind === "formula" && (last === "0" || !this.#formulas(last, wanted.tree).isEqual);
      return isOther ? unequal("it is an equation or an inequality, and the reference is a value") : UNLIKE;
    }
    // 2x = 4 is not yet x = 2.
    const mustBeSolved = this.#problem.asksToSolve || !(isSymbolic(wanted) || this.#problem.asksForEquation);
    if (wanted.kind !== "relation" && mustBeSolved) return unequal("it is not solved");
    if (answer.signs.join() !== reference.signs.join()) return unequal("their signs differ");
    const differences = ({ sides }: { sides: Tree[] }) =>
      sides.slice(1).map((side, at): Tree => ["Add", side, ["Negate", sides[at] as Tree]]);
    const theirs = differences(reference);
    const isSame = differences(answer).every((difference, at) => {
      const factor = factorBetween(renamed(difference, this.#names), theirs[at] as Tree);
      return factor && ("=≠".includes(answer.signs[at] ?? "") || (factor.im === 0n && signOf(factor) > 0));
    });
    if (!isSame) return unequal("neither is a multiple of the other");
    return this.#problem.holds(given.text) ? RESTATES : equal("one is a multiple of the other");
  }
}

function isNear(first: Tree, second: Tree): boolean {
  const [a, b] = [constantOf(first), constantOf(second)];
  const places = /\.(\d+)$/.exec(formOf(unsigned(second)))?.[1]?.length ?? 0;
  return Boolean(a && b && Math.abs(roughly(a) - roughly(b)) <= 10 ** -places / 2);
}

/** The reference's letter for one of the answer's, where each has a letter that it is free to choose. */
function parametersBetween(answer: Reading, reference: Reading, problem: Problem): Map<string, string> {
  const argumentOf = ({ value }: Reading) =>
    /\(([a-z])\)$/.exec(partsOf(value).find(({ name }) => name)?.name ?? "")?.[1];
  const [mine, theirs] = [argumentOf(answer), argumentOf(reference)];
  const names = new Map(
    mine && theirs && mine !== theirs
      ? [
          [mine, theirs],
          [theirs, mine],
        ]
      : [],
  );
  const [a, b] = [
    lettersOf(answer.value).map((letter) => names.get(letter) ?? letter),
    lettersOf(reference.value),
  ];
  const [[from, ...more], [to]] = [
    a.filter((letter) => !b.includes(letter)),
    b.filter((letter) => !a.includes(letter)),
  ];
  if (!from || !to || more.length > 0 || problem.variables.has(from) || problem.variables.has(to))
    return names;
  const isPeriod =
    /^[kmn]{2}$/.test(from + to) && reference.spelling.includes("\\pi") && problem.variables.size > 0;
  const isFree =
    answer.parameters.has(from) ||
    reference.parameters.has(to) ||
    isPeriod ||
    from + to === "cC" ||
    from + to === "Cc";
  return isFree ? names.set(from, to) : names;
}

export function compare(answer: Reading, reference: Reading, problem: Problem, tolerance = 0): Comparison {
  if (answer.spelling === reference.spelling) return equal("it is written alike");
  const domains = new Set([...answer.parameters.values(), ...reference.parameters.values()].filter(Boolean));
  const names = parametersBetween(answer, reference, problem);
  const comparison = attempt(() =>
    new Comparer(problem, tolerance, names).values(answer.value, reference.value),
  );
  // Once the work is spent, the test for a restated problem cannot be trusted.
  if (!comparison || isSpent()) return TOO_LARGE;
  return comparison.isEqual && domains.size > 1
    ? unsure("their parameters range over different sets")
    : comparison;
}
