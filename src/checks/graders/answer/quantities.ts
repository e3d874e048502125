// Whether two single numbers or formulas are equal, with their units.
import {
  type Comparison,
  equal,
  RESTATES,
  type Terms,
  TOO_LARGE,
  UNLIKE,
  unequal,
  unsure,
} from "./comparison.js";
import { agreeOnCounts, areSameFunction, constantOf } from "./evaluate.js";
import { formOf, isNumeral, operandsOf, type Tree, unsigned, uses, variablesOf } from "./expressions.js";
import { renamed } from "./names.js";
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
import { RADIAN } from "./units.js";
import type { Formula, Value } from "./values.js";

/** A decimal needs this many digits to stand for an exact value. */
const LEAST_DIGITS = 6;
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
function isRounding(tree: Tree, value: Num, exact: Num): boolean {
  const written = decimalIn(tree);
  const digits = written?.replace(/^[0.]+|\./g, "") ?? "";
  // A decimal such as 1234.25 is more likely to be exact.
  if (digits.length < LEAST_DIGITS || !written || /\.(?:[05]|\d[05]|\d[27]5)0*$/.test(written)) return false;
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

export function compareQuantities(terms: Terms, answer: Formula, reference: Formula): Comparison {
  // "1/3 ≈ 0.33" is one answer: the decimal where the problem asks for one, and otherwise the fraction.
  if (answer.rounded && terms.problem.asksToRound && isNear(answer.tree, answer.rounded))
    return compareQuantities(terms, { ...answer, tree: answer.rounded, rounded: undefined }, reference);
  const scales = scalesBetween(answer, reference);
  if (!Array.isArray(scales)) return scales;
  const comparisons = scales.map((scale) => compareFormulas(terms, answer.tree, reference.tree, scale));
  const found = comparisons.find(({ isEqual }) => isEqual);
  const isConverted = answer.unit && reference.unit && !areEqual(scales[0] as Num, ratio(1n));
  if (found) return isConverted && terms.problem.holds(formOf(answer.tree)) ? RESTATES : found;
  if (comparisons.includes(RESTATES)) return RESTATES;
  // Of "√2 ≈ 1.41" as a reference, either side will do.
  if (reference.rounded && compareFormulas(terms, answer.tree, reference.rounded).isEqual)
    return equal("it is the reference's rounded value");
  if (
    answer.rounded &&
    formOf(answer.rounded) === formOf(reference.tree) &&
    isNear(answer.tree, answer.rounded)
  )
    return unsure("only its rounded value is the reference");
  return comparisons.find(({ isEqual }) => isEqual === undefined) ?? comparisons[0] ?? UNLIKE;
}

export function compareFormulas(terms: Terms, written: Tree, reference: Tree, scale = ratio(1n)): Comparison {
  const answer = renamed(written, terms.names);
  const isScaled = !areEqual(scale, ratio(1n));
  if (!isScaled && formOf(answer) === formOf(reference)) return equal("it is the same formula");
  const hasVariables = variablesOf(answer).length + variablesOf(reference).length > 0;
  const comparison = hasVariables
    ? compareFunctions(terms, answer, reference, isScaled)
    : compareNumbers(terms, answer, reference, scale);
  return comparison.isEqual && terms.problem.isRestatedBy(written, reference) ? RESTATES : comparison;
}

function compareFunctions(terms: Terms, answer: Tree, reference: Tree, isScaled: boolean): Comparison {
  const isSame = !isScaled && areSameFunction(answer, reference);
  if (isSame || (!isScaled && terms.problem.hasCounts && agreeOnCounts(answer, reference)))
    return equal("the formulas agree at every point that was tried");
  if (isSpent()) return TOO_LARGE;
  if (isSame === undefined) return unsure("the formulas could not be worked out");
  const [a = [], b = []] = [answer, reference].map((tree) => variablesOf(tree).sort());
  const isRelettered = a.length === b.length && a.join() !== b.join();
  const isSubtle =
    [answer, reference].every((tree) => uses(tree, "Floor", "Ceil", "Log", "Ln")) &&
    uses(["", answer, reference], "Floor", "Ceil", "Log");
  return (isRelettered || isSubtle ? unsure : unequal)("the formulas differ");
}

function compareNumbers(terms: Terms, answer: Tree, reference: Tree, scale: Num): Comparison {
  const [given, wanted] = [constantOf(answer), constantOf(reference)];
  if (!given || !wanted) {
    const isInfinite = [answer, reference].some((tree) => unsigned(tree) === "PositiveInfinity");
    return isInfinite ? unequal("the values differ") : TOO_LARGE;
  }
  const comparison = attempt(() => {
    const value = multiply(given, scale);
    if (areEqual(value, wanted)) return equal("the values are equal");
    const error = isZero(wanted) ? Infinity : roughly(magnitude(divide(subtract(value, wanted), wanted)));
    if (terms.tolerance > 0 && error <= terms.tolerance) return equal("it is within the tolerance");
    if (error > NEAR) return unequal("the values differ");
    if (isRounding(answer, given, divide(wanted, scale)) || isRounding(reference, wanted, value))
      return equal("they agree to six digits or more");
    const mayBeRounded = terms.tolerance === 0 && (decimalIn(answer) || decimalIn(reference));
    return mayBeRounded ? unsure("the values are near, but not equal") : unequal("the values differ");
  });
  return comparison ?? TOO_LARGE;
}

/** Where the problem speaks of bases, the digits are what it asks for. Elsewhere it is the number. */
export function compareDigits(terms: Terms, answer: Value, reference: Value): Comparison {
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
  const asked = terms.problem.base;
  const isSameBase = (a.base ?? 10) === (b.base ?? 10);
  const isEqual =
    isSameBase || !asked
      ? first !== undefined && first === second
      : a.digits === b.digits && (!a.base || (!b.base && a.base === asked));
  if (isEqual && !isSameBase && terms.problem.holds(answer.text)) return RESTATES;
  return isEqual ? equal("it is the same number in that base") : unequal("the digits or the bases differ");
}

/** Whether the second is the first, rounded to as many places as it has. */
export function isNear(first: Tree, second: Tree): boolean {
  const [a, b] = [constantOf(first), constantOf(second)];
  const places = /\.(\d+)$/.exec(formOf(unsigned(second)))?.[1]?.length ?? 0;
  return Boolean(a && b && Math.abs(roughly(a) - roughly(b)) <= 10 ** -places / 2);
}
