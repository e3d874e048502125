// The first stage: the one final answer of a response. It never sees the reference.
import { compare } from "./equality.js";
import { standardNotation } from "./notation.js";
import { spend } from "./numbers.js";
import type { Problem } from "./problem.js";
import { isNear } from "./quantities.js";
import { readValue } from "./reading.js";
import { type Stated, statedIn } from "./sentences.js";
import {
  boxesIn,
  LONGEST_ANSWER,
  labelsIn,
  MOST_MARKS,
  type Statement,
  sentencesIn,
  tagsIn,
} from "./statements.js";
import { hasWords } from "./values.js";

/** A value that a response offers, and where. */
export interface Offer {
  value: string;
  statement: Statement;
}

/** Several offers are a list, as in "the roots are \boxed{2} and \boxed{3}", unless they are guesses. */
export interface Final {
  offers: Offer[];
  isGuess?: boolean;
}

const NONE: Final = { offers: [] };

/** What brings in a second answer after the first. */
const HEDGE =
  /(?:\b(?:or|alternatively|maybe|perhaps|possibly|(?:could|might|may)(?: also| well)? be)\b|或者?|(?<=\d), no,)[, ]*(?:(?:it|the answer)(?: is|'s) |else |even |rather |maybe |perhaps )?/gi;
const GUESS =
  /\b(?:maybe|perhaps|possibly|also possible|alternative(?:ly)?|another (?:answer|possib\w+|reading|interpretation)|otherwise|(?:could|might|may)(?: also| well)? be)\b|(?:^|[.!?\n]\s*)or\b|\?\s*$/i;
/** After these, an "or" belongs to the explanation, unless it opens a sentence of its own. */
const MOVES_ON =
  /[.!?]\s|\n|\b(?:not|because|since|attained|achieved|occurs|(?:when|at) \W{0,3}[a-z](?= ?=))\b/;
const OPENS_SENTENCE = /[.!?\n][\s(*]*$/;
const CORRECTS =
  /\b(?:wait|actually|oops|sorry|mistake|error|wrong|incorrect|correction|instead|i mean|scratch that|recheck|no(?=[,.!]))/i;
const CONCLUDES = /\b(?:so|thus|therefore|hence|then|finally|in total|altogether)\b|所以|因此/i;
const RETRACTS =
  /(?:^|[.!,\n—]|\bbut)[\s$*]{0,8}(?:(?:that|this|which|it)(?: answer)?(?:'s| is| was) (?:wrong|incorrect|not (?:right|correct|the answer))|I (?:made an? (?:mistake|error)|was wrong)|scratch that|correction:)|^\?\s+no\b|^[\s$}\\)\]]{0,8}(?:is|was) (?:wrong|incorrect|not (?:right|correct|the answer))/i;
const REPLACES =
  /\b(?:actually|wait|oops|sorry|no)[,.!]? (?:no[,.!] )?(?:I think )?(?:it(?: is|'s| should be| must be)|I mean|make that) |\bon second thoughts?, |\bthe (?:real|actual|true) (?:value|answer) is |\b(?:wait|oops),? I (?:forgot(?! to)|missed|overlooked|miscounted|miscalculated)\b/i;
const DENIES =
  /(?:\b(?:not|never|cannot)|n't)(?: be| equal(?: to)?)?[\s$\\([*]{0,8}boxed ?\{$|(?:\\neq?|≠)[\s\\]{0,4}boxed ?\{$/i;
const REMARK =
  /^(?:an? |in |correct|right|wrong|valid|reasonable|consistent|clear|simple|unique|as |below|above|given|indeed|verified|confirmed|boxed|found|obtained|the same|easy)/i;
/** In a box, "She makes 18 dollars" and "Day 18" give one amount. "Odd numbers and 18" does not. */
const TOLD_AMOUNT =
  /^(?:(?:day|week|month|year|round|step|page|row|floor)|(?:he|she|they|it|we|(?!no|neither)[a-z]+)(?: will| would)? (?:ha(?:s|ve|d)|made|paid|spent|got|(?:make|earn|get|need|pay|spend|save|take|cost|sell|buy|weigh|receive)s?)(?: a total of)?) (\p{Sc}?\d[\d.]*(?: \p{L}+){0,4})\.?$/iu;
const FILLER =
  /^(?:#|\W*(?:sure|ok(?:ay)?|certainly|well|hmm|of course|\w+ question|solution|explanation|reasoning|enjoy|done)\W*$|let me know|yes,? (?:I can|I will|let|of course|sure|certainly)|(?:i )?hope (?:th|it)|feel free|would you like|do you want)/i;
/** How many sentences from the end an answer without a label may stand: a sign-off may follow it. */
const CLOSING_SENTENCES = 3;
/** Fewer words than this between two answers are no working, so the second does not replace the first. */
const LEAST_WORKING = 6;
const MOST_LABELS = 6;
const MOST_HEDGES = 12;
/** How much of each end of a response is searched for sentences. */
const EDGE = 4000;

const withoutDigits = (text: string): string => text.replace(/[\d.,]+/g, "");
const shifted = (statement: Statement, by: number): Statement => ({
  ...statement,
  start: statement.start + by,
  end: statement.end + by,
});

class FinalSearch {
  readonly #text: string;
  readonly #problem: Problem;
  readonly #read = new Map<string, Stated>();

  constructor(text: string, problem: Problem) {
    this.#text = text;
    this.#problem = problem;
  }

  find(): Final {
    const marks = this.#marks();
    const last = marks.at(-1);
    if (!last) return this.#withHedges(this.#unmarked(0));
    const after = this.#text.slice(last.end);
    // Most responses end with their only answer, and nothing beside it can be a rival.
    const isLast = marks.length === 1 && /^[\s}$.*\\)\]]*$/.test(after);
    if (
      isLast &&
      (last.kind === "box"
        ? !this.#text.slice(-after.length - last.text.length - 40).includes(" or ")
        : /^-?[\d.]*\d$/.test(last.text))
    )
      return { offers: this.#offers(last) };
    const cue = RETRACTS.exec(after) ?? REPLACES.exec(after);
    if (cue) {
      const corrected = this.#unmarked(last.end + cue.index + cue[0].length, true);
      if (corrected.offers.length > 0 || RETRACTS.test(after)) return this.#withHedges(corrected);
    }
    const final: Final = { offers: this.#offers(last) };
    const differ = marks.some(({ text }) => text !== last.text);
    const held = differ ? readValue(last.text, this.#problem).value : undefined;
    for (let at = marks.length - 2; at >= 0 && final.offers.length > 0; at--) {
      const [mark, next] = marks.slice(at) as [Statement, Statement];
      const gap = this.#text.slice(mark.end, next.start);
      if (replaces(gap)) break;
      const offers = this.#offers(mark);
      // A last box may gather the boxes before it.
      const known = [
        ...final.offers.map(({ value }) => value),
        ...(held?.kind === "list" ? held.items.map(({ text }) => text) : []),
      ];
      if (offers.every(({ value }) => known.some((each) => this.#restates(each, value)))) continue;
      final.offers.unshift(...offers);
      final.isGuess ||= GUESS.test(gap) || mark.kind === "label";
    }
    return this.#withHedges(final);
  }

  #stated(statement: Statement): Stated {
    if (statement.text.length > LONGEST_ANSWER) return { values: [] };
    const key = `${statement.kind} ${statement.text}`;
    if (!this.#read.has(key)) {
      spend(50 + 2 * key.length);
      this.#read.set(key, statedIn(statement, this.#problem));
    }
    return this.#read.get(key) as Stated;
  }

  #offers(statement: Statement | undefined): Offer[] {
    if (!statement?.text) return [];
    const values = statement.kind === "box" ? this.#boxed(statement) : this.#stated(statement).values;
    return values.map((value) => ({ value, statement }));
  }

  /** A box is read whole, unless it holds a label of its own. */
  #boxed({ text }: Statement): string[] {
    if (/^-?\d+,\d\d?$/.test(text)) return [this.#problem.isDecimal(text) ? text.replace(",", ".") : text];
    const amount = /[a-z]{2} /.test(text) ? TOLD_AMOUNT.exec(standardNotation(text))?.[1] : undefined;
    if (amount) return [amount];
    const label = /answer/i.test(text) ? labelsIn(standardNotation(text)).at(-1) : undefined;
    return label ? this.#stated(label).values : [text];
  }

  /** The boxes, and the labels that give an answer, in order. */
  #marks(): Statement[] {
    const text = this.#text;
    const boxes = boxesIn(text).filter(
      ({ start }) => !DENIES.test(text.slice(Math.max(start - 40, 0), start)),
    );
    const labels = labelsIn(text)
      .slice(-MOST_LABELS)
      .filter((label, at, all) => {
        if (
          /\\(?:boxed|fbox)/.test(label.text) ||
          boxes.some(({ start, end }) => start <= label.start && label.start <= end)
        )
          return false;
        const { values, isDirect, isWords } = this.#stated(label);
        if (values.length === 0 || (isWords && REMARK.test(label.text) && all.length + boxes.length > 1))
          return false;
        const isFinal = /final answer\W*$/i.test(text.slice(Math.max(label.start - 24, 0), label.start));
        if (isDirect) return !isWords || isFinal || boxes.length === 0 || /^\W*\p{Lu}/u.test(label.text);
        // A label may be followed by a whole sentence with the answer in it, or by the first step of the working.
        const concludes = isFinal || label.text.includes("**") || this.#sentences(label.end).length === 0;
        return at === all.length - 1 && boxes.length === 0 && concludes;
      });
    return [...boxes, ...labels].sort((a, b) => a.start - b.start);
  }

  #sentences(from: number, to = this.#text.length): Statement[] {
    const start = Math.max(from, to - EDGE);
    return sentencesIn(this.#text.slice(start, to))
      .slice(start > from ? 1 : 0)
      .filter((sentence) => !FILLER.test(sentence.text))
      .map((sentence) => shifted(sentence, start));
  }

  #unmarked(from: number, isCorrection = false): Final {
    const sentences = this.#sentences(from);
    const closing = sentences
      .slice(-CLOSING_SENTENCES)
      .map((sentence) => ({ sentence, ...this.#stated(sentence) }));
    const valued = closing.findLast(({ values, isWords }) => values.length > 0 && !isWords);

    // An answer may come first and alone, with its reasons after it.
    const [first, second] = this.#text.length > EDGE ? this.#sentences(0, EDGE) : sentences;
    const opening = first && !isCorrection ? this.#stated(first) : undefined;
    const isRetracted = first && [RETRACTS, REPLACES].some((cue) => cue.test(this.#text.slice(first.end)));
    const isName =
      opening?.isWords && !valued && /^(?:\W*\p{Lu}\p{L}*)+\W*$/u.test(first?.text.slice(0, 24) ?? "");
    if (opening?.isAlone && (!opening.isWords || isName) && !isRetracted) {
      const next = second && this.#stated(second);
      const rivals = next?.isAlone && next.isWords === opening.isWords ? this.#offers(second) : [];
      // Two values and then a conclusion are the parts of a sum, and not two answers.
      const isConcluded =
        rivals.length > 0 && valued && !valued.isAlone && valued.sentence.start > (second?.start ?? 0);
      if (!isConcluded) return { offers: [...this.#offers(first), ...rivals] };
    }

    const final = valued ?? (isCorrection ? undefined : closing.at(-1));
    if (!final || RETRACTS.test(this.#text.slice(final.sentence.end - 1))) return NONE;
    // The sentence before is a rival if the two are items of a list, or guesses.
    const { sentence } = final;
    const before = sentences[sentences.indexOf(sentence) - 1];
    const earlier = before && this.#stated(before);
    const isAlike =
      withoutDigits(before?.text ?? "") === withoutDigits(sentence.text) && !/\d ?=/.test(sentence.text);
    const isGuess = GUESS.test(sentence.text);
    const isRival =
      earlier?.isWords === final.isWords && (isAlike || isGuess || (earlier?.isAlone && final.isAlone));
    return {
      offers: [...(isRival ? this.#offers(before) : []), ...this.#offers(sentence)],
      isGuess: isGuess && isRival,
    };
  }

  /** Adds what is offered beside the last answer, and drops what only says an answer again. */
  #withHedges(final: Final): Final {
    const last = final.offers.at(-1);
    if (!last) return final;
    const hedges = this.#hedges(last.statement);
    const offers: Offer[] = [];
    for (const offer of [...final.offers, ...hedges].slice(0, MOST_MARKS)) {
      if (!offers.some(({ value }) => this.#restates(value, offer.value))) offers.push(offer);
    }
    return { offers, isGuess: final.isGuess || hedges.some((hedge) => offers.includes(hedge)) };
  }

  #hedges(statement: Statement): Offer[] {
    const text = this.#text;
    const { start, end, kind } = statement;
    const rest = text.slice(start);
    const movesOn = rest.search(MOVES_ON);
    const isWords = () => hasWords(readValue(this.#offers(statement)[0]?.value ?? "", this.#problem).value);
    const offers: Offer[] = [];
    const add = (from: number, words: string): void => {
      const place: Statement = { kind: "label", text: words, start: from, end: from + words.length };
      const stated = this.#stated(place);
      const isValue = stated.isDirect && (!stated.isWords || (isWords() && !REMARK.test(words)));
      if (isValue) offers.push(...this.#offers(place));
    };
    const found = [...rest.matchAll(HEDGE)].filter(({ 0: hedge, index }) => {
      const isOr = /^or\b/i.test(hedge);
      const isAside =
        isOr &&
        movesOn >= 0 &&
        index > movesOn &&
        !OPENS_SENTENCE.test(rest.slice(Math.max(index - 8, 0), index));
      // The statement's own words have been read, but for what was taken for an explanation.
      const isRead =
        start + index + hedge.length <= end && (kind === "box" || (kind === "sentence" && !isOr));
      return !isAside && !isRead;
    });
    const opensValue = ({ 0: hedge, index }: RegExpExecArray) =>
      !/^[a-z]{3}/.test(rest.slice(index + hedge.length, index + hedge.length + 3));
    for (const { 0: hedge, index } of [
      ...found.filter(opensValue),
      ...found.filter((each) => !opensValue(each)),
    ].slice(0, MOST_HEDGES)) {
      const from = start + index + hedge.length;
      const [words = ""] = text
        .slice(from, from + 80)
        .trimEnd()
        .split(/[.!?](?: |$)|\n|\)\.?$/);
      if (from > end || (this.#offers(statement).length === 1 && !this.#stated(statement).isAlone))
        add(from, words);
    }
    // "12 or \boxed{15}"
    const from = Math.max(start - 40, 0);
    const lead = /([^\s$]+)\$? or [$\\( ]*boxed\{$/.exec(text.slice(from, start));
    if (lead?.[1] && !lead[1].includes("boxed")) add(from + lead.index, lead[1]);
    // "\boxed{12}, 15"
    const more =
      kind === "box"
        ? /^(\}\$?(?:,| and) \$?)(-?[\d.]*\d)\$?(?:, \d|\.?$)/m.exec(text.slice(end, end + 40))
        : null;
    if (more?.index === 0) add(end + (more[1]?.length ?? 0), more[2] ?? "");
    // Bare values under a label go on with a list that it began.
    const next = kind === "label" ? /^\s*\n\W*?([-\d.,]+|[A-J])\W*$/m.exec(text.slice(end, end + 40)) : null;
    if (next?.index === 0) add(end, next[1] ?? "");
    return offers;
  }

  /** "2 hours, or 120 minutes" is one answer, and so is "1/3, or about 0.33". */
  #restates(first: string, second: string): boolean {
    if (
      first === second ||
      (/^[A-J](?:\) |$)/.test(first) && first[0] === second[0] && /^.(?:\) |$)/.test(second))
    )
      return true;
    spend(2 * (first.length + second.length));
    const [a, b] = [readValue(first, this.#problem), readValue(second, this.#problem)];
    if (compare(b, a, this.#problem.unworded).isEqual) return true;
    if (!/^\D*\d+\.\d+\D*$/.test(b.value.text) || a.value.kind !== "formula" || b.value.kind !== "formula")
      return false;
    return (
      compare({ ...a, value: { ...a.value, tree: b.value.tree } }, b, this.#problem.unworded).isEqual ===
        true && isNear(a.value.tree, b.value.tree)
    );
  }
}

/** Whether the answer that follows this text takes the place of the one before it, and is not offered beside it. */
function replaces(gap: string): boolean {
  const end = gap.slice(-200);
  const lead = end.slice(end.search(/[^.!?\n]*[\s$\\[]*(?:boxed ?\{)?$/));
  if (GUESS.test(lead) || /\bor\b|^\W*(?:if|case|depending)\b/i.test(lead)) return false;
  if (CORRECTS.test(gap) || /final answer/i.test(end)) return true;
  const words =
    gap
      .slice(0, 400)
      .replace(/\\[a-z]+|the answer is/gi, "")
      .match(/\p{L}{2,}|=/gu) ?? [];
  if (CONCLUDES.test(end) && (words.length > 1 || /answer/i.test(end))) return true;
  return /[.!?。]\s|\n/.test(gap) && words.length >= LEAST_WORKING;
}

function insideTags(tag: Statement, problem: Problem): Final {
  const { text } = tag;
  const isWhole =
    !/[a-z]{2} |\n|:/i.test(text) ||
    (text.length <= LONGEST_ANSWER && !hasWords(readValue(text, problem).value));
  if (isWhole && text.length <= LONGEST_ANSWER && !text.includes("\\boxed"))
    return { offers: [{ value: text, statement: tag }] };
  const final = new FinalSearch(text, problem).find();
  const offers = final.offers.map(({ value, statement }) => ({
    value,
    statement: shifted(statement, tag.start),
  }));
  return { ...final, offers };
}

/** The last `<answer>` holds the answer. What stands beside the tags is read as it would be beside a box. */
export function finalAnswerOf(text: string, problem: Problem): Final {
  const tags = tagsIn(text);
  const [before, last] = [tags.at(-2), tags.at(-1)];
  if (!last) return new FinalSearch(text, problem).find();
  const final = insideTags(last, problem);
  const [offer] = final.offers;
  const after = text.slice(last.end).replace(/^\s*<\/answer>/i, "");
  if (!offer || /<answer>/i.test(after)) return NONE;
  const asBoxes = ({ offers }: Final) => offers.map(({ value }) => `\\boxed{${value}}`).join(" ");
  const lead = before
    ? asBoxes(insideTags(before, problem)) + text.slice(before.end, last.start).replace(/<\/?answer>/gi, " ")
    : "";
  if (final.offers.length > 1 || (lead + after).trim() === "") return final;
  const whole = new FinalSearch(lead + asBoxes(final) + after, problem).find();
  return {
    ...whole,
    offers: whole.offers.map(({ value }) => ({ value, statement: { ...offer.statement, text: value } })),
  };
}
