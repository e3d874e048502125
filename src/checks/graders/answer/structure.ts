// The structure of a value: its lists, names, signs and brackets. Each formula in it is read by the parser.
import { amountIn, type Variables } from "./amounts.js";
import { type Tree, variablesOf } from "./expressions.js";
import { evenOf, isWord, oddOf, spellingOf, splitOutside } from "./notation.js";
import { attempt, NO_VALUE, spend } from "./numbers.js";
import { between, complement, type Interval, intersection, REAL_LINE, union } from "./regions.js";

import { formula, intervalsOf, ordersOf, treeIn, type Value } from "./values.js";

const LETTER = "(?:[a-zA-Z]|\\\\(?!pi|frac|sqrt)[a-zA-Z]+ ?)(?:_\\{[^{}]*\\})?'*";
const VARIABLE = new RegExp(`^${LETTER}$`);
const NAME = new RegExp(
  `^(?:${[
    `${LETTER}(?:\\^\\{(?:-1|\\*)\\})?(?: ?\\([^()]*\\)|\\[[^[\\]]*\\])?`,
    "(?:m ?|\\\\(?:sin|cos|tan) ?)?\\\\(?:angle|triangle) ?[A-Z\\d]{1,3}",
    "[|[]?[A-Z]{2,4}[|\\]]?",
    "\\\\(?:vec|overrightarrow|overline|hat)\\{\\w+\\}",
    `\\\\(?:sin|cos|tan) ?\\(?${LETTER}\\)?`,
    "\\\\frac\\{(?:d?[a-z]|[A-Z]{2})\\}\\{(?:d?[a-z]|[A-Z]{2})\\}",
    "[a-zA-Z]{1,2}(?: ?: ?[a-zA-Z]{1,2})+",
    "\\\\(?:max|min|lim|int|sum|prod)(?![a-z]| ?\\([^()]*,).*",
    "\\p{L}{3,}(?: \\p{L}+){0,5}",
  ].join("|")})$`,
  "u",
);
const DENIAL = /\b(?:not|no|never|wrong|incorrect|if|than|least|most|except|or)\b|n't/i;
const NOTHING =
  /^(?:∅|⦃ ?⦄|none|(?:the )?empty set|(?:there (?:is|are) )?no (?:(?:real )?(?:solutions?|roots?)|such \p{L}+)(?: exists?)?|(?:it )?does not exist|DNE)$/iu;
const ALL_REALS = /^(?:ℝ|(?:all|any)(?: the)? real(?:s| numbers?| values?)?(?: (?:of )?[a-z])?)$/i;
const MATRIX =
  /^(-|-?\d+|-?\\frac\{\d+\}\{\d+\})? ?[([]? ?\\begin\{([pb]?matrix|array|cases)\}(?:(?<=array\})\{[lcr ]*\})?(.*)\\end\{\2\} ?[)\]]?$/;
const PERMUTED =
  /^(?:(?:all |any )?(?:the )?permutations? of (\([^()]+\))|(\([^()]+\)),? \(?(?:and|up to|with) (?:all |any )?(?:of )?(?:its |the )?permutations?(?: thereof)?\)?)$/i;
const MOST_PERMUTED = 4;
const MOST_ITEMS = 64;
const MOST_SIGNS = 3;
const FLIPPED: Record<string, string> = { ">": "<", "≥": "≤" };

const isVariable = (text = ""): boolean => VARIABLE.test(text);

/** What stands inside the brackets that enclose the whole text, and those brackets. */
function enclosed(text: string): [inner: string, brackets: string] | undefined {
  const [, open, inner = "", close] = /^([([{⦃⟨])(.*)([)\]}⦄⟩])$/.exec(text) ?? [];
  let depth = 0;
  for (const [sign] of inner.matchAll(/[([{⦃⟨)\]}⦄⟩]/g)) {
    depth += "([{⦃⟨".includes(sign) ? 1 : -1;
    if (depth < 0) return undefined;
  }
  return open ? [inner.trim(), open + close] : undefined;
}

