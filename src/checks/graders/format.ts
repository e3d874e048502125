import { z } from "zod";
import { type ParsedText, readText } from "../../detect/detectors.js";
import { Findings } from "../../detect/findings.js";
import { defineCheck } from "../../reward/check-type.js";
import { inEveryTurn } from "./every-turn.js";
import { proseView, View } from "./view.js";

const KINDS = ["headings", "tables", "bold", "emoji", "code"] as const;
type Kind = (typeof KINDS)[number];

const options = {
  forbid: z
    .array(z.enum(KINDS))
    .min(1)
    .default([...KINDS])
    .describe("The kinds of formatting that earn 0."),
};

const HTML_HEADING = /<h[1-6](?:\s[^<>]{0,300})?>/gi;
/** A short line that is all bold, is no sentence, and has text under it. */
const BOLD_TITLE =
  /^ {0,3}(?:\*\*\*?|__|<b>|<strong>)(?=[^\s*_])[^\n*<]{1,80}(?<![\s*.!。！])(?:\*\*\*?|__|<\/b>|<\/strong>):?(?=[ \t]{0,8}\n\s{0,80}\S)/gim;

const TABLE_MARKUP = /<(?:table|tr)(?:\s[^<>]{0,300})?>|\\begin\{tabular\}/gi;
const BARS = /[|│┃║｜]/;
const GRID_RULE = /^(?:\+[-=]+\+[-=+]+\+|[┌├└╔╠╚┏┣┗╭╰][─═━]+[┬┼┴╦╬╩┳╋┻].*)$/;

