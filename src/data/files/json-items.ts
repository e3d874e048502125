import { InputError } from "../../errors.js";
import { MAX_NESTING, TOO_DEEP } from "../../json.js";
import { JsonScanner } from "../../json-scanner.js";
import { type Bytes, decodeUtf8, NOT_UTF8 } from "./content.js";
import type { Line } from "./lines.js";
import { MAX_ROW_BYTES, ROW_TOO_LONG, RowError } from "./lines.js";

const byteSet = (chars: string): Set<number> => new Set(Buffer.from(chars));
const BETWEEN_ITEMS = byteSet(" \t\r\n,\ufeff");
const ENDS_BARE_VALUE = byteSet(" \t\r\n,]");
const STARTS_REMARK = byteSet("/#`");
const [LF, CR, QUOTE, OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('\n\r"[]{}');

/** The text of each item of a JSON array, or of each object in a run of indented ones, without holding the file. */
export async function* readJsonItems(bytes: Bytes, name: string): AsyncIterable<(Line | RowError)[]> {
  let state = "between" as "between" | "remark" | "bare" | "value" | "string";
  const scanner = new JsonScanner();
  let inArray = false;
  let depth = 0;
  let line = 1;
  let previous = 0;
  let count = 0;
  let where = name;
  let pieces: Buffer[] = [];
  let size = 0;

  function scan(chunk: Buffer): (Line | RowError)[] {
    const items: (Line | RowError)[] = [];
    let start = 0;
    const keep = (end: number): void => {
      pieces.push(chunk.subarray(start, end));
      size += end - start;
      if (size > MAX_ROW_BYTES) throw new InputError(`${where}: ${ROW_TOO_LONG}`);
    };
    const finish = (end: number): void => {
      keep(end);
      const text = decodeUtf8(Buffer.concat(pieces));
      items.push(text === undefined ? new RowError(where, NOT_UTF8) : { text, where, ended: true });
      [state, pieces, size] = ["between", [], 0];
    };
    // A quote in a remark opens no string.
    const next = (from: number): number => (state === "remark" ? from : scanner.next(chunk, from));
    for (let at = next(0); at < chunk.length; at = next(at + 1)) {
      const byte = chunk[at] as number;
      if (byte === CR || (byte === LF && previous !== CR)) line++;
      previous = byte;
      if (state === "bare" && ENDS_BARE_VALUE.has(byte)) finish(at);
      if (state === "string") finish(at + 1);
      else if (state === "value") {
        if (byte === OPEN_ARRAY || byte === OPEN_OBJECT) depth++;
        else if ((byte === CLOSE_ARRAY || byte === CLOSE_OBJECT) && --depth === 0) finish(at + 1);
        if (depth > MAX_NESTING) throw new InputError(`${where}: ${TOO_DEEP}`);
      } else if (state === "remark") {
        if (byte === LF || byte === CR) state = "between";
      } else if (state === "between" && !BETWEEN_ITEMS.has(byte)) {
        if (byte === (inArray ? CLOSE_ARRAY : OPEN_ARRAY)) inArray = !inArray;
        else if (STARTS_REMARK.has(byte)) state = "remark";
        else {
          start = at;
          where = `${name}, line ${line} (item ${++count})`;
          depth = byte === OPEN_ARRAY || byte === OPEN_OBJECT ? 1 : 0;
          state = depth ? "value" : byte === QUOTE ? "string" : "bare";
        }
      }
    }
    if (state !== "between" && state !== "remark") keep(chunk.length);
    return items;
  }

  for await (const chunk of bytes) yield scan(chunk);
  if (inArray || size > 0) {
    throw new InputError(
      `${where}: not valid JSON. The file is cut off, or a quote or bracket is not closed.`,
    );
  }
}
