import { Excerpt } from "../excerpt.js";
import { INVISIBLE_RUN, MAYBE_INVISIBLE, stripInvisible, WIDE_BLANKS } from "../invisible.js";
import { entityAt } from "./entities.js";

const LINE_ENDINGS = "\r\v\f\x85\u2028\u2029";
const CANDIDATE = new RegExp(`[&${LINE_ENDINGS}${MAYBE_INVISIBLE}]`, "g");
const RUN = new RegExp(INVISIBLE_RUN, "uy");
const WIDE_BLANK = new RegExp(`[${WIDE_BLANKS}]`);
const LIST_HEAD = /(?:^|\s)(?:[-*+]|\w{1,3}[.)])$/;
const LONGEST_WORD = 24;

/** How many characters of a spaced script follow one another from `from`, blanks aside. */
function gluedFrom(text: string, from: number, step: 1 | -1): number {
  let count = 0;
  for (let moved = 0; moved < 4 * LONGEST_WORD && count <= LONGEST_WORD; moved++) {
    const code = text.charCodeAt(from + moved * step);
    if (!(code > 32)) break;
    if (code < 0x600) count++;
  }
  return count;
}

/** A blank inside a word does not split it. After a list's head, or gluing many words into one, it is a space. */
function standsForSpace(text: string, start: number, end: number): boolean {
  if (!WIDE_BLANK.test(text.slice(start, end))) return false;
  if (gluedFrom(text, start - 1, -1) + gluedFrom(text, end, 1) > LONGEST_WORD) return true;
  return LIST_HEAD.test(text.slice(Math.max(0, start - 5), start));
}

/** The text as it is drawn: no invisible characters, references decoded, and every line ended by `\n`. */
export function visible(text: string): Excerpt {
  const excerpt = new Excerpt(text);
  for (CANDIDATE.lastIndex = 0; CANDIDATE.test(text); ) {
    const start = CANDIDATE.lastIndex - 1;
    const first = text[start] as string;
    if (first === "&") {
      const entity = entityAt(text, start);
      if (!entity) continue;
      const shown = stripInvisible(entity.character);
      // A replacement is one code unit, so what lies beyond the BMP is shown as its kind: letter or symbol.
      excerpt.cut(start, entity.end, shown.length < 2 ? shown : /\p{L}/u.test(shown) ? "x" : "●");
    } else if (LINE_ENDINGS.includes(first)) {
      excerpt.cut(start, start + 1, first === "\r" && text[start + 1] === "\n" ? "" : "\n");
    } else {
      RUN.lastIndex = start;
      if (!RUN.test(text)) continue;
      CANDIDATE.lastIndex = RUN.lastIndex;
      excerpt.cut(start, RUN.lastIndex, standsForSpace(text, start, RUN.lastIndex) ? " " : "");
    }
  }
  return excerpt;
}
