// What an answer or a reference can mean.
import type { Tree } from "./expressions.js";
import { NO_VALUE } from "./numbers.js";
import { between, type Interval, pointAt, union } from "./regions.js";
import type { Unit } from "./units.js";

export interface Formula {
  kind: "formula";
  tree: Tree;
  unit?: Unit;
  /** The decimal that follows it, after ≈. */
  rounded?: Tree;
}

type Shape =
  | Formula
  | { kind: "list"; items: Value[]; isSet?: boolean; isEither?: boolean }
  | { kind: "tuple"; items: Value[]; brackets: string }
  | { kind: "matrix"; rows: Value[][] }
  | { kind: "region"; intervals: Interval[] }
  | { kind: "relation"; sides: Tree[]; signs: string[] }
  | { kind: "digits"; digits: string; base: number }
  | { kind: "text" };

export type Value = Shape & {
  /** In standard notation. */
  text: string;
  /** What it is the value of: the `k` of `k = n + 1`. */
  name?: string;
};

export interface Reading {
  value: Value;
  spelling: string;
  /** The letters that it declares, as in "for any integer k", and what they range over. */
  parameters: Map<string, string>;
}

export const formula = (text: string, tree: Tree): Value => ({ kind: "formula", text, tree });

export function treeIn(value: Value | undefined): Tree {
  if (value?.kind !== "formula") throw NO_VALUE;
  return value.unit?.name === "°" ? ["Degrees", value.tree] : value.tree;
}

/** A value as a part of the real line. It throws where it is none. */
export function intervalsOf(value: Value): Interval[] {
  if (value.kind === "region") return value.intervals;
  if (value.kind === "list") return union(value.items.flatMap(intervalsOf));
  if (value.kind === "formula") return pointAt(value.tree);
  if (value.kind !== "tuple" || value.items.length !== 2 || !/^[([][)\]]$/.test(value.brackets))
    throw NO_VALUE;
  const [low, high] = value.items.map((item, at) => ({
    at: treeIn(item),
    isClosed: value.brackets[at] === "[]"[at],
  }));
  return between(low, high);
}

/** Every value in a value, itself included. */
export function partsOf(value: Value): Value[] {
  const items = value.kind === "matrix" ? value.rows.flat() : "items" in value ? value.items : [];
  return [value, ...items.flatMap(partsOf)];
}

export const hasWords = (value: Value): boolean => partsOf(value).some(({ kind }) => kind === "text");

export const ordersOf = <Item>(items: Item[]): Item[][] =>
  items.length < 2
    ? [items]
    : items.flatMap((item, at) => ordersOf(items.toSpliced(at, 1)).map((rest) => [item, ...rest]));
