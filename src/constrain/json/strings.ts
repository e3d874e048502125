import { ANY_CHAR, type CharSet, codePoint, contains } from "../language/char-set.js";
import { determinize } from "../language/determinize.js";
import { type Dfa, intersectAll, invert, toExpression } from "../language/dfa.js";
import { chars, choice, type Expression, literal, repeat, sequence } from "../language/expression.js";
import { parseRegex } from "../regex/parse-regex.js";
import { FORMATS } from "./formats.js";
import { positionOf, refuse, type SchemaNode, valuesOf } from "./schema-node.js";
import { spellCharacter } from "./spell-character.js";

export function parsePattern({ pattern, pointer }: SchemaNode): Expression | undefined {
  const locate = (index: number): string => `${positionOf(pointer)}/pattern, position ${index}`;
  return pattern === undefined ? undefined : parseRegex(pattern, { use: "search", locate });
}

export function checkFormat({ format, pointer }: SchemaNode): void {
  if (format === undefined || FORMATS.has(format)) return;
  const known = [...FORMATS.keys()].join(", ");
  refuse(`${pointer}/format`, `the format ${format} is not supported; give a pattern, or one of ${known}`);
}

function patternsOf(nodes: readonly SchemaNode[]): Expression[] {
  const formats = valuesOf(nodes, "format").map((format) =>
    parseRegex(FORMATS.get(format) ?? "", { use: "whole", locate: () => format }),
  );
  return [...nodes.flatMap((node) => parsePattern(node) ?? []), ...formats];
}

/** The expressions that a string's decoded text must all match. */
function conditionsOf(nodes: readonly SchemaNode[]): Expression[] {
  const patterns = patternsOf(nodes);
  const min = Math.max(0, ...valuesOf(nodes, "minLength"));
  const max = Math.min(...valuesOf(nodes, "maxLength"));
  if (patterns.length > 0 && min === 0 && max === Infinity) return patterns;
  const [only = repeat(chars(ANY_CHAR)), ...others] = patterns;
  if (others.length === 0 && only.kind === "repeat" && only.body.kind === "chars") {
    return [repeat(only.body, Math.max(min, only.min), Math.min(max, only.max))];
  }
  return [...patterns, repeat(chars(ANY_CHAR), min, max)];
}

const automata = new WeakMap<SchemaNode, Dfa[]>();

export function matchesString(node: SchemaNode, text: string): boolean {
  const codes = Array.from(text, codePoint);
  if (codes.length < (node.minLength ?? 0) || codes.length > (node.maxLength ?? Infinity)) return false;
  const all =
    automata.get(node) ?? patternsOf([node]).map((one) => determinize(one, positionOf(node.pointer)).dfa);
  automata.set(node, all);
  return all.every((dfa) => {
    let state = dfa[0];
    for (const code of codes) state = dfa[state?.edges.find(({ set }) => contains(set, code))?.to ?? -1];
    return state?.accepting;
  });
}

const QUOTE = literal('"');

/** Spells decoded text as JSON does, with every escape. Equal sets share one spelling. */
export class StringSpeller {
  readonly #spellings = new Map<string, Expression>();

  /** The quoted strings that satisfy all of `nodes`, other than those `taken`. */
  string(nodes: readonly SchemaNode[], taken: readonly string[] = []): Expression {
    const conditions = conditionsOf(nodes);
    const [only] = conditions;
    if (only && conditions.length === 1 && taken.length === 0)
      return sequence([QUOTE, this.#spell(only), QUOTE]);
    const where = positionOf(nodes.at(-1)?.pointer ?? "#");
    const toDfa = (condition: Expression): Dfa => determinize(condition, where).dfa;
    const dfa = intersectAll([...conditions.map(toDfa), invert(toDfa(choice(taken.map(literal))))], where);
    return sequence([QUOTE, toExpression(dfa, "text", (set) => this.#character(set)), QUOTE]);
  }

  #spell(text: Expression): Expression {
    if (text.kind === "chars") return this.#character(text.set);
    if ("parts" in text)
      return (text.kind === "choice" ? choice : sequence)(text.parts.map((part) => this.#spell(part)));
    return text.kind === "repeat" ? repeat(this.#spell(text.body), text.min, text.max) : text;
  }

  #character(set: CharSet): Expression {
    const key = String(set);
    const spelling = this.#spellings.get(key) ?? spellCharacter(set);
    this.#spellings.set(key, spelling);
    return spelling;
  }
}
