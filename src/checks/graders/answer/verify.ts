// Both stages together. This module and all below it are loaded only for a reward that has an `answer` check.
import { Excerpt } from "../../../detect/excerpt.js";
import type { Span } from "../../../detect/findings.js";
import { cited } from "../cited.js";
import { View } from "../view.js";
import { type Comparison, equal, unequal } from "./comparison.js";
import { compare } from "./equality.js";
import { finalAnswerOf } from "./final.js";
import { meaningsOf } from "./meanings.js";
import { attempt, isSpent, resetWork } from "./numbers.js";
import { Problem } from "./problem.js";
import { readValue } from "./reading.js";
import { choicesIn, yesOrNoIn } from "./sentences.js";
import type { Reading } from "./values.js";

export interface Verification {
  /** Undefined where the rules cannot tell. */
  isRight: boolean | undefined;
  /** What was read as the final answer. */
  answer: string;
  reason: string;
  spans: Span[];
}

/** An answer stands at a response's start or end. To leave out the middle of a huge one bounds the work. */
const [HEAD, TAIL] = [1000, 64_000];

function endsOf(response: string): View {
  if (response.length <= HEAD + TAIL) return new View(response);
  const excerpt = new Excerpt(response);
  excerpt.cut(HEAD, response.length - TAIL, "\n");
  return new View(excerpt.text(), [excerpt]);
}

const WRITTEN_ALIKE = equal("it is written alike");
const isCount = (text: string): boolean => /^[1-9]\d*$/.test(text);
const isYes = (word: string): boolean => /^(?:yes|true)$/i.test(word);

/** Holds the responses to one problem against its references, which are read once. */
export class Verifier {
  readonly #problem: Problem;
  readonly #tolerance: number;
  readonly #texts: string[];
  #readings?: { text: string; reading: Reading }[];

  constructor(references: string[], request: string, tolerance: number) {
    this.#problem = new Problem(request);
    this.#tolerance = tolerance;
    this.#texts = references;
  }

  #references(): { text: string; reading: Reading }[] {
    this.#readings ??= this.#texts.flatMap((text) =>
      meaningsOf(text, this.#problem).map((meaning) => {
        resetWork();
        return { text, reading: readValue(meaning, this.#problem) };
      }),
    );
    return this.#readings;
  }

  verify(response: string): Verification {
    resetWork();
    const view = endsOf(response).visible();
    const final = attempt(() => finalAnswerOf(view.text, this.#problem));
    // A search that ran out of work may have missed a second answer.
    const { offers, isGuess } = final && !isSpent() ? final : { offers: [], isGuess: false };
    const statements = [...new Set(offers.map(({ statement }) => statement))];
    const spans = statements.map(({ start, end }) => view.span(start, end, "answer"));
    const answer = offers.map(({ value }) => value).join(", ");
    const named = (text = this.#texts[0] ?? "") => `the reference is ${cited(text)}`;
    if (!statements[0])
      return { isRight: false, answer, spans, reason: `no final answer was found; ${named()}` };

    const verdict = ({ isEqual, why }: Comparison, reference?: string): Verification => {
      const reason = `it answers ${cited(answer)}; ${named(reference)}: ${why}`;
      return { isRight: isEqual, answer, spans, reason };
    };
    if (offers.length === 1 && this.#texts.includes(answer)) return verdict(WRITTEN_ALIKE, answer);
    if (this.#tolerance === 0 && isCount(answer) && this.#texts.every(isCount))
      return verdict(unequal("the values differ"));

    const references = this.#references();
    resetWork();
    const reading = readValue(answer, this.#problem);
    const whole = statements.length === 1 && statements[0].text !== answer ? statements[0].text : undefined;
    const comparisons = references.map(({ text, reading: reference }) => ({
      text,
      ...this.#compare(reading, reference, whole),
    }));
    const best =
      comparisons.find(({ isEqual }) => isEqual) ??
      comparisons.find(({ isEqual }) => isEqual === undefined) ??
      comparisons[0];
    const isProse = references.some(
      ({ reading }) => reading.value.kind === "text" && reading.value.text.split(" ").length > 3,
    );
    if (
      offers.length > 1 &&
      (isGuess ||
        (!best?.isEqual && !isProse && references.every(({ reading }) => !("items" in reading.value))))
    ) {
      const reason = `it offers several answers: ${offers
        .slice(0, 3)
        .map(({ value }) => cited(value))
        .join(" and ")}`;
      return { isRight: false, answer, spans, reason };
    }
    // A judge is shown the whole sentence, as words may have been cut from a value in it.
    return { ...verdict(best as Comparison, best?.text), answer: whole ?? answer };
  }

  #compare(answer: Reading, reference: Reading, sentence: string | undefined): Comparison {
    const problem = this.#problem;
    if (answer.spelling === reference.spelling) return WRITTEN_ALIKE;
    if (
      reference.value.kind === "text" &&
      sentence &&
      readValue(sentence, problem).spelling === reference.spelling
    ) {
      return WRITTEN_ALIKE;
    }
    const polar = yesOrNoIn(answer.value.text);
    if (/^(?:yes|no|true|false)$/.test(reference.spelling) && polar.length > 0) {
      const agrees = polar.every((word) => isYes(word) === isYes(reference.spelling));
      return agrees ? equal("both say the same") : unequal("it says otherwise");
    }
    return this.#choices(answer, reference) ?? compare(answer, reference, problem, this.#tolerance);
  }

  /** The letter of the one option that has this value. */
  #optionWith(reading: Reading): string | undefined {
    const problem = this.#problem;
    const options = [...problem.options].map(([letter, text]) => ({
      letter,
      option: readValue(text, problem),
    }));
    const alike = options.filter(({ option }) => option.spelling === reading.spelling);
    const found =
      alike.length > 0
        ? alike
        : options.filter(({ option }) => compare(reading, option, problem.unworded).isEqual);
    return found.length === 1 ? found[0]?.letter : undefined;
  }

  /** Undefined where neither side is a choice. */
  #choices(answer: Reading, reference: Reading): Comparison | undefined {
    const problem = this.#problem;
    const [given, wanted] = [answer, reference].map(({ value }) => {
      const text = value.name
        ? ""
        : value.text.replace(/^[a-j]$/, (letter) => (problem.variables.has(letter) ? "" : `(${letter})`));
      const isChoice = /^(?:(?:option|choice) )?[([]?[A-J](?:[)\]]?$|[).:\]] )/i.test(text);
      const [choice, ...others] = isChoice ? choicesIn(text.replace(/ \)/, ")")) : [];
      return choice ? { letter: choice[0], option: choice.slice(3), isHedged: others.length > 0 } : undefined;
    });
    if (!given && !wanted) return undefined;
    if (given?.isHedged) return unequal("it offers several answers");
    if (wanted?.isHedged) return undefined;
    const right = wanted?.letter ?? this.#optionWith(reference);
    const chosen = given?.letter ?? this.#optionWith(answer);
    if (!right || !chosen) {
      const option = wanted?.option || problem.options.get(right ?? "");
      const comparison =
        option && !given ? compare(answer, readValue(option, problem), problem, this.#tolerance) : undefined;
      return comparison?.isEqual && !wanted?.option ? unequal("several options have that value") : comparison;
    }
    const described = given?.option && this.#optionWith(readValue(given.option, problem));
    if (described && described !== chosen) return unequal("its letter and its text are of different options");
    return chosen === right
      ? equal(`both are option ${right}`)
      : unequal(`it is option ${chosen}, not ${right}`);
  }
}
