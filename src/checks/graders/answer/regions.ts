// Parts of the real line, however they were written: as intervals, inequalities or sets.
import { constantOf } from "./evaluate.js";
import { formOf, type Tree } from "./expressions.js";
import { NO_VALUE, signOf, spend, subtract } from "./numbers.js";

export interface End {
  at: Tree;
  isClosed: boolean;
}

export type Interval = [low: End, high: End];

const ABOVE_ALL: End = { at: "PositiveInfinity", isClosed: false };
const BELOW_ALL: End = { at: ["Negate", "PositiveInfinity"], isClosed: false };
export const REAL_LINE: Interval[] = [[BELOW_ALL, ABOVE_ALL]];

const infinityOf = (tree: Tree): number =>
  tree === "PositiveInfinity" ? 1 : tree[0] === "Negate" ? -infinityOf(tree[1] as Tree) : 0;

/** Below 0 if the first is less. Undefined where that depends on a variable. */
function orderOf({ at: first }: End, { at: second }: End): number | undefined {
  if (infinityOf(first) || infinityOf(second)) return infinityOf(first) - infinityOf(second);
  spend(10);
  if (formOf(first) === formOf(second)) return 0;
  const [a, b] = [constantOf(first), constantOf(second)];
  return a && b && signOf(subtract(a, b));
}

function sureOrderOf(first: End, second: End): number {
  const order = orderOf(first, second);
  if (order === undefined) throw NO_VALUE;
  return order;
}

function isEmpty([low, high]: Interval): boolean {
  const order = orderOf(low, high) ?? -1;
  return order > 0 || (order === 0 && !(low.isClosed && high.isClosed));
}

export function between(low: End = BELOW_ALL, high: End = ABOVE_ALL): Interval[] {
  const [from, to] = [low, high].map((end) => (infinityOf(end.at) ? { ...end, isClosed: false } : end));
  const interval = [from, to] as Interval;
  if (isEmpty(interval)) throw NO_VALUE;
  return [interval];
}

export const pointAt = (at: Tree): Interval[] => between({ at, isClosed: true }, { at, isClosed: true });

/** Parts that overlap are refused, since they are rival answers and not one. */
export function union(parts: Interval[]): Interval[] {
  if (parts.some(([a]) => parts.some(([b]) => orderOf(a, b) === undefined))) return parts;
  const merged: Interval[] = [];
  const sorted = parts.toSorted(([a], [b]) => sureOrderOf(a, b) || Number(b.isClosed) - Number(a.isClosed));
  for (const [low, high] of sorted) {
    const last = merged.at(-1);
    const order = last ? (orderOf(last[1], low) ?? -1) : -1;
    if (order > 0) throw NO_VALUE;
    if (last && order === 0 && (last[1].isClosed || low.isClosed)) last[1] = high;
    else merged.push([low, high]);
  }
  return merged;
}

export function intersection(first: Interval[], second: Interval[]): Interval[] {
  const inner = (a: End, b: End, side: number): End => {
    const order = sureOrderOf(a, b) * side;
    return order > 0 || (order === 0 && !a.isClosed) ? a : b;
  };
  return first
    .flatMap(([a, b]) => second.map(([c, d]): Interval => [inner(a, c, 1), inner(b, d, -1)]))
    .filter((interval) => !isEmpty(interval));
}

export function complement(parts: Interval[]): Interval[] {
  const flipped = ({ at, isClosed }: End): End => ({ at, isClosed: !isClosed && !infinityOf(at) });
  const outside = ([low, high]: Interval): Interval[] => [
    [BELOW_ALL, flipped(low)],
    [flipped(high), ABOVE_ALL],
  ];
  return parts.reduce((rest, part) => intersection(rest, outside(part)), REAL_LINE);
}
