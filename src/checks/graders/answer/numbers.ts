// Complex numbers that are exact where they can be, and otherwise right to more than a hundred digits.

/** (re + im·i) / den, with den above 0. It need not be in lowest terms. */
export interface Num {
  re: bigint;
  im: bigint;
  den: bigint;
  isExact: boolean;
}

/** Thrown where there is no value: it is undefined, too large, or too much work. It is no Error, as a stack costs more than the sum. */
export const NO_VALUE = Symbol("no value");

const PLACES = 640n;
const UNIT = 1n << PLACES;
/** A rounded number lies within 2^±RANGE, so that a real difference is never as small as the NOISE of rounding. */
const RANGE = 160n;
const NOISE = 1n << 240n;
const MOST_BITS = 100_000;
/** Roughly in microseconds. It is counted and not timed, so that a busy machine gives the same verdicts. */
const MOST_WORK = 25_000;

let workLeft = MOST_WORK;

export function resetWork(): void {
  workLeft = MOST_WORK;
}

export function spend(work: number): void {
  workLeft -= work;
  if (workLeft < 0) throw NO_VALUE;
}

export const isSpent = (): boolean => workLeft < 0;

/** What `compute` gives, or undefined where it has no value. */
export function attempt<Result>(compute: () => Result): Result | undefined {
  try {
    return compute();
  } catch (thrown) {
    if (thrown === NO_VALUE) return undefined;
    throw thrown;
  }
}

const size = (n: bigint): bigint => (n < 0n ? -n : n);
const bitsOf = (n: bigint): number => n.toString(16).length * 4;
const heightOf = ({ re, im, den }: Num): bigint => size(re) + size(im) + den;

export function gcd(first: bigint, second: bigint): bigint {
  let [a, b] = [size(first), size(second)];
  while (b > 0n) {
    spend(a > UNIT ? 50 : 0.2);
    [a, b] = [b, a % b];
  }
  return a;
}

export const ratio = (re: bigint, den = 1n): Num => ({ re, im: 0n, den, isExact: true });
export const [ONE, TWO, HALF] = [ratio(1n), ratio(2n), ratio(1n, 2n)];
export const I: Num = { ...ratio(0n), im: 1n };

export const isZero = ({ re, im }: Num): boolean => re === 0n && im === 0n;
export const negate = (a: Num): Num => ({ ...a, re: -a.re, im: -a.im });
export const conjugate = (a: Num): Num => ({ ...a, im: -a.im });

function inRange(a: Num): Num {
  const length = size(a.re) + size(a.im);
  const isOut =
    length > a.den << RANGE || length << RANGE < a.den || (a.isExact && a.den >> (2n * RANGE) > 0n);
  if (isOut && length > 0n) throw NO_VALUE;
  return a;
}

type Fixed = [re: bigint, im: bigint];
const fixedOf = ({ re, im, den }: Num): Fixed => [(re << PLACES) / den, (im << PLACES) / den];

function rounded([re, im]: Fixed): Num {
  const clean = (part: bigint) => (size(part) < NOISE ? 0n : part);
  return inRange({ re: clean(re), im: clean(im), den: UNIT, isExact: false });
}

function resultOf(a: Num, b: Num, re: bigint, im: bigint, den: bigint): Num {
  const result = { re, im, den, isExact: true };
  if (!a.isExact || !b.isExact) {
    spend(5);
    inRange(a);
    inRange(b);
    return rounded(fixedOf(result));
  }
  const height = heightOf(result);
  const bits = height > UNIT ? bitsOf(height) : 0;
  spend(1 + bits / 50);
  if (bits > MOST_BITS) throw NO_VALUE;
  return im === 0n && re % den === 0n ? ratio(re / den) : result;
}

export function add(a: Num, b: Num): Num {
  return resultOf(a, b, a.re * b.den + b.re * a.den, a.im * b.den + b.im * a.den, a.den * b.den);
}

export const subtract = (a: Num, b: Num): Num => add(a, negate(b));

export function multiply(a: Num, b: Num): Num {
  return resultOf(a, b, a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re, a.den * b.den);
}

export function divide(a: Num, b: Num): Num {
  if (isZero(b)) throw NO_VALUE;
  const [re, im] = b.im === 0n ? [b.re < 0n ? -1n : 1n, 0n] : [b.re, -b.im];
  const norm = b.re * re - b.im * im;
  return resultOf(a, b, (a.re * re - a.im * im) * b.den, (a.re * im + a.im * re) * b.den, a.den * norm);
}

export function areEqual(a: Num, b: Num): boolean {
  if (a.isExact && b.isExact) return a.re * b.den === b.re * a.den && a.im * b.den === b.im * a.den;
  const [[p, q], [r, s]] = [fixedOf(inRange(a)), fixedOf(inRange(b))];
  return size(p - r) < NOISE && size(q - s) < NOISE;
}

export function signOf(a: Num): number {
  if (a.im !== 0n) throw NO_VALUE;
  return Number(a.re > 0n) - Number(a.re < 0n);
}

export function floor(a: Num): Num {
  const re = a.isExact ? a.re : a.re + NOISE;
  return ratio(re / a.den - (signOf(a) < 0 && re % a.den !== 0n ? 1n : 0n));
}

export function integerOf(a: Num): bigint | undefined {
  return a.im === 0n && areEqual(a, floor(a)) ? floor(a).re : undefined;
}

