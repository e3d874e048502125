// An answer or a reference as a whole: its value, apart from the phrases and declarations round it.
import { plainFormula } from "./expressions.js";
import { spellingOf, standardNotation } from "./notation.js";
import { withoutPhrases } from "./phrases.js";
import { ValueReader } from "./structure.js";
import { formula, type Reading } from "./values.js";

/** Equations one above another, and not the cases of one function. */
const SYSTEM =
  /^⦃? ?\\begin\{(cases|aligned|align\*?|array)\}(?:\{[lcr]+\})?((?=.*=)(?:[^&]|&(?= ?=))*)\\end\{\1\}$/;
const DOMAIN =
  "(?:positive |non-?negative )?(?:integers?|real(?:s| numbers?| constants?)?|(?:natural|rational)(?: numbers?)?|constants?)";
const DECLARATION = new RegExp(
  "(?:[,; ]+\\(?|(?<=[)\\]])\\()(?:(?:where|for|with|\\\\forall)(?: (?:some|any|all|every|each))? )?" +
    `(?:(?<a>[a-zA-Z](?:, ?[a-zA-Z])?) ?(?:∈ ?|(?:is|are|being) (?:an? |any )?(?:arbitrary )?)(?<set>ℝ|(?:\\\\mathbb ?)?\\{?[ZNRQ]\\}?(?:[_^]\\{?[*+]\\}?)?|${DOMAIN})` +
    `|(?:an? )?(?<words>${DOMAIN}) (?<b>[a-zA-Z])|(?<=all )(?<c>[a-z])|(?<=for (?:all )?)n ?≥ ?1|(?<=^f ?\\(x\\).*(?:for all|forall) )x ?> ?0)\\)?(?=⦄?$)`,
);

/** What the wording of a problem says about how to read its answers. */
export interface Conventions {
  /** The letters that it uses in formulas. After a number they are no units. */
  variables: ReadonlySet<string>;
  /** `9:16` is then no time of day. */
  hasRatios: boolean;
  /** Where it asks for a remainder, `3 (mod 7)` is 3. */
  modulus: string | undefined;
}

export function readValue(source: string, conventions: Conventions): Reading {
  // Most answers are numerals or fractions, and need none of what follows.
  const plain = plainFormula(source);
  if (plain) return { value: formula(source, plain), spelling: source, parameters: new Map() };
  const standard = standardNotation(source)
    .replace(/(?<=\d)\.{3}$/, "…")
    .replace(/[ .,;。]+$|(?<=\p{L}{2})!$|\.(?=[)\]]$)/gu, "")
    .replace(/^["“](.*)["”]$/, "$1");
  const written = withoutPhrases(standard)
    .replace(/(?<=^\d+) \( ?mod (\d+) ?\)$/, (all, modulus) => (modulus === conventions.modulus ? "" : all))
    .replace(/^ℝ[_^]\{?\+\}?$/, "(0,∞)")
    .replace(
      /^([[\]])([^[\]]+[,;][^[\]]+)([[\]])$/,
      (_, low, ends, high) => `${low === "]" ? "(" : low}${ends}${high === "[" ? ")" : high}`,
    )
    .replace(/≡(?!.*mod)/, "=")
    .replace(SYSTEM, (_, __, body) => body.replaceAll("&", ""));
  const declared = DECLARATION.exec(written);
  const { a, b, c, set, words } = declared?.groups ?? {};
  const domain = (set ?? words ?? "")
    .replace(/integers?/, "Z")
    .replace(/ℝ|real.*|constants?/, "R")
    .replace(/\\mathbb|[{} ]/g, "")
    .replace(/^(?:positiveZ|[NZ][_^][*+])$/, "N");
  const parameters = new Map((a ?? b ?? c)?.split(/, ?/).map((letter) => [letter, domain]));
  // What is set as text is no variable.
  const upright = source.match(/(?<=\\(?:text|mathrm|mbox) ?\{[~ ]?)[a-zA-Z]+/g)?.join("") ?? "";
  const variables = {
    has: (letter: string) => !upright.includes(letter) && conventions.variables.has(letter),
  };
  const reader = new ValueReader(
    variables,
    written.includes(":") || written.includes(" to ") ? conventions.hasRatios : false,
  );
  return {
    value: reader.read(declared ? written.replace(DECLARATION, "") : written),
    spelling: spellingOf(written),
    parameters,
  };
}
