// An example's right answer, and whether an input is there at all.
import { isRecord, tryParseJson } from "../json.js";
import { isBlank } from "./columns.js";

type Scalar = string | number | boolean;

/** One right answer, or a list of which any is right. verl's recipes hold either as `{ target }`. */
export type Reference = Scalar | readonly (Scalar | null)[] | { target: Scalar | readonly Scalar[] };

/** Spelt as `columnKey` gives them, in order of preference. `gts` is verl's name in the rollouts that it logs. */
export const REFERENCE_COLUMNS = ["reference", "groundtruth", "answer", "gts"];

/** Whether an input that a check needs is absent: blank, or written as `NaN` or `n/a`. */
export function isMissing(value: unknown): boolean {
  return isBlank(value) || (typeof value === "string" && /^\s*(?:nan|#?n\/a)\s*$/i.test(value));
}

const isScalar = (value: unknown): boolean =>
  typeof value === "string" || typeof value === "number" || typeof value === "boolean";
const targetOf = (value: unknown): unknown => (isRecord(value) ? value.target : value);

export function isReference(value: unknown): value is Reference {
  const target = targetOf(value);
  return Array.isArray(target) ? target.every((each) => each === null || isScalar(each)) : isScalar(target);
}

/** A table holds a list of texts as JSON, or as Python prints it. `[1, 2]` stays text: it may be an interval. */
export function referenceInCell(cell: unknown): unknown {
  if (typeof cell !== "string" || !/^(?:\[\s*["']|\{\s*["']target["'])/.test(cell)) return cell;
  const json = cell.replace(/"[^"]*"|'([^'\\]*)'/g, (text, inner) => JSON.stringify(inner) ?? text);
  const held = tryParseJson(cell) ?? tryParseJson(json);
  return isReference(held) ? held : cell;
}

/** The reference as a judge is shown it. */
export function referenceText(reference: unknown): string | undefined {
  if (typeof reference === "string" && isBlank(reference)) return reference;
  const answers = [targetOf(reference)].flat().filter((each) => !isMissing(each));
  if (answers.length < 2) return answers[0]?.toString();
  return `Any one of these is right:\n${answers.map((each) => `- ${each}`).join("\n")}`;
}
