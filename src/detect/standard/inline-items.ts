import { eachMatch } from "../each-match.js";
import type { Findings } from "../findings.js";
import { inlineCode, type Ranges, rangeAt } from "./inline-code.js";

const BULLETS = /[•●▪◦‣]/g;
const LIST_ITEM = /<li(?:\s[^<>]*)?>/iy;

/** Finds bullets that run on in one line: three, or two if the first opens it. `text` ends with a newline. */
export function findInlineBullets(text: string, findings: Findings): void {
  for (BULLETS.lastIndex = 0; BULLETS.test(text); ) {
    const first = BULLETS.lastIndex - 1;
    const end = text.indexOf("\n", first);
    const before = text.slice(text.lastIndexOf("\n", first) + 1, first).trim();
    const items = text.slice(first + 1, end).split(text.charAt(first), 100);
    const count = items.filter((item) => /^ ?[^\s`]/.test(item)).length;
    if (!before.startsWith("|") && count >= (before === "" ? 2 : 3)) findings.add("inline", first, end);
    BULLETS.lastIndex = end;
  }
}

export function findHtmlItems(text: string, findings: Findings): void {
  let code: Ranges | undefined;
  eachMatch(text, "<", LIST_ITEM, ({ 0: tag, index }) => {
    code ??= inlineCode(text);
    if (rangeAt(code, index) < 0) findings.add("html", index, index + tag.length);
  });
  findings.dropLone("html");
}