/** Digits with an optional point, and a part that recurs in brackets: `0.1(6)`. */
export function decimal(written: string): Num {
  const [, whole, places = "", recurring] = /^(\d*)(?:\.(\d*)(?:\((\d+)\))?)?$/.exec(written) ?? [];
  if (whole === undefined) throw NO_VALUE;
  const scale = 10n ** BigInt(places.length);
  const value = ratio(BigInt(whole + places), scale);
  return recurring
    ? add(value, ratio(BigInt(recurring), scale * BigInt("9".repeat(recurring.length))))
    : value;
}

/** The nearest double to the real part, for comparing sizes. */
export const roughly = (a: Num): number => Number((a.re << 200n) / a.den) / 2 ** 200;

const times = ([a, b]: Fixed, [c, d]: Fixed): Fixed => [(a * c - b * d) >> PLACES, (a * d + b * c) >> PLACES];
const fromDouble = (value: number): bigint => BigInt(Math.round(value * 2 ** 200)) << (PLACES - 200n);

/** The series for a small part of the argument, squared back up. */
function fixedExp([re, im]: Fixed): Fixed {
  const HALVINGS = 32n;
  spend(200);
  const small: Fixed = [re >> HALVINGS, im >> HALVINGS];
  let [sum, term]: [Fixed, Fixed] = [
    [UNIT, 0n],
    [UNIT, 0n],
  ];
  for (let n = 1n; size(term[0]) + size(term[1]) > 2n; n++) {
    const [a, b] = times(term, small);
    term = [a / n, b / n];
    sum = [sum[0] + term[0], sum[1] + term[1]];
  }
  for (let n = 0n; n < HALVINGS; n++) sum = times(sum, sum);
  return sum;
}

export function exp(a: Num): Num {
  if (size(a.re) > 110n * a.den || size(a.im) > a.den << 20n) throw NO_VALUE;
  return rounded(fixedExp(fixedOf(inRange(a))));
}

/** A double gives the first digits, and the series for ln(1 + x) mends what it misses. */
export function log(a: Num): Num {
  if (isZero(inRange(a))) throw NO_VALUE;
  const [x, y] = [roughly(a), roughly({ ...a, re: a.im })];
  let sum: Fixed = [fromDouble(Math.log(Math.hypot(x, y))), fromDouble(Math.atan2(y, x))];
  const [re, im] = times(fixedOf(a), fixedExp([-sum[0], -sum[1]]));
  let term: Fixed = [re - UNIT, im];
  for (let n = 1n; size(term[0]) + size(term[1]) > 2n; n++) {
    sum = [sum[0] + term[0] / n, sum[1] + term[1] / n];
    term = times(term, [UNIT - re, -im]);
  }
  return rounded(sum);
}

export const E = exp(ONE);
export const PI = divide(log(negate(ONE)), I);

function wholeRoot(n: bigint, degree: bigint): bigint {
  if (n === 0n) return 0n;
  const bits = bitsOf(n);
  let root = 1n << (BigInt(bits) / degree + 1n);
  for (;;) {
    spend(1 + (bits / 1000) ** 1.5);
    const next = ((degree - 1n) * root + n / root ** (degree - 1n)) / degree;
    if (next >= root) return root;
    root = next;
  }
}

/** Of a real number that is not negative. */
function realRoot(a: Num, degree: bigint): Num {
  if (a.isExact) {
    const scaled = a.re * a.den ** (degree - 1n);
    const root = wholeRoot(scaled, degree);
    if (root ** degree === scaled) return ratio(root, a.den);
  }
  return rounded([wholeRoot((inRange(a).re << (PLACES * degree)) / a.den, degree), 0n]);
}

function wholePower(base: Num, exponent: bigint): Num {
  if (exponent < 0n) return divide(ONE, wholePower(base, -exponent));
  if (exponent > UNIT || (exponent === 0n && isZero(base))) throw NO_VALUE;
  let result = ONE;
  for (const bit of exponent.toString(2)) {
    result = multiply(result, result);
    if (bit === "1") result = multiply(result, base);
  }
  return result;
}

const ROOT_DEGREES = [2n, 3n, 4n, 5n, 6n];

/** An odd root of a negative number is the real one, as at school. */
export function power(base: Num, exponent: Num): Num {
  const whole = integerOf(exponent);
  if (whole !== undefined) return wholePower(base, whole);
  const degree = ROOT_DEGREES.find(
    (each) => exponent.im === 0n && (exponent.re * each) % exponent.den === 0n,
  );
  if (degree && base.im === 0n && (base.re >= 0n || degree % 2n === 1n)) {
    const root = realRoot({ ...base, re: size(base.re) }, degree);
    return wholePower(base.re < 0n ? negate(root) : root, (exponent.re * degree) / exponent.den);
  }
  return exp(base === E ? exponent : multiply(exponent, log(base)));
}

export function magnitude(a: Num): Num {
  return a.im === 0n ? { ...a, re: size(a.re) } : power(multiply(a, conjugate(a)), HALF);
}

/** `count` whole numbers multiplied, from `top` downwards in steps of `step`. */
export function fallingProduct(top: bigint, count: bigint, step = 1n): Num {
  const bits = Number(count) * bitsOf(top);
  if (count < 0n || bits > MOST_BITS) throw NO_VALUE;
  spend(Number(count) * (0.1 + bits / 30_000));
  let product = 1n;
  for (let n = 0n; n < count; n++) product *= top - n * step;
  return ratio(product);
}
