export type Range = readonly [first: number, last: number];

/** Code points, as sorted ranges that do not touch. Never holds a surrogate: UTF-8 cannot spell one. */
export type CharSet = readonly Range[];

export const ANY_CHAR: CharSet = [
  [0, 0xd7ff],
  [0xe000, 0x10ffff],
];

export function charSet(ranges: readonly Range[]): CharSet {
  const merged: [number, number][] = [];
  for (const [first, last] of ranges.toSorted((a, b) => a[0] - b[0])) {
    const previous = merged.at(-1);
    if (previous && first <= previous[1] + 1) previous[1] = Math.max(previous[1], last);
    else merged.push([first, last]);
  }
  return intersect(merged, ANY_CHAR);
}

export const codePoint = (character: string): number => character.codePointAt(0) ?? 0;

/** The set of the characters listed, where two characters together, as in `"az"`, are a range. */
export function charsIn(...ranges: string[]): CharSet {
  return charSet(ranges.map((range) => [codePoint(range), codePoint([...range].at(-1) ?? range)]));
}

export function intersect(a: CharSet, b: CharSet): CharSet {
  const shared: Range[] = [];
  let [left, right] = [0, 0];
  while (left < a.length && right < b.length) {
    const [[aFirst, aLast], [bFirst, bLast]] = [a[left] as Range, b[right] as Range];
    if (aFirst <= bLast && bFirst <= aLast) shared.push([Math.max(aFirst, bFirst), Math.min(aLast, bLast)]);
    if (aLast < bLast) left++;
    else right++;
  }
  return shared;
}

export function complement(set: CharSet): CharSet {
  const gaps: Range[] = [];
  let next = 0;
  for (const [first, last] of set) {
    if (first > next) gaps.push([next, first - 1]);
    next = last + 1;
  }
  if (next <= 0x10ffff) gaps.push([next, 0x10ffff]);
  return intersect(gaps, ANY_CHAR);
}

export const union = (...sets: CharSet[]): CharSet => charSet(sets.flat());
export const subtract = (set: CharSet, removed: CharSet): CharSet => intersect(set, complement(removed));
export const contains = (set: CharSet, code: number): boolean =>
  set.some(([first, last]) => first <= code && code <= last);
