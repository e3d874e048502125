import { messageOf } from "../../errors.js";
import { isRecord, parseJson } from "../../json.js";
import { isTextColumn } from "../../rollout/columns.js";
import type { Content } from "./content.js";
import { readJsonItems } from "./json-items.js";
import { type Line, type Row, RowError, type Rows, readLines, type SourceRow } from "./lines.js";

const BLANK_OR_REMARK = /^\s*(?:$|\/\/|#|```)/;

/** The first lines that are not blank, a comment or a code fence. */
export function openingLines(head: Buffer): string[] {
  const lines = head.toString("utf8", 0, 1 << 16).split(/[\r\n]+/, 50);
  return lines.filter((line) => !BLANK_OR_REMARK.test(line));
}

/** JSON Lines, an array, or indented objects one after another, whatever the file is called. */
export async function* readJsonRows(content: Content, name: string): Rows {
  const [first = "", second = ""] = openingLines(content.head).map((line) => line.trim());
  const spansLines =
    first.startsWith("[") ||
    first === "{" ||
    first.endsWith("[") ||
    (first.endsWith(",") && second[0] === '"');
  for await (const items of (spansLines ? readJsonItems : readLines)(content.bytes, name)) {
    yield items.flatMap((item) => {
      if (item instanceof RowError) return item;
      return BLANK_OR_REMARK.test(item.text) ? [] : rowsOf(item);
    });
  }
}

export function rowsOf({ text, where, ended }: Line): (SourceRow | RowError)[] {
  let value: unknown;
  try {
    value = parseJson(text);
  } catch (error) {
    const cause = ended ? "" : " The file may be cut off here.";
    return [new RowError(where, messageOf(error) + cause, { torn: !ended })];
  }
  const inner = isRecord(value) ? rowsWithin(value) : undefined;
  return (
    inner?.map((each, index) => toSourceRow(each, `${where}, row ${index + 1}`)) ?? [
      toSourceRow(value, where),
    ]
  );
}

export function toSourceRow(value: unknown, where: string): SourceRow | RowError {
  if (isRecord(value)) return { row: value, where };
  if (typeof value === "string") return { row: { text: value }, where };
  const found = Array.isArray(value) ? "an array" : String(value);
  return new RowError(where, `expected an object such as {"prompt": …}, but found ${found}.`);
}

const WRAPPERS = ["rollouts", "results", "rows", "data", "examples", "records", "items", "prompts", "styles"];

/** The rows of a whole table held in one object, as in a request's body or from pandas. Undefined for a plain row. */
function rowsWithin(value: Row): unknown[] | undefined {
  if (typeof value.prompt === "string" || typeof value.question === "string") return undefined;
  // An Inspect log.
  if (isRecord(value.eval) && Array.isArray(value.samples)) return value.samples;
  const names = Object.keys(value);
  const values = Object.values(value);
  const wrapped = WRAPPERS.map((key) => value[key]).find(Array.isArray);
  if (wrapped && !names.some(isTextColumn)) {
    const { columns } = value;
    if (!Array.isArray(columns)) return wrapped;
    return wrapped.map((cells) => (Array.isArray(cells) ? zip(columns, cells) : cells));
  }
  if (values.every(isRecord) && areIndices(names)) return values;
  if (!values.every((column) => typeof column === "object" && column !== null)) return undefined;

  // One entry for each column: a list of its cells, or a map from index to cell.
  const indices = Object.keys(values[0] ?? {});
  const columns = values as Row[];
  const holdsRows = (name: string): boolean => {
    const cell = (value[name] as Row)[indices[0] as string];
    return isTextColumn(name) && (typeof cell === "string" || Array.isArray(cell));
  };
  const aligned =
    areIndices(indices) && columns.every((column) => Object.keys(column).length === indices.length);
  if (!aligned || !(values.every(isRecord) || names.some(holdsRows))) return undefined;
  return indices.map((index) =>
    zip(
      names,
      columns.map((column) => column[index]),
    ),
  );
}

function areIndices(keys: string[]): boolean {
  return keys.length > 0 && keys.every((key) => /^\d+$/.test(key));
}

function zip(names: unknown[], cells: unknown[]): Row {
  return Object.fromEntries(names.map((name, at) => [name, cells[at]]));
}
