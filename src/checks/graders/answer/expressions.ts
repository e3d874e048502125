// One formula as a tree, and the form in which it was written.
import { parse } from "@cortex-js/compute-engine/latex-syntax";
import { FUNCTION_NAMES, GREEK, isWord } from "./notation.js";

/** A numeral, a symbol, or an operation and its operands. */
export type Tree = string | [string, ...Tree[]];

const COMMANDS = new Set([
  ...FUNCTION_NAMES,
  ...Object.keys(GREEK),
  ..."frac sqrt binom choose over lfloor rfloor lceil rceil overline div ell".split(" "),
]);
const CONSTANTS = new Set(["Pi", "e", "i", "PositiveInfinity"]);
/** The parser takes these for constants, which in an answer they seldom are. */
const LETTERS: Record<string, string> = { EulerGamma: "gamma", GoldenRatio: "phi" };
/** The parser backtracks, so its time can double with each level. */
const DEEPEST = 10;
const MOST_FENCES = 12;

export const isNumeral = (tree: Tree | undefined): tree is string =>
  typeof tree === "string" && /^\d/.test(tree);
const isInteger = (tree: Tree | undefined): boolean => typeof tree === "string" && /^\d+$/.test(tree);
export const isFraction = (tree: Tree | undefined): tree is [string, string, string] =>
  tree?.[0] === "Divide" && isInteger(tree[1]) && isInteger(tree[2]);
export const operandsOf = (tree: Tree): Tree[] => (typeof tree === "string" ? [] : tree.slice(1));
export const unsigned = (tree: Tree): Tree => (tree[0] === "Negate" ? unsigned(tree[1] as Tree) : tree);

export function nodesOf(tree: Tree): Tree[] {
  return [tree, ...operandsOf(tree).flatMap(nodesOf)];
}

export function variablesOf(tree: Tree): string[] {
  const leaves = nodesOf(tree).filter((node) => typeof node === "string");
  return [...new Set(leaves.filter((leaf) => !isNumeral(leaf) && !CONSTANTS.has(leaf)))];
}

export const uses = (tree: Tree, ...operations: string[]): boolean =>
  nodesOf(tree).some((node) => operations.includes(typeof node === "string" ? node : node[0]));

/** The same for two trees that differ only in the order of terms and factors. */
export function formOf(tree: Tree): string {
  if (typeof tree === "string") return tree;
  const parts = operandsOf(tree).map(formOf);
  return `${tree[0]}(${tree[0] === "Add" || tree[0] === "Multiply" ? parts.sort() : parts})`;
}

function joined(operation: string, operands: Tree[]): Tree {
  const flat = operands.flatMap((each) => (each[0] === operation ? operandsOf(each) : [each]));
  return flat.length === 1 ? (flat[0] as Tree) : [operation, ...flat];
}

/** Things side by side are multiplied, but for `2\frac12` and `f(x)`. */
function juxtaposed(parts: unknown[]): Tree {
  const trees = parts.map(treeOf);
  const isBracketed = (at: number) => (parts[at] as unknown[] | undefined)?.[0] === "Delimiter";
  const [first = "", second] = trees;
  if (isInteger(unsigned(first)) && isFraction(second) && !isBracketed(0) && !isBracketed(1)) {
    const mixed: Tree = ["Mixed", unsigned(first), second];
    const isProper = BigInt(second[1]) < BigInt(second[2]);
    if (isProper)
      return joined("Multiply", [first[0] === "Negate" ? ["Negate", mixed] : mixed, ...trees.slice(2)]);
  }
  const isCall = (at: number) => (trees[at] === "f" || trees[at] === "g") && isBracketed(at + 1);
  const factors = trees.flatMap((tree, at): Tree[] =>
    isCall(at) ? [["Call", tree, trees[at + 1] as Tree]] : isCall(at - 1) ? [] : [tree],
  );
  return joined("Multiply", factors);
}

function treeOf(json: unknown): Tree {
  if (typeof json === "number") return json < 0 ? ["Negate", String(-json)] : String(json);
  if (typeof json === "string") return Object.hasOwn(LETTERS, json) ? (LETTERS[json] as string) : json;
  if (!Array.isArray(json)) {
    const [, sign, digits] = /^(-?)(\d[\d.()]*)$/.exec((json as { num?: string } | null)?.num ?? "") ?? [];
    return digits === undefined ? ["Error"] : sign ? ["Negate", digits] : digits;
  }
  const [operation, ...parts] = json;
  if (typeof operation !== "string") return ["Error"];
  if (operation === "InvisibleOperator") return juxtaposed(parts);
  const operands = parts.map(treeOf);
  const [a = "", b = ""] = operands;
  if (operation === "Delimiter") return a;
  if (operation === "Subtract") return joined("Add", [a, ["Negate", b]]);
  if (operation === "Add" || operation === "Multiply") return joined(operation, operands);
  if (operation === "Subscript")
    return typeof a === "string" && !isNumeral(a) ? `${a}_${formOf(b)}` : ["Error"];
  const isInverse =
    operation === "Power" && /^(?:Sin|Cos|Tan|Cot|Sec|Csc)$/.test(a[0] ?? "") && formOf(b) === "Negate(1)";
  if (isInverse && parts[0][0] !== "Delimiter") return [`Arc${a[0]?.toLowerCase()}`, ...operandsOf(a)];
  if (operation === "Lb") return ["Log", a, "2"];
  return [operation, ...operands];
}

