// Whether two formulas are the same function: they must agree at every sample point where both have a value.
import { formOf, isNumeral, nodesOf, operandsOf, type Tree, uses, variablesOf } from "./expressions.js";
import {
  add,
  areEqual,
  attempt,
  conjugate,
  decimal,
  divide,
  E,
  exp,
  fallingProduct,
  floor,
  gcd,
  HALF,
  I,
  integerOf,
  isSpent,
  isZero,
  log,
  magnitude,
  multiply,
  NO_VALUE,
  type Num,
  negate,
  ONE,
  PI,
  power,
  ratio,
  signOf,
  spend,
  subtract,
  TWO,
} from "./numbers.js";

type Point = (variable: string) => Num;

function whole(a: Num): bigint {
  const integer = integerOf(a);
  if (integer === undefined) throw NO_VALUE;
  return integer;
}

function binomial(top: Num, bottom: Num): Num {
  const [n, k] = [whole(top), whole(bottom)];
  // Beyond these bounds all binomials are 0, and so alike.
  if (k < 0n || k > n) throw NO_VALUE;
  const least = 2n * k < n ? k : n - k;
  return divide(fallingProduct(n, least), fallingProduct(least, least));
}

function hyperbolic(a: Num, sign: (b: Num) => Num): Num {
  const grown = exp(a);
  return divide(add(grown, sign(divide(ONE, grown))), TWO);
}

const cosh = (a: Num) => hyperbolic(a, (b) => b);
const sinh = (a: Num) => hyperbolic(a, negate);
const cos = (a: Num) => cosh(multiply(I, a));
const sin = (a: Num) => divide(sinh(multiply(I, a)), I);
const arctan = (a: Num) => divide(log(divide(subtract(I, a), add(I, a))), multiply(TWO, I));

function arcsin(a: Num): Num {
  const square = subtract(ONE, multiply(a, a));
  if (signOf(square) < 0) throw NO_VALUE;
  return divide(log(add(multiply(I, a), power(square, HALF))), I);
}

const UNARY: Record<string, (a: Num) => Num> = {
  Negate: negate,
  Sqrt: (a) => power(a, HALF),
  Abs: magnitude,
  Conjugate: conjugate,
  Floor: floor,
  Ceil: (a) => negate(floor(negate(a))),
  Factorial: (a) => fallingProduct(whole(a), whole(a)),
  Factorial2: (a) => fallingProduct(whole(a), (whole(a) + 1n) >> 1n, 2n),
  Degrees: (a) => divide(multiply(a, PI), ratio(180n)),
  Exp: exp,
  Ln: log,
  Log: (a) => divide(log(a), log(ratio(10n))),
  Sin: sin,
  Cos: cos,
  Tan: (a) => divide(sin(a), cos(a)),
  Cot: (a) => divide(cos(a), sin(a)),
  Sec: (a) => divide(ONE, cos(a)),
  Csc: (a) => divide(ONE, sin(a)),
  Sinh: sinh,
  Cosh: cosh,
  Tanh: (a) => divide(sinh(a), cosh(a)),
  Arcsin: arcsin,
  Arccos: (a) => subtract(divide(PI, TWO), arcsin(a)),
  Arctan: arctan,
};

const BINARY: Record<string, (a: Num, b: Num) => Num> = {
  Add: add,
  Mixed: add,
  Multiply: multiply,
  Divide: divide,
  Power: power,
  Root: (a, b) => power(a, divide(ONE, b)),
  Log: (a, b) => divide(log(a), log(b)),
  Binomial: binomial,
  Max: (a, b) => (signOf(subtract(a, b)) < 0 ? b : a),
  Min: (a, b) => (signOf(subtract(a, b)) < 0 ? a : b),
  GCD: (a, b) => ratio(gcd(whole(a), whole(b))),
  // An unknown function stands for one with no symmetry, so that only equal arguments give equal values.
  Call: (name, a) => divide(add(name, power(a, ratio(3n))), add(ratio(17n, 7n), multiply(a, add(a, ONE)))),
};

