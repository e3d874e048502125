import { charsIn } from "../language/char-set.js";
import { determinize } from "../language/determinize.js";
import { type Dfa, explore, intersectAll, toExpression } from "../language/dfa.js";
import { choice, type Expression, literal, NOTHING, sequence } from "../language/expression.js";
import { parseRegex } from "../regex/parse-regex.js";
import { positionOf, type SchemaNode, valuesOf } from "./schema-node.js";

const pattern = (source: string): Expression => parseRegex(source, { use: "whole", locate: () => "number" });

// Digits and exponents stop short of where a parser would read Infinity.
const WHOLE = String.raw`(0|[1-9]\d{0,199})`;
const FRACTION = String.raw`(\.\d+)?`;
const ANY_INTEGER = pattern(`-?${WHOLE}`);
const ANY_NUMBER = pattern(
  String.raw`-?(${WHOLE}${FRACTION}([eE](-\d+|\+?0*\d\d?))?|\d${FRACTION}[eE]\+?0*([12]\d\d|30[0-7]))`,
);

/** The least and the greatest double that the schemas allow. */
export function boundsOf(nodes: readonly SchemaNode[]): [min: number, max: number] {
  return [
    Math.max(...valuesOf(nodes, "minimum"), ...valuesOf(nodes, "exclusiveMinimum").map(nextAbove)),
    Math.min(
      ...valuesOf(nodes, "maximum"),
      ...valuesOf(nodes, "exclusiveMaximum").map((max) => -nextAbove(-max)),
    ),
  ];
}

/** An exclusive bound moves by one double, or 0.99999999999999999 would be below 1 and yet parse as 1. */
function nextAbove(value: number): number {
  if (value === 0) return Number.MIN_VALUE;
  const bits = new BigInt64Array(Float64Array.of(value).buffer);
  return new Float64Array(bits.map((word) => word + (value > 0 ? 1n : -1n)).buffer)[0] as number;
}

export function numberExpression(nodes: readonly SchemaNode[], integer: boolean): Expression {
  let [min, max] = boundsOf(nodes);
  const divisors = valuesOf(nodes, "multipleOf");
  if (min === -Infinity && max === Infinity && divisors.length === 0)
    return integer ? ANY_INTEGER : ANY_NUMBER;
  // Beyond this a multiple may parse as a double that is none.
  if (divisors.length > 0)
    [min, max] = [Math.max(min, Number.MIN_SAFE_INTEGER), Math.min(max, Number.MAX_SAFE_INTEGER)];

  const where = positionOf(nodes.at(-1)?.pointer ?? "#");
  const fraction = integer || divisors.length > 0 ? "" : FRACTION;
  const syntax = determinize(
    pattern((min === -Infinity || max === Infinity ? WHOLE : String.raw`(0|[1-9]\d*)`) + fraction),
    where,
  ).dfa;
  const nonZero = determinize(pattern("[0.]*[1-9][0-9.]*"), where).dfa;
  const magnitudes = (low: number, high: number, ...more: Dfa[]): Expression => {
    if (low > high || high < 0) return NOTHING;
    const conditions = [syntax, ...more, ...divisors.map((divisor) => multiplesOf(divisor, where))];
    if (low > 0) conditions.push(comparedWith(low, 1, where));
    if (high < Infinity) conditions.push(comparedWith(high, -1, where));
    return toExpression(intersectAll(conditions, where), "digits");
  };
  return choice([magnitudes(min, max), sequence([literal("-"), magnitudes(-max, -min, nonZero)])]);
}

const DIGITS = [..."0123456789"];

function multiplesOf(divisor: number, where: string): Dfa {
  const describe = (remainder: number) => ({
    accepting: remainder === 0,
    edges: DIGITS.map((digit) => ({ set: charsIn(digit), to: (remainder * 10 + Number(digit)) % divisor })),
  });
  return explore(0, String, describe, where);
}

/** How many digits of the bound have been passed, whether the point has, and how the number compares so far. */
type Comparison = [place: number, pastPoint: boolean, order: number];

/** The unsigned decimals, without leading zeros, that equal `bound` or lie on its `side`: 1 above, -1 below. */
function comparedWith(bound: number, side: 1 | -1, where: string): Dfa {
  const [whole = "", fraction = ""] = plainDecimal(bound).split(".");
  const digits = whole + fraction;
  const decided = (order: number): Comparison => [digits.length, true, order];
  const orderAtPoint = ([place, pastPoint, order]: Comparison): number =>
    !pastPoint && place < whole.length ? -1 : order;
  const after = (state: Comparison, character: string): Comparison => {
    const [place, pastPoint, order] = state;
    if (character === ".") return orderAtPoint(state) === 0 ? [place, true, 0] : decided(orderAtPoint(state));
    if (!pastPoint && place === whole.length) return decided(1);
    const next = order || Math.sign(Number(character) - Number(digits[place] ?? 0));
    return pastPoint && next !== 0 ? decided(next) : [Math.min(place + 1, digits.length), pastPoint, next];
  };
  const describe = (state: Comparison) => {
    const order = orderAtPoint(state) || (state[0] < digits.length ? -1 : 0);
    const edges = [...DIGITS, "."].map((character) => ({
      set: charsIn(character),
      to: after(state, character),
    }));
    return { accepting: order !== -side, edges };
  };
  return explore<Comparison>([0, false, 0], String, describe, where);
}

/** The shortest digits that parse as `value`, with no exponent. */
function plainDecimal(value: number): string {
  const [mantissa = "", exponent] = Math.abs(value).toExponential().split("e");
  const digits = mantissa.replace(".", "");
  const point = Number(exponent) + 1;
  if (point <= 0) return `0.${"0".repeat(-point)}${digits}`;
  return `${digits.slice(0, point).padEnd(point, "0")}.${digits.slice(point)}`;
}
