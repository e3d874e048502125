// The values that a sentence states. It is read by its shape and by the problem, never by the reference.
import { formulasIn, type Place } from "./formulas.js";
import { spellingOf, standardNotation } from "./notation.js";
import type { Problem } from "./problem.js";
import { readValue } from "./reading.js";
import type { Statement } from "./statements.js";
import { changesNumber, unitOf } from "./units.js";
import { hasWords } from "./values.js";

const JOINED =
  /^[ ,;&/|-]*(?:(?:\p{L}+ ){0,2}?,? ?\(?(?:or|and|to|vs\.?) ?(?:maybe |perhaps |possibly )?)?$/iu;
const EXPLANATION =
  /,? (?:because|since|as|which|given|where|when|not|rather than|instead of|out of)\b|, i\.e\.| \((?=\p{L}{2}|\p{Sc}?\d+ \p{L}{2})/iu;
const LEAD = /^(?:[ :"'=≈]|(?:about|approximately|exactly|therefore,?|be|equal to) )*/i;
const ASSERTS = /(?: (?:is|are|was|were|be|equals)|:) $/;
const DENIED_BEFORE =
  /(?:\b(?:not|never|cannot|than|except|neither|nor|(?:at|up to) (?:least|most)|(?:root|half|multiples?|powers?|divisors?|factors?) of|divisible by|anything but|(?:if|suppose|assume) (?:the answer|it) (?:is|were)|twice|plus|minus|times)|n't)(?: (?:be|equal|to|exactly|possibly|think|believe|that|it|is|it's|the|answer))* $/i;
const DENIED_AFTER =
  /^ (?:\p{L}+ )?(?:or (?:more|less|fewer)\W*$|(?:is|was|would be) (?:not|wrong|incorrect|impossible)|(?:isn't|cannot|can't|does not work))/iu;
const BOLD = /\*\*([^*]+)\*\*/g;
const COPULA = / (?:is|are|was|were)(?::| called| named)? /i;
const YES_OR_NO = /^(?:yes|no|true|false)(?=$|[,.!:;]| [-—(])/i;
const ENDS_IN_YES_OR_NO = /(?:[,./:;-]| or| and| is) ?\b(yes|no|true|false)\W*$/i;

// "A" and "I" are words too, unless what follows them could not follow those.
const LETTER =
  "(?![AI] (?!is|or|and|because|as|since|seems)[a-z\\d]|I')[A-J](?![\\p{L}\\p{N}]| ?[-+*=^_<>≤≥∈∪∩]|\\(|\\.\\p{L})";
const OPENING_LETTER = new RegExp(
  `^[ (\\["']*(?:(?:[Oo]ption|[Cc]hoice|[Ll]etter) \\(?)?(${LETTER}|[a-j](?=[).\\]](?: |$)))`,
  "u",
);
const OTHER_LETTER = new RegExp(
  `(?:[,;/&|+]|\\b(?:[Oo]r|and)|(?<=^\\W*[A-J]\\W*))(?: maybe| perhaps| possibly| also| option| choice)* ?\\(?(?<!\\p{L})(${LETTER})(?! (?:is|are) (?:not|wrong|incorrect|false))| \\(?([A-J])\\)|\\bor ([a-j])$`,
  "gu",
);
const NAMED_LETTER = new RegExp(
  `(?:\\b(?:is|it's|be|choose|pick|select|with)(?: option| choice)? (\\(?${LETTER}.*))|\\b(${LETTER})\\)? is (?:the )?(?:correct|right|best|answer)`,
  "u",
);

/** The choices with which a text opens. One alone keeps the text of its option, as in "B) Paris". */
export function choicesIn(text: string): string[] {
  const opening = OPENING_LETTER.exec(text);
  if (!opening || DENIED_AFTER.test(text.slice(opening[0].length).replace(/^\)/, ""))) return [];
  const [clause = ""] = text.split(/\b(?:because|since|as|while|whereas|not)\b/);
  const others = Array.from(clause.matchAll(OTHER_LETTER), ([, a, b, c]) =>
    (a ?? b ?? c ?? "").toUpperCase(),
  );
  const letter = (opening[1] ?? "").toUpperCase();
  const option = /^[).:\]]+ (.+)/.exec(text.slice(opening[0].length))?.[1];
  return option && others.length === 0 ? [`${letter}) ${option}`] : [letter, ...others];
}

export function yesOrNoIn(text: string): string[] {
  return YES_OR_NO.test(text)
    ? [YES_OR_NO.exec(text)?.[0], ENDS_IN_YES_OR_NO.exec(text)?.[1]].flatMap((word) => word ?? [])
    : [];
}

const boldIn = (text: string): string[] =>
  Array.from(text.matchAll(BOLD), ([, inner = ""]) => standardNotation(inner)).filter(
    (inner) => !inner.endsWith(":"),
  );

/** A formula with the words after it that belong to it: its unit, or a word such as "squared". */
function withUnit(text: string, { start, end }: Place): string {
  const words = /^ ?[^ ,;.!?()]+(?: [^ ,;.!?()]+){0,2}/.exec(text.slice(end, end + 40))?.[0] ?? "";
  const parts = words.split(/(?= )/);
  const tails = parts.map((_, at) => parts.slice(0, parts.length - at).join(""));
  const unit = tails.find((tail) => !/^ (?:in|second|a)\b/i.test(tail) && unitOf(tail.trim())?.measure);
  const [first = ""] = parts;
  const isChanged =
    changesNumber(first) &&
    !/^ (?:or|and|to|is|was|are|if|but|not|more|less|fewer|times|over|under|quarters)$/i.test(first);
  const formula = text.slice(start, end);
  // Working, as in 16 - 3 = 13, stands for its result.
  const result =
    /^[^=]*\d[^=]*=(?!.*[a-z])/i.test(formula) && !/[a-z]/i.test(formula.replace(/\\[a-z]+/g, ""))
      ? formula.slice(formula.lastIndexOf("=") + 1)
      : formula;
  return result.trim() + (unit ?? (isChanged ? first : ""));
}

/** Of "Paris is the capital" and "The capital is Paris", the side that does not come from the question. */
function newSide(sentence: string, problem: Problem): string {
  const [subject = "", ...rest] = sentence.split(COPULA);
  const wordsOf = (text: string) => text.toLowerCase().match(/\p{L}{4,}/gu) ?? [];
  const asked = new Set(wordsOf(problem.text));
  const echoes = (side: string) => wordsOf(side).filter((word) => asked.has(word)).length;
  const predicate = rest.at(-1) ?? subject;
  return echoes(predicate) > echoes(subject) ? subject : predicate;
}

/** What a statement offers. Several values are several answers, unless the reference is a list of them. */
export interface Stated {
  values: string[];
  /** It is words, and no number, formula, choice, yes or no. */
  isWords?: boolean;
  /** The statement opens with it. */
  isDirect?: boolean;
  /** The statement is no more than it. */
  isAlone?: boolean;
}

function formulasStated(
  text: string,
  { kind, text: source }: Statement,
  problem: Problem,
): Stated | undefined {
  const found = formulasIn(text).filter(({ start, end }) =>
    /[\d=<>≤≥∞]|\\[a-z]|[a-z] ?[-+^/] ?[a-z]/.test(text.slice(start, end)),
  );
  const [first] = found;
  if (!first) return undefined;
  const textOf = ({ start, end }: Place) => text.slice(start, end);
  const joins = (at: number): boolean =>
    at > 0 && at < found.length && JOINED.test(text.slice(found[at - 1]?.end, found[at]?.start));
  const listed = found.filter((_, at) => joins(at) || joins(at + 1));
  const stated = (places: Place[], isDirect = false): Stated => {
    const isDenied = places.some(
      ({ start, end }) =>
        DENIED_BEFORE.test(text.slice(Math.max(start - 50, 0), start)) || DENIED_AFTER.test(text.slice(end)),
    );
    if (isDenied) return { values: kind === "label" ? [text] : [], isWords: true };
    const all = places.some((place) => listed.includes(place))
      ? found.filter((place) => places.includes(place) || listed.includes(place))
      : places;
    return { values: all.map((place) => withUnit(text, place)), isDirect };
  };
  const isDirect = first.start <= (LEAD.exec(text)?.[0].length ?? 0);
  // "10 Downing Street" and "Apollo 11" are names.
  if (
    kind === "label" &&
    /^\d+(?: \p{Lu}\p{Ll}+){2,}\W*$|^(?:\p{Lu}\p{L}+[ -]){1,3}\d+\W*$/u.test(text) &&
    !isDirect === /^\D/.test(text)
  )
    return undefined;
  if (kind === "label" && isDirect && !/=/.test(text.slice(first.end).split(EXPLANATION)[0] ?? ""))
    return stated([first], true);

  // All that comes before the last equals sign or "so" is working, but for alternatives, as in "x = 2 or x = 3".
  const conclusion = / or |\bif\b/i.test(text) ? -1 : text.lastIndexOf(", so ");
  const working = Math.max(text.lastIndexOf("="), (found.at(-1)?.start ?? 0) > conclusion ? conclusion : -1);
  const all = found.filter(({ end }) => end > working);
  const bold = boldIn(source).flatMap((inner) =>
    formulasIn(inner).map(({ start, end }) => inner.slice(start, end)),
  );
  const stressed = all.filter((place) =>
    bold.some((each) => textOf(place).endsWith(each) || each.endsWith(textOf(place))),
  );
  const clause = text.search(EXPLANATION);
  const main = all.filter(({ start }) => start < clause);
  const pool = stressed.length > 0 ? stressed : main.length > 0 ? main : all;
  // "In 3 weeks she earns $90" repeats the 3 from the question.
  const fresh = pool.length > 1 ? pool.filter((place) => !problem.holds(textOf(place))) : pool;
  // In "the sum of 5 and 13 is 18", only one number is asserted.
  const asserted = / or /i.test(text) ? [] : pool.filter(({ start }) => ASSERTS.test(text.slice(0, start)));
  const isSettled = fresh.length !== 1 && asserted.length === 1 && asserted[0] === pool.at(-1);
  return stated(isSettled ? asserted : fresh.length > 0 ? fresh : pool);
}

function wordsStated(text: string, { kind, text: source }: Statement, problem: Problem): Stated {
  const bold = / or |\bnot\b|n't/i.test(text) ? [] : boldIn(source);
  const afterColon = /^\p{L}+(?: \p{L}+)? ?: (.+)/u.exec(text)?.[1];
  const parts = bold.length > 0 ? bold : [kind === "label" ? text : (afterColon ?? newSide(text, problem))];
  const values = parts
    .map((part) => (/^(?:not|as) /i.test(part) ? part : (part.split(EXPLANATION)[0] ?? "")))
    .filter(spellingOf);
  const isShort = text.split(" ").length <= 3 && !COPULA.test(text) && !text.endsWith(":");
  const isPolar = values.every((value) => YES_OR_NO.test(value));
  return { values, isWords: !isPolar, isDirect: (values[0] ?? "").split(" ").length <= 3, isAlone: isShort };
}

export function statedIn(statement: Statement, problem: Problem): Stated {
  const { kind } = statement;
  if (/^-?\d+(?:\.\d+)?$/.test(statement.text))
    return { values: [statement.text], isDirect: true, isAlone: true };
  const text = standardNotation(
    statement.text.replace(/^(?:[-*•]|#{1,4}) (?=\S)/, kind === "label" ? "$&" : ""),
  )
    .replace(
      /(?<![\d,([⦃{] ?|[\d,]-)(?<=^|[ \p{Sc}-])(\d+),(\d\d?)(?![\d,)\]]|\.\d)/gu,
      (all, whole, places) =>
        problem.asksForSeveral && !problem.hasDecimalCommas ? all : `${whole}.${places}`,
    )
    .replace(/(?<=(?<![\d)]|\b[a-z])|\d\d\d)!+$|[.。]+$/, "");
  const polar = yesOrNoIn(text);
  // "No, it is 15" corrects something, where the problem asks for no yes or no.
  const isCorrection =
    /^no, (?:\D+ )?(?:is|be|it's) \S*\d\S*$/i.test(text) &&
    !/(?:^|[.?] )(?:is|are|does|do|can) [^.?]*\?/i.test(problem.text);
  if (polar.length > 0 && !isCorrection) return { values: polar, isDirect: true, isAlone: true };

  const { value } = readValue(text, problem);
  const isEither =
    value.kind === "list" && value.isEither && value.items.every((item) => item.kind === "formula");
  const isFormula =
    !hasWords(value) &&
    !isEither &&
    !/^[A-J]\/[A-J]$/.test(text) &&
    !/^\p{L}{3,}|^[A-J]\b[.):]? \p{L}|\d (?:\p{L}+ ){2}/u.test(text.replace(/^(?:all|no|none|any)\b/i, ""));
  if (isFormula && kind === "label") return { values: [text], isDirect: true, isAlone: true };
  if (isFormula)
    return { values: [text], isDirect: true, isAlone: !text.includes("=") && value.name === undefined };

  // A sentence that opens with a letter and goes on in words discusses that choice.
  const discusses = kind === "sentence" && /^(?:Option |Choice )?\(?[A-J]\)? (?!or|and)[a-z]/.test(text);
  const choices = discusses ? [] : choicesIn(text);
  if (choices.length > 0)
    return { values: choices, isDirect: true, isAlone: /^\(?[A-J](?:[).]|$)/.test(text) };
  const named = NAMED_LETTER.exec(text);
  const isListed = named?.[2] && /\b[A-J]\)?(?:,| or| and) \(?$/.test(text.slice(0, named.index));
  if (named && !/\bnot\b|n't/.test(text.slice(Math.max(named.index - 8, 0), named.index))) {
    const values = isListed ? [] : choicesIn(named[1] ?? named[2] ?? "");
    if (isListed || values.length > 0) return { values };
  }
  return formulasStated(text, statement, problem) ?? wordsStated(text, statement, problem);
}