const CONSTANTS: Record<string, Num> = { Pi: PI, e: E, i: I };

/**
 * Samples seldom fall on the steps where two floors differ. So the floor of a variable stands for a function
 * that has no flat part, but keeps the floor's rules: whole numbers pass through it, and ⌈x⌉ = -⌊-x⌋.
 */
function slopedFloor(a: Num): Num {
  const part = subtract(a, floor(a));
  return add(floor(a), divide(part, add(ratio(23n, 7n), part)));
}

function valueAt(tree: Tree, point: Point, hasSteps = false): Num {
  spend(1);
  if (tree === "PositiveInfinity") throw NO_VALUE;
  if (typeof tree === "string") return isNumeral(tree) ? decimal(tree) : (CONSTANTS[tree] ?? point(tree));
  const [operation, inner = ""] = tree;
  const [a, ...rest] = operandsOf(tree).map((each) => valueAt(each, point, hasSteps));
  const unary = rest.length === 0 ? UNARY[operation] : undefined;
  const binary = rest.length > 0 ? BINARY[operation] : undefined;
  if (!a) throw NO_VALUE;
  if (!hasSteps && /^(?:Floor|Ceil)$/.test(operation) && variablesOf(inner).length > 0) {
    return operation === "Floor" ? slopedFloor(a) : negate(slopedFloor(negate(a)));
  }
  const value = unary?.(a) ?? (binary && rest.reduce((left, right) => binary(left, right), a));
  if (!value) throw NO_VALUE;
  // Variables are real, and so are their roots and logarithms.
  const leavesReals = value.im !== 0n && [a, ...rest].every(({ im }) => im === 0n);
  if (leavesReals && variablesOf(tree).length > 0) throw NO_VALUE;
  return value;
}

/** The value of a formula that has no variables. */
export function constantOf(tree: Tree): Num | undefined {
  return attempt(() =>
    valueAt(tree, () => {
      throw NO_VALUE;
    }),
  );
}

/** A number below `limit` that depends only on the variable's name and the round. */
function scatter(variable: string, round: number, limit: number): bigint {
  let hash = round + 1;
  for (const letter of `${variable}..`)
    hash = Math.imul(hash ^ (hash >>> 15) ^ letter.charCodeAt(0), 0x9e3779b1);
  return BigInt((hash >>> 8) % limit);
}

/** Each round's greatest size, and whether its signs are mixed. Small values suit √(1-x²), and large ones |x-100|. */
const ROUNDS: [size: number, sign: 1n | -1n | "mixed"][] = [
  [5, 1n],
  [5, -1n],
  [1, 1n],
  [20, 1n],
  [1, "mixed"],
  [0.2, 1n],
  [20, "mixed"],
  [9, 1n],
];
/** A formula with a corner, such as |x-y|, can agree with another over a wide region. */
const CORNER_ROUNDS: typeof ROUNDS = [
  ...ROUNDS,
  [1e7, 1n],
  [1e7, -1n],
  [1e7, "mixed"],
  [3, "mixed"],
  [3, "mixed"],
  [3, -1n],
  [3, 1n],
];
const DENOMINATOR = 1009;
/** A factorial, a binomial or (-1)^n has values only at whole numbers. */
const WHOLE_POINTS = Array.from(
  { length: 24 },
  (_, round): Point =>
    (variable) =>
      ratio(1n + scatter(variable, round, 8 + round)),
);
const ENOUGH_WHOLE_POINTS = 12;
/** Fewer points than this, where both have a value, prove nothing. */
const LEAST_AGREEMENTS = 3;

function pointsFor(both: Tree): Point[] {
  const hasCorners = uses(both, "Abs", "Max", "Min", "Sqrt");
  // 2^n is exact and cheap at whole numbers, and they tell it from any other formula without steps or waves.
  const grows = nodesOf(both).some((node) => node[0] === "Power" && variablesOf(node[2] as Tree).length > 0);
  if (grows && !hasCorners && !uses(both, "Sin", "Cos", "Tan", "Floor", "Ceil", "i")) return [];
  return (hasCorners ? CORNER_ROUNDS : ROUNDS).map(([size, sign], round) => (variable) => {
    const signed = sign === "mixed" ? scatter(variable, round + 100, 2) * 2n - 1n : sign;
    return ratio(
      signed * (1n + scatter(variable, round, Math.floor(size * DENOMINATOR))),
      BigInt(DENOMINATOR),
    );
  });
}

