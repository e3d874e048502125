import { digitValue } from "../digits.js";
import { COUNTING_WORDS, countedHead } from "./counted-heads.js";
import { type Head, SUBSTANCE } from "./head.js";
import { ENCLOSED, symbolHead } from "./symbol-heads.js";

/** Enough for any head and the first words after it. */
const HEAD_LENGTH = 100;

// A line that opens with an ordinary word, a table's bar or math has no head. Most lines are such.
const ORDINARY_WORD = `[a-zа-я]{2}(?!\\w{0,8}[*_\\\\\\0-\\x08\\x0e-\\x1f\\x7f-\\x9f])|[ai][ '][a-z]|[ぁ-ヺ]|(?![一二三四五六七八九十第壹贰叁])[一-鿿]`;
const PROSE = new RegExp(
  `(?:#{1,6} (?:\\*\\*)?)?(?!${COUNTING_WORDS})(?:${ORDINARY_WORD}|[|"“「{}]|\\\\[[\\]]|\\$[^\\\\])`,
  "iy",
);

const WRAPPERS = /^(?:[\s>]|#{1,6}\s|<\/?(?:p|div|h\d|span|center)>){1,40}/;
const LABEL =
  /^(?:\*\*\*?|__|<b>|<strong>)([^*_<]{1,80})(?:\*?\*\*|__|<\/b>|<\/strong>)|^([𝐀-𝟿][𝐀-𝟿 ]{0,40})/u;
const TEX_BULLET = /^(?:\$|\\\()\\(?:bullet|cdot|circ|star|diamond|checkmark)(?:\$|\\\))|^\\item\b/;
// Emphasis, escapes, and whatever is a control character or an accent.
const DECORATION =
  /\*\*+|__+|~~|`|<\/?(?:b|strong|i|em|u)>|\\(?=[^\w\s([])|[^\t-\r -~\xa0-\u02ff\u0370-\uffff]/g;
const UNADORNED = /^[\w .,:;()'"+=/-]{8}(?<!_.*)/;
// What NFKC would change, and the digits of other scripts.
const LOOK_ALIKE = /[^ -~\u3001-\u30ff\u4e00-\u9fff]/;

/** Undoes escapes, emphasis and look-alike forms of digits and punctuation. */
function undecorated(line: string): string {
  if (UNADORNED.test(line)) return line;
  const bare = (
    /^[$\\]/.test(line) ? line.replace(TEX_BULLET, "•").replace(/^\\(\(\w{1,3}\\\) )/, "$1") : line
  )
    .replace(DECORATION, "")
    .replace(/^([*_])([^\s*_][^*_]{0,40})\1/, "$2")
    .trimStart();
  const front = bare.slice(0, 12);
  if (!LOOK_ALIKE.test(front) || ENCLOSED.test(bare)) return bare;
  const folded = front.replace(/([０-９])．(?![０-９])/, "$1. ").normalize("NFKC");
  return folded.replace(/(?![0-9])\p{Nd}/gu, (digit) => String(digitValue(digit))) + bare.slice(12);
}

/** The head of the line at `start..end`, which is trimmed. */
export function readHead(text: string, start: number, end: number): Head | undefined {
  PROSE.lastIndex = start;
  if (PROSE.test(text)) return undefined;
  const cut = Math.min(end, start + HEAD_LENGTH);
  const sample = text.slice(start, cut);
  // Padding after a head must not push its content out of sight.
  const raw =
    cut < end && !/\p{L}/u.test(sample) && SUBSTANCE.test(text.slice(cut, end)) ? `${sample} x` : sample;
  const line = raw.replace(WRAPPERS, "");
  const isHeading = raw.startsWith("#") && line.length < raw.length;
  const label = LABEL.exec(line);
  const plain = undecorated(line);
  // A star whose partner comes later in the line is emphasis.
  if (plain[0] === "*" && plain[1] !== " " && text.slice(cut, end).includes("*")) return undefined;
  const symbol = line.startsWith("`-") && plain[1] !== " " ? undefined : symbolHead(plain);
  if (symbol) {
    // In a heading an emoji is an ornament, though a number may follow it.
    return isHeading && symbol.family === "emoji" ? countedHead(undecorated(symbol.content), true) : symbol;
  }
  const counted = countedHead(plain, isHeading || (label !== null && !/\p{L}/u.test(label[1] ?? "")));
  if (counted || !label || isHeading) return counted;
  return { family: "label", sign: label[1] ?? label[2] ?? "", content: line.slice(label[0].length).trim() };
}
