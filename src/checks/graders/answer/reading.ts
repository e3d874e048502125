import { spellingOf, standardNotation } from "./notation.js";
import { ValueReader } from "./structure.js";
import { formula, type Reading } from "./values.js";

/** Equations one above another, and not the cases of one function. */
const SYSTEM =
  /^⦃? ?\\begin\{(cases|aligned|align\*?|array)\}(?:\{[lcr]+\})?((?:[^&]|& ?=)*=(?:[^&]|& ?=)*)\\end\{\1\}$/;
const DOMAIN = "(?:positive |non-?negative )?(?:integers?|real(?: numbers?| constants?)?|constants?)";
const DECLARATION = new RegExp(
  "(?:[,; ]+\\(?|(?<=[)\\]])\\()(?:(?:where|for|with|\\\\forall)(?: (?:some|any|all|every|each))? )?" +
    `(?:(?<a>[a-zA-Z](?:, ?[a-zA-Z])?) ?(?:∈ ?|(?:is|are|being) (?:an? |any )?(?:arbitrary )?)(?<set>ℝ|(?:\\\\mathbb ?)?\\{?[ZNR]\\}?(?:[_^]\\{?[*+]\\}?)?|${DOMAIN})` +
    `|(?:an? )?(?<words>${DOMAIN}) (?<b>[a-zA-Z])|(?<=all )(?<c>[a-z])|(?<=for (?:all )?)n ?≥ ?1)\\)?(?=⦄?$)`,
);

/** What the wording of a problem says about how to read its answers. */
export interface Conventions {
  /** The letters that it uses in formulas. After a number they are no units. */
  variables: ReadonlySet<string>;
  /** `9:16` is then no time of day. */
  hasRatios: boolean;
}

export function readValue(source: string, conventions: Conventions): Reading {
  // Most answers are whole numbers, and need none of what follows.
  if (/^\d+$/.test(source))
    return { value: formula(source, source), spelling: source, parameters: new Map() };
  const { variables, hasRatios } = conventions;
  const written = standardNotation(source)
    .replace(/[ .,;。]+$|(?<=\p{L}{2})!$|\.(?=[)\]]$)/gu, "")
    .replace(/^["“](.*)["”]$/, "$1")
    .replace(/^([A-Z]) ?(?=\([^()]*,[^()]*\)$)/, "$1=")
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
  const reader = new ValueReader(
    new Set([...variables].filter((letter) => !upright.includes(letter))),
    hasRatios,
  );
  return {
    value: reader.read(declared ? written.replace(DECLARATION, "") : written),
    spelling: spellingOf(written),
    parameters,
  };
}
