import { Excerpt } from "../excerpt.js";

/** Python's white space, as the inside of a character class. */
export const SPACE = "\\t-\\r\\x1c-\\x20\\x85\\xa0\\u1680\\u2000-\\u200a\\u2028\\u2029\\u202f\\u205f\\u3000";
const WIDE_SPACE = new RegExp(`[${SPACE}]`);

export function isSpace(code: number): boolean {
  if (code <= 0x20) return code >= 0x1c || (code >= 9 && code <= 13);
  if (code < 0x1680) return code === 0x85 || code === 0xa0;
  return code <= 0x3000 && WIDE_SPACE.test(String.fromCharCode(code));
}

/** Visits each line that is not blank, trimmed. */
export function eachLine(text: string, visit: (start: number, end: number) => void): void {
  for (let start = 0, length = text.length; start < length; start++) {
    if (isSpace(text.charCodeAt(start))) continue;
    let lineEnd = text.indexOf("\n", start);
    if (lineEnd < 0) lineEnd = text.length;
    let end = lineEnd;
    while (isSpace(text.charCodeAt(end - 1))) end--;
    visit(start, end);
    start = lineEnd;
  }
}

export function withoutFences(text: string): Excerpt {
  const excerpt = new Excerpt(text);
  for (let open = text.indexOf("```"); open >= 0; ) {
    const close = text.indexOf("```", open + 3);
    if (close < 0) break;
    excerpt.cut(open, close + 3);
    open = text.indexOf("```", close + 3);
  }
  return excerpt;
}
