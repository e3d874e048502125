import { createReadStream } from "node:fs";
import { type FileHandle, open } from "node:fs/promises";
import { InputError } from "../errors.js";
import type { ExampleId } from "../reward/rollout.js";
import { placed } from "./files/source-row.js";
import type { ResultRow } from "./result-row.js";
import { checkResultVersion } from "./result-version.js";

/** Where one row lies in a run's file, and how far it got. */
export interface RowEntry {
  start: number;
  length: number;
  stage: "failed" | "generated" | "unscored" | "scored";
  reward: number | null;
}

/** Each example's rows by `rolloutIndex`. Of two lines for one rollout, the later counts. */
export type RunIndex = Map<ExampleId, Map<number, RowEntry>>;

export function stageOf(row: Partial<Pick<ResultRow, "status" | "error">>): RowEntry["stage"] {
  return row.error === undefined ? (row.status ?? "generated") : "failed";
}

/** Finds every row without keeping its text, so that a run of any size can be resumed. */
export async function indexRows(path: string): Promise<RunIndex> {
  const index: RunIndex = new Map();
  let start = 0;
  let line = 0;
  for await (const bytes of linesOf(path)) {
    line++;
    const text = bytes.toString().trim();
    if (text) {
      const row = parseRow(text, `${path}, line ${line}`);
      const stage = stageOf(row);
      const group = index.get(row.exampleId) ?? new Map<number, RowEntry>();
      group.set(row.rolloutIndex as number, { start, length: bytes.length, stage, reward: row.reward });
      index.set(row.exampleId, group);
    }
    start += bytes.length + 1;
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

async function* linesOf(path: string): AsyncGenerator<Buffer> {
  let pieces: Buffer[] = [];
  for await (const chunk of createReadStream(path) as AsyncIterable<Buffer>) {
    let from = 0;
    for (let end = chunk.indexOf("\n"); end >= 0; end = chunk.indexOf("\n", from)) {
      yield Buffer.concat([...pieces, chunk.subarray(from, end)]);
      pieces = [];
      from = end + 1;
    }
    pieces.push(chunk.subarray(from));
  }
  // Whole JSON with no line end is a row; anything else there is a write that was cut short.
  const last = Buffer.concat(pieces);
  if (parseJson(last.toString().trim())) yield last;
}

function parseRow(text: string, where: string): ResultRow {
  const row = parseJson(text);
  try {
    if (row?.formatVersion !== undefined) checkResultVersion(row.formatVersion);
  } catch (error) {
    throw placed(error, where);
  }
  if (row?.exampleId === undefined || !Number.isInteger(row.rolloutIndex) || row.completion === undefined) {
    throw new InputError(`${where} is damaged. Delete that line, and a resumed run makes its row again.`);
  }
  return row;
}

function parseJson(text: string): ResultRow | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