/** The two formulas' values at each point where either has one. Whole points are used only where the others fail. */
function* samples(first: Tree, second: Tree): Generator<[Num | undefined, Num | undefined]> {
  const points = pointsFor(["Both", first, second]);
  let found = 0;
  for (const [at, point] of [...points, ...WHOLE_POINTS].entries()) {
    if (at >= points.length && found >= (at === points.length ? LEAST_AGREEMENTS : ENOUGH_WHOLE_POINTS))
      return;
    const [a, b] = [attempt(() => valueAt(first, point)), attempt(() => valueAt(second, point))];
    if (a && b) found++;
    if (a || b) yield [a, b];
  }
}

/** Undefined where it cannot be told. */
export function areSameFunction(first: Tree, second: Tree): boolean | undefined {
  if (formOf(first) === formOf(second)) return true;
  // ln|x| and ln x agree wherever both have a value, and the bars are there for where they do not.
  const minds =
    uses(first, "Abs") !== uses(second, "Abs") && [first, second].every((tree) => uses(tree, "Ln", "Log"));
  let agreements = 0;
  for (const [a, b] of samples(first, second)) {
    const agrees = a && b ? attempt(() => areEqual(a, b)) : minds ? false : undefined;
    if (agrees === false) return false;
    if (agrees) agreements++;
  }
  return agreements >= LEAST_AGREEMENTS && !isSpent() ? true : undefined;
}

const COUNTS = 120;
const LARGEST_STEP = 12;

/**
 * Whether two formulas with floors agree at n = 1, 2, 3…, as ⌈n/2⌉ and ⌊(n+1)/2⌋ do. With small numbers and no roots
 * or logarithms their steps recur soon, so that the first counts tell.
 */
export function agreeOnCounts(first: Tree, second: Tree): boolean {
  const both: Tree = ["Add", first, second];
  const isPeriodic = nodesOf(both).every((node) =>
    typeof node === "string"
      ? /^[kmnN]$/.test(node) || (/^\d+$/.test(node) && Number(node) <= LARGEST_STEP)
      : /^(?:Add|Negate|Multiply|Floor|Ceil)$/.test(node[0]) ||
        (node[0] === "Divide" && isNumeral(node[2])) ||
        (node[0] === "Power" && (node[2] === "2" || formOf(node[1] as Tree) === "Negate(1)")),
  );
  if (!isPeriodic || !uses(both, "Floor", "Ceil") || variablesOf(both).length !== 1) return false;
  // Floors inside floors, or a sum of many, can put off the first difference.
  const periods = [first, second].map((tree) =>
    nodesOf(tree).reduce((period, node) => period * (node[0] === "Divide" ? Number(node[2]) : 1), 1),
  );
  if (Math.max(...periods) > COUNTS / 3) return false;
  const agreeAt = (count: number) => {
    const point = () => ratio(BigInt(count));
    return attempt(() => areEqual(valueAt(first, point, true), valueAt(second, point, true)));
  };
  return Array.from({ length: COUNTS }, (_, at) => at + 1).every(agreeAt) && agreeAt(1_000_003) === true;
}

/** The constant, not 0, by which the first formula is the second, if there is one. */
export function factorBetween(first: Tree, second: Tree): Num | undefined {
  return attempt(() => {
    const factors: Num[] = [];
    for (const [a, b] of samples(first, second)) {
      if (!a || !b || (isZero(a) && isZero(b))) continue;
      const factor = divide(a, b);
      if (isZero(factor) || !areEqual(factor, factors[0] ?? factor)) return undefined;
      factors.push(factor);
    }
    return factors.length >= LEAST_AGREEMENTS && !isSpent() ? factors[0] : undefined;
  });
}
