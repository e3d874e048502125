// One number or formula, with its unit or its base.
import { parseFormula, plainFormula } from "./expressions.js";
import { isWord } from "./notation.js";
import { type Unit, unitOf } from "./units.js";

import type { Value } from "./values.js";

/** The letters that a problem uses in formulas. */
export type Variables = Pick<ReadonlySet<string>, "has">;

export function amountIn(text: string, variables: Variables): Value | undefined {
  const based =
    /^\(?([\dA-F]*\d[\dA-F]*|[A-F]{2,})\)?(?:_\{ ?\(?(\d\d?)\)? ?\}| \(?(?:in )?base (\d\d?)\)?)$/.exec(text);
  if (based) return { kind: "digits", text, digits: based[1] ?? "", base: Number(based[2] ?? based[3]) };
  const plain = plainFormula(text);
  if (plain) return { kind: "formula", text, tree: plain };
  const [, sign = "", money, rest = text] = /^(-?) ?(\p{Sc}) ?(.*)$/u.exec(text) ?? [];
  const amount = (sign + rest)
    .replace(/^(\d+)(?:st|nd|rd|th)\b/, "$1")
    .replace(/^(\d+) ?° ?(\d+) ?'$/, "($1+$2/60)°")
    .replace(/(?<=^[\d.]+) ?(k?) ?\\Omega$/, " $1ohm")
    .replace(/(?<=^[\d.]+) ?\\mu (?=m$)/, (all) => (variables.has("m") ? all : " μ"))
    // 2e-1 is more likely to hold Euler's number.
    .replace(/^(?!-?[2-9]e[-+][12]$)(-?[\d.]+)[eE]\+?(-?\d+)(?= |$)/, "$1*10^{$2}");
  // A unit starts at the first place where the rest is one, and what comes before it is a formula.
  for (const { index } of [
    ...amount.matchAll(
      /(?<=[\d})!]|\\pi|\\pi ) ?(?=[\p{L}\p{Sc}%°/])| (?=\(? ?\p{L}{2})|(?<=\p{L}) ?(?=°$)/gu,
    ),
  ].slice(-6)) {
    const [number, written] = [amount.slice(0, index).trim(), amount.slice(index)];
    const unit = unitAfter(number, written, variables, money);
    const tree = unit && parseFormula(number);
    if (tree) return { kind: "formula", text, tree, unit };
  }
  const tree = parseFormula(amount);
  return tree === undefined
    ? undefined
    : { kind: "formula", text, tree, unit: money ? unitOf(money) : undefined };
}

function unitAfter(number: string, written: string, variables: Variables, money?: string): Unit | undefined {
  const name = written.trim();
  if (name[0] === "/")
    return money || /^\/ ?\p{L}{4}/u.test(name) ? unitOf(`${money ?? "each"}${name}`) : undefined;
  if (name[0] === "°" && /\\(?:sin|cos|tan|cot|sec|csc)/.test(number)) return undefined;
  const unit = unitOf(name);
  const letters = /^\(? ?([a-zA-Z]+)/.exec(name)?.[1];
  if (!unit || !letters) return unit;
  const hasVariables = /[a-df-hj-z]/i.test(number.replace(/\\[a-z]+/gi, ""));
  if (hasVariables && !(unit.measure && letters.length > 3)) return undefined;
  // Short units look like variables. They are units only after a number, and where the problem has no such variables.
  if (letters.length > 3 && isWord(letters)) return unit;
  if ([...letters].every((letter) => variables.has(letter))) return undefined;
  const isSpaced = written[0] === " ";
  if (unit.measure) return isSpaced || letters.length > 1 ? unit : undefined;
  return isWord(letters, isSpaced) ? unit : undefined;
}
