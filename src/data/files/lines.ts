import { InputError } from "../../errors.js";
import { type Bytes, decodeUtf8, NOT_UTF8 } from "./content.js";

/** Bytes in one line, array item or table row. */
export const MAX_ROW_BYTES = 64 * 2 ** 20;
export const ROW_TOO_LONG = `the row is over the limit of ${MAX_ROW_BYTES / 2 ** 20} MB. Put one row on each line, or shorten it.`;

export type Row = Record<string, unknown>;

export interface SourceRow {
  row: Row;
  /** Such as `rollouts.jsonl, line 3`. */
  where: string;
  /** The row comes from CSV or TSV, where every value is text. */
  fromTable?: boolean;
}

/** A reader's rows, a chunk at a time. */
export type Rows = AsyncIterable<Iterable<SourceRow | RowError>>;

/** One row is bad, and the rows after it can still be read. */
export class RowError extends InputError {
  /** The file ends in the middle of this row. */
  readonly torn: boolean;

  constructor(where: string, fault: string, options: { field?: string; torn?: boolean } = {}) {
    super(`${where}: ${fault}`, { field: options.field });
    this.torn = options.torn ?? false;
  }
}

/** Says where an InputError arose. Any other error is not the row's fault, and is thrown. */
export function placed(error: unknown, where: string): RowError {
  if (!(error instanceof InputError)) throw error;
  return new RowError(where, error.message, { field: error.field });
}

export interface Line {
  text: string;
  where: string;
  /** False for a last line with no line end. */
  ended: boolean;
}

/** A line with its place among the file's bytes. `size` leaves out the line end. */
export type PlacedLine = Line & { start: number; size: number };

const LF = 10;
const CR = 13;

/** Lines that end in LF, CRLF or CR, a chunk's worth at a time. */
export async function* readLines(bytes: Bytes, name: string): AsyncIterable<(PlacedLine | RowError)[]> {
  let number = 1;
  let pieces: Buffer[] = [];
  let size = 0;
  let offset = 0;
  let afterCr = false;

  const finish = (ended: boolean, end: number): PlacedLine | RowError => {
    const where = `${name}, line ${number++}`;
    const text = decodeUtf8(pieces.length === 1 ? (pieces[0] as Buffer) : Buffer.concat(pieces));
    const line =
      text === undefined
        ? new RowError(where, NOT_UTF8, { torn: !ended })
        : { text, where, ended, start: end - size, size };
    pieces = [];
    size = 0;
    return line;
  };

  for await (const chunk of bytes) {
    const lines: (PlacedLine | RowError)[] = [];
    const find = (byte: number, from: number): number => {
      const at = chunk.indexOf(byte, from);
      return at < 0 ? chunk.length : at;
    };
    for (let start = 0, lf = -1, cr = -1; start < chunk.length; ) {
      if (lf < start) lf = find(LF, start);
      if (cr < start) cr = find(CR, start);
      const end = Math.min(lf, cr);
      const closesCrLf = afterCr && lf === start;
      afterCr = cr < lf;
      if (size <= MAX_ROW_BYTES && !closesCrLf) {
        pieces.push(chunk.subarray(start, end));
        size += end - start;
        // Said as soon as it is known: the rest of the line may be gigabytes.
        if (size > MAX_ROW_BYTES) lines.push(new RowError(`${name}, line ${number}`, ROW_TOO_LONG));
      }
      if (size > MAX_ROW_BYTES) pieces = [];
      if (end < chunk.length && !closesCrLf) lines.push(finish(true, offset + end));
      start = end + 1;
    }
    offset += chunk.length;
    yield lines;
  }
  if (size > 0) yield [finish(false, offset)];
}
