// The second stage: whether what was read as the answer means what the reference means.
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
import { constantOf } from "./evaluate.js";
import { areSameName, lettersOf, renamingsBetween } from "./names.js";
import { spellingOf } from "./notation.js";
import { attempt, isSpent, signOf, subtract } from "./numbers.js";
import type { Problem } from "./problem.js";
import { compareDigits, compareFormulas, compareQuantities } from "./quantities.js";
import type { Interval } from "./regions.js";
import { compareRelations, rangeIn } from "./relations.js";
import { hasWords, intervalsOf, type Reading, type Value } from "./values.js";

function allOf(comparisons: Comparison[], why: string): Comparison {
  return (
    comparisons.find(({ isEqual }) => isEqual === false) ??
    comparisons.find(({ isEqual }) => !isEqual) ??
    equal(why)
  );
}

const isInequality = ({ text }: Value): boolean => /[<>≤≥]/.test(text);

function compareValues(terms: Terms, given: Value, wanted: Value): Comparison {
  if (isSpent()) return TOO_LARGE;
  const [answer, reference] = [rangeIn(terms, given), rangeIn(terms, wanted)];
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
    return compareRelations(terms, answer, reference);
  }
  const comparison = compareShapes(terms, answer, reference);
  if (!isRenamed || !comparison.isEqual) return comparison;
  const areLetters = answer.name?.length === 1 && reference.name?.length === 1;
  return (areLetters ? unequal : unsure)("it is the value of something else");
}