/** Each reading of the ± signs: they go together if there is a ∓, and otherwise every way. */
function withEachSign(text: string): string[] {
  if (text.includes("∓")) {
    return ["+-", "-+"].map((signs) => text.replace(/[±∓]/g, (sign) => signs["±∓".indexOf(sign)] as string));
  }
  if (text.split("±").length > MOST_SIGNS + 1) throw NO_VALUE;
  return text.includes("±") ? ["+", "-"].flatMap((sign) => withEachSign(text.replace("±", sign))) : [text];
}

export class ValueReader {
  readonly #variables: Variables;
  readonly #hasRatios: boolean;

  constructor(variables: Variables, hasRatios: boolean) {
    this.#variables = variables;
    this.#hasRatios = hasRatios;
  }

  read(written: string): Value {
    const text = written.replace(/^(?:only|exactly|about|approximately|≈) ?(?![a-z]{2})| only$/gi, "").trim();
    return (
      attempt(() => {
        spend(15 + 2 * text.length);
        // A date, a score or a range is no subtraction.
        if (/^\d+(?:(?:-\d+)+|\/\d+\/\d+)$/.test(text)) return undefined;
        if (NOTHING.test(text)) return { kind: "list", text, items: [], isSet: true };
        if (ALL_REALS.test(text)) return { kind: "region", text, intervals: REAL_LINE };
        return (
          this.#permutations(text) ??
          this.#list(text, /,? or |;|⏎/) ??
          this.#list(text, /,? and |,/) ??
          this.#signed(text) ??
          this.#equation(text) ??
          this.#inequality(text) ??
          this.#setOperation(text) ??
          this.#matrix(text) ??
          this.#bracketed(text) ??
          this.#ratio(text) ??
          amountIn(text, this.#variables)
        );
      }) ?? { kind: "text", text }
    );
  }

  #all(texts: string[]): Value[] {
    if (texts.length > MOST_ITEMS) throw NO_VALUE;
    return texts.map((text) => this.read(text));
  }

  #permutations(text: string): Value | undefined {
    const [, first, second] = PERMUTED.exec(text) ?? [];
    if (!first && !second) return undefined;
    const entries = (first ?? second ?? "").slice(1, -1).split(/ ?, ?/);
    if (entries.length > MOST_PERMUTED) throw NO_VALUE;
    const tuples = new Set(ordersOf(entries).map((order) => `(${order})`));
    return { kind: "list", text, items: this.#all([...tuples]) };
  }

