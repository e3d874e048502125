import { isTextColumn } from "../layouts/columns.js";
import { isRecord, type Row } from "./source-row.js";

const WRAPPERS = ["rollouts", "results", "rows", "data", "examples", "records", "items", "prompts", "styles"];

/** The rows of a whole table held in one object, as in a request's body or from pandas. Undefined for a plain row. */
export function rowsWithin(value: Row): unknown[] | undefined {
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
