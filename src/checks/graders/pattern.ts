import { createRequire } from "node:module";
import type { RE2JS } from "re2js";

/** Whether `\w` and `\b` know the letters of every script, as Python's do, or only ASCII, as JSON Schema's do. */
export type WordSet = "unicode" | "ascii";

const WORD = "\\p{L}\\p{M}\\p{N}_";
const NOT_WORD = "\\p{Pd}\\p{Ps}\\p{Pe}\\p{Pi}\\p{Pf}\\p{Po}\\p{S}\\p{Z}\\p{C}";
const IN_WORD = `[${WORD}]`;
const SPACE = "\\t-\\r \\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff";
const WIDE_WORD_CHARACTER = /[^\0-\x7f](?<=[\p{L}\p{M}\p{N}])/u;
const RARE_LINE_END = /[\r\u2028\u2029]/;
const LEADING_FLAGS = /^\(\?([imsu]+)\)/;
/** An escape, a group's opening, a repeat in braces, or any other character. */
const TOKEN =
  /\\(?:[pP]\{[^}]*\}|u\{\w+\}|ud[89ab]\w\w\\ud[c-f]\w\w|u\w{4}|k<\w+>|.)|\(\?(?:P=\w+\)|P?<\w+>)|\{(?:\d+,?\d*|,\d+)\}|./gisu;

const UNICODE_WORDS: Record<string, string> = {
  "\\w": IN_WORD,
  "\\W": `[^${WORD}]`,
};
const UNICODE_BOUNDARIES: Record<string, string> = {
  "\\b": `(?:(?<=${IN_WORD})(?!${IN_WORD})|(?<!${IN_WORD})(?=${IN_WORD}))`,
  "\\B": `(?:(?<=${IN_WORD})(?=${IN_WORD})|(?<!${IN_WORD})(?!${IN_WORD}))`,
};
const [START, END] = ["(?<![^])", "(?![^])"];

/** One token as JavaScript spells it and as RE2 does. RE2's is absent where it would mean something else. */
type Spelling = [native: string, linear: string | undefined];
const same = (source: string): Spelling => [source, source];

function escapeOf(token: string, inClass: boolean, words: WordSet): Spelling {
  const letter = token.charAt(1);
  if (words === "unicode" && (letter === "w" || letter === "W")) {
    if (!inClass) return same(UNICODE_WORDS[token] as string);
    // A class cannot hold a negated one, so this names the other categories.
    return same(letter === "w" ? WORD : NOT_WORD);
  }
  if (letter === "s") return [token, inClass ? SPACE : `[${SPACE}]`];
  if (letter === "S") return [token, inClass ? undefined : `[^${SPACE}]`];
  if (letter === "u") {
    const code = token.startsWith("\\u{")
      ? token.slice(3, -1)
      : String.fromCharCode(...token.split("\\u").flatMap((hex) => (hex ? Number.parseInt(hex, 16) : [])))
          .codePointAt(0)
          ?.toString(16);
    return [token, `\\x{${code}}`];
  }
  if (letter === "p" || letter === "P") return propertyOf(token);
  if (/[1-9k]/.test(letter)) return [token, undefined];
  if (/[A-Za-z\d]/.test(letter)) return same(token);
  // Python lets any sign be escaped, and JavaScript only a few.
  const hex = token.codePointAt(1)?.toString(16);
  return [`\\u{${hex}}`, `\\x{${hex}}`];
}

function propertyOf(token: string): Spelling {
  const sign = token.slice(0, 2);
  const name = token.slice(3, -1).replace(/^(?:Script|sc)=/, "");
  try {
    return [new RegExp(`${sign}{Script=${name}}`, "u").source, `${sign}{${name}}`];
  } catch {
    return [token, /^[A-Z][a-z]?$/.test(name) ? token : undefined];
  }
}

