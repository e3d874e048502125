import { createReadStream, createWriteStream } from "node:fs";
import { stat } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { getHeapStatistics } from "node:v8";
import { z } from "zod";
import { nameOfInput, type ReadOptions, readRolloutChunks } from "../../data/rows.js";
import { InputError } from "../../errors.js";
import { explainFileError } from "../../file-io.js";
import type { Rubric } from "../../reward/rubric.js";
import { type ColumnNames, Columns } from "../../rollout/columns.js";
import { LabelCheck } from "../../rollout/info.js";
import { type FileRollout, markedAsRead, promptKey } from "../../rollout/read-row.js";
import { groupKeyOf } from "../../rollout/rollout.js";
import { callable } from "../../validate.js";
import { HashCounts, hashOf } from "./hash-counts.js";
import type { TempFiles } from "./spill-buffer.js";

export interface InputOptions extends ReadOptions, ColumnNames {
  /** Is told when the file's ids, steps or labels look mistaken. */
  onWarning?: (message: string) => void;
  signal?: AbortSignal;
}

const name = z.string().min(1).optional();

export const inputOptionsSchema = z.strictObject({
  encoding: name,
  idColumn: name,
  promptColumn: name,
  completionColumn: name,
  onInvalid: callable().optional(),
  onWarning: callable().optional(),
  signal: z.instanceof(AbortSignal).optional(),
});

/** What a first reading of the whole input found. */
export interface Survey {
  rollouts: number;
  /** Bad rows that were left out. */
  skipped: number;
  sizeOfGroup(key: string): number;
  /** The same rollouts again. */
  reread(): AsyncIterable<FileRollout>;
}

/** Rollouts are kept from the first reading, and not parsed again, while they take little of the heap. */
const SHARE_OF_HEAP = 1 / 16;

/** Roughly the bytes that a JSON value takes in memory. */
function sizeOf(value: unknown): number {
  if (typeof value !== "object" || value === null)
    return 16 + (typeof value === "string" ? 2 * value.length : 0);
  let size = 64;
  for (const inner of Object.values(value)) size += sizeOf(inner);
  return size;
}

/** Checks every row and counts each group, so that a bad row costs no judge call and no group is split. */
export async function surveyFile(
  path: string,
  rubric: Rubric,
  tempFiles: TempFiles,
  options: InputOptions,
): Promise<Survey> {
  const { signal, onInvalid, onWarning } = options;
  const name = nameOfInput(path);
  const file = await rereadable(path, tempFiles, signal);
  const check = (rollout: unknown, label: string): void => rubric.check(rollout, label);
  const groups = new HashCounts();
  const warnings = new InputWarnings();
  let [rollouts, skipped] = [0, 0];
  const skip = (error: InputError): void => {
    skipped++;
    onInvalid?.(error);
  };
  let room = getHeapStatistics().heap_size_limit * SHARE_OF_HEAP;
  const kept: FileRollout[] = [];
  const reading = { ...options, name, check, onInvalid: onInvalid && skip };
  for await (const chunk of readRolloutChunks(file, reading, markedAsRead)) {
    signal?.throwIfAborted();
    for (const rollout of chunk) {
      rollouts++;
      const group = hashOf(groupKeyOf(rollout));
      groups.add(group);
      if (onWarning) warnings.add(rollout, group);
      if (room > 0) room -= sizeOf(rollout);
      if (room > 0) kept.push(rollout);
      else kept.length = 0;
    }
  }
  if (rollouts === 0) {
    throw new InputError(
      skipped
        ? `${name} has no valid rollouts: all ${skipped} rows were skipped.`
        : `${name} has no rollouts.`,
    );
  }
  for (const warning of warnings.messages(groups.distinct)) onWarning?.(warning);

  async function* reread(): AsyncIterable<FileRollout> {
    let left = rollouts;
    const again = skipped > 0 ? { check, onInvalid: () => {} } : { check: () => {} };
    const chunks = room > 0 ? [kept] : readRolloutChunks(file, { ...options, name, ...again }, markedAsRead);
    for await (const chunk of chunks) {
      for (const rollout of chunk) {
        signal?.throwIfAborted();
        yield rollout;
        // A live log may have grown since it was checked.
        if (--left === 0) return;
      }
    }
    throw new InputError(`${name} changed while it was being scored. Score a copy of it.`);
  }
  return { rollouts, skipped, sizeOfGroup: (key) => groups.countOf(hashOf(key)), reread };
}

/** Standard input and pipes can be read only once, so they are copied to a file. */
async function rereadable(path: string, tempFiles: TempFiles, signal?: AbortSignal): Promise<string> {
  const isStandardInput = path === "-" || path === "/dev/stdin";
  try {
    const found = isStandardInput ? undefined : await stat(path);
    if (found?.isFile() || found?.isDirectory()) return path;
  } catch (cause) {
    throw explainFileError("read", path, cause);
  }
  const copy = tempFiles.newPath();
  const source = isStandardInput ? process.stdin : createReadStream(path);
  await pipeline(source, createWriteStream(copy, { flags: "wx", mode: 0o600 }), { signal }).catch((error) => {
    signal?.throwIfAborted();
    throw error;
  });
  return copy;
}

/** Watches for files that can be scored, but probably not as their author means. */
class InputWarnings {
  readonly #prompts = new HashCounts();
  readonly #groupPrompts = new HashCounts();
  readonly #idTypes = new Set<string>();
  readonly #stepTypes = new Set<string>();
  readonly #labels = new LabelCheck();
  #rollouts = 0;
  #last = { key: "", hash: 0 };

  add(rollout: FileRollout, groupHash: number): void {
    const { exampleId, prompt, step, label, info } = rollout;
    const key = promptKey(prompt, new Columns(rollout));
    if (key !== this.#last.key) this.#last = { key, hash: hashOf(key) };
    const promptHash = this.#last.hash;
    this.#rollouts++;
    this.#prompts.add(promptHash);
    this.#groupPrompts.add(groupHash + promptHash);
    if (Number.isInteger(Number(exampleId))) this.#idTypes.add(typeof exampleId);
    this.#stepTypes.add(typeof (step ?? undefined));
    this.#labels.add(label, info);
  }

  messages(groups: number): string[] {
    const cure = "or drop the id column to group by prompt.";
    return [
      groups === this.#rollouts &&
        this.#prompts.distinct < groups &&
        `Every group has one rollout, so every advantage is 0, yet some prompts repeat. Give the rollouts of one prompt the same id and step, ${cure}`,
      this.#groupPrompts.distinct > groups &&
        `Some rollouts share an id but not a prompt, and are scored as one group. If that is not meant, give each prompt its own id, ${cure}`,
      this.#idTypes.size > 1 &&
        'Some ids are numbers and some are numbers in quotes. 1 and "1" are different groups.',
      this.#stepTypes.size > 1 &&
        "The step column is a number in some rows, and empty or text in others. Rollouts form a group only within one step.",
      this.#labels.fault,
    ].filter((warning) => typeof warning === "string");
  }
}
