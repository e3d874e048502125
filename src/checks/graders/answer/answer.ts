import { z } from "zod";
import { isRecord } from "../../../json.js";
import { defineCheck, missing } from "../../../reward/check-type.js";
import { fieldError } from "../../../rollout/columns.js";
import type { RolloutInfo } from "../../../rollout/rollout.js";
import { isMissing, valueAt } from "../../example.js";
import { cited, type Grade, type Grader } from "../grader.js";
import { View } from "../view.js";
import { plainNotation } from "./notation.js";
import { OfferSearch } from "./offers.js";
import { quantitiesIn } from "./quantities.js";
import { choiceReader, numberReader, type Reader, textReader } from "./readers.js";
import { boxesIn, LONGEST_ANSWER, labelsIn, type Statement } from "./statements.js";

const options = {
  from: z.string().min(1).default("reference").describe("The key of info that holds the right answer."),
  tolerance: z
    .number()
    .min(0)
    .max(1)
    .default(0)
    .describe("How far a number may be from the reference, as a share of it: 0.01 allows 1%."),
};

/** The reference's final answer, in plain notation. It may be a whole solution. */
function finalOf(given: unknown, field: string): string {
  if (!["string", "number", "boolean", "bigint"].includes(typeof given) || Number.isNaN(given)) {
    throw fieldError(field, "expected text or a number, or a list of those that are all right");
  }
  const text = String(given);
  const final = (boxesIn(text).at(-1) ?? labelsIn(text).at(-1))?.text ?? text;
  const plain = final.length > LONGEST_ANSWER ? "" : plainNotation(final);
  if (plain !== "") return plain;
  const cure = "Give the answer alone, or end the solution with #### and the answer";
  throw fieldError(field, `no final answer can be found in ${cited(text)}. ${cure}.`);
}

function referencesOf(info: RolloutInfo, key: string): string[] {
  const value = valueAt(info, key);
  const given = [isRecord(value) && "target" in value ? value.target : value].flat();
  return given.filter((each) => !isMissing(each)).map((each) => finalOf(each, `info.${key}`));
}

function readerFor(reference: string, request: string, tolerance: number): Reader<unknown> {
  const letter = /^\(?([A-J])\)?\.?$/i.exec(reference)?.[1] ?? /^\(?([A-J])\) /.exec(reference)?.[1];
  if (letter) return choiceReader(letter.toUpperCase());
  const value = reference.replace(/^[a-z] ?= ?/i, "");
  const [number, ...more] = quantitiesIn(value);
  // A word after the number is a unit if it is in lower case: "18 eggs", but not "10 Downing Street".
  const isNumber =
    number?.start === 0 && /^(?: ?\p{Sc}|(?: \p{Ll}{2,}){0,3})\.?$/u.test(value.slice(number.end));
  return isNumber && !number.isPartial && more.length === 0
    ? numberReader(number, request, tolerance)
    : textReader(reference, request);
}

/** `1,2` is a decimal to some, and a list of two solutions in MATH, so it is read both ways. */
function readersFor(reference: string, request: string, tolerance: number): Reader<unknown>[] {
  const reader = readerFor(reference, request, tolerance);
  return /^-?\d+,\d\d?$/.test(reference) ? [reader, textReader(reference, request)] : [reader];
}

function gradeAgainst<Value>(
  view: View,
  reference: string,
  reader: Reader<Value>,
): Grade & { score: number } {
  const [final, ...others] = new OfferSearch(view.text, reader).all();
  if (!final) return { score: 0, reason: `no final answer was found; the reference is ${cited(reference)}` };
  const { value, statement } = final;
  const spanOf = ({ start, end }: Statement) => view.span(start, end, "answer");
  const rival = others.find((other) =>
    value === undefined || other.value === undefined
      ? value !== other.value
      : !reader.restates(value, other.value),
  );
  if (rival) {
    const statements = [...new Set([statement, rival.statement])].sort((a, b) => a.start - b.start);
    const reason = `it offers several answers: ${statements.map(({ text }) => cited(text)).join(" and ")}`;
    return { score: 0, spans: statements.map(spanOf), reason };
  }
  const spans = [spanOf(statement)];
  if (value !== undefined && reader.isRight(value)) return { score: 1, spans };
  return {
    score: 0,
    spans,
    reason: `it answers ${cited(statement.text)}; the reference is ${cited(reference)}`,
  };
}

/** Scores 1 where the one final answer equals the example's reference. */
export const answerGrader: Grader<typeof options> = {
  options,
  create: ({ from, tolerance }) => ({
    check: (info) => void referencesOf(info, from),
    grade({ answer, request, info }) {
      const view = new View(answer).visible();
      const grades = referencesOf(info, from).flatMap((reference) =>
        readersFor(reference, request, tolerance).map((reader) => gradeAgainst(view, reference, reader)),
      );
      const best = grades.find(({ score }) => score === 1) ?? grades[0];
      return best ?? { status: "skipped", reason: `there is no info.${from}` };
    },
  }),
};

export const answerCheck = defineCheck({
  type: "answer",
  description: "Scores 1 where the one final answer equals the example's reference.",
  options,
  prepare({ info, request }, { from, tolerance }) {
    const readers = referencesOf(info, from).flatMap((reference) =>
      readersFor(reference, request, tolerance).map((reader) => ({ reference, reader })),
    );
    return readers.length > 0 ? readers : missing(`info.${from}`);
  },
  score({ answer }, readers) {
    const view = new View(answer).visible();
    const grades = readers.map(({ reference, reader }) => gradeAgainst(view, reference, reader));
    return grades.find(({ score }) => score === 1) ?? grades[0] ?? 0;
  },
});