function compareShapes(terms: Terms, answer: Value, reference: Value): Comparison {
  if (answer.kind === "formula" && reference.kind === "formula")
    return compareQuantities(terms, answer, reference);
  if (answer.kind === "region" || reference.kind === "region")
    return compareRegions(terms, answer, reference);
  if (answer.kind === "list" || reference.kind === "list") return compareLists(terms, answer, reference);
  if (answer.kind === "digits" || reference.kind === "digits") return compareDigits(terms, answer, reference);
  if (answer.kind === "tuple" && reference.kind === "tuple") {
    const [a, b] = [answer, reference].map(({ brackets }) => brackets.replace(/^(?:⟨⟩)?$/, "()"));
    if (a !== b && (answer.items.length === 2 || a === ":" || b === ":"))
      return unequal("their brackets differ");
    return compareTuples(terms, answer.items, reference.items);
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
  return isAlike ? inOrder(terms, first.flat(), second.flat()) : unequal("their shapes differ");
}

function inOrder(terms: Terms, answer: Value[], reference: Value[]): Comparison {
  if (answer.length !== reference.length) return unequal("they have different numbers of entries");
  const comparisons = answer.map((item, at) => compareValues(terms, item, reference[at] as Value));
  return allOf(comparisons, "the entries are equal, in order");
}

function inAnyOrder<Item>(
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
function compareTuples(terms: Terms, answer: Value[], reference: Value[]): Comparison {
  const isNamed = (items: Value[]) => items.every(({ name }) => name);
  if (isNamed(answer) && isNamed(reference))
    return inAnyOrder(answer, reference, (a, b) => compareValues(terms, a, b));
  const [first = [], second = []] = [answer, reference].map((items) => {
    if (!isNamed(items)) return items;
    const listed = terms.problem.text.match(/\([a-z](?:, ?[a-z])+\)/gi) ?? [];
    const order =
      [terms.problem.unknowns.join(), ...listed, "abcd", "xyz", "mn", "pqr"].find((letters) =>
        items.every(({ name = "" }) => letters.includes(name)),
      ) ?? "";
    return items.toSorted((a, b) => order.indexOf(a.name ?? "") - order.indexOf(b.name ?? ""));
  });
  return inOrder(terms, first, second);
}

/** Whether these are a maximum and a minimum that is less. Their values then say which is which. */
function areExtremes(items: Value[]): boolean {
  const [most, least] = [/^(?:max|largest|greatest)/, /^(?:min|smallest|least)/].map((word) => {
    const item = items.find(({ name = "" }) => word.test(name));
    return item?.kind === "formula" && !item.unit ? constantOf(item.tree) : undefined;
  });
  return Boolean(items.length === 2 && most && least && attempt(() => signOf(subtract(most, least)) > 0));
}

function compareLists(terms: Terms, answer: Value, reference: Value): Comparison {
  const [list, other] = answer.kind === "list" ? [answer, reference] : [reference, answer];
  if (
    list.kind === "list" &&
    other.kind === "tuple" &&
    list.items.length > 1 &&
    list.items.every(({ kind }) => kind === "formula")
  ) {
    // "12 boys" is "boys = 12".
    const isWorded = other.items.every(({ name = "" }) => /^\p{Ll}{3}/u.test(name));
    const items = list.items.map((item) =>
      isWorded && item.kind === "formula" && item.unit && !item.unit.measure
        ? { ...item, name: item.unit.name }
        : item,
    );
    const comparison =
      answer === list ? compareTuples(terms, items, other.items) : compareTuples(terms, other.items, items);
    // Brackets may hold an interval, unless the problem asks for just so many unknowns.
    const isSolution =
      other.items.every(({ name }) => name) ||
      (other.brackets === "()" && terms.problem.unknowns.length === other.items.length);
    if (isSolution && !list.isSet && !list.isEither && comparison.isEqual) return comparison;
    const asSet = inAnyOrder(list.items, other.items, (a, b) => compareValues(terms, a, b));
    if (other === answer && areExtremes(other.items)) return asSet;
    return asSet.isEqual === false ? asSet : UNLIKE;
  }
  const [first = [], second = []] = [answer, reference].map((value) =>
    value.kind === "list" ? value.items : [value],
  );
  // "1/2 or 0.5" is one answer.
  const isOne = list.kind === "list" && list.isEither && other.kind !== "list";
  if (isOne && first.every((a) => second.every((b) => compareValues(terms, a, b).isEqual)))
    return equal("the values are equal");
  const comparison = inAnyOrder(first, second, (a, b) => compareValues(terms, a, b));
  if (hasWords(answer) || hasWords(reference)) {
    const isSet = [answer, reference].some(
      (value) => value.kind === "list" && (value.isSet || / and /.test(value.text)),
    );
    const isHedged = answer.kind === "list" && answer.isEither && !hasWords(answer);
    if (isHedged && !comparison.isEqual && reference.kind !== "list") return comparison;
    return (isSet && comparison.isEqual) || inOrder(terms, first, second).isEqual
      ? comparison
      : unsure("the words differ");
  }
  const isOrdered =
    reference.kind === "list" &&
    !reference.isSet &&
    !/[±∓]/.test(reference.text) &&
    terms.problem.asksForOrder;
  return comparison.isEqual && isOrdered && !inOrder(terms, first, second).isEqual
    ? unsure("the order differs")
    : comparison;
}

function compareRegions(terms: Terms, answer: Value, reference: Value): Comparison {
  const [first, second] = [answer, reference].map((value) => attempt(() => intervalsOf(value)));
  if (!first || !second)
    return hasWords(answer) || hasWords(reference) ? UNLIKE : unequal("only one of them is an interval");
  const compare = (a: Interval, b: Interval): Comparison => {
    if (a.some(({ isClosed }, end) => isClosed !== b[end]?.isClosed)) return unequal("their ends differ");
    return allOf(
      a.map(({ at }, end) => compareFormulas(terms, at, b[end]?.at ?? "")),
      "",
    );
  };
  const comparison = inAnyOrder(first, second, compare);
  if (!comparison.isEqual) return { ...comparison, why: "the intervals differ" };
  const isCopied =
    terms.problem.asksToConvert &&
    isInequality(answer) &&
    !isInequality(reference) &&
    terms.problem.givesInterval(first);
  return isCopied ? RESTATES : equal("they are the same part of the real line");
}

export function compare(answer: Reading, reference: Reading, problem: Problem, tolerance = 0): Comparison {
  if (answer.spelling === reference.spelling) return equal("it is written alike");
  const domains = new Set([...answer.parameters.values(), ...reference.parameters.values()].filter(Boolean));
  const comparison = attempt(() => {
    const all = renamingsBetween(answer, reference, problem).map((names) =>
      compareValues({ problem, tolerance, names }, answer.value, reference.value),
    );
    return all.find(({ isEqual }) => isEqual) ?? all[0];
  });
  // Once the work is spent, the test for a restated problem cannot be trusted.
  if (!comparison || isSpent()) return TOO_LARGE;
  return comparison.isEqual && domains.size > 1
    ? unsure("their parameters range over different sets")
    : comparison;
}
