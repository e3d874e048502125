// Numbers as people write them, in words or with their digits in groups, as plain numerals.

const SMALL =
  "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen".split(
    " ",
  );
const TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split(" ");
const ZEROS: Record<string, number> = {
  hundred: 2,
  k: 3,
  thousand: 3,
  万: 4,
  million: 6,
  亿: 8,
  billion: 9,
  trillion: 12,
};
const PARTS: Record<string, number> = { half: 2, third: 3, quarter: 4, fourth: 4, fifth: 5, tenth: 10 };

const WORD = `(?:${[...TENS, ...SMALL].join("|")})\\b`;
const SCALE = "(?:hundred|thousand|million|billion|trillion)\\b";
const ANY_WORD = new RegExp(`\\b(?:${WORD}|${SCALE}|half|dozen)`, "i");
const IN_WORDS = new RegExp(
  `(?<![\\w\\\\-])((?:${WORD}|an?(?= (?:${SCALE}|half|dozen)))(?:[ -]${WORD}| ${SCALE}(?: and(?= ${WORD}))?){0,12})` +
    `(?:[ -](${Object.keys(PARTS).join("|")})s?\\b)?(?!-\\p{L})`,
  "giu",
);
/** `2k` is an even number, so only a sum of money or a number with a point is in thousands. */
const SCALED = new RegExp(
  `(?<![\\d.])(\\d+)(?:\\.(\\d+))?( ?[万亿]| ${SCALE}|(?<=\\p{Sc}[\\d.]+|\\.\\d+)k\\b)`,
  "giu",
);
/** Straight inside brackets, `(1,234)` is a pair. */
const GROUPED =
  /(?<![\d.]|\d,|[([⦃]-?)[1-9]\d{0,2}(?:(?:,\d\d)?(?:,\d\d)?(?:,\d{3})+|(?:[ ']\d{3})+)(?![\d\])⦄]|,\d{3})/g;
const CONTINENTAL = /(?<![\d.,])[1-9]\d{0,2}(?:(?:\.\d{3})+,\d+|(?:\.\d{3}){2,})(?![\d.]\d|\d)/g;

function numeralOf(words: string): number | undefined {
  let [total, group] = [0, 0];
  for (const word of words.toLowerCase().split(/[ -]/)) {
    const zeros = ZEROS[word];
    if (word === "hundred") group *= 100;
    else if (zeros) [total, group] = [total + group * 10 ** zeros, 0];
    else if (word !== "and") {
      const value = TENS.includes(word) ? 20 + 10 * TENS.indexOf(word) : Math.abs(SMALL.indexOf(word));
      // "five six" and "twenty thirty" are lists, not sums.
      if (group % (value < 10 ? 10 : 100) !== 0) return undefined;
      group += value;
    }
  }
  return total + group;
}

function scaled(_: string, whole: string, places = "", scale = ""): string {
  const zeros = ZEROS[scale.trim().toLowerCase()] ?? 0;
  const digits = places.padEnd(zeros, "0");
  return `${BigInt(whole + digits.slice(0, zeros))}${digits.length > zeros ? `.${digits.slice(zeros)}` : ""}`;
}

function fromWords(all: string, words: string, part: string | undefined, at: number, whole: string): string {
  const value = numeralOf(words);
  // Amid a sentence, "one" is seldom a number.
  const isPronoun = /^one$/i.test(all) && at > 0 && /^ \p{L}/u.test(whole.slice(at + 3, at + 5));
  if (value === undefined || isPronoun) return all;
  return part ? `${value}/${PARTS[part.toLowerCase()]}` : String(value);
}

export function withNumerals(text: string): string {
  const digits = text
    .replace(CONTINENTAL, (number) => number.replaceAll(".", "").replace(",", "."))
    .replace(GROUPED, (number) => number.replace(/\D/g, ""))
    .replace(/(?<![\w.)}])\.(?=\d)/g, "0.");
  // The patterns for words are slow to compile and to run, and most texts have no use for them.
  const scales = /illion|thousand|hundred|\dk|[万亿]/i.test(digits) ? digits.replace(SCALED, scaled) : digits;
  const words = ANY_WORD.test(scales)
    ? scales
        .replace(IN_WORDS, fromWords)
        .replace(/(?<![\d.])(\d+) \(\1\)/g, (all, count) => (digits.includes(all) ? all : count))
    : scales;
  return words
    .replace(/(?<![\d./])(\d+) dozen\b/g, (_, count) => String(BigInt(count) * 12n))
    .replace(/(?<![\d./^])(\d+) (?:and )?(\d+)\/(\d+)(?![\d.]\d)/g, "$1\\frac{$2}{$3}")
    .replace(/(?<!\d )\b(?:minus|negative) (?=\p{Sc}?\d)/giu, "-");
}
