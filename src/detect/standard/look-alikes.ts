import type { Findings } from "../findings.js";
import { Grouper } from "./grouper.js";
import type { Head } from "./head.js";
import { readHead } from "./read-head.js";

/** Finds the lines that read as a list though CommonMark does not render one. `text` ends with a newline. */
export function findLookAlikes(text: string, findings: Findings): void {
  let grouper: Grouper | undefined;
  let row = 0;
  let previousEnd = 0;
  let breaks = 0;
  for (let start = 0, length = text.length; start < length; start++) {
    const code = text.charCodeAt(start);
    if (code === 10) breaks++;
    // Spaces of any width and the markers of quotes are indentation.
    if (code <= 32 || code === 62 || code === 0x3000 || code === 0xa0 || (code >= 0x2000 && code <= 0x200a))
      continue;
    const lineEnd = text.indexOf("\n", start);
    let end = lineEnd;
    while (text.charCodeAt(end - 1) <= 32) end--;
    row++;
    const head = readHead(text, start, end);
    const isTight = breaks === 0;
    if (head && (head.family !== "label" || opensWithLabel(head, isTight || text[lineEnd + 1] !== "\n"))) {
      const isSentence = /[.!?…。！？—–,:"»”]/.test(text.charAt(end - 1));
      const { family, sign, content } = head;
      grouper ??= new Grouper(findings);
      grouper.add({
        family,
        sign,
        content,
        start,
        end,
        row,
        isTight,
        after: text.charAt(previousEnd - 1),
        isSentence,
        reported: false,
      });
    }
    previousEnd = end;
    start = lineEnd;
    breaks = 0;
  }
  grouper?.endRun();
}

/** Bold words are a label if punctuation sets them off, or if lines like theirs stand tight together. */
function opensWithLabel({ sign, content }: Head, hasNeighbour: boolean): boolean {
  if (/[:：]\s*$/.test(sign) || /^[:：–—-]/.test(content)) return true;
  return content !== "" && (hasNeighbour || /[.?]$/.test(sign));
}
