import { parse } from "csv-parse/sync";
import { columnKey, ID_COLUMNS, isKnownColumn, isTextColumn } from "../../rollout/columns.js";
import { type DecimalMark, decimalMarkOf } from "./table-numbers.js";

export interface TableLayout {
  delimiter: string;
  /** The line on which the header starts. What is above it is a title. */
  headerLine: number;
  /** How many of the header's names mean something to rollgrade. */
  knownColumns: number;
  width: number;
  decimalMark: DecimalMark;
}

export interface TableRecord {
  record: string[];
  info: { lines: number };
}

export const CSV_OPTIONS = {
  record_delimiter: "\n",
  relax_column_count: true,
  relax_quotes: true,
  trim: true,
  info: true,
} as const;

const LINES_SEARCHED = 30;
const DELIMITERS = [",", "\t", ";", "|"];
// In a list with one column, a comma is part of the text.
const NO_DELIMITER = "\x1f";

export function firstLineOf({ record, info }: TableRecord): number {
  return record.reduce((line, cell) => line - (cell.split("\n").length - 1), info.lines);
}

/** Finds the separator and the header from the file's first lines. `named` are columns that the user named. */
export function findTableLayout(head: Buffer, named: readonly string[] = []): TableLayout {
  const text = new TextDecoder().decode(head).replace(/\r\n?/g, "\n");
  const isKnown = (cell: string): boolean =>
    isKnownColumn(cell) || named.map(columnKey).includes(columnKey(cell));
  const declared = /^"?sep=(.)"?\n/i.exec(text)?.[1];
  const layouts = (declared ? [declared] : DELIMITERS).map((delimiter) =>
    layoutUnder(delimiter, text, isKnown),
  );
  const best = likeliest(layouts, text.split("\n", LINES_SEARCHED));
  if (best.width <= 1) return { ...best, delimiter: NO_DELIMITER };
  const { delimiter, headerLine } = best;
  const options = { ...CSV_OPTIONS, delimiter, from_line: headerLine, skip_records_with_error: true };
  const [header, ...rows] = delimiter === "," ? [] : (parse(text, options) as unknown as TableRecord[]);
  // An id, or what a policy wrote, says nothing of the table.
  const isOwn = (name = ""): boolean =>
    !isTextColumn(name) &&
    !ID_COLUMNS.includes(columnKey(name)) &&
    !named.map(columnKey).includes(columnKey(name));
  const cells = rows.flatMap(({ record }) => record.filter((_, at) => isOwn(header?.record[at])));
  return { ...best, decimalMark: decimalMarkOf(cells, delimiter) };
}

/** The earliest header wins: under the wrong separator, a table inside a response looks like one too. */
function likeliest(layouts: TableLayout[], lines: string[]): TableLayout {
  const known = layouts
    .filter(({ knownColumns }) => knownColumns > 0)
    .sort((a, b) => a.headerLine - b.headerLine || b.knownColumns - a.knownColumns || b.width - a.width);
  const [first] = known;
  if (!first) return layouts.reduce((a, b) => (b.width > a.width ? b : a));
  if (first.width > 1) return first;
  // A lone word such as "Prompt" may be the title of a wider table.
  const isTitled = ({ knownColumns, headerLine }: TableLayout): boolean =>
    knownColumns > 1 &&
    headerLine <= first.headerLine + 3 &&
    lines.slice(0, headerLine).every((line) => line.split('"').length % 2 === 1);
  return known.find(isTitled) ?? first;
}

function layoutUnder(delimiter: string, text: string, isKnown: (cell: string) => boolean): TableLayout {
  const options = { ...CSV_OPTIONS, delimiter, to: LINES_SEARCHED, skip_records_with_error: true };
  const rows = (parse(text, options) as unknown as TableRecord[])
    .map((entry) => ({ entry, cells: entry.record.filter(Boolean) }))
    .filter(({ cells }) => cells.length > 0 && !/^(?:# |sep=)/i.test(cells[0] ?? ""))
    .map((row) => ({ ...row, known: row.cells.filter(isKnown).length }));
  let header: (typeof rows)[number] | undefined;
  let widestAbove = 0;
  for (const [above, row] of rows.entries()) {
    // A cell of data may read "question" too. A header has several known names, or only titles above it.
    const plausible = row.known > 1 || (widestAbove <= 1 && above <= 3) || row.cells.length > widestAbove;
    if (plausible && row.known > (header?.known ?? 0) && (!header || row.cells.length > widestAbove))
      header = row;
    widestAbove = Math.max(widestAbove, row.cells.length);
  }
  const mostAreWide = rows.filter(({ cells }) => cells.length > 1).length > rows.length / 2;
  header ??= rows.find(({ cells }) => !mostAreWide || cells.length > 1);
  return {
    delimiter,
    headerLine: header ? firstLineOf(header.entry) : 1,
    knownColumns: header?.known ?? 0,
    width: header?.entry.record.length ?? 0,
    decimalMark: ".",
  };
}
