import { createReadStream, existsSync } from "node:fs";
import { stat } from "node:fs/promises";
import { join } from "node:path";
import type { InputError } from "../errors.js";
import { explainFileError } from "../file-io.js";
import type { ColumnNames } from "../rollout/columns.js";
import { createRowSplitter } from "../rollout/foreign-rows.js";
import { type FileRollout, toRollout } from "../rollout/read-row.js";
import { rolloutSchema } from "../rollout/rollout.js";
import { validate } from "../validate.js";
import {
  asUtf8,
  type Bytes,
  type Content,
  refuseForeignFile,
  startsWith,
  unpacked,
} from "./files/content.js";
import { openingLines, readJsonRows } from "./files/json-rows.js";
import { placed, type Row, RowError, type Rows, readLines, type SourceRow } from "./files/lines.js";
import { readParquetRows } from "./files/parquet-rows.js";
import { findTableLayout } from "./files/table-layout.js";
import { readTableRows } from "./files/table-rows.js";

export interface ReadOptions {
  /** For text that is neither UTF-8 nor UTF-16, such as `windows-1252` or `shift_jis`. */
  encoding?: string;
  /** Is told of each bad row, which is then left out. Without it the first one is thrown. */
  onInvalid?: (error: InputError) => void;
}

export interface RowOptions extends ReadOptions {
  /** What to call the file in messages. Its ending also hints at the format. */
  name?: string;
  /** Columns that the caller will look for, to help find a table's header. */
  columns?: readonly string[];
}

/** The results file of a run's folder; any other path as it is. */
export function resultsFileOf(path: string): string {
  const results = join(path, "results.jsonl");
  return path !== "-" && existsSync(results) ? results : path;
}

export function nameOfInput(path: string): string {
  return path === "-" ? "standard input" : resultsFileOf(path);
}

/** Streams the rows of JSON Lines, JSON, CSV, TSV, text or Parquet, gzipped or not. `-` is standard input. */
export async function* readRows(path: string, options: RowOptions = {}): AsyncIterable<SourceRow> {
  for await (const rows of readChunks(path, options)) {
    for (const row of rows) {
      if (!(row instanceof RowError)) yield row;
      else refuse(row, options);
    }
  }
}

function refuse(error: RowError, { onInvalid }: ReadOptions): void {
  if (!onInvalid) throw error;
  onInvalid(error);
}

/** The rows, as many at a time as have arrived: waiting for each apart would cost as much as parsing it. */
async function* readChunks(path: string, options: RowOptions): Rows {
  const file = resultsFileOf(path);
  const name = options.name ?? nameOfInput(path);
  const stream = path === "-" ? process.stdin : createReadStream(file, { highWaterMark: 1 << 18 });
  try {
    const content = await unpacked(stream);
    refuseForeignFile(content.head, name);
    if (startsWith(content.head, "PAR1")) {
      const seekable = !content.gzipped && path !== "-" && (await stat(file)).isFile();
      yield* readParquetRows(seekable ? file : content.bytes, name);
    } else yield* rowsOfText(await asUtf8(content, name, options.encoding), name, options.columns);
  } catch (cause) {
    throw explainFileError("read", name, cause);
  } finally {
    stream.destroy();
  }
}

// Files are often misnamed, and a pipe has no name, so the content has its say beside the ending.
function rowsOfText(content: Content, name: string, columns?: readonly string[]): Rows {
  const ending = /\.(\w+)(?:\.gz)?$/i.exec(name)?.[1]?.toLowerCase() ?? "";
  const lines = openingLines(content.head).slice(0, 3);
  const namedTable = ending === "csv" || ending === "tsv";
  const opening = lines.join("").trimStart();
  if (/^(?:\{\s*["']|\[\s*(?:[{"]|\]$))/.test(opening)) return readJsonRows(content, name);
  const layout = findTableLayout(content.head, columns);
  const looksTabular = layout.width > 1 && layout.knownColumns > (layout.delimiter === "\t" ? 0 : 1);
  if (namedTable || looksTabular) return readTableRows(content.bytes, name, layout, columns);
  const json = ending.includes("json") || (ending !== "txt" && lines.some((line) => /^[{[]/.test(line)));
  if (json) return readJsonRows(content, name);
  if (ending === "parquet") return readParquetRows(content.bytes, name);
  return readTextRows(content.bytes, name);
}

async function* readTextRows(bytes: Bytes, name: string): Rows {
  for await (const lines of readLines(bytes, name)) {
    yield lines.flatMap((line): (SourceRow | RowError)[] => {
      if (line instanceof RowError) return [line];
      return line.text.trim() ? [{ row: { text: line.text.trim() }, where: line.where }] : [];
    });
  }
}

export interface ReadRolloutsOptions extends ReadOptions, ColumnNames {
  /** Throws an InputError for a rollout that cannot be scored, as `rubric.check` does. By default only the shape is checked. */
  check?: (rollout: unknown, label: string) => void;
  /** What to call the file in messages. */
  name?: string;
}

function checkShape(rollout: unknown): void {
  validate(rolloutSchema, rollout, "");
}

/** Streams the rollouts of a file in any supported format and layout. Other columns stay on each object. */
export async function* readRollouts(
  path: string,
  options: ReadRolloutsOptions = {},
): AsyncIterable<FileRollout> {
  for await (const rollouts of readRolloutChunks(path, options)) yield* rollouts;
}

/** As `readRollouts`, a chunk at a time. `adopt` may put another object in each rollout's place before it is checked. */
export async function* readRolloutChunks(
  path: string,
  options: ReadRolloutsOptions,
  adopt = (rollout: FileRollout) => rollout,
): AsyncIterable<Iterable<FileRollout>> {
  const { check = checkShape, idColumn, promptColumn, completionColumn } = options;
  const names = { idColumn, promptColumn, completionColumn };
  const columns = Object.values(names).filter((name) => name !== undefined);
  const split = promptColumn && completionColumn ? (row: Row) => [row] : createRowSplitter();

  function checked(row: Row, { where, fromTable }: SourceRow): FileRollout | RowError {
    try {
      const rollout = adopt(toRollout({ row, fromTable }, names));
      check(rollout, "");
      return rollout;
    } catch (error) {
      return placed(error, where);
    }
  }

  function* rolloutsIn(sources: Iterable<SourceRow | RowError>): Iterable<FileRollout> {
    for (const source of sources) {
      for (const read of source instanceof RowError
        ? [source]
        : split(source.row).map((row) => checked(row, source))) {
        if (read instanceof RowError) refuse(read, options);
        else yield read;
      }
    }
  }

  for await (const sources of readChunks(path, { ...options, columns })) yield rolloutsIn(sources);
}
