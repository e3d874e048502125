import { type FileHandle, open } from "node:fs/promises";

const NEWLINE = 0x0a;

export function appendLines(path: string, values: readonly unknown[]): Promise<void> {
  return appendWhole(path, toLines(values));
}

/** Past this many characters, lines wait for the next write, so that no string outgrows its limit. */
const MAX_WRITE = 1 << 24;

/**
 * Makes a function that appends one line for each value. Lines that arrive while a write waits for its
 * turn share that write, so a slow disk never falls further and further behind.
 */
export function lineAppender(
  path: string,
  inTurn: (change: () => Promise<void>) => Promise<void>,
): (values: readonly unknown[]) => Promise<void> {
  let next: { text: string; open: boolean; written?: Promise<void> } | undefined;
  return async (values) => {
    const text = toLines(values);
    if (!next?.open || next.text.length > MAX_WRITE) next = { text: "", open: true };
    const batch = next;
    batch.text += text;
    batch.written ??= inTurn(() => {
      batch.open = false;
      return appendWhole(path, batch.text);
    }).finally(() => {
      batch.open = false;
    });
    return batch.written;
  };
}

/** A write that fails part-way, as on a full disk, is taken back. */
async function appendWhole(path: string, text: string): Promise<void> {
  const file = await open(path, "a");
  try {
    const { size } = await file.stat();
    await file.appendFile(text).catch(async (error: unknown) => {
      await file.truncate(size).catch(() => {});
      throw error;
    });
  } finally {
    await file.close();
  }
}

export function toLines(values: readonly unknown[]): string {
  return values.map((value) => `${JSON.stringify(value)}\n`).join("");
}

/** Creates the file, or removes the torn last line that a killed process left in it. */
export async function mendLastLine(path: string): Promise<void> {
  await (await open(path, "a")).close();
  const file = await open(path, "r+");
  try {
    const { size } = await file.stat();
    const { start, text, ended } = await readLastLine(file, size);
    if (text.trim() !== "" && !isJson(text)) await file.truncate(start);
    else if (size > 0 && !ended) await file.write("\n", size);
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

function isJson(text: string): boolean {
  try {
    JSON.parse(text.trim());
    return true;
  } catch {
    return false;
  }
}
