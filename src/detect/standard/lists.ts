import { Excerpt } from "../excerpt.js";
import { Findings } from "../findings.js";
import { flat } from "../flat.js";
import type { Detection } from "../types.js";
import { scanBlocks } from "./blocks.js";
import { readingOf } from "./fences.js";
import { findHtmlItems, findInlineBullets, findInlineNumbers } from "./inline-lists.js";
import { findLookAlikes } from "./look-alikes.js";
import { quicklyVisible } from "./visible.js";

const ROW_OR_BREAK = /^ {0,3}\|.*|<br ?\/?>/gim;

/** Turns each `<br>` outside a table into a line ending of the same length. */
function withBreaks(text: string): string {
  return text.replace(ROW_OR_BREAK, (match) => (match.startsWith("<") ? "\n".padEnd(match.length) : match));
}

export function standardLists(text: string): Detection {
  const findings = new Findings();
  const blocks = scanBlocks(text);
  let isRendered = false;
  for (const block of blocks) {
    if (block.type !== "item" || !block.listed) continue;
    findings.add(
      block.marker === "." || block.marker === ")" ? "numbered" : "bullet",
      block.start,
      block.end,
    );
    isRendered = true;
  }
  // One list settles the reward, and the search for look-alikes is the costly part.
  if (isRendered) return findings.detection();

  const rest = new Excerpt(text);
  for (const block of blocks) {
    if (block.type === "item") continue;
    if (readingOf(text, block) === "prose") {
      rest.cut(block.start, block.bodyStart);
      rest.cut(block.bodyEnd, block.end);
    } else rest.cut(block.start, block.end);
  }
  const seen = quicklyVisible(rest.text());
  findings.excerpts = [seen, rest];
  const prose = flat(seen.text());
  findLookAlikes(prose.includes("<b") || prose.includes("<B") ? withBreaks(prose) : prose, findings);
  findInlineNumbers(prose, findings);
  findInlineBullets(prose, findings);
  if (prose.includes("<l") || prose.includes("<L")) findHtmlItems(prose, findings);
  return findings.detection();
}
