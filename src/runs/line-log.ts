import { appendFileSync, closeSync, createReadStream, fstatSync, ftruncateSync, openSync } from "node:fs";
import { type FileHandle, open } from "node:fs/promises";
import { type PlacedLine, RowError, readLines } from "../data/files/lines.js";
import { tryParseJson } from "../json.js";

const NEWLINE = 0x0a;
const LINES_PER_WRITE = 16;

/**
 * Appends one line for each value. A write that fails part-way, as on a full disk, is taken back. It is synchronous,
 * so that a busy event loop cannot leave finished work unwritten when the process is killed.
 */
export function appendLines(path: string, values: readonly unknown[]): void {
  const file = openSync(path, "a");
  try {
    const { size } = fstatSync(file);
    try {
      // In pieces, so that no string outgrows its limit.
      for (let start = 0; start < values.length; start += LINES_PER_WRITE) {
        appendFileSync(file, toLines(values.slice(start, start + LINES_PER_WRITE)));
      }
    } catch (error) {
      if (fstatSync(file).size > size) ftruncateSync(file, size);
      throw error;
    }
  } finally {
    closeSync(file);
  }
}

export function toLines(values: readonly unknown[]): string {
  return values.map((value) => `${JSON.stringify(value)}\n`).join("");
}

/** The lines that are not blank, each with its place. A last one that a kill or a full disk cut short is left out. */
export async function* wholeLines(path: string): AsyncIterable<PlacedLine> {
  for await (const lines of readLines(createReadStream(path), path)) {
    for (const line of lines) {
      if (line instanceof RowError) {
        if (!line.torn) throw line;
      } else if (line.ended ? line.text.trim() : tryParseJson(line.text)) yield line;
    }
  }
}

/** Creates the file, or removes the torn last line that a killed process left in it. */
export async function mendLastLine(path: string): Promise<void> {
  await (await open(path, "a")).close();
  const file = await open(path, "r+");
  try {
    const { size } = await file.stat();
    const { start, text, ended } = await readLastLine(file, size);
    if (text.trim() !== "" && tryParseJson(text.trim()) === undefined) await file.truncate(start);
    else if (size > 0 && !ended) await file.write("\n", size);
  } finally {
    await file.close();
  }
}

/** The value on the file's last line, if there is one. */
export async function readLastValue(path: string): Promise<unknown> {
  const file = await open(path);
  try {
    return tryParseJson((await readLastLine(file, (await file.stat()).size)).text.trim());
  } finally {
    await file.close();
  }
}

async function readLastLine(
  file: FileHandle,
  size: number,
): Promise<{ start: number; text: string; ended: boolean }> {
  for (let span = 65_536; ; span *= 4) {
    const tail = Buffer.alloc(Math.min(span, size));
    await file.read(tail, 0, tail.length, size - tail.length);
    const from = tail.subarray(0, -1).lastIndexOf(NEWLINE) + 1;
    if (from > 0 || tail.length === size) {
      const text = tail.toString("utf8", from);
      return { start: size - tail.length + from, text, ended: tail.at(-1) === NEWLINE };
    }
  }
}
