import { InputError, messageOf } from "../errors.js";
import { isRecord, parseJson, tryParseJson } from "../json.js";
import { clip } from "../text.js";

/** Names for columns that go by none of the usual ones. */
export interface ColumnNames {
  idColumn?: string;
  promptColumn?: string;
  completionColumn?: string;
}

// Each list is in order of preference, spelt as `columnKey` gives it.
export const ID_COLUMNS = ["exampleid", "groupid", "promptid", "questionid", "id"];
export const PROMPT_COLUMNS = [
  "prompt",
  "question",
  "instruction",
  "query",
  "problem",
  "userprompt",
  "input",
];
export const COMPLETION_COLUMNS = ["completion", "response", "output"];
export const CONVERSATION_COLUMNS = ["messages", "conversations", "conversation"];
export const SYSTEM_COLUMNS = ["system", "systemprompt", "systeminstruction"];

const TEXT_COLUMNS = new Set([
  ...PROMPT_COLUMNS,
  ...COMPLETION_COLUMNS,
  ...CONVERSATION_COLUMNS,
  "text",
  "style",
]);
const OTHER_COLUMNS = new Set([...ID_COLUMNS, ...SYSTEM_COLUMNS, "label", "expect", "answer", "reference"]);

// Every row of a file has the same few names.
const KEYS = new Map<string, string>();

/** `example_id`, `exampleId` and `Example ID` are one name. */
export function columnKey(name: string): string {
  let key = KEYS.get(name);
  if (key === undefined) {
    key = name.toLowerCase().replace(/[\s_-]/g, "");
    if (KEYS.size < 1000 && name.length < 100) KEYS.set(name, key);
  }
  return key;
}

export function isTextColumn(name: string): boolean {
  return TEXT_COLUMNS.has(columnKey(name));
}

export function isKnownColumn(name: string): boolean {
  return isTextColumn(name) || OTHER_COLUMNS.has(columnKey(name));
}

export function isBlank(value: unknown): boolean {
  return (
    value === undefined ||
    value === null ||
    Number.isNaN(value) ||
    (typeof value === "string" && value.trim() === "")
  );
}

/** The names of a row, and its own spelling of each key. */
interface Header {
  names: readonly string[];
  byKey: ReadonlyMap<string, string>;
}

// The rows of a file or a batch share a few headers.
const HEADERS: Header[] = [];

function headerOf(row: object): Header {
  const names = Object.keys(row);
  const known = HEADERS.find(
    (header) => header.names.length === names.length && header.names.every((name, at) => name === names[at]),
  );
  if (known) return known;
  const byKey = new Map<string, string>();
  for (const name of names) {
    const key = columnKey(name);
    if (name === key || !byKey.has(key)) byKey.set(key, name);
  }
  if (HEADERS.unshift({ names, byKey }) > 8) HEADERS.pop();
  return HEADERS[0] as Header;
}

/** Looks up a row's columns however they are spelt, and keeps track of those that were used up. */
export class Columns {
  #row: Record<string, unknown>;
  readonly #names: Header["byKey"];
  readonly #taken: string[] = [];

  constructor(row: Record<string, unknown>) {
    this.#row = row;
    this.#names = headerOf(row).byKey;
  }

  /** The row's own spelling of the first of `keys` that it has. */
  find(keys: readonly string[]): string | undefined {
    for (const key of keys) if (this.#names.has(key)) return this.#names.get(key);
    return undefined;
  }

  /** Like `find`, for a column that the user named. A path such as `doc.turns[0]` becomes a column. */
  findNamed(wanted: string): string | undefined {
    const name = this.find([columnKey(wanted)]);
    if (name !== undefined) return name;
    const [first = "", ...keys] = wanted.split(/[.[\]]+/).filter(Boolean);
    const outer = this.find([columnKey(first)]);
    if (outer === undefined || keys.length === 0) return undefined;
    const cell = this.#row[outer];
    const value = keys.reduce(
      (at, key) => (typeof at === "object" && at && Object.hasOwn(at, key) ? Object(at)[key] : undefined),
      typeof cell === "string" ? tryParseJson(cell) : cell,
    );
    if (value === undefined) return undefined;
    this.#row = { ...this.#row, [wanted]: value };
    return wanted;
  }

  require(wanted: string): string {
    const name = this.findNamed(wanted);
    if (name !== undefined) return name;
    throw new InputError(`${wanted}: no such column. The row has: ${this.list()}.`, { field: wanted });
  }

  /** Like `find`, but passes over empty columns. */
  findFilled(keys: readonly string[]): string | undefined {
    for (const key of keys) {
      const name = this.#names.get(key);
      if (name && !isBlank(this.#row[name])) return name;
    }
    return undefined;
  }

  /** The first of these columns that has a value, unless it has been put to another use. */
  get(...keys: string[]): unknown {
    const name = this.findFilled(keys);
    return name && !this.#taken.includes(name) ? this.#row[name] : undefined;
  }

  /** Reads a column and leaves it out of `rest`. */
  take(name: string | undefined): unknown {
    if (name === undefined) return undefined;
    this.#taken.push(name);
    return this.#row[name];
  }

  /** The columns that were not used up, or those of them whose names start with `prefix`. */
  rest(prefix = ""): [name: string, value: unknown][] {
    const names = Object.keys(this.#row).filter(
      (name) => name.startsWith(prefix) && !this.#taken.includes(name),
    );
    return names.map((name) => [name, this.#row[name]]);
  }

  /** For messages. */
  list(): string {
    const names = Object.keys(this.#row).map((name) => clip(name, 40));
    return names.slice(0, 12).join(", ") + (names.length > 12 ? ", …" : "") || "none";
  }
}

export function fieldError(field: string, fault: string): InputError {
  return new InputError(`${field}: ${fault}`, { field });
}

/** The value of a column that holds JSON, whether as text or already parsed. */
export function jsonCell(value: unknown, field: string): unknown {
  if (typeof value !== "string") return value;
  try {
    return parseJson(value);
  } catch (error) {
    throw fieldError(field, messageOf(error));
  }
}

/** A whole number for text such as `12` or `12.0`. Anything else, `007` included, is left as it is. */
export function wholeNumberCell(value: unknown): unknown {
  const whole = typeof value === "string" && /^(?:0|-?[1-9]\d{0,14})(?:\.0)?$/.test(value.trim());
  return whole ? Number(value) : value;
}

/** A word as typed by hand: in any case or width, perhaps with a full stop. */
export function keywordCell(value: unknown): string {
  if (value === undefined || value === null || isRecord(value)) return "";
  return String(value).normalize("NFKC").trim().toLowerCase().replace(/\.$/, "");
}
