// Whether two equations or inequalities say the same.
import { type Comparison, equal, RESTATES, type Terms, UNLIKE, unequal } from "./comparison.js";
import { factorBetween } from "./evaluate.js";
import { formOf, parseFormula, type Tree, unsigned } from "./expressions.js";
import { lettersOf, renamed } from "./names.js";
import { spellingOf, splitOutside } from "./notation.js";
import { attempt, signOf } from "./numbers.js";
import { compareFormulas, compareQuantities } from "./quantities.js";
import { between } from "./regions.js";
import type { Formula, Value } from "./values.js";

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

const isSymbolic = (value: Value): boolean => lettersOf(value).length > 0;

/** `a + b = 5` gives 5, where the problem asks for `a + b`. */
function resultOf(terms: Terms, value: Value): Formula | undefined {
  if (value.kind !== "relation") return value.kind === "formula" ? value : undefined;
  const isAsked =
    value.signs.every((sign) => sign === "=") && terms.problem.holds(value.text.split("=")[0] ?? "");
  return isAsked ? { kind: "formula", tree: value.sides.at(-1) as Tree } : undefined;
}

/** `0 < a + b < 1` gives an interval, where the problem asks for the range of `a + b`. */
export function rangeIn({ problem }: Terms, value: Value): Value {
  if (value.kind !== "relation" || !/^[<≤]{2}$/.test(value.signs.join("")) || !problem.asksForRange)
    return value;
  const [low, high] = [0, 1].map((at) => ({
    at: value.sides[2 * at] as Tree,
    isClosed: value.signs[at] === "≤",
  }));
  const middle = splitOutside(value.text, /[<>≤≥]/)[2] ?? "";
  const intervals = problem.holds(middle) && attempt(() => between(low, high));
  return intervals ? { kind: "region", text: value.text, intervals } : value;
}

/** Two equations are the same if one is a multiple of the other, and two inequalities if it is a positive one. */
export function compareRelations(terms: Terms, given: Value, wanted: Value): Comparison {
  // A formula in x alone stands for y, where the reference is a curve.
  const isGraph =
    given.kind === "formula" &&
    !given.name &&
    lettersOf(given).join() === "x" &&
    lettersOf(wanted).sort().join() === "x,y" &&
    !terms.problem.holds(given.text);
  const [answer, reference] = [relationOf(isGraph ? { ...given, name: "y" } : given), relationOf(wanted)];
  if (answer.kind !== "relation" || reference.kind !== "relation") {
    // b, a, c is b < a < c, where the problem asks for that order.
    if (given.kind === "list" && reference.kind === "relation" && terms.problem.asksForRisingOrder) {
      const isSame = spellingOf(given.text).replaceAll(",", "<") === reference.sides.map(formOf).join("<");
      if (isSame && reference.signs.every((sign) => sign === "<")) return equal("it is the same order");
    }
    const [result, other] = [resultOf(terms, given), resultOf(terms, wanted)];
    if (result && other) return compareQuantities(terms, result, other);
    const last = answer.kind === "relation" ? answer.sides.at(-1) : undefined;
    const isOther =
      last &&
      wanted.kind === "formula" &&
      (last === "0" || !compareFormulas(terms, last, wanted.tree).isEqual);
    return isOther ? unequal("it is an equation or an inequality, and the reference is a value") : UNLIKE;
  }
  // 2x = 4 is not yet x = 2.
  const mustBeSolved = terms.problem.asksToSolve || !(isSymbolic(wanted) || terms.problem.asksForEquation);
  if (wanted.kind !== "relation" && mustBeSolved) return unequal("it is not solved");
  if (answer.signs.join() !== reference.signs.join()) return unequal("their signs differ");
  const differences = ({ sides }: { sides: Tree[] }) =>
    sides.slice(1).map((side, at): Tree => ["Add", side, ["Negate", sides[at] as Tree]]);
  const theirs = differences(reference);
  const isSame = differences(answer).every((difference, at) => {
    const factor = factorBetween(renamed(difference, terms.names), theirs[at] as Tree);
    return factor && ("=≠".includes(answer.signs[at] ?? "") || (factor.im === 0n && signOf(factor) > 0));
  });
  if (!isSame) return unequal("neither is a multiple of the other");
  return terms.problem.holds(given.text) ? RESTATES : equal("one is a multiple of the other");
}
