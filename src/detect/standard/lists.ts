import { Excerpt } from "../excerpt.js";
import { Findings } from "../findings.js";
import type { Detection } from "../types.js";
import { scanBlocks } from "./blocks.js";
import { readingOf } from "./fences.js";
import { findHtmlItems, findInlineNumbers } from "./inline-lists.js";
import { findLookAlikes } from "./look-alikes.js";
import { visible } from "./visible.js";

const ROW_OR_BREAK = /^ {0,3}\|.*|<br ?\/?>/gim;

/** Turns each `<br>` outside a table into a line ending of the same length. */
function withBreaks(text: string): string {
  return text.replace(ROW_OR_BREAK, (match) => (match.startsWith("<") ? "\n".padEnd(match.length) : match));
}

export function standardLists(text: string): Detection {
  const findings = new Findings();
  // What CommonMark settles, as a list or as code, is cut from the text that is searched for look-alikes.
  const rest = new Excerpt(text);
  for (const block of scanBlocks(text)) {
    if (block.type === "item") {
      if (!block.listed) continue;
      findings.add(/[.)]/.test(String.fromCharCode(block.marker)) ? "numbered" : "bullet", block.start, block.end);
      rest.cut(block.start, block.end);
    } else if (readingOf(text, block) === "prose") {
      rest.cut(block.start, block.bodyStart);
      rest.cut(block.bodyEnd, block.end);
    } else rest.cut(block.start, block.end);
  }

  const seen = visible(rest.text());
  findings.excerpts = [seen, rest];
  const prose = seen.text();
  const hasTags = prose.includes("<");
  findLookAlikes(hasTags ? withBreaks(prose) : prose, findings);
  findInlineNumbers(prose, findings);
  if (hasTags) findHtmlItems(prose, findings);
  return findings.detection();
}
