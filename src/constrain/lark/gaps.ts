import { type CharSet, intersect, subtract, union } from "../language/char-set.js";
import { type Dfa, type DfaState, toExpression } from "../language/dfa.js";
import {
  choice,
  type Expression,
  NOTHING,
  optional,
  type Rule,
  rule,
  sequence,
} from "../language/expression.js";
import type { Terminal } from "./terminals.js";

/** Runs of ignored text after which none of the characters in `swallowed` can come. */
interface Gap {
  swallowed: CharSet;
  rule: Rule;
}

/**
 * The text that `%ignore` allows between terminals. Lark skips as much as an ignored terminal matches, so
 * a comment cannot stop in mid-line: what follows a gap must not start with a character that would extend it.
 */
export class Gaps {
  readonly #gaps: Gap[];

  constructor(ignored: readonly Terminal[]) {
    const endings = ignored.flatMap(splitByEnding);
    const distinct = new Map(endings.map(({ swallowed }) => [String(swallowed), swallowed]));
    this.#gaps = Array.from(distinct.values(), (swallowed) => ({ swallowed, rule: rule("ignored") }));
    for (const gap of this.#gaps) {
      const last = endings.filter(({ swallowed }) => String(swallowed) === String(gap.swallowed));
      gap.rule.body = choice(last.map(({ terminal }) => this.before(terminal)));
    }
  }

  /** The terminal, with or without a gap in front of it. */
  before({ expression, dfa }: Terminal): Expression {
    const start = dfa[0] as DfaState;
    const opening = union(...start.edges.map(({ set }) => set));
    const harmless = this.#gaps.filter(({ swallowed }) => intersect(swallowed, opening).length === 0);
    const narrowed = this.#gaps
      .filter((gap) => !harmless.includes(gap))
      .map(({ swallowed, rule }) => sequence([rule, startingOutside(dfa, swallowed)]));
    return choice([sequence([optional(choice(harmless.map((gap) => gap.rule))), expression]), ...narrowed]);
  }

  atEnd(): Expression {
    return optional(choice(this.#gaps.map((gap) => gap.rule)));
  }
}

/** Splits a terminal's matches by the characters that would make a longer match of them. */
function splitByEnding(whole: Terminal): { terminal: Terminal; swallowed: CharSet }[] {
  const { dfa } = whole;
  const extending = dfa.map(({ accepting, edges }) =>
    accepting ? union(...edges.filter(({ to }) => dfa[to]?.accepting).map(({ set }) => set)) : undefined,
  );
  const distinct = new Map(extending.flatMap((set) => (set ? [[String(set), set] as const] : [])));
  return Array.from(distinct, ([key, swallowed]) => {
    if (distinct.size === 1) return { terminal: whole, swallowed };
    const part = dfa.map(({ edges }, state) => ({ edges, accepting: extending[state]?.toString() === key }));
    return { terminal: { dfa: part, expression: toExpression(part, "ignored") }, swallowed };
  });
}

function startingOutside(dfa: Dfa, set: CharSet): Expression {
  const shifted = dfa.map(({ accepting, edges }) => ({
    accepting,
    edges: edges.map((edge) => ({ ...edge, to: edge.to + 1 })),
  }));
  const edges = (shifted[0]?.edges ?? []).map((edge) => ({ ...edge, set: subtract(edge.set, set) }));
  return edges.some((edge) => edge.set.length > 0)
    ? toExpression([{ accepting: false, edges }, ...shifted], "terminal")
    : NOTHING;
}
