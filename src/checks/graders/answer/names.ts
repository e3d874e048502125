// Which names and letters of an answer stand for which of the reference's.
import { operandsOf, type Tree, variablesOf } from "./expressions.js";
import type { Problem } from "./problem.js";
import { ordersOf, partsOf, type Reading, type Value } from "./values.js";

export function renamed(tree: Tree, names: ReadonlyMap<string, string>): Tree {
  if (typeof tree === "string") return names.get(tree) ?? tree;
  return [tree[0], ...operandsOf(tree).map((operand) => renamed(operand, names))];
}

/** `y` and `f(x)` name the same thing, and so do `f(x)` and `f(t)`, `x` and `x₁`, and a letter and a word. */
export function areSameName(first: string, second: string): boolean {
  const [a = "", b = ""] = [first, second]
    .map((name) => name.replace(/\([a-z]\)$|(?<=^[a-zA-Z])_\{[kmn]\}$/, "()"))
    .sort();
  const [isWord, isOtherWord] = [a, b].map((name) => /^\p{Ll}{3,}$/u.test(name));
  if (isWord || isOtherWord) return isWord !== isOtherWord || b.startsWith(a);
  return a === b || (a.endsWith("()") && b === "y") || a === b.replace(/(?:_\{\d\}|\(\))$/, "");
}

export function lettersOf(value: Value): string[] {
  const trees = partsOf(value).flatMap((part): Tree[] => {
    if (part.kind === "region") return part.intervals.flat().map(({ at }) => at);
    return part.kind === "relation" ? part.sides : part.kind === "formula" ? [part.tree] : [];
  });
  return [...new Set(trees.flatMap(variablesOf))];
}

const MOST_PARAMETERS = 3;

/** The `x` of `f(x)`, or the `n` of `aₙ`. */
function argumentOf({ value }: Reading): string | undefined {
  const name = partsOf(value).find((part) => part.name)?.name ?? "";
  return /(?<=\()[a-z](?=\)$)|(?<=^[a-zA-Z]_\{)[kmn](?=\}$)/.exec(name)?.[0];
}

/** Each way to put the reference's letters for those of the answer, where both were free to choose them. */
export function renamingsBetween(
  answer: Reading,
  reference: Reading,
  problem: Problem,
): Map<string, string>[] {
  const [mine, theirs] = [argumentOf(answer), argumentOf(reference)];
  const names = new Map<string, string>();
  if (mine && theirs && mine !== theirs) names.set(mine, theirs).set(theirs, mine);
  const [a, b] = [
    lettersOf(answer.value).map((letter) => names.get(letter) ?? letter),
    lettersOf(reference.value),
  ];
  if (a.every((letter) => b.includes(letter))) return [names];
  const isOpen = (letter: string) => letter !== (theirs ?? mine) && !problem.mentions(letter);
  const [from, to] = [a.filter(isOpen), b.filter(isOpen)];
  const [own = "", other = ""] = [
    from.find((letter) => !b.includes(letter)),
    to.find((letter) => !a.includes(letter)),
  ];
  if (!own || !other || from.length !== to.length || from.length > MOST_PARAMETERS) return [names];
  const isWorded = problem.variables.size > 0;
  const [mineFree = [], theirsFree = []] = [from, to].map((letters) =>
    letters.filter((letter) => !/^[xy]$/.test(letter)),
  );
  if (isWorded && problem.asksForFamily && mineFree.includes(own) && mineFree.length === theirsFree.length) {
    const written = mineFree.map((letter) => names.get(letter) ?? letter);
    return ordersOf(theirsFree).map(
      (order) => new Map([...names, ...written.map((letter, at) => [letter, order[at] as string] as const)]),
    );
  }
  const isPeriod = /^[kmn]{2}$/.test(own + other) && reference.spelling.includes("\\pi") && isWorded;
  const isFree =
    answer.parameters.has(own) ||
    reference.parameters.has(other) ||
    isPeriod ||
    /^(?:cC|Cc)$/.test(own + other);
  return [isFree ? names.set(own, other) : names];
}