/** Bars as calls, which the parser reads without guessing which bar closes which. */
function withoutBars(text: string): string {
  let [open, closes] = [0, false];
  return text.replace(/\|/g, (_, at: number) => {
    // A bar straight after another does what that one did, unless none is open.
    const before = text.slice(0, at).trimEnd().at(-1) ?? "";
    closes = open > 0 && (before === "|" ? closes : /[\w)}!]/.test(before));
    open += closes ? -1 : 1;
    return closes ? ")" : "\\operatorname{abs}(";
  });
}

function isBalanced(latex: string): boolean {
  const open: string[] = [];
  for (const [sign] of latex.matchAll(/[(){}[\]]|\\[lr](?:floor|ceil)/g)) {
    const closer = { "(": ")", "{": "}", "[": "]" }[sign] ?? (sign[1] === "l" ? `\\r${sign.slice(2)}` : "");
    if (closer ? open.push(closer) > DEEPEST : open.pop() !== sign) return false;
  }
  return open.length === 0;
}

function isFormula(text: string): boolean {
  if (/[^\w .,+\-*/^!|(){}[\]\\°∞]|\d \d|(?:[-+] ?){4}|\.\.|^\[[^[]*\]$/.test(text)) return false;
  // `1/2x` has two readings, and `[n/2]` may be a floor.
  if (/\/ ?\d+(?:[a-z(]|\\(?!rfloor|rceil|div|over|choose)[a-z])|(?<!\\sqrt)\[[^-+([\]]*\]/i.test(text))
    return false;
  if ((text.match(/\\l(?:floor|ceil)|\\sqrt\[|\|/g)?.length ?? 0) > MOST_FENCES) return false;
  const isAlone = /^[a-z ]+$/i.test(text);
  const runs = text.replace(/_\{[a-z]+\}/gi, "").match(/\\?[a-z]+/gi) ?? [];
  return runs.every((run) => (run[0] === "\\" ? COMMANDS.has(run.slice(1)) : !isWord(run, isAlone)));
}

/** A numeral or a fraction of two. Most answers are, and need no parser. */
export function plainFormula(text: string): Tree | undefined {
  const [, sign, numeral, top, bottom] =
    /^(-?)(?:(\d+(?:\.\d+)?)|\\frac\{(\d+)\}\{(\d+)\})$/.exec(text) ?? [];
  const tree: Tree | undefined = top && bottom ? ["Divide", top, bottom] : numeral;
  return tree && sign ? ["Negate", tree] : tree;
}

/** The tree of a formula in standard notation. Undefined for words, and for what is not one formula. */
export function parseFormula(written: string): Tree | undefined {
  // A vector is a variable of its own, and `Be^x` holds no word.
  const text = written
    .replace(/\\vec\{([a-z])\}/g, " $1 ")
    .replace(/\\vec\{(\w+)\}/g, "{v_{$1}}")
    .replace(/(?<![a-z\\])([a-z])e\^/gi, "$1 e^");
  const plain = plainFormula(text);
  if (plain || !isFormula(text)) return plain;
  const latex = withoutBars(text)
    .replace(/(\\sqrt\[[^[\]]*\])|[[\]]/g, (sign, root) => root ?? (sign === "[" ? "(" : ")"))
    .replace(/(\d)\/(\d+) (?=[a-z(\\])/gi, "$1/$2*")
    // The parser would read these as a recurring decimal, a power of ten and a call.
    .replace(/(\.\d+) ?\(/g, "$1*(")
    .replace(/(\d) ?(?=e)/gi, "$1*")
    .replace(/(?<![a-z\\])([A-Z]) ?\(/g, "$1*(")
    .replace(/°/g, "^{\\circ}")
    .replace(/∞/g, "\\infty ");
  if (!isBalanced(latex)) return undefined;
  const tree = treeOf(parse(latex));
  return uses(tree, "Error", "Sequence", "Tuple", "Nothing") ? undefined : tree;
}
