// Standard notation: one spelling for what LaTeX, Markdown, Unicode and a keyboard each write in their own way.
// Formulas stay LaTeX. Signs that give an answer its structure become single characters, and a set's braces ⦃ and ⦄.
import { withNumerals } from "./numerals.js";

export const FUNCTION_NAMES =
  "arcsin arccos arctan sinh cosh tanh sin cos tan cot sec csc exp ln lg log max min gcd".split(" ");

export const GREEK: Record<string, string> = Object.fromEntries(
  `alpha α,beta β,gamma γ,delta δ,epsilon ε,zeta ζ,eta η,theta θ,kappa κ,lambda λ,mu μ,nu ν,xi ξ,pi π,rho ρ,sigma σ,\
tau τ,phi φ,chi χ,psi ψ,omega ω,Gamma Γ,Delta Δ,Theta Θ,Lambda Λ,Phi Φ,Omega Ω`
    .split(",")
    .map((pair) => pair.split(" ")),
);

/** Each standard spelling, and the commands and signs that mean it. */
const SPELLINGS: Record<string, string> = {
  "": "\\left \\right \\big \\Big \\bigg \\Bigg \\bigl \\bigr \\Bigl \\Bigr \\biggl \\biggr \\middle \\displaystyle \\textstyle \\rm \\bf \\small \\large \\Large \\huge \\Huge \\limits",
  " ": "\\quad \\qquad",
  "*": "\\times \\cdot \\ast × · ⋅ ∙ ∗",
  "-": "− – ‐",
  "/": "⁄ ∕",
  "'": "’ ′ \\prime",
  "≤": "\\le \\leq \\leqslant \\leqq ⩽ ≦",
  "≥": "\\ge \\geq \\geqslant \\geqq ⩾ ≧",
  "<": "\\lt",
  ">": "\\gt",
  "≠": "\\ne \\neq",
  "≈": "\\approx",
  "±": "\\pm",
  "∓": "\\mp",
  "∞": "\\infty",
  "°": "\\circ \\degree ∘",
  "∈": "\\in",
  "∪": "\\cup \\bigcup",
  "∩": "\\cap",
  "∖": "\\setminus \\backslash",
  "∅": "\\emptyset \\varnothing",
  "|": "\\mid \\vert \\lvert \\rvert ∣",
  "⦃": "\\lbrace",
  "⦄": "\\rbrace",
  "⟨": "\\langle",
  "⟩": "\\rangle",
  "…": "\\dots \\ldots \\cdots ⋯",
  ":": "\\colon",
  ",": "、",
  "≡": "\\equiv",
  "\\forall ": "∀",
  "\\exists ": "∃",
  "\\mapsto ": "↦",
  "\\angle ": "∠",
  "\\triangle ": "△",
  "\\vec": "\\overrightarrow",
  "€": "\\euro",
  "£": "\\pounds",
  " or ": "\\lor \\vee 或",
  " and ": "\\land \\wedge 且 和",
  "\\frac": "\\dfrac \\tfrac \\cfrac \\nicefrac \\sfrac",
  "\\binom": "\\dbinom \\tbinom",
  "\\overline": "\\bar",
  "\\phi": "\\varphi",
  "\\epsilon": "\\varepsilon",
  "\\div ": "÷",
  "\\sqrt": "√",
  "\\sqrt[3]": "∛",
  "\\lfloor ": "⌊",
  "\\rfloor ": "⌋",
  "\\lceil ": "⌈",
  "\\rceil ": "⌉",
};
const STANDARD = new Map([
  ...Object.entries(SPELLINGS).flatMap(([standard, others]) =>
    others.split(" ").map((other) => [other, standard] as const),
  ),
]);
const GREEK_NAMES = new Map(Object.entries(GREEK).map(([name, letter]) => [letter, `\\${name} `]));
const TYPED: Record<string, string> = { "<=": "≤", ">=": "≥", "!=": "≠", "+/-": "±", "\\{": "⦃", "\\}": "⦄" };

const BRACED = "\\{((?:[^{}]|\\{(?:[^{}]|\\{[^{}]*\\})*\\})*)\\}";
const TEXT = new RegExp(`\\\\(?:text(?:bf|it|rm|normal|sf|tt)?|mbox) ?${BRACED}`, "g");
const FONT = new RegExp(
  `\\\\(?:math(?:bf|rm|it|sf)|boldsymbol|bm|operatorname|underline|boxed|fbox) ?${BRACED}`,
  "g",
);
const ARGUMENT = `(?:${BRACED}|(\\w|\\\\[a-z]+))`;
const BARE_FRACTION = new RegExp(`\\\\(frac|binom) ?(?!\\{[^{}]*\\}\\{)${ARGUMENT} ?${ARGUMENT}`, "g");
const BRACKETED = "\\(((?:[^()]|\\((?:[^()]|\\([^()]*\\))*\\))*)\\)";
const TYPED_ARGUMENT = new RegExp(`(\\^|\\\\sqrt(?:\\[3\\])?) ?${BRACKETED}`, "g");
const TYPED_FUNCTION = new RegExp(
  `(?<![\\\\a-z])(?:(?:${FUNCTION_NAMES.join("|")}|sqrt)(?=[(_^{\\\\])|(?:sqrt|sin|cos|tan|ln)(?= ?[\\dx]| [a-z\\\\]\\b)|pi(?![a-z]))`,
  "g",
);
const NESTING = 3;

