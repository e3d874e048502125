import { ORDINAL_WORDS } from "../ordinal-words.js";
import { type Head, headFrom } from "./head.js";

const NOUNS = "tip|point|item|reason|option|rule|phase|stage|method|number|no\\.|№|#";
const STEP_WORDS = "step|schritt|[ée]tape|paso|passo|шаг|ステップ|步骤|步驟|手順";
/** The words that can open a counted head. An alternation for patterns. */
export const COUNTING_WORDS = `${STEP_WORDS}|${ORDINAL_WORDS}|${NOUNS}|[ivx]+\\b`;

const HAN = "[一二三四五六七八九十壹贰叁]";
const STEP_NUMBER = `\\d{1,3}(?!\\d)|(?<=\\s)(?:one|two|three|four|five|six|seven|eight|nine|ten|[ivx]{1,4}|[b-e])\\b|${HAN}`;
const STEP = new RegExp(
  `^[[(]?(?:(?:${STEP_WORDS})[\\s#:.-]{0,3}(?:${STEP_NUMBER})|\\d{1,2}(?:\\.|st|nd|rd|th)? step\\b|第(?:${HAN}|\\d){1,3}[步点點])`,
  "i",
);
const ORDINAL = new RegExp(`^(?:${ORDINAL_WORDS})(?:ly)?(?:[.:,)]| [-–—])(?:\\s|$)`, "i");

const NUMERAL = `\\d{1,3}|[IVX]{1,6}|[ivx]{1,6}|[A-Za-zа-яα-ω]|${HAN}{1,3}`;
const COUNT = new RegExp(
  `^(?:[([【〔](${NUMERAL})[)\\]】〕](?![:(])\\.?|第?(${NUMERAL}) ?(?:\\.?\\)|、|。|\\.(?!\\d))|第(${NUMERAL})[,:])`,
);
// Times, ranges and fractions go on with a digit.
const SEPARATOR = "(?:(?:st|nd|rd|th)[:,.)]|[-–—:/\\]>º°→】是])(?!\\d| \\d(?!\\d* [a-z]{3}))";
const WEAK_COUNT = new RegExp(
  `^(?:(?:${NOUNS}) ?#?(\\d{1,2})\\b[:.)]?|(\\d{1,2}|${HAN}) ?${SEPARATOR}|([ivx]{1,4}) ?[-–—:] )`,
  "i",
);
const BARE_COUNT = /^(\d{1,2})(\.\d{1,2}\.?)?\s(?![ap]\.?m\b|o'clock)(?=\s*\p{L})/iu;

/** A numbered, lettered or step head. `isSetOff` by a heading or by bold, a number needs no separator. */
export function countedHead(line: string, isSetOff: boolean): Head | undefined {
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
