import { existsSync, fstatSync, writeFileSync } from "node:fs";
import { appendFile, realpath } from "node:fs/promises";
import { extname } from "node:path";
import { messageOf, RollgradeError } from "../../errors.js";
import { type AtomicFile, openAtomicFile } from "../../file-io.js";
import type { ResultRow } from "../results.js";
import { SpillBuffer, type TempFiles } from "./spill-buffer.js";

/** Results could not be written, as on a full disk. What was written may end in the middle of a row. */
export class WriteError extends RollgradeError {
  constructor(place: string, cause: unknown) {
    super(`Cannot write ${place} (${messageOf(cause)}). Make room there, or write somewhere else.`, {
      cause,
    });
  }
}

/** Where result lines go. */
export interface ResultSink {
  /** What to call it in messages. */
  readonly name: string;
  write(lines: Buffer): Promise<void>;
  /** Gives the file that now holds the results, if there is one. */
  finish(outcome: "done" | "nothing-scored" | "stopped"): Promise<{ saved?: string; readable?: string }>;
  discard(): Promise<void>;
}

/** A file, or standard output for `-`. With `copyIn`, what cannot be read back is also kept in a temporary file. */
export async function openResultSink(out: string, copyIn?: TempFiles): Promise<ResultSink> {
  const file = out === "-" ? undefined : await openAtomicFile(out);
  if (file && !file.direct) return fileSink(file, out);
  const copy = copyIn?.newPath();
  if (copy) await appendFile(copy, "", { flag: "wx", mode: 0o600 });
  return {
    name: file ? out : "standard output",
    async write(lines) {
      if (copy) await appendFile(copy, lines);
      await (file ? file.write(lines) : toStandardOutput(lines));
    },
    finish: async () => ({ readable: copy }),
    discard: async () => file?.discard(),
  };
}

async function toStandardOutput(lines: Buffer): Promise<void> {
  // On a file, Node's own stream takes a write that the disk cut short for a whole one.
  if (fstatSync(1).isFile()) return writeFileSync(1, lines);
  return new Promise((resolve, reject) =>
    process.stdout.write(lines, (error) => (error ? reject(error) : resolve())),
  );
}

function fileSink(file: AtomicFile, out: string): ResultSink {
  return {
    name: out,
    write: file.write,
    discard: file.discard,
    async finish(outcome) {
      const aside = outcome === "stopped" || (outcome === "nothing-scored" && file.replaces);
      const saved = aside ? await freeSidePath(out) : out;
      await file.commit(aside ? saved : undefined);
      return { saved, readable: saved };
    },
  };
}

/** `results.partial.jsonl`, or `results.partial-2.jsonl` if that is taken. */
async function freeSidePath(out: string): Promise<string> {
  const target = await realpath(out).catch(() => out);
  const ending = extname(target);
  const stem = target.slice(0, target.length - ending.length);
  for (let count = 1; ; count++) {
    const path = `${stem}.partial${count > 1 ? `-${count}` : ""}${ending}`;
    if (!existsSync(path)) return path;
  }
}

const WRITE_SIZE = 1 << 20;
const WRITE_EVERY_MS = 50;
const NEWLINE = 10;
/** The most bytes that UTF-8 takes for one code unit. */
const WIDEST = 3;

/** Takes results as they finish and writes them in input order. */
export class OrderedWriter {
  readonly #buffer: SpillBuffer;
  #next = 0;
  /** Each is encoded apart: in a joined string, one character beyond Latin-1 would slow the encoding of all. */
  #bytes = Buffer.alloc(0);
  #size = 0;
  #writtenAt = 0;
  /** Set once a write has failed. Nothing more is written. */
  #failure: WriteError | undefined;

  constructor(
    private readonly rows: number,
    private readonly sink: ResultSink,
    tempFiles: TempFiles,
  ) {
    this.#buffer = new SpillBuffer(rows, tempFiles);
  }

  add(index: number, row: ResultRow): void {
    const line = JSON.stringify(row);
    try {
      this.#buffer.put(index, line);
    } catch (cause) {
      this.#failure = new WriteError("to the temporary folder", cause);
      throw this.#failure;
    }
  }

  /** Writes up to the first row that is not finished; with `isLast`, all that is finished. One call at a time. */
  async flush(isLast = false, amend?: (line: string) => string): Promise<void> {
    if (this.#failure) throw this.#failure;
    while (this.#next < this.rows) {
      const line = this.#buffer.take(this.#next);
      if (line === undefined && !isLast) break;
      this.#next++;
      if (line !== undefined) this.#keep(amend ? amend(line) : line);
      if (this.#size >= WRITE_SIZE) await this.#write();
    }
    // A write for each small group would cost more than scoring it, but a slow run's reader should not wait.
    if (this.#size > 0 && (isLast || performance.now() - this.#writtenAt > WRITE_EVERY_MS))
      await this.#write();
  }

  #keep(line: string): void {
    // Making room for the widest text spares a pass that measures it.
    const most = this.#size + WIDEST * line.length + 1;
    if (most > this.#bytes.length) {
      const larger = Buffer.allocUnsafe(most + WRITE_SIZE);
      this.#bytes.copy(larger, 0, 0, this.#size);
      this.#bytes = larger;
    }
    this.#size += this.#bytes.write(line, this.#size);
    this.#bytes[this.#size++] = NEWLINE;
  }

  #write(): Promise<void> {
    const lines = this.#bytes.subarray(0, this.#size);
    this.#bytes = this.#bytes.subarray(this.#size);
    this.#size = 0;
    this.#writtenAt = performance.now();
    return this.sink.write(lines).catch((cause: unknown) => {
      this.#failure = new WriteError(this.sink.name, cause);
      throw this.#failure;
    });
  }

  close(): void {
    this.#buffer.close();
  }
}
