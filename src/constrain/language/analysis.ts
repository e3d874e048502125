import { type Expression, partsOf } from "./expression.js";

export interface Analysis {
  /** Every expression within the roots, with those that it is a part of, once for each use. */
  parents: Map<Expression, Expression[]>;
  /** Those that match some string. */
  productive: Set<Expression>;
  /** Those that match the empty string. */
  nullable: Set<Expression>;
}

export function analyze(roots: readonly Expression[]): Analysis {
  const parents = new Map<Expression, Expression[]>(roots.map((root) => [root, []]));
  for (const parent of parents.keys()) {
    for (const part of partsOf(parent)) {
      if (!parents.get(part)?.push(parent)) parents.set(part, [parent]);
    }
  }
  const matchesEmpty = (expression: Expression): boolean =>
    expression.kind === "repeat"
      ? expression.min === 0
      : expression.kind === "sequence" && expression.parts.length === 0;
  return {
    parents,
    productive: spread(parents, (expression) => expression.kind === "chars" || matchesEmpty(expression)),
    nullable: spread(parents, matchesEmpty),
  };
}

/** Carries a property upward: a sequence has it once all its parts do, anything else once one does. */
function spread(parents: Analysis["parents"], holds: (expression: Expression) => boolean): Set<Expression> {
  const found = new Set([...parents.keys()].filter(holds));
  const missing = new Map<Expression, number>();
  for (const part of found) {
    for (const parent of parents.get(part) ?? []) {
      const left = parent.kind === "sequence" ? (missing.get(parent) ?? parent.parts.length) - 1 : 0;
      if (left === 0) found.add(parent);
      else missing.set(parent, left);
    }
  }
  return found;
}
