import { type Bytes, decodeUtf8, NOT_UTF8 } from "./content.js";
import { MAX_ROW_BYTES, ROW_TOO_LONG, RowError } from "./source-row.js";

export interface Line {
  text: string;
  where: string;
  /** False for a last line with no line end. */
  ended: boolean;
}

const LF = 10;
const CR = 13;

/** Lines that end in LF, CRLF or CR, a chunk's worth at a time. */
export async function* readLines(bytes: Bytes, name: string): AsyncIterable<(Line | RowError)[]> {
  let number = 1;
  let pieces: Buffer[] = [];
  let size = 0;
  let afterCr = false;

  const finish = (ended: boolean): Line | RowError => {
    const where = `${name}, line ${number++}`;
    const text = decodeUtf8(pieces.length === 1 ? (pieces[0] as Buffer) : Buffer.concat(pieces));
    pieces = [];
    size = 0;
    return text === undefined ? new RowError(where, NOT_UTF8, { torn: !ended }) : { text, where, ended };
  };

  for await (const chunk of bytes) {
    const lines: (Line | RowError)[] = [];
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
      if (end < chunk.length && !closesCrLf) lines.push(finish(true));
      start = end + 1;
    }
    yield lines;
  }
  if (size > 0) yield [finish(false)];
}
