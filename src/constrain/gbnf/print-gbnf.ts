import { type Analysis, analyze } from "../language/analysis.js";
import { type CharSet, complement, contains } from "../language/char-set.js";
import { type Expression, partsOf, type Repeat } from "../language/expression.js";
import { removeLeftRecursion } from "./remove-left-recursion.js";

/** llama.cpp refuses a count of 2000 or more, and multiplies the counts of repeats that are written nested. */
const MAX_COUNT = 1000;

export function printGbnf(expression: Expression): string {
  const root = removeLeftRecursion(expression);
  return new Printer(analyze([root])).print(root);
}

class Printer {
  readonly #names = new Map<Expression, string>();
  readonly #helpers: string[] = [];

  constructor(readonly analysis: Analysis) {}

  print(root: Expression): string {
    const lines = [`root ::= ${this.#body(root)}`];
    for (const [expression, name] of this.#names) {
      lines.push(`${name} ::= ${this.#body(expression.kind === "rule" ? expression.body : expression)}`);
    }
    return `${[...lines, ...this.#helpers].join("\n")}\n`;
  }

  #body(expression: Expression): string {
    switch (expression.kind) {
      case "chars":
        return printChars(expression.set);
      case "rule":
        return this.#name(expression);
      case "repeat":
        return this.#repeat(expression);
      case "choice":
        return expression.parts
          .filter((part) => this.analysis.productive.has(part))
          .map((part) => this.#inSequence(part))
          .join(" | ");
      case "sequence":
        return joinLiterals(expression.parts.map((part) => this.#inSequence(part)));
    }
  }

  #inSequence(expression: Expression): string {
    if (this.#needsName(expression)) return this.#name(expression);
    return expression.kind === "choice" ? `(${this.#body(expression)})` : this.#body(expression);
  }

  #needsName(expression: Expression): boolean {
    const shared = (this.analysis.parents.get(expression)?.length ?? 0) > 1;
    const long = expression.kind === "chars" ? expression.set.length > 8 : partsOf(expression).length > 0;
    return shared && long;
  }

  #name(expression: Expression): string {
    const stem = expression.kind === "rule" ? expression.name.replace(/[^A-Za-z0-9]+/g, "-") : "";
    const name =
      this.#names.get(expression) ?? `${stem.replace(/^[\d-]+|-$/g, "") || "part"}-${this.#names.size + 1}`;
    this.#names.set(expression, name);
    return name;
  }

  #repeat({ body, min, max }: Repeat): string {
    if (!this.analysis.productive.has(body)) return '""';
    const atom = body.kind === "chars" ? this.#inSequence(body) : this.#name(body);
    if (min <= MAX_COUNT && (max <= MAX_COUNT || max === Infinity)) return counted(atom, min, max);
    const block = this.#helper(counted(atom, MAX_COUNT, MAX_COUNT));
    const blocks = (count: number): number => Math.floor(count / MAX_COUNT);
    const needed = `${counted(block, blocks(min), blocks(min))} ${counted(atom, min % MAX_COUNT, min % MAX_COUNT)}`;
    if (max === Infinity) return `${needed} ${atom}*`;
    // Either less than a block, or a block and then up to a block fewer: each length has one reading.
    let spare = counted(atom, 0, (max - min) % MAX_COUNT);
    for (let added = 0; added < blocks(max - min); added++) {
      spare = this.#helper(`${counted(atom, 0, MAX_COUNT - 1)} | ${block} ${spare}`);
    }
    return `${needed} ${spare}`;
  }

  #helper(body: string): string {
    const name = `run${this.#helpers.length + 1}`;
    this.#helpers.push(`${name} ::= ${body}`);
    return name;
  }
}

function joinLiterals(parts: string[]): string {
  const joined: string[] = [];
  // A quote within a literal is always written as an escape with a number.
  const isLiteral = (text = ""): boolean => /^"[^"]*"$/.test(text);
  for (const part of parts) {
    const merges = isLiteral(part) && isLiteral(joined.at(-1));
    joined.push(merges ? `${joined.pop()?.slice(0, -1)}${part.slice(1)}` : part);
  }
  return joined.join(" ") || '""';
}

function counted(atom: string, min: number, max: number): string {
  if (max === 0) return '""';
  if (min === max) return min === 1 ? atom : `${atom}{${min}}`;
  if (max === Infinity) return atom + (["*", "+"][min] ?? `{${min},}`);
  return max === 1 ? `${atom}?` : `${atom}{${min},${max}}`;
}

function printChars(set: CharSet): string {
  const [only] = set;
  if (only && set.length === 1 && only[0] === only[1]) return `"${printCode(only[0], /["\\]/)}"`;
  const others = complement(set);
  const negated = others.length > 0 && contains(set, 0x10ffff);
  const ranges = (negated ? others : set).map(([first, last]) =>
    (first === last ? [first] : [first, last]).map((code) => printCode(code, /["\\\][^-]/)).join("-"),
  );
  return `[${negated ? "^" : ""}${ranges.join("")}]`;
}

function printCode(code: number, reserved: RegExp): string {
  const character = String.fromCodePoint(code);
  if (code >= 0x20 && code < 0x7f && !reserved.test(character)) return character;
  const hex = code.toString(16).toUpperCase();
  const short = { "\t": "\\t", "\n": "\\n", "\r": "\\r", "\\": "\\\\" }[character];
  return short ?? (code > 0xffff ? `\\U${hex.padStart(8, "0")}` : `\\u${hex.padStart(4, "0")}`);
}
