import { pipeline } from "node:stream";
import { CsvError, parse } from "csv-parse";
import { InputError } from "../../errors.js";
import { columnKey } from "../../rollout/columns.js";
import type { Bytes } from "./content.js";
import {
  MAX_ROW_BYTES,
  placed,
  ROW_TOO_LONG,
  RowError,
  type Rows,
  readLines,
  type SourceRow,
} from "./lines.js";
import { CSV_OPTIONS, firstLineOf, type TableLayout, type TableRecord } from "./table-layout.js";
import { withPlainNumber } from "./table-numbers.js";

const BAD_QUOTE =
  'a quote is not closed, or text follows it. Put the cell in quotes, and write each quote inside it as "".';

// Exports, ours too, put an apostrophe before what a spreadsheet would run. Left in, it would hide a first bullet.
const FORMULA_GUARD = /^'(?=[\t\n]|[\s\p{Cc}\p{Cf}]*[=+\-@＝＋－＠])/u;

export async function* readTableRows(
  bytes: Bytes,
  name: string,
  { delimiter, headerLine, decimalMark }: TableLayout,
  named: readonly string[] = [],
): Rows {
  // The parser runs ahead of the loop below, and a bad row starts just after its last good one.
  let lastLine = 0;
  const parser = parse({
    ...CSV_OPTIONS,
    delimiter,
    raw: true,
    max_record_size: MAX_ROW_BYTES,
    on_record(record, { lines }) {
      lastLine = lines;
      return record;
    },
  });
  const read = (cell: string, column: string): string =>
    withPlainNumber(
      cell.replace(FORMULA_GUARD, ""),
      column,
      texts.has(columnKey(column)) ? "." : decimalMark,
    );
  const texts = new Set(named.map(columnKey));
  let header: string[] | undefined;
  try {
    const records = pipeline(textFrom(headerLine, bytes, name), parser, () => {});
    for await (const entry of records as AsyncIterable<TableRecord & { raw: string }>) {
      const cells = entry.record;
      if (cells.every((cell) => cell.trim() === "") || entry.raw.trim() === "```") continue;
      const where = `${name}, line ${firstLineOf(entry)}`;
      // Stray quotes are let pass within a line. One that has swallowed the next rows is not.
      if (cells.some((cell) => cell.startsWith('"') && cell.includes("\n")) && !entry.raw.includes('"""')) {
        throw new InputError(`${where}: ${BAD_QUOTE}`);
      }
      if (!header) header = namesOf(cells, where);
      else if (!repeats(header, cells)) yield [rowOf(header, cells, where, read)];
    }
  } catch (cause) {
    if (!(cause instanceof CsvError)) throw cause;
    const fault = cause.code === "CSV_MAX_RECORD_SIZE" ? ROW_TOO_LONG : BAD_QUOTE;
    throw new InputError(`${name}, line ${lastLine + 1}: ${fault}`, { cause });
  }
}

/** The text with LF line ends. Lines above the header are blanked, so that the rest keep their numbers. */
async function* textFrom(headerLine: number, bytes: Bytes, name: string): AsyncIterable<string> {
  let number = 0;
  for await (const lines of readLines(bytes, name)) {
    const texts = lines.map((line) => {
      if (line instanceof RowError) throw new InputError(line.message);
      return ++number < headerLine ? "\n" : `${line.text}\n`;
    });
    yield texts.join("");
  }
}

/** Lower case, except for names in camelCase. */
function nameOf(cell: string): string {
  const name = cell.trim();
  return /^\p{Ll}/u.test(name) ? name : name.toLowerCase();
}

function namesOf(cells: string[], where: string): string[] {
  const names = cells.map(nameOf);
  const seen = new Set<string>();
  for (const name of names.filter(Boolean)) {
    if (seen.has(name)) throw new InputError(`${where}: two columns are named "${name}". Rename one.`);
    seen.add(name);
  }
  return names;
}

/** Files that were joined end to end have the header more than once. */
function repeats(header: string[], cells: string[]): boolean {
  return header.every((name, at) => name === nameOf(cells[at] ?? ""));
}

function rowOf(
  header: string[],
  cells: string[],
  where: string,
  read: (cell: string, column: string) => string,
): SourceRow | RowError {
  const width = header.findLastIndex(Boolean) + 1;
  if (cells.slice(width).some(Boolean)) {
    const fault = `the row has ${cells.length} cells but the header names ${width}.`;
    return new RowError(where, `${fault} Put text that holds the separator in quotes.`);
  }
  try {
    const entries = cells.flatMap((cell, at) => (header[at] ? [[header[at], read(cell, header[at])]] : []));
    return { row: Object.fromEntries(entries), where, fromTable: true };
  } catch (error) {
    return placed(error, where);
  }
}
