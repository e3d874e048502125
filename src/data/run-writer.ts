import { mkdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { InputError, RollgradeError } from "../errors.js";
import { writeAtomically } from "./atomic-write.js";
import type { ResultRow } from "./result-row.js";
import { lockRun } from "./run-lock.js";
import { lineAppender, mendLastLine } from "./run-log.js";
import {
  describeChanges,
  METADATA_FILE,
  PENDING_FILE,
  RESULTS_FILE,
  RUN_FORMAT_VERSION,
  readRunMetadata,
} from "./run-metadata.js";

export interface RunWriter {
  /** Adds the rows together. Calls may overlap: they are written in the order that they were made. */
  append(rows: readonly ResultRow[]): Promise<void>;
  /** Runs another change to the folder in turn with the appends. */
  write(change: () => Promise<void>): Promise<void>;
  /** Waits for every write, then frees the folder. */
  close(): Promise<void>;
}

/**
 * Starts a run in `dir`, or goes on with the one that is there, as the folder's only writer.
 * A run keeps its first metadata, and is refused if `metadata.options` has changed.
 */
export async function openRun(dir: string, metadata: Record<string, unknown>): Promise<RunWriter> {
  await mkdir(dir, { recursive: true }).catch((cause: NodeJS.ErrnoException) => {
    const why = cause.code === "EEXIST" ? "it is a file" : cause.message;
    throw new InputError(`Cannot keep a run in ${dir}: ${why}. Name a folder that can be written.`, {
      cause,
    });
  });
  const results = join(dir, RESULTS_FILE);
  const lock = await lockRun(dir);
  try {
    await settleMetadata(dir, metadata);
    await mendLastLine(results);
  } catch (error) {
    await lock.release();
    throw error;
  }

  let queue: Promise<unknown> = Promise.resolve();
  let closed = false;
  const write = (change: () => Promise<void>): Promise<void> => {
    if (closed) return Promise.reject(new RollgradeError(`The run in ${dir} is closed.`));
    const written = queue.then(lock.confirm).then(change);
    queue = written.catch(() => {});
    return written;
  };
  return {
    write,
    append: lineAppender(results, write),
    async close() {
      closed = true;
      await queue;
      await lock.release();
    },
  };
}

async function settleMetadata(dir: string, metadata: Record<string, unknown>): Promise<void> {
  const fresh = { formatVersion: RUN_FORMAT_VERSION, createdAt: new Date().toISOString(), ...metadata };
  const text = `${JSON.stringify(fresh, null, 2)}\n`;
  const saved = await readRunMetadata(dir);
  const changes = saved ? describeChanges(saved.options, JSON.parse(text).options) : [];
  if (saved && changes.length === 0) return;

  // A start that wrote nothing, as with a mistyped model name, does not bind the folder to its options.
  if (!(await holdsRows(dir))) return writeAtomically(join(dir, METADATA_FILE), text);
  throw new InputError(
    saved
      ? `The run in ${dir} began with other options: ${changes.join("; ")}. Restore them to resume it, or use another folder.`
      : `${dir} holds results but no ${METADATA_FILE}, so it cannot be resumed. Use another folder.`,
  );
}

async function holdsRows(dir: string): Promise<boolean> {
  const sizes = [RESULTS_FILE, PENDING_FILE].map((name) => stat(join(dir, name)).catch(() => undefined));
  return (await Promise.all(sizes)).some((file) => file?.size);
}