const BOLD_MARKUP =
  /<(?:b|strong)(?:\s[^<>]{0,300})?>|<[a-z]\w{0,20}\s[^<>]{0,300}?font-weight ?: ?(?:bold|[6-9]00)|\\textbf\{/gi;
// Unicode's bold alphabets and digits. A single one is a vector's name.
const BOLD_LETTERS =
  /[\u{1d400}-\u{1d433}\u{1d468}-\u{1d49b}\u{1d4d0}-\u{1d503}\u{1d56c}-\u{1d59f}\u{1d5d4}-\u{1d607}\u{1d63c}-\u{1d66f}\u{1d7ce}-\u{1d7d7}\u{1d7ec}-\u{1d7f5}]{2,200}/gu;
const BOLD_SIGNS = /\\.|\*{2,}|_{2,}|\n[ \t]*(?=\n)/g;
const POWER = /^[\w)]\*\*[\d(]/;

const CODE_MARKUP = /<(?:pre|code|tt|kbd|samp)(?:\s[^<>]{0,300})?>|\\texttt\{/gi;
const MONOSPACE_LETTERS = /[\u{1d670}-\u{1d6a3}]{2,200}/gu;

/** Signs that are emoji only when the selector U+FE0F follows them. */
const TEXT_SIGNS = "\\0-\\xff‼⁉™ℹ↔-↪Ⓜ▪▫▶◀◻◼♀♂♟♠♣♥♦⤴⤵〰〽";
const PICTURE = `(?:\\p{Emoji_Presentation}|\\p{Emoji}(?:\\ufe0f\\u20e3?|\\u20e3)|(?![${TEXT_SIGNS}])\\p{Emoji}|[\\u{1fa70}-\\u{1faff}])`;
const EMOJI = new RegExp(`${PICTURE}(?:\\u200d?${PICTURE}){0,20}`, "gu");
const ONE_EMOJI = new RegExp(PICTURE, "u");
const SHORTCODE = /(?<!\S):(?:[a-z][a-z\d_]{2,30}|\+1):(?![\w:])/g;
const REFERENCE = /&#(?:\d{1,7}|x[\da-f]{1,6});/gi;

/** The search of one answer. Markup counts only in prose, which is parsed again for what a prose fence holds. */
class FormatSearch implements Record<Kind, () => void> {
  readonly findings = new Findings();
  readonly #parsed: ParsedText;
  readonly #answer: View;
  readonly #prose: View;
  readonly #parsedProse: ParsedText;

  constructor(parsed: ParsedText) {
    this.#parsed = parsed;
    this.#answer = new View(parsed.text);
    this.#prose = proseView(parsed).visible();
    this.#parsedProse = this.#prose.text === parsed.text ? parsed : readText(this.#prose.text);
  }

  headings(): void {
    const lines = new Set<number>();
    for (const { kind, start, end } of this.#parsedProse.blocks) {
      if (kind !== "heading") continue;
      lines.add(start);
      this.#add("headings", this.#prose, start, end);
    }
    this.#match("headings", this.#prose, HTML_HEADING);
    this.#match("headings", this.#prose, BOLD_TITLE, ({ index }) => !lines.has(index));
  }

  tables(): void {
    const tables = this.#parsedProse.blocks.filter(({ kind }) => kind === "table");
    for (const { start, end } of tables) this.#add("tables", this.#prose, start, end);
    this.#match("tables", this.#prose, TABLE_MARKUP);
    if (tables.length > 0 || this.#drawnTables(this.#prose, 0, this.#prose.text.length)) return;
    // A table that is drawn with bars usually stands in a fence that names no language.
    for (const block of this.#parsed.blocks)
      if ("info" in block && block.info === "")
        this.#drawnTables(this.#answer, block.bodyStart, block.bodyEnd);
  }

  bold(): void {
    const { text } = this.#prose;
    const open = new Map<string, number>();
    for (const { 0: run, index } of text.matchAll(BOLD_SIGNS)) {
      const sign = run.charAt(0);
      if (sign === "\n") open.clear();
      if (sign === "\n" || sign === "\\") continue;
      const end = index + run.length;
      const [before, after] = [text[index - 1] ?? " ", text[end] ?? " "];
      // Underscores inside a word are its own, a long row of them that wraps no word is a blank to fill in, and `x**2` is a power.
      const isUnderscore = sign === "_";
      const start = open.get(sign);
      const mayBeMarkup = start === undefined ? /\p{L}/u.test(after) : /\S/.test(before);
      if (isUnderscore && run.length > 3 && !mayBeMarkup) continue;
      if (start !== undefined && /\S/.test(before) && !(isUnderscore && /\w/.test(after))) {
        const arePowers = [start, index].every((at) => POWER.test(text.slice(Math.max(at - 1, 0), at + 3)));
        if (!arePowers) this.#add("bold", this.#prose, start, end);
        open.delete(sign);
      } else if (/\S/.test(after) && !(isUnderscore && /\w/.test(before))) open.set(sign, index);
    }
    this.#match("bold", this.#prose, BOLD_MARKUP);
    this.#match("bold", this.#answer, BOLD_LETTERS);
  }

  /** An emoji is drawn as one in code too. */
  emoji(): void {
    this.#match("emoji", this.#answer, EMOJI);
    this.#match("emoji", this.#prose, SHORTCODE);
    this.#match("emoji", proseView(this.#parsed), REFERENCE, ([reference]) => {
      const code = Number(`0${reference.slice(2, -1)}`);
      return code <= 0x10ffff && ONE_EMOJI.test(String.fromCodePoint(code));
    });
  }

  code(): void {
    for (const { start, end } of this.#parsed.code()) this.#add("code", this.#answer, start, end);
    this.#match("code", this.#prose, CODE_MARKUP);
    this.#match("code", this.#answer, MONOSPACE_LETTERS);
  }

  /** Finds grids, and rows in which bars part as many cells as in the row above, without Markdown's rule. */
  #drawnTables(view: View, from: number, to: number): boolean {
    let found = false;
    let above = { start: from, cells: 0 };
    for (const { 0: line, index } of view.text.slice(from, to).matchAll(/^.*$/gm)) {
      const row = line.trim();
      const parts = row.split(BARS);
      const isFramed = parts[0] === "" && parts.at(-1) === "";
      const inner = isFramed ? parts.slice(1, -1) : parts;
      // Without a frame, bars must stand between spaces, which those of |x| and a || b do not.
      const isRow = isFramed
        ? inner.length > 1 && inner.some((cell) => /[\p{L}\p{N}]/u.test(cell))
        : inner.length > 2 && row.split(" | ").length === inner.length;
      const start = from + index;
      const cells = isRow ? inner.length : 0;
      if (GRID_RULE.test(row) || (cells > 0 && cells === above.cells)) {
        this.#add("tables", view, found || cells === 0 ? start : above.start, start + line.length);
        found = true;
      }
      above = { start, cells };
    }
    return found;
  }

  #match(kind: Kind, view: View, pattern: RegExp, counts = (_: RegExpExecArray) => true): void {
    for (const match of view.text.matchAll(pattern))
      if (counts(match)) this.#add(kind, view, match.index, match.index + match[0].length);
  }

  #add(kind: Kind, view: View, start: number, end: number): void {
    this.findings.excerpts = view.excerpts;
    this.findings.add(kind, start, end);
  }
}

export const formatCheck = defineCheck({
  type: "format",
  description: "Whether the response is free of headings, tables, bold, emoji or code.",
  options,
  score(subject, { forbid, weight = 1 }) {
    // Under a negative weight the formatting is wanted, and only the answer can supply it.
    const found = inEveryTurn(subject, { turns: weight < 0 ? "last" : "all" }, (parsed) => {
      const search = new FormatSearch(parsed);
      for (const kind of new Set(forbid)) search[kind]();
      return search.findings.detection();
    });
    if (!found.found) return { score: 1, ...found };
    return { score: 0, ...found, reason: `the answer has ${found.kinds?.join(", ")}` };
  },
  display: ({ name }) => ({ finds: `${name} forbidden format` }),
});
