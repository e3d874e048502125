import { operandsOf, type Tree, variablesOf } from "./expressions.js";
import type { Problem } from "./problem.js";
import { partsOf, type Reading, type Value } from "./values.js";

export function renamed(tree: Tree, names: ReadonlyMap<string, string>): Tree {
  if (typeof tree === "string") return names.get(tree) ?? tree;
  return [tree[0], ...operandsOf(tree).map((operand) => renamed(operand, names))];
}

/** `y` and `f(x)` name the same thing, and so do `f(x)` and `f(t)`, `x` and `x₁`, and a letter and a word. */
export function areSameName(first: string, second: string): boolean {
  const [a = "", b = ""] = [first, second].map((name) => name.replace(/\([a-z]\)$/, "()")).sort();
  const [isWord, isOtherWord] = [a, b].map((name) => /^\p{Ll}{3,}$/u.test(name));
  if (isWord || isOtherWord) return isWord !== isOtherWord || b.startsWith(a);
  return a === b || (a.endsWith("()") && b === "y") || a === b.replace(/_\{\d\}$/, "");
}

export function lettersOf(value: Value): string[] {
  const trees = partsOf(value).flatMap((part): Tree[] => {
    if (part.kind === "region") return part.intervals.flat().map(({ at }) => at);
    return part.kind === "relation" ? part.sides : part.kind === "formula" ? [part.tree] : [];
  });
  return [...new Set(trees.flatMap(variablesOf))];
}

/** The reference's letter for one of the answer's, where each has a letter that it is free to choose. */
export function parametersBetween(
  answer: Reading,
  reference: Reading,
  problem: Problem,
): Map<string, string> {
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
