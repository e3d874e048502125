const BLOCKS =
  "address|article|aside|base|basefont|blockquote|body|caption|center|col|colgroup|dd|details|dialog|dir|div|dl|dt|" +
  "fieldset|figcaption|figure|footer|form|frame|frameset|h[1-6]|head|header|hr|html|iframe|legend|li|link|main|menu|" +
  "menuitem|nav|noframes|ol|optgroup|option|p|param|search|section|summary|table|tbody|td|tfoot|th|thead|title|tr|track|ul";
const RAW = "script|pre|style|textarea";
const INLINE =
  "a|abbr|audio|b|br|button|canvas|cite|code|del|em|font|i|img|input|ins|kbd|label|mark|meta|q|s|select|small|" +
  "source|span|strong|sub|sup|svg|template|u|var|video|wbr";

/** HTML's elements, as an alternation for patterns. */
export const HTML_ELEMENTS = `${BLOCKS}|${RAW}|${INLINE}`;

/** How an HTML block ends: on a line that matches, or at a blank one. */
export type HtmlEnd = RegExp | "blank";

const STARTS: readonly (readonly [RegExp, HtmlEnd])[] = [
  [new RegExp(`^<(?:${RAW})(?:\\s|>|$)`, "i"), new RegExp(`</(?:${RAW})>`, "i")],
  [/^<!--/, /-->/],
  [/^<\?/, /\?>/],
  [/^<![A-Za-z]/, />/],
  [/^<!\[CDATA\[/, /\]\]>/],
  [new RegExp(`^</?(?:${BLOCKS})(?:\\s|/?>|$)`, "i"), "blank"],
];
const ATTRIBUTE = `\\s+[A-Za-z_:][\\w:.-]*(?:\\s*=\\s*(?:[^"'=<>\`\\0- ]+|'[^']*'|"[^"]*"))?`;
const LONE_TAG = new RegExp(
  `^<(?:[A-Za-z][A-Za-z\\d-]*(?:${ATTRIBUTE}){0,64}\\s*/?|/[A-Za-z][A-Za-z\\d-]*\\s*)>\\s*$`,
);

/** How the CommonMark HTML block that `line` starts will end, if it starts one. */
export function htmlBlockEnd(line: string, inParagraph: boolean): HtmlEnd | undefined {
  for (const [start, end] of STARTS) if (start.test(line)) return end;
  return !inParagraph && LONE_TAG.test(line) ? "blank" : undefined;
}