function outsideClass(token: string, words: WordSet): Spelling {
  if (token === "\\A") return [START, token];
  if (token === "\\Z" || token === "\\z") return [END, "\\z"];
  if (words === "unicode" && UNICODE_BOUNDARIES[token]) return [UNICODE_BOUNDARIES[token], token];
  if (token.startsWith("\\")) return escapeOf(token, false, words);
  if (token.startsWith("(?P=")) return [`\\k<${token.slice(4, -1)}>`, undefined];
  if (/^\(\?P?</.test(token)) return [token.replace("(?P", "(?"), "(?:"];
  if (token.startsWith("{,")) return same(`{0${token.slice(1)}`);
  return same("{}]".includes(token) ? `\\${token}` : token);
}

function spellingsOf(source: string, words: WordSet): Spelling[] {
  let inClass = false;
  return Array.from(source.matchAll(TOKEN), ([token]): Spelling => {
    if (!inClass) {
      inClass = token === "[";
      return outsideClass(token, words);
    }
    inClass = token !== "]";
    return token.startsWith("\\") ? escapeOf(token, true, words) : same(token === "[" ? "\\[" : token);
  });
}

/** Backtracking is linear too in a pattern that has no repeat and at most this many ways through. */
const FEW_PATHS = 64;

/** No fewer than the ways in which a pattern can be tried at one place. */
function pathsIn(spellings: readonly Spelling[]): number {
  const branches = [1];
  let [paths, inClass, previous] = [1, false, ""];
  for (const [token] of spellings) {
    if (inClass || token === "[") inClass = token !== "]";
    else if (/^[*+{]/.test(token)) return Number.POSITIVE_INFINITY;
    else if (token === "(" || /^\(\?<\w/.test(token)) branches.push(1);
    else if (token === "|") branches.push((branches.pop() ?? 1) + 1);
    else if (token === ")") paths *= branches.pop() ?? 1;
    else if (token === "?" && previous !== "(") paths *= 2;
    previous = token;
  }
  return paths * (branches.pop() ?? 1);
}

function compileLinear(spellings: readonly Spelling[], flags: string): RE2JS | undefined {
  if (spellings.some(([, linear]) => linear === undefined)) return undefined;
  const source = spellings.map(([, linear]) => linear).join("");
  // To RE2, a bracket that comes first in a class does not close it.
  if (/\[\^?\]/.test(source)) return undefined;
  const re2: typeof import("re2js") = createRequire(import.meta.url)("re2js");
  try {
    return re2.RE2JS.compile(flags ? `(?${flags})${source}` : source);
  } catch {
    // Look-around, or a repeat of over 1,000.
    return undefined;
  }
}

/**
 * A JavaScript regular expression that may use Python's spellings. It runs in RE2, in linear time, wherever
 * that finds the same matches. Elsewhere it backtracks, and the caller must set a time limit.
 */
export class Pattern {
  readonly #native: RegExp;
  readonly #linear: RE2JS | undefined;
  readonly #isSimple: boolean;
  readonly #hasBoundary: boolean;
  readonly #readsLines: boolean;

  /** Throws a SyntaxError that says what is wrong. */
  constructor(source: string, flags: string, words: WordSet) {
    const leading = LEADING_FLAGS.exec(source)?.[1] ?? "";
    const modes = [..."ims"].filter((flag) => (flags + leading).includes(flag)).join("");
    const spellings = spellingsOf(source.replace(LEADING_FLAGS, ""), words);
    try {
      this.#native = new RegExp(spellings.map(([native]) => native).join(""), `gu${modes}`);
    } catch (cause) {
      // The engine's message quotes the translation, which the user never wrote.
      throw new SyntaxError((cause as Error).message.split(": ").at(-1)?.toLowerCase(), { cause });
    }
    this.#isSimple = pathsIn(spellings) <= FEW_PATHS;
    this.#linear = compileLinear(spellings, modes);
    const has = (...tokens: string[]) => spellings.some(([, linear = ""]) => tokens.includes(linear));
    this.#hasBoundary = words === "unicode" && has("\\b", "\\B");
    this.#readsLines = (!modes.includes("s") && has(".")) || (modes.includes("m") && has("^", "$"));
  }

  isLinearOn(text: string): boolean {
    return this.#isSimple || this.#suitsRe2(text);
  }

  /** RE2's word boundaries know only ASCII, and its lines end only at `\n`. */
  #suitsRe2(text: string): boolean {
    if (!this.#linear || (this.#readsLines && RARE_LINE_END.test(text))) return false;
    return !(this.#hasBoundary && WIDE_WORD_CHARACTER.test(text));
  }

  test(text: string): boolean {
    return this.#linear && this.#suitsRe2(text) ? this.#linear.test(text) : text.search(this.#native) >= 0;
  }

  /** The first matches. Each may cost a pass over the whole text, so there is a limit. */
  find(text: string, most: number): [start: number, end: number][] {
    const found: [number, number][] = [];
    if (this.#linear && this.#suitsRe2(text)) {
      const matcher = this.#linear.matcher(text);
      while (found.length < most && matcher.find()) found.push([matcher.start(), matcher.end()]);
      return found;
    }
    for (const { 0: match, index } of text.matchAll(this.#native))
      if (found.push([index, index + match.length]) === most) break;
    return found;
  }

  /** Ajv tells patterns apart by this. */
  toString(): string {
    return String(this.#native);
  }
}
