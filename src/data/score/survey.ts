import { createReadStream, createWriteStream } from "node:fs";
import { stat } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { InputError } from "../../errors.js";
import type { Rubric } from "../../reward/types.js";
import { explainFileError } from "../files/file-error.js";
import type { FileRollout } from "../layouts/to-rollout.js";
import { readRollouts } from "../rollouts.js";
import { nameOfInput } from "../rows.js";
import { Doubts } from "./doubts.js";
import { groupKeyOf, isFailedGeneration } from "./grouping.js";
import type { InputOptions } from "./input-options.js";
import type { Scratch } from "./scratch.js";
import { hashOf, Tally } from "./tally.js";

/** What a first reading of the whole input found. */
export interface Survey {
  rollouts: number;
  /** Those that are not failed generations. */
  toScore: number;
  /** Bad rows that were left out. */
  skipped: number;
  sizeOfGroup(key: string): number;
  /** The same rollouts again. */
  reread(): AsyncIterable<FileRollout>;
}

/** Checks every row and counts each group, so that a bad row costs no judge call and no group is split. */
export async function surveyFile(
  path: string,
  rubric: Rubric,
  scratch: Scratch,
  options: InputOptions,
): Promise<Survey> {
  const { signal, onInvalid, onWarning } = options;
  const name = nameOfInput(path);
  const file = await rereadable(path, scratch, signal);
  const check = (rollout: unknown, label: string): void => rubric.check(rollout, label);
  const groups = new Tally();
  const doubts = new Doubts();
  let [rollouts, grouped, skipped] = [0, 0, 0];
  const skip = (error: InputError): void => {
    skipped++;
    onInvalid?.(error);
  };
  for await (const rollout of readRollouts(file, { ...options, name, check, onInvalid: onInvalid && skip })) {
    signal?.throwIfAborted();
    rollouts++;
    if (isFailedGeneration(rollout)) continue;
    grouped++;
    const group = hashOf(groupKeyOf(rollout));
    groups.add(group);
    if (onWarning) doubts.add(rollout, group);
  }
  if (rollouts === 0) {
    throw new InputError(
      skipped
        ? `${name} has no valid rollouts: all ${skipped} rows were skipped.`
        : `${name} has no rollouts.`,
    );
  }
  for (const warning of doubts.warnings(groups.distinct)) onWarning?.(warning);

  async function* reread(): AsyncIterable<FileRollout> {
    let left = rollouts;
    const again = skipped > 0 ? { check, onInvalid: () => {} } : { check: () => {} };
    for await (const rollout of readRollouts(file, { ...options, name, ...again })) {
      signal?.throwIfAborted();
      yield rollout;
      // A live log may have grown since it was checked.
      if (--left === 0) return;
    }
    throw new InputError(`${name} changed while it was being scored. Score a copy of it.`);
  }
  return { rollouts, toScore: grouped, skipped, sizeOfGroup: (key) => groups.countOf(hashOf(key)), reread };
}

/** Standard input and pipes can be read only once, so they are copied to a file. */
async function rereadable(path: string, scratch: Scratch, signal?: AbortSignal): Promise<string> {
  const isStandardInput = path === "-" || path === "/dev/stdin";
  try {
    const found = isStandardInput ? undefined : await stat(path);
    if (found?.isFile() || found?.isDirectory()) return path;
  } catch (cause) {
    throw explainFileError("read", path, cause);
  }
  const copy = scratch.newPath();
  const source = isStandardInput ? process.stdin : createReadStream(path);
  await pipeline(source, createWriteStream(copy, { flags: "wx", mode: 0o600 }), { signal }).catch((error) => {
    signal?.throwIfAborted();
    throw error;
  });
  return copy;
}