  #list(text: string, separator: RegExp): Value | undefined {
    const parts = splitOutside(text, separator);
    if (parts.length === 1) return undefined;
    const isEither = oddOf(parts).some((joint) => joint.endsWith("or"));
    const members = this.#all(evenOf(parts).filter(Boolean));
    const items = members.flatMap((item) => (item.kind === "list" && !item.isSet ? item.items : item));
    const names = new Set(items.map(({ name }) => name));
    const [name] = names;
    if (items.some(({ kind }) => kind === "region") && [...names].every((each) => !each || each === name)) {
      return { kind: "region", text, name, intervals: joinedConditions(items, oddOf(parts).join()) };
    }
    // x = 1, y = 2 is one solution, but x₁ = 1, x₂ = 2 are two.
    const stems = new Set(items.map((item) => item.name?.replace(/_\{\d\}$/, "")));
    const isAssignment = !isEither && !names.has(undefined) && names.size === items.length && stems.size > 1;
    return isAssignment
      ? { kind: "tuple", text, items, brackets: "" }
      : { kind: "list", text, items, isEither };
  }

  #signed(text: string): Value | undefined {
    if (!/[±∓]/.test(text) || /[⦃≠]/.test(text)) return undefined;
    // ±(1, 2) is (1, 2) and (-1, -2).
    const entries = /^± ?\(([^()]+,[^()]+)\)$/.exec(text)?.[1]?.split(",");
    const texts = entries
      ? [`(${entries})`, `(${entries.map((entry) => `-(${entry})`)})`]
      : withEachSign(text);
    return { kind: "list", text, items: this.#all(texts) };
  }

  #equation(text: string): Value | undefined {
    const parts = splitOutside(text, /[=≈∈]|(?<=\p{L}{3} ?):| (?:is|are|equals) /u);
    if (parts.length === 1) return undefined;
    const [sides, signs] = [evenOf(parts), oddOf(parts)];
    const [first = "", last = ""] = [sides[0], sides.at(-1)];
    if (sides.some((side) => !side || splitOutside(side, /[<>≤≥≠]/).length > 1) || DENIAL.test(first))
      throw NO_VALUE;
    const numerals = new Set(sides.filter((side) => /^-?\d+$/.test(side)));
    if (numerals.size > 1 && !signs.includes("≈")) throw NO_VALUE;
    const value = this.read(last);

    if (signs.at(-1) === "≈" && !(sides.length === 2 && NAME.test(first))) {
      const exact = this.read(parts.slice(0, -2).join(" "));
      if (exact.kind !== "formula" || value.kind !== "formula") throw NO_VALUE;
      return { ...exact, unit: exact.unit ?? value.unit, rounded: value.tree };
    }
    const [inner] = enclosed(first) ?? [];
    const names = evenOf(splitOutside(inner ?? "", /,/));
    if (names.length > 1 && names.every((name) => NAME.test(name))) return withNames(value, names);
    if (sides.length > 2 && sides.slice(0, -1).every(isVariable)) {
      if (isVariable(last) && value.kind === "formula" && variablesOf(value.tree).length > 0)
        return { kind: "relation", text, sides: this.#all(sides.toSorted()).map(treeIn), signs };
      const items = sides.slice(0, -1).map((name) => ({ ...value, name }));
      return { kind: "tuple", text, items, brackets: "" };
    }
    const name = spellingOf(first);
    const isRecursive = value.kind === "formula" && variablesOf(value.tree).includes(name);
    if (signs[0] === "∈" && value.kind === "tuple")
      return { kind: "region", text, name, intervals: intervalsOf(value) };
    if (NAME.test(first) && !isRecursive && (isWord(first) || !/^[a-z]{2,}$/.test(first))) {
      return value.kind === "text" ? undefined : { ...value, name };
    }
    const trees = sides.map((side) => treeIn(this.read(side)));
    if (signs.some((sign) => sign !== "=") || /\d \p{L}{2,} [a-z] ?=/u.test(text)) throw NO_VALUE;
    // Working, as in 9 × 2 = 18, stands for its result.
    if (trees.slice(-2).every((tree) => variablesOf(tree).length === 0)) return value;
    return { kind: "relation", text, sides: trees, signs };
  }

  #inequality(text: string): Value | undefined {
    const parts = splitOutside(text, /[<>≤≥≠]/);
    if (parts.length === 1) return undefined;
    if (oddOf(parts).every((sign) => sign in FLIPPED)) parts.reverse();
    const [sides, signs] = [
      evenOf(parts),
      oddOf(parts).map((sign, _, all) =>
        all.every((each) => each in FLIPPED) ? (FLIPPED[sign] as string) : sign,
      ),
    ];
    if (signs[0] === "≠" && sides.length === 2 && isVariable(sides[0])) {
      return {
        kind: "region",
        text,
        name: sides[0],
        intervals: complement(intervalsOf(this.read(sides[1] ?? ""))),
      };
    }
    const trees = this.#all(sides).map(treeIn);
    const places = sides.flatMap((side, at) =>
      isVariable(side) && variablesOf(trees[at] as Tree).length > 0 ? at : [],
    );
    const at = sides.length === 3 ? 1 : (places[0] ?? -1);
    const isBounded = places.includes(at) && places.length < sides.length && sides.length <= 3;
    if (!isBounded || signs.some((sign) => !"<≤".includes(sign)))
      return { kind: "relation", text, sides: trees, signs };
    const endAt = (side: number, sign: number) =>
      trees[side] && { at: trees[side], isClosed: signs[sign] === "≤" };
    return {
      kind: "region",
      text,
      name: sides[at],
      intervals: between(endAt(at - 1, at - 1) || undefined, endAt(at + 1, at) || undefined),
    };
  }

  #setOperation(text: string): Value | undefined {
    const parts = splitOutside(text, /[∪∩∖]|(?<=[)\]] ?)U(?= ?[([])|(?<=[⦄ℝ)\]] ?)-(?= ?⦃)/);
    if (parts.length === 1) return undefined;
    const [first = [], ...others] = this.#all(evenOf(parts)).map(intervalsOf);
    const intervals = others.reduce((left, right, at) => {
      const sign = parts[2 * at + 1] ?? "";
      return "∪U".includes(sign)
        ? union(left.concat(right))
        : intersection(left, sign === "∩" ? right : complement(right));
    }, first);
    return { kind: "region", text, intervals };
  }

  #matrix(text: string): Value | undefined {
    const [, factor, layout, body] = MATRIX.exec(text) ?? [];
    if (body === undefined || body.includes("\\begin")) return undefined;
    const lines = body.split("⏎").filter((line) => line.trim());
    if (layout === "cases") {
      const cellsOf = (line: string) =>
        evenOf(splitOutside(line.replace(/\b(?:if|for|when)\b/, ","), /[,&]/)).filter(Boolean);
      const items = lines.map(
        (line): Value => ({ kind: "tuple", text: line, items: this.#all(cellsOf(line)), brackets: "⦃" }),
      );
      return factor ? undefined : { kind: "list", text, items, isSet: true };
    }
    const scaled = (cell: string) => (factor ? `(${factor === "-" ? "-1" : factor})*(${cell})` : cell);
    return { kind: "matrix", text, rows: lines.map((line) => this.#all(line.split("&").map(scaled))) };
  }

  #bracketed(text: string): Value | undefined {
    const [inner, brackets = ""] = enclosed(text) ?? [];
    if (inner === undefined) return undefined;
    const parts = evenOf(splitOutside(inner, /[,;]/));
    if (brackets === "⦃⦄" || brackets === "{}") {
      const condition = /^[a-z](?: ?∈ ?(?:ℝ|R))? ?[|:](.*)$/.exec(inner)?.[1];
      const value = this.read(condition ?? inner);
      if (condition || value.kind === "text" || (brackets === "{}" && parts.length === 1)) return value;
      return {
        kind: "list",
        text,
        isSet: true,
        items: value.kind === "list" && !value.isSet ? value.items : [value],
      };
    }
    if (parts.length === 1) return brackets === "()" ? this.read(inner) : undefined;
    const items = this.#all(parts);
    const rows = items.flatMap((item) =>
      item.kind === "tuple" && item.brackets === "[]" ? [item.items] : [],
    );
    return brackets === "[]" && rows.length === items.length
      ? { kind: "matrix", text, rows }
      : { kind: "tuple", text, items, brackets };
  }

  #ratio(text: string): Value | undefined {
    const items = evenOf(splitOutside(text, this.#hasRatios ? /:| to / : /:/));
    if (items.length === 1) return undefined;
    if (/^\d\d?:[0-5]\d\b/.test(text) && !this.#hasRatios) throw NO_VALUE;
    const trees = this.#all(items).map(treeIn);
    const shares = trees.slice(0, -1).map((tree) => formula(text, ["Divide", tree, trees.at(-1) as Tree]));
    return shares.length > 1 ? { kind: "tuple", text, items: shares, brackets: ":" } : shares[0];
  }
}

function withNames(value: Value, names: string[]): Value {
  if (value.kind === "list") return { ...value, items: value.items.map((item) => withNames(item, names)) };
  if (value.kind !== "tuple" || value.items.length !== names.length) throw NO_VALUE;
  return { ...value, items: value.items.map((item, at) => ({ ...item, name: spellingOf(names[at] ?? "") })) };
}

/** "x > 0, x ≠ 1" narrows, and "x < 0, x > 1" adds. A condition that changes nothing is a second guess. */
function joinedConditions(items: Value[], joints: string): Interval[] {
  const parts = items.map(intervalsOf);
  const common = joints.includes("or") ? [] : parts.reduce(intersection);
  if (common.length === 0 && joints.includes("and")) throw NO_VALUE;
  if (common.length === 0) return union(parts.flat());
  if (parts.some((part) => JSON.stringify(part) === JSON.stringify(common))) throw NO_VALUE;
  return common;
}
