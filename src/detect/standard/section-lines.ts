import { SECTION_LABELS } from "../section-labels.js";
import type { Visit } from "./candidate.js";

const MAYBE_LABEL = new RegExp(
  `[ \\t\\xa0\\u2000-\\u200a\\u3000>#*_\`]*(?:${SECTION_LABELS})(?! ?[a-z])`,
  "iy",
);
const LABEL = new RegExp(
  `^[\\s>]*(#{1,6}\\s+)?([*_\`]*)(${SECTION_LABELS})[*_\`]* ?([:：]?)[*_\`]*[\\s#]*(.?)`,
  "i",
);

/** Visits each line that is a section label: alone with its colon, as a heading, or in bold. */
export function eachSectionLabel(text: string, visit: Visit): void {
  // A bold label with text after it counts once a word: `**Output:** 3` under every example is no outline.
  const runIn: string[] = [];
  for (let lineStart = 0, end = 0, length = text.length; lineStart < length; lineStart = end + 1) {
    end = text.charCodeAt(lineStart) === 10 ? lineStart : text.indexOf("\n", lineStart);
    if (end < 0) end = length;
    MAYBE_LABEL.lastIndex = lineStart;
    const isLongProse =
      end - lineStart > 24 &&
      text.charCodeAt(lineStart) > 64 &&
      text.charCodeAt(lineStart) < 91 &&
      text.charCodeAt(end - 1) > 32;
    if (end - lineStart < 5 || isLongProse || !MAYBE_LABEL.test(text)) continue;
    const line = text.slice(lineStart, end).trimStart();
    const start = end - line.length;
    const match = LABEL.exec(line.slice(0, 80));
    if (!match) continue;
    const [whole, heading, emphasis = "", word = "", colon, next] = match;
    const isBold = /\*\*|__/.test(emphasis);
    const isUnderlined = /^\n[=-]{3}/.test(text.slice(end, end + 4));
    if (next) {
      if (!colon || !(isBold || heading) || runIn.includes(word.toLowerCase())) continue;
      runIn.push(word.toLowerCase());
    } else if (!colon && !heading && !isBold && !isUnderlined) continue;
    visit("label", start, start + whole.slice(0, next ? -1 : undefined).trimEnd().length, word);
  }
}
