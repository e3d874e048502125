// Pairs expected calls with those made. `credits[wanted][made]` is what a pair earns.

type Credits = readonly (readonly number[])[];
/** For each expected call, the place of the call made that stands for it. */
export type Pairs = (number | undefined)[];

/** As many perfect pairs as there can be, and then the best of the rest. */
export function pairInAnyOrder(credits: Credits): Pairs {
  const owners = new Map<number, number>();
  // Where alternatives overlap, an earlier pair may have to give way.
  const claim = (wanted: number, tried: Set<number>): boolean =>
    (credits[wanted] ?? []).some((credit, made) => {
      if (credit < 1 || tried.has(made)) return false;
      tried.add(made);
      const owner = owners.get(made);
      if (owner !== undefined && !claim(owner, tried)) return false;
      owners.set(made, wanted);
      return true;
    });
  for (const wanted of credits.keys()) claim(wanted, new Set());

  const pairs: Pairs = credits.map(() => undefined);
  for (const [made, wanted] of owners) pairs[wanted] = made;
  const near = credits.flatMap((row, wanted) =>
    row.flatMap((credit, made) => (credit > 0 && credit < 1 ? { wanted, made, credit } : [])),
  );
  for (const { wanted, made } of near.sort((a, b) => b.credit - a.credit)) {
    if (pairs[wanted] !== undefined || owners.has(made)) continue;
    pairs[wanted] = made;
    owners.set(made, wanted);
  }
  return pairs;
}

/** The pairs that earn most without crossing. */
export function pairInOrder(credits: Credits): Pairs {
  const width = credits[0]?.length ?? 0;
  const table = credits.map(() => new Float64Array(width));
  const best = (wanted: number, made: number): number => table[wanted]?.[made] ?? 0;
  const paired = (wanted: number, made: number): number =>
    (credits[wanted]?.[made] ?? 0) + best(wanted + 1, made + 1);
  for (const [wanted, row] of [...table.entries()].reverse()) {
    for (let made = width - 1; made >= 0; made--) {
      row[made] = Math.max(paired(wanted, made), best(wanted + 1, made), best(wanted, made + 1));
    }
  }

  const pairs: Pairs = credits.map(() => undefined);
  for (let wanted = 0, made = 0; wanted < credits.length && made < width; ) {
    if (credits[wanted]?.[made] && best(wanted, made) === paired(wanted, made)) pairs[wanted++] = made++;
    else if (best(wanted, made) === best(wanted, made + 1)) made++;
    else wanted++;
  }
  return pairs;
}
