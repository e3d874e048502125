import { SECTION_LABELS } from "../section-labels.js";

const MAYBE_LABEL = new RegExp(`(?:^|\\n)(?:[^\\w\\n]|_){0,16}(?:${SECTION_LABELS})(?![ ]?[a-z])`, "gi");
const LABEL = new RegExp(`^[\\s>]*(#{1,6}\\s+)?([*_\`]*)(${SECTION_LABELS})[*_\`]* ?([:：]?)[*_\`]*[\\s#]*(.?)`, "i");

/** Visits each line that is a section label: alone with its colon, as a heading, or in bold. */
export function eachSectionLabel(text: string, visit: (start: number, end: number) => void): void {
  // A bold label with text after it counts once a word: `**Output:** 3` under every example is no outline.
  const runIn = new Set<string>();
  for (MAYBE_LABEL.lastIndex = 0; MAYBE_LABEL.test(text); ) {
    const start = text.lastIndexOf("\n", MAYBE_LABEL.lastIndex - 1) + 1;
    const lineEnd = text.indexOf("\n", start);
    const end = lineEnd < 0 ? text.length : lineEnd;
    const match = LABEL.exec(text.slice(start, Math.min(end, start + 80)));
    if (!match) continue;
    const [whole, heading, emphasis = "", word = "", colon, next] = match;
    const isBold = /\*\*|__/.test(emphasis);
    const isUnderlined = /^\n[=-]{3}/.test(text.slice(end, end + 4));
    if (next) {
      if (!colon || !(isBold || heading) || runIn.has(word)) continue;
      runIn.add(word);
    } else if (!colon && !heading && !isBold && !isUnderlined) continue;
    visit(start, start + whole.slice(0, next ? -1 : undefined).trimEnd().length);
  }
}
