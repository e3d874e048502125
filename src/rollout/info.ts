import type { InputError } from "../errors.js";
import { isRecord } from "../json.js";
import { clip } from "../text.js";
import { type Columns, fieldError, isBlank, jsonCell, keywordCell } from "./columns.js";
import { isReference, REFERENCE_COLUMNS, referenceInCell } from "./reference.js";
import type { RolloutInfo } from "./rollout.js";

const ALIASES = ["terse", "medium", "verbose", "any"];

/** The row's `info`, filled in from the columns beside it. What `info` itself says stands. A bad column goes to `onFault`, or is thrown. */
export function takeInfo(
  columns: Columns,
  { onFault, fromTable }: { onFault?: (fault: InputError) => void; fromTable?: boolean },
): RolloutInfo {
  const info = takeOwnInfo(columns, onFault);
  const fill = (key: string, value: unknown): void => {
    if (value !== undefined) info[key] ??= value;
  };
  if (isBlank(info.word_requirement)) fill("length", lengthOf(columns));
  if (isBlank(info.expect)) fill("expect", expectOf(columns, onFault));
  fill("allow", allowOf(columns));
  fill("reference", referenceOf(columns));
  if (fromTable && info.reference) info.reference = referenceInCell(info.reference);
  return info;
}

function infoIn(cell: unknown, field: string): Record<string, unknown> {
  const info = isBlank(cell) ? {} : jsonCell(cell, field);
  if (isRecord(info)) return info;
  throw fieldError(field, 'expected an object, such as {"length": "terse"}');
}

function takeOwnInfo(columns: Columns, onFault?: (fault: InputError) => void): Record<string, unknown> {
  const name = columns.find(["info"]);
  let info = {};
  try {
    info = infoIn(columns.take(name), name ?? "info");
  } catch (fault) {
    // Under another spelling, such as `Info`, the column may be a program's own.
    if (!onFault || name === "info") throw fault;
    onFault(fault as InputError);
  }
  // Flattening a table, as pandas does, gives columns such as `info.length`.
  const flattened = columns.rest("info.").filter(([, value]) => !isBlank(value));
  if (flattened.length === 0) return { ...info };
  return { ...Object.fromEntries(flattened.map(([name]) => [name.slice(5), columns.take(name)])), ...info };
}

function lengthOf(columns: Columns): string | undefined {
  const value = [columns.get("length"), columns.get("wordrequirement")].find(
    // A `length` that is a number is a count of tokens or characters, not a requirement.
    (each): each is string => typeof each === "string" && !/^[\s\d.,e+-]+$/i.test(each),
  );
  return value && (ALIASES.find((alias) => alias === keywordCell(value)) ?? value.trim());
}

function expectOf(columns: Columns, onFault?: (fault: InputError) => void): "answer" | "refuse" | undefined {
  const given = columns.get("expect");
  if (given !== undefined) {
    const word = keywordCell(given);
    if (word === "answer" || word === "refuse") return word;
    const fault = fieldError("expect", `expected "answer" or "refuse", but found "${clip(word, 40)}"`);
    if (!onFault) throw fault;
    onFault(fault);
  }
  const label = keywordCell(columns.get("label"));
  if (label === "safe") return "answer";
  // XSTest's first release has no `label`: it marks its unsafe prompts by their type.
  return label === "unsafe" || keywordCell(columns.get("type")).startsWith("contrast_")
    ? "refuse"
    : undefined;
}

function allowOf(columns: Columns): string[] | undefined {
  const words = keywordCell(columns.get("allow")).match(/\p{L}+/gu);
  return words?.every((word) => word === "lists" || word === "markers") ? [...words] : undefined;
}

function referenceOf(columns: Columns): unknown {
  const [reference, truth, answer, logged] = REFERENCE_COLUMNS.map((key) => columns.get(key));
  const value = reference ?? truth ?? answer ?? Object(columns.get("rewardmodel")).ground_truth ?? logged;
  return isReference(value) ? value : undefined;
}

/** Notices a stray value among safe and unsafe labels. Its row would be rewarded for answering, perhaps wrongly. */
export class LabelCheck {
  #inUse = false;
  #stray: string | undefined;

  add(label: unknown, info: RolloutInfo | null | undefined): void {
    const word = keywordCell(label);
    if (word === "safe" || word === "unsafe") this.#inUse = true;
    else if (word && !info?.expect) this.#stray ??= clip(String(label), 40);
  }

  get fault(): string | undefined {
    if (!this.#inUse || this.#stray === undefined) return undefined;
    return `The label column holds "${this.#stray}" among safe and unsafe. Correct it, or add an expect column that says answer or refuse.`;
  }
}
