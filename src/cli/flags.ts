import { realpath } from "node:fs/promises";
import { join, resolve } from "node:path";
import { type Command, InvalidArgumentError, Option } from "commander";
import type { ReadRolloutsOptions } from "../data/rows.js";
import { InputError } from "../errors.js";
import { openAtomicFile } from "../file-io.js";
import { isRecord, tryParseJson } from "../json.js";
import { SERVER_KINDS } from "../model/openai/dialects.js";

function numberFlag(expected: string, holds: (value: number) => boolean): (text: string) => number {
  return (text) => {
    const value = text.trim() === "" ? Number.NaN : Number(text);
    if (!Number.isFinite(value) || !holds(value)) throw new InvalidArgumentError(`Give ${expected}.`);
    return value;
  };
}

export const positiveInteger = numberFlag("a whole number above 0", (n) => Number.isInteger(n) && n > 0);
export const wholeNumber = numberFlag("a whole number, 0 or more", (n) => Number.isInteger(n) && n >= 0);
export const positiveNumber = numberFlag("a number above 0", (n) => n > 0);
export const nonNegativeNumber = numberFlag("a number, 0 or more", (n) => n >= 0);
export const anyNumber = numberFlag("a number", () => true);
export const share = numberFlag("a number from 0 to 1", (n) => n >= 0 && n <= 1);

export const SERVER_HELP = `${SERVER_KINDS.join(", ")} (default: found out)`;

/** For a flag that may be given several times. */
export function repeatable(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export type ColumnFlags = Pick<
  ReadRolloutsOptions,
  "encoding" | "idColumn" | "promptColumn" | "completionColumn"
>;

export function columnsOf({ encoding, idColumn, promptColumn, completionColumn }: ColumnFlags): ColumnFlags {
  return { encoding, idColumn, promptColumn, completionColumn };
}

/** For the commands that read a file of rollouts. */
export function addColumnFlags(command: Command): Command {
  return command
    .option("--id-column <name>", "the column that names each rollout's group")
    .option("--prompt-column <name>", "the column that holds the prompt")
    .option("--completion-column <name>", "the column that holds the completion")
    .option("--encoding <name>", "for text that is neither UTF-8 nor UTF-16, such as windows-1252");
}

export function jsonObject(text: string): Record<string, unknown> {
  const value = tryParseJson(text);
  if (isRecord(value)) return value;
  throw new InvalidArgumentError("It must hold one JSON object.");
}

/** For the commands that run a long job. */
export function outageWaitFlag(): Option {
  return new Option("--outage-wait <seconds>", "how long to wait for a server that stops answering")
    .argParser(nonNegativeNumber)
    .default(120);
}

const located = (path: string): Promise<string> => realpath(path).catch(() => resolve(path));

/** Fails now, before any work is paid for, if `path` cannot be written or would replace one of `others`. */
export async function checkOutput(flag: string, path: string, others: (string | undefined)[]): Promise<void> {
  const files = others.flatMap((other) => (other ? [other, join(other, "results.jsonl")] : []));
  const taken = await Promise.all(files.map(located));
  if (path === "-" || taken.includes(await located(path))) {
    throw new InputError(`${flag} needs a file of its own, not ${path}.`);
  }
  await (await openAtomicFile(path)).discard();
}
