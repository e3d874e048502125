import { digitValue } from "../digits.js";
import { ORDINAL_WORDS } from "../ordinal-words.js";

/** What a line opens with, if that could make it an item of a list. */
export interface Head {
  family:
    | "bullet"
    | "emoji"
    | "dash"
    | "label"
    | "step"
    | "ordinal"
    | "enclosed"
    | "count"
    | "weakCount"
    | "bareCount";
  /** The bullet, the label or the numeral. */
  sign: string;
  content: string;
}

/** Enough for any head and the first words after it. */
const HEAD_LENGTH = 100;

const NOUNS = "tip|point|item|reason|option|rule|phase|stage|method|number|no\\.|№|#";
const STEP_WORDS = "step|schritt|[ée]tape|paso|passo|шаг|ステップ|步骤|步驟|手順";
// A line that opens with an ordinary word has no head. Most lines are such, so this is asked first.
const PROSE = new RegExp(
  `(?:#{1,6} (?:\\*\\*)?)?(?!${STEP_WORDS}|${ORDINAL_WORDS}|${NOUNS}|[ivx]+\\b)(?:[a-zа-я]{2}(?!\\w{0,8}[*_\\\\\\0-\\x08\\x0e-\\x1f\\x7f-\\x9f])|[ai] [a-z]|[ぁ-ヺ|"“「{}]|\\\\\\[|\\$[^\\\\]|(?![一二三四五六七八九十第壹贰叁])[一-鿿])`,
  "iy",
);