const SHORT_WORDS =
  /^(?:a[mnst]|b[ey]|do|go|he|i[fnst]|m[ey]|no|o[fnr]|pm|so|to|up|us|we|and|the|not|for|are|all|any|but|mod|per|odd|yes|was|has|is)$/i;

/** Whether a run of letters is a word, and not variables side by side. Alone, `xy` and `abc` are variables, but not `cat` or `BCA`. */
export function isWord(run: string, isAlone = true): boolean {
  if (run.length < 2) return false;
  if (run.length > 4 || SHORT_WORDS.test(run)) return true;
  if (/^(?:a?b?c?d?|[a-c]{2}|[k-npqr]{2}|[x-z]+|[abck][x-z]+)$/.test(run)) return false;
  return isAlone || (run.length > 3 && /[aeiou]/i.test(run));
}

function repeated(text: string, rewrite: (text: string) => string): string {
  let result = text;
  for (let depth = 0, last = ""; depth < NESTING && result !== last; depth++)
    [last, result] = [result, rewrite(result)];
  return result;
}

function withoutMarkup(source: string): string {
  // A dollar sign that nothing closes is money.
  const isMoney = source.match(/(?<!\\)\$/g)?.length === 1;
  const text = source
    .replace(/<<[^<>]*>>|\\[hv]?phantom ?\{[^{}]*\}|\\(?:hspace|(?:text)?color) ?\{[^{}]*\}/g, "")
    .replace(/(?<=[\w)])\*\*(?=[\d(]|-\d|[a-z]\b)/g, "^")
    .replace(/\*\*|__|`|\\(?:left|right)\./g, "")
    .replace(/(?<![\w)}\]^{] ?)\*(?=\S)|(?<=[^\s^{])\*(?![\w(\\ -])/g, "")
    .replace(/\\\\(?:\[\d+\w\w\])?|\\[,;:> !()[\]$%{}]|~|\$(-?\d)?/g, (sign, digit) => {
      if (sign.startsWith("\\\\")) return "⏎";
      if (sign[0] === "$") return digit ? (isMoney ? sign : digit) : "";
      return TYPED[sign] ?? (/[$%]/.test(sign) ? sign.slice(1) : /[!()[\]]/.test(sign) ? "" : " ");
    });
  return repeated(text, (each) => each.replace(TEXT, " $1 ").replace(FONT, " $1"));
}

/** Every argument in braces, so that `\frac12`, `x^10` and `sqrt(2)` read as they were meant. */
function withBraces(text: string): string {
  return repeated(text.replace(TYPED_FUNCTION, "\\$& "), (each) =>
    each
      .replace(TYPED_ARGUMENT, "$1{$2}")
      .replace(BARE_FRACTION, (_, name, a, b, c, d) => `\\${name}{${a ?? b}}{${c ?? d}}`),
  )
    .replace(/\\(\w+) +(?=[_^{])/g, "\\$1")
    .replace(/(\^|_|\\sqrt(?:\[\w\])?) ?(-?\d+(?:\.\d+)?|-?[a-zA-Z]|\\(?:pi|alpha|beta|theta)\b)/g, "$1{$2}")
    .replace(
      /\\?(?<![a-zA-Z])C(?:_\{([^{}]+)\}\^\{([^{}]+)\}|\^\{([^{}]+)\}_\{([^{}]+)\}|\((\w+), ?(\w+)\))/g,
      (_, ...parts) => {
        const [n, k] = [parts[0] ?? parts[3] ?? parts[4], parts[1] ?? parts[2] ?? parts[5]];
        return `\\binom{${n}}{${k}}`;
      },
    );
}

export function standardNotation(source: string): string {
  if (/^-?(?:\d+(?:\.\d\d?)?|\\frac\{\d+\}\{\d+\})$/.test(source)) return source;
  // A text that was escaped twice has no command with a single backslash.
  const isDoubled = /\\\\[a-z]{2}/.test(source) && !source.includes("\\begin");
  const unicode = (isDoubled ? source.replace(/\\\\(?=[a-z]{2}|[{}(),])/g, "\\") : source)
    .replace(/<su([bp])>([^<>]*)<\/su[bp]>/g, (_, place, inner) => `${place === "p" ? "^" : "_"}{${inner}}`)
    .replace(/<\/?(?:\w+_\w+|solution|result|output)>|<\|\w+\|>/gi, " ")
    .replace(/\\q?quad(?<==[^=,]{0,40}[\w}] ?\\q?quad) ?(?=[a-z](?:_\{?\d\}?)? ?=)/g, ",")
    .replace(/(?<=\d)(?:\{,\}|,\\! ?|\\[,;] ?)(?=\d{3}(?!\d))/g, "")
    .replace(/(?<=\d)\{,\}/g, ".")
    .replace(/\\(?:text|mathrm) ?\{(sin|cos|tan|ln|log)\}/g, "\\$1 ")
    .replace(/\\mathbb ?\{?R\}?/g, "ℝ")
    .replace(/(?<=[①-⑳])(?=[①-⑳])/g, ",")
    .replace(/(?<=\.\d*)\\dot ?\{?(\d)\}?(?:(\d*)\\dot ?\{?(\d)\}?)?/g, "\\overline{$1$2$3}")
    .replace(/(?:\\text\{Rs\.? ?\}|\bRs\.?) ?(?=\d)/g, "₹")
    .replace(/[¼-¾⅐-⅞]/g, " $&")
    .replace(/[⁰¹²³⁴-⁹⁻ⁿ]+/g, "^{$&}")
    .replace(/[₀-₉]+/g, "_{$&}")
    .replace(/[^\0-\x7fℝ…]+/g, (run) => run.normalize("NFKC"))
    .replace(/\s+/g, " ");
  const spelt = withoutMarkup(unicode)
    .replace(/(?<![<>])[<>]=(?!>)|(?<!\d)!=|\+\/-/g, (sign) => TYPED[sign] as string)
    .replace(/\\[a-zA-Z]+|[^\0-\x7f]/g, (sign) => STANDARD.get(sign) ?? sign)
    .replace(/(?<![α-ωά-ώ])[α-ωΓ-Ω](?![α-ωά-ώ]{2})/g, (letter) => GREEK_NAMES.get(letter) ?? letter)
    .replace(/\\[pb]?mod ?(?:\{([^{}]*)\}|(\w+))/g, " (mod $1$2)")
    .replace(/(?<=\d)\^\{ ?(st|nd|rd|th) ?\}/g, "$1")
    .replace(/\\vec ?([a-z])/g, "\\vec{$1}")
    .replace(/\( ?(or [^()]*)\) ?$/, " $1")
    .replace(/(?<![a-z])\\?(arc)?(c)?tg(?![a-z])/g, (_, arc = "", co) => `\\${arc}${co ? "cot" : "tan"} `)
    .replace(/\^ ?(?:°|\{ ?° ?\})/g, "°")
    .replace(/(?<=\d) ?x ?(?=10\^)|(?<=\d) x (?=\d)/g, "*")
    .replace(/(?<=[-+(] ?)inf(?:inity)?\b|\binf(?:inity)?(?= ?\))|^ ?infinity ?$/gi, "∞")
    .replace(/ +/g, " ");
  return withNumerals(withBraces(spelt))
    .replace(/ +/g, " ")
    .replace(/ (?=[_^!])/g, "")
    .trim();
}

/** Standard notation without what cannot change its meaning: spaces, the case of words, a first article and quotes. */
export function spellingOf(text: string): string {
  return text
    .replace(/(?<![\\\p{L}])\p{L}{2,}/gu, (word) => word.toLowerCase())
    .replace(/^[ "“‘]+|[ "”.,;:。]+$|(?<=\p{L}{2})!$/gu, "")
    .replace(/^'(.*)'$/, "$1")
    .replace(/^(?:the|an?|A) (?=\p{L}{2})/u, "")
    .replace(/(?<=\p{L}{2})-(?=\p{L}{2})|(?<=\p{L})\.|(?<=\d) ?\* ?(?=[\p{L}\\(])/gu, "")
    .replace(/(?<!\d) | (?!\d)/g, "")
    .replaceAll("∈R", "∈ℝ");
}

/** The parts of a text between the separators that stand outside all brackets. Separators lie at the odd places. */
export function splitOutside(text: string, separator: RegExp): string[] {
  if (!separator.test(text)) return [text];
  const parts: string[] = [];
  let [depth, from] = [0, 0];
  const signs = new RegExp(
    `(?<open>[([{⦃⟨]|\\\\begin)|(?<close>[)\\]}⦄⟩]|\\\\end)|${separator.source}`,
    `g${separator.flags}`,
  );
  for (const { 0: sign, index, groups } of text.matchAll(signs)) {
    if (groups?.open) depth++;
    else if (groups?.close) depth--;
    else if (depth === 0) {
      parts.push(text.slice(from, index).trim(), sign.trim());
      from = index + sign.length;
    }
  }
  return [...parts, text.slice(from).trim()];
}

export const evenOf = <Item>(parts: Item[]): Item[] => parts.filter((_, at) => at % 2 === 0);
export const oddOf = <Item>(parts: Item[]): Item[] => parts.filter((_, at) => at % 2 === 1);
