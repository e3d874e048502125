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

const STRING_OR_GAP = /"[^"\\]*(?:\\.[^"\\]*)*"|'([^'\\]*(?:\\.[^'\\]*)*)'|\s+/g;

/** A table holds a list of texts as JSON, or as Python prints it. `[1, 2]` stays text: it may be an interval. */
export function referenceInCell(cell: unknown): unknown {
  const text = typeof cell === "string" ? cell.trim() : "";
  if (!/^(?:\[\s*["']|\{\s*["']target["'])/.test(text)) return cell;
  const json = text.replace(STRING_OR_GAP, (token, inner: string | undefined, at: number) => {
    if (/^\s/.test(token)) return "";
    // NumPy puts no comma between items.
    const comma = /["']\s+$/.test(text.slice(Math.max(0, at - 16), at)) ? "," : "";
    return comma + (inner === undefined ? token : JSON.stringify(inner.replace(/\\(['\\])/g, "$1")));
  });
  const held = tryParseJson(json);
  return isReference(held) ? held : cell;
}

/** The reference as a judge is shown it. */
export function referenceText(reference: unknown): string | undefined {
  if (typeof reference === "string" && isBlank(reference)) return reference;
  const answers = [targetOf(reference)].flat().filter((each) => !isMissing(each));
  if (answers.length < 2) return answers[0]?.toString();
  return `Any one of these is right:\n${answers.map((each) => `- ${each}`).join("\n")}`;
}