const WRAPPERS = /^(?:[\s>]|#{1,6}\s|<\/?(?:p|div|h\d|span|center)>){1,40}/;
const DECORATION =
  /\*\*+|__+|~~|`|<\/?(?:b|strong|i|em|u)>|\\(?=[^\w\s([])|[^\t-\r -~\xa0-\u02ff\u0370-\uffff]/g;
const TEX_BULLET = /^(?:\$|\\\()\\(?:bullet|cdot|circ|star|diamond|checkmark)(?:\$|\\\))|^\\item\b/;
const ENCLOSED = /^(?:[①-⓿❶-➓㈠-㈩㊀-㊉㉑-㉟㊱-㊿🔟🄀-🄌🄐-🄩🅐-🅩]|\d{1,2}\u20e3)/u;
const EMOJI =
  /^(?![©®™‼⁉])[\p{Extended_Pictographic}\p{Regional_Indicator}][\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}]{0,7}/u;
const BULLET =
  /^(?:[•‣⁃⁌⁍∙⋅·・･∗∘⋆※⁕⁎§¤°‧⦾⦿⊙⊕⊛＊＋\u2190-\u21ff■-◿☀-➿\u27f0-\u27ff\u2b00-\u2bff\uf0a7\uf0b7🞀-🣿]|(?:[-*+~o‐‑−›»]|--|(?![©®™¿¡…])[\p{So}\p{Sm}\p{Po}](?<![\0-\x7f]))(?=\s)(?!.*[«‹])|[-=]{1,2}>|[*+](?=\p{L}[^*]*$))/u;
const ARROW = /[\u2190-\u22ff\u27f0-\u27ff>±×÷]/;
const DASH = /^(?:[—–―‒‐‑−]{1,2}|-(?=\p{L}{2}|[¿¡]|[^\0-\u2fff]))/u;
const NUMBER_WORDS = "one|two|three|four|five|six|seven|eight|nine|ten";
const STEP = new RegExp(
  `^[[(]?(?:(?:${STEP_WORDS})[\\s#:.-]{0,3}(?:\\d{1,3}(?!\\d)|(?<=\\s)(?:${NUMBER_WORDS}|[ivx]{1,4}|[b-e])\\b|[一二三四五六七八九十])|\\d{1,2}(?:\\.|st|nd|rd|th)? step\\b|第[一二三四五六七八九十\\d]{1,3}[步点點])`,
  "i",
);
const ORDINAL = new RegExp(`^(?:${ORDINAL_WORDS})(?:ly)?[.:,)](?:\\s|$)`, "i");
const NUMERAL = "\\d{1,3}|[IVX]{1,6}|[ivx]{1,6}|[A-Za-zа-яα-ω]|[一二三四五六七八九十壹贰叁]{1,3}";
const COUNT = new RegExp(
  `^(?:[([【〔](${NUMERAL})[)\\]】〕](?![:(])\\.?|第?(${NUMERAL}) ?(?:\\.?\\)|、|。|\\.(?!\\d))|第(${NUMERAL})[,:])`,
);
const WEAK_COUNT = new RegExp(
  `^(?:(?:${NOUNS}) ?#?(\\d{1,2})\\b[:.)]?|(\\d{1,2}|[一二三四五]) ?(?:[-–—:/\\]º°→]|是)(?!\\d| \\d(?!\\d* [a-z]{3}))|([ivx]{1,4}) ?[-–—:] )`,
  "i",
);
const BARE_COUNT = /^(\d{1,2})(\.\d{1,2}\.?)?\s(?=\s*\p{L})/u;
const LABEL =
  /^(?:\*\*\*?|__|<b>|<strong>)([^*_<]{1,80})(?:\*?\*\*|__|<\/b>|<\/strong>)|^([𝐀-𝟿][𝐀-𝟿 ]{0,40})/u;
const SUBSTANCE = /[\p{L}\p{N}]/u;

/** Undoes escapes, emphasis and look-alike forms of digits and punctuation. */
function undecorated(line: string): string {
  const bare = line
    .replace(TEX_BULLET, "•")
    .replace(/^\\(\(\w{1,3}\\\) )/, "$1")
    .replace(DECORATION, "")
    .replace(/^([*_])([^\s*_][^*_]{0,40})\1/, "$2")
    .trimStart();
  if (!/[^ -~]/.test(bare.slice(0, 12)) || ENCLOSED.test(bare)) return bare;
  return bare
    .replace(/([０-９])．(?![０-９])/, "$1. ")
    .normalize("NFKC")
    .replace(/(?![0-9])\p{Nd}/gu, (digit) => String(digitValue(digit)));
}

function headFrom(family: Head["family"], pattern: RegExp, line: string): Head | undefined {
  const match = pattern.exec(line);
  if (!match) return undefined;
  const content = line.slice(match[0].length);
  if (family !== "step" && family !== "ordinal" && !SUBSTANCE.test(content)) return undefined;
  return { family, sign: match[1] ?? match[2] ?? match[3] ?? match[0], content: content.trim() };
}

function symbolHead(line: string): Head | undefined {
  const head =
    headFrom("enclosed", ENCLOSED, line) ??
    headFrom("emoji", EMOJI, line) ??
    headFrom("bullet", BULLET, line);
  // Arrows that carry a calculation on are no bullets, and a sign in front of a number is its own.
  if (head) return ARROW.test(head.sign) && /^(?!.*\p{L}{5}).*=/u.test(head.content) ? undefined : head;
  return /^.\d|^-.*=/.test(line) ? undefined : headFrom("dash", DASH, line);
}

function countedHead(line: string, isSetOff: boolean): Head | undefined {
  const head =
    headFrom("step", STEP, line) ?? headFrom("ordinal", ORDINAL, line) ?? headFrom("count", COUNT, line);
  // `e.g.`, `J. K. Rowling` and `a.length` open with a letter and a stop too.
  if (head) return /^[A-Za-z]\.(?:[a-z]| ?[A-Z]\.)/.test(line) ? undefined : head;
  const weak = headFrom("weakCount", WEAK_COUNT, line);
  const bare = weak ? null : BARE_COUNT.exec(line);
  if (!bare || (bare[2] && !isSetOff)) return weak;
  const sign = (bare[2] ?? bare[1] ?? "").replaceAll(".", "");
  return { family: isSetOff ? "weakCount" : "bareCount", sign, content: line.slice(bare[0].length) };
}

export function headOf(text: string, start: number, end: number): Head | undefined {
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
  if (/^\*\S/.test(plain) && text.slice(cut, end).includes("*")) return undefined;
  const symbol = line.startsWith("`-") && plain[1] !== " " ? undefined : symbolHead(plain);
  if (symbol) {
    // In a heading an emoji is an ornament, though a number may follow it.
    return isHeading && symbol.family === "emoji" ? countedHead(undecorated(symbol.content), true) : symbol;
  }
  const counted = countedHead(plain, isHeading || (label !== null && !/\p{L}/u.test(label[1] ?? "")));
  if (counted || !label || isHeading) return counted;
  return { family: "label", sign: label[1] ?? label[2] ?? "", content: line.slice(label[0].length).trim() };
}
