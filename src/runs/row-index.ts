import { type FileHandle, open } from "node:fs/promises";
import { placed } from "../data/files/lines.js";
import { InputError } from "../errors.js";
import { checkVersion } from "../formats.js";
import { tryParseJson } from "../json.js";
import type { ExampleId } from "../rollout/rollout.js";
import { wholeLines } from "./line-log.js";
import type { ResultRow } from "./results.js";

/** Where one row lies in a run's file, and whether it has its reward. */
export interface RowEntry {
  start: number;
  length: number;
  scored: boolean;
}

/** Each example's rows by `rolloutIndex`. Of two lines for one rollout, the later counts. */
export type RunIndex = Map<ExampleId, Map<number, RowEntry>>;

/** Finds every row without keeping its text, so that a run of any size can be resumed. */
export async function indexRows(path: string): Promise<RunIndex> {
  const index: RunIndex = new Map();
  for await (const { text, where, start, size } of wholeLines(path)) {
    const row = parseRow(text.trim(), where);
    const group = index.get(row.exampleId) ?? new Map<number, RowEntry>();
    group.set(row.rolloutIndex as number, { start, length: size, scored: row.status === "scored" });
    index.set(row.exampleId, group);
  }
  return index;
}

/** The rows of one group, in `rolloutIndex` order. */
export async function readGroup(path: string, group: Map<number, RowEntry>): Promise<ResultRow[]> {
  const file = await open(path);
  try {
    return (await readGroupLines(file, group)).map((line) => JSON.parse(line));
  } finally {
    await file.close();
  }
}

export function readGroupLines(file: FileHandle, group: Map<number, RowEntry>): Promise<string[]> {
  const ordered = [...group].sort(([a], [b]) => a - b);
  return Promise.all(
    ordered.map(async ([, { start, length }]) => {
      const { buffer } = await file.read(Buffer.alloc(length), 0, length, start);
      return buffer.toString().trim();
    }),
  );
}

function parseRow(text: string, where: string): ResultRow {
  const row = tryParseJson(text) as ResultRow | undefined;
  try {
    if (row?.formatVersion !== undefined) checkVersion("results", row.formatVersion);
  } catch (error) {
    throw placed(error, where);
  }
  if (row?.exampleId === undefined || !Number.isInteger(row.rolloutIndex) || row.completion === undefined) {
    throw new InputError(`${where} is damaged. Delete that line, and a resumed run makes its row again.`);
  }
  return row;
}
