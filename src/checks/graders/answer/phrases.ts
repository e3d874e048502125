// Common turns of phrase, as the notation that they stand for.

const PARITY =
  /^(?:(?:for )?(?:all|any|every|an?) )?(?:[a-z] (?:is |must be )?(?:an? )?)?(odd|even)(?: (?:integers?|numbers?|values?)(?: of \p{L}+)?)?(?: [a-z])?$/iu;
const RUN = /(?<![\w./^-])(-?\d+), ?(-?\d+),(?: ?(-?\d+),)? ?(?:…|\.{3}) ?, ?(-?\d+)(?![\w./^])/;
const QUADRANTS: Record<string, string> = { first: "I", second: "II", third: "III", fourth: "IV" };
const LONGEST_RUN = 60;

/** 1, 2, …, 6 in full. Two terms show a step of one, and any other step needs three. */
function inFull(run: string, ...terms: (string | undefined)[]): string {
  const [first = 0, second = 0, third = 0, last = 0] = terms.slice(0, 4).map(Number);
  const step = second - first;
  const steps = (last - first) / step;
  const isEven = terms[2] === undefined ? step === 1 : third - second === step;
  if (!isEven || !Number.isInteger(steps) || steps < 2 || steps > LONGEST_RUN || run.length > 40) return run;
  return Array.from({ length: steps + 1 }, (_, at) => first + at * step).join(", ");
}

export function withoutPhrases(text: string): string {
  if (!/[a-zA-Z]|…|\.\./.test(text)) return text;
  return text
    .replace(RUN, inFull)
    .replace(/^(-?\d+\.\d*?)(\d{1,3}?)\2{2,} ?…$/, "$1\\overline{$2}")
    .replace(/^([A-Z]) ?(?=\([^()]*,[^()]*\)$)/, "$1=")
    .replace(/^([a-z]) ?\\mapsto/, "f($1)=")
    .replace(/^[a-z] ?≡ ?(?=.*\( ?mod )/, "")
    .replace(/^(?:for )?all (?=[a-z] ?[<>≤≥])/i, "")
    .replace(/^all real(?:s| numbers) (?:except|other than) ([^a-z]+)$/i, "ℝ∖⦃$1⦄")
    .replace(/^(\([^()]+,[^()]+\))\^\{ ?(?:T|\\top) ?\}$/, "$1")
    .replace(
      /^([^=,]+?),? \(?(?:(?:attained|achieved) )?(?:when|at) (?:[a-z] ?= ?)+[-\d./]+(?:(?:,| and) ?[a-z] ?= ?[-\d./]+)*\)?$/,
      "$1",
    )
    .replace(/(?:^|[,;]| and) ?(?:solution|sequence) \d ?: ?/gi, (_, at) => (at > 0 ? ";" : ""))
    .replace(
      /^([A-Z][a-z]+|(?:[Tt]he )?(?:[Ff]irst|[Ss]econd) player) (?:wins|will win|has (?:a|the) winning strategy)$/,
      "$1",
    )
    .replace(/^(\d+) (?:hours?|h)(?: and|,)? (\d+) min(?:ute)?s?$/, "($1+$2/60) hours")
    .replace(/^(\d+) (?:minutes?|min)(?: and|,)? (\d+) s(?:ec(?:ond)?s?)?$/, "($1+$2/60) minutes")
    .replace(/^(\d+) (?:feet|foot|ft)(?: and|,)? (\d+) in(?:ch(?:es)?)?$/, "($1+$2/12) feet")
    .replace(/^([^=]+=[^=]*[\w})]) ?\(([a-z] ?[≠<>≤≥][^()]+)\)$/, "$1, $2")
    .replace(/^(?:an? )?([a-z -]{3,}) (?:function|triangle)$/i, "$1")
    .replace(
      /^(?:the )?(first|second|third|fourth) quadrant$/i,
      (_, nth) => `Quadrant ${QUADRANTS[nth.toLowerCase()]}`,
    )
    .replace(/^infinitely many$/i, "∞")
    .replace(PARITY, "$1");
}
