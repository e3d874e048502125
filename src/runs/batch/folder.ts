// A folder of files in OpenAI's Batch format: requests-N.jsonl, and the replies-N.jsonl that answer them.
import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { readRows } from "../../data/rows.js";
import { InputError } from "../../errors.js";
import { type AtomicFile, explainFileError, openAtomicFile, writeAtomically } from "../../file-io.js";

type Line = Record<string, unknown>;

/** What one file may hold. */
export interface FileLimits {
  requests: number;
  bytes: number;
}

export const OPENAI_LIMITS: FileLimits = { requests: 50_000, bytes: 200_000_000 };

export const fileOf = (dir: string, kind: "requests" | "replies" | "errors", number: number): string =>
  join(dir, `${kind}-${number}.jsonl`);

/** Notes a submitted batch, so that a later process can go on with it. */
export const noteOf = (dir: string, number: number): string => join(dir, `batch-${number}.json`);

/** The numbers of the folder's files, in order. */
export async function numbersIn(dir: string): Promise<number[]> {
  const names = await mkdir(dir, { recursive: true })
    .then(() => readdir(dir))
    .catch((cause: unknown) => {
      throw explainFileError("write", dir, cause);
    });
  const numbers = names.flatMap(
    (name) => /^(?:requests|replies|errors)-([1-9]\d*)\.jsonl$/.exec(name)?.[1] ?? [],
  );
  return [...new Set(numbers)].map(Number).sort((a, b) => a - b);
}

/** Each request of one file, with the lines that answer it. They are undefined while the file has no replies. */
export async function* exchangesIn(
  dir: string,
  number: number,
): AsyncIterable<{ id: string; body: Line; answers?: Line[] }> {
  const requests = fileOf(dir, "requests", number);
  const files = [fileOf(dir, "replies", number), fileOf(dir, "errors", number)].filter(existsSync);
  const answers = new Map<string, Line[]>();
  const unmatched = new Map<string, Set<string>>();
  for (const file of files) {
    if ((await stat(file)).size === 0) continue;
    const ids = new Set<string>();
    for await (const { id, row } of linesOf(file)) {
      if (!("response" in row || "error" in row)) continue;
      ids.add(id);
      answers.set(id, [...(answers.get(id) ?? []), row]);
    }
    if (ids.size > 0 || (await readFile(file, "utf8")).trim()) unmatched.set(file, ids);
  }
  for await (const { id, row } of existsSync(requests) ? linesOf(requests) : []) {
    for (const [file, ids] of unmatched) if (ids.has(id)) unmatched.delete(file);
    yield { id, body: Object(row.body), answers: files.length > 0 ? (answers.get(id) ?? []) : undefined };
    answers.delete(id);
  }
  // Replies whose requests have been tidied away still count.
  for (const [id, lines] of answers) yield { id, body: {}, answers: lines };
  const [stray] = [...unmatched].filter(([, ids]) => ids.size === 0 || existsSync(requests));
  // Taking them all for missing would pay for them again.
  if (stray) {
    throw new InputError(
      `${stray[0]} answers no request of requests-${number}.jsonl. Replace it with the output file of that batch.`,
    );
  }
}

async function* linesOf(file: string): AsyncIterable<{ id: string; row: Line }> {
  for await (const { row } of readRows(file, { onInvalid() {} })) {
    if (typeof row.custom_id === "string") yield { id: row.custom_id, row };
  }
}

/** Moves the second half of a file's requests to a new file. Gives its number, or undefined if there is only one request. */
export async function halve(dir: string, number: number): Promise<number | undefined> {
  const lines = (await readFile(fileOf(dir, "requests", number), "utf8")).split(/(?<=\n)/);
  if (lines.length < 2) return undefined;
  const next = Math.max(...(await numbersIn(dir))) + 1;
  // After a kill between the two, the missing requests are written again. In the other order they would be paid twice.
  await writeAtomically(fileOf(dir, "requests", number), lines.slice(0, lines.length >> 1));
  await writeAtomically(fileOf(dir, "requests", next), lines.slice(lines.length >> 1));
  return next;
}

/** Writes request lines into as many new files as the limits need. None appears before `commit`. */
export class RequestWriter {
  /** The numbers of the files. */
  readonly numbers: number[] = [];
  readonly #files: AtomicFile[] = [];
  #held = { requests: 0, bytes: 0 };
  #writing: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly dir: string,
    private readonly last: number,
    private readonly limits: FileLimits,
  ) {}

  add(line: string): Promise<unknown> {
    this.#writing = this.#writing.then(async () => {
      const bytes = Buffer.byteLength(line);
      const isFull =
        this.#held.requests >= this.limits.requests || this.#held.bytes + bytes > this.limits.bytes;
      if (this.#files.length === 0 || isFull) {
        this.numbers.push(this.last + this.numbers.length + 1);
        this.#files.push(await openAtomicFile(fileOf(this.dir, "requests", this.last + this.numbers.length)));
        this.#held = { requests: 0, bytes: 0 };
      }
      this.#held.requests++;
      this.#held.bytes += bytes;
      await this.#files.at(-1)?.write(line);
    });
    return this.#writing;
  }

  async commit(): Promise<void> {
    await this.#writing;
    for (const file of this.#files) await file.commit();
  }

  async discard(): Promise<void> {
    await this.#writing.catch(() => {});
    for (const file of this.#files) await file.discard();
  }
}
