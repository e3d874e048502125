import { analyze } from "../language/analysis.js";
import { choice, EMPTY, type Expression, sequence } from "../language/expression.js";
import type { Source } from "./source.js";

export interface Anchor {
  sign: string;
  index: number;
}

/** Removes the `^` and `$` at the ends of each alternative, and puts `padding` at the ends that have none. */
export function resolveAnchors(
  expression: Expression,
  anchors: Map<Expression, Anchor>,
  padding: Expression,
  source: Source,
): Expression {
  const resolve = (part: Expression, sign: "^" | "$"): Expression => {
    if (anchors.get(part)?.sign === sign) return EMPTY;
    if (part.kind === "choice") return choice(part.parts.map((option) => resolve(option, sign)));
    const end = sign === "^" ? 0 : -1;
    const outermost = part.kind === "sequence" && part.parts.at(end);
    if (outermost) return sequence(part.parts.with(end, resolve(outermost, sign)));
    return sequence(sign === "^" ? [padding, part] : [part, padding]);
  };
  const resolved = resolve(resolve(expression, "^"), "$");
  for (const part of analyze([resolved]).parents.keys()) {
    const anchor = anchors.get(part);
    if (anchor) {
      const side = anchor.sign === "^" ? "start" : "end";
      source.fail(
        `the anchor ${anchor.sign} is not supported except at the ${side} of the pattern`,
        anchor.index,
      );
    }
  }
  return resolved;
}
