import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { InputError, messageOf } from "../errors.js";

export const RUN_FORMAT_VERSION = 1;
export const METADATA_FILE = "metadata.json";
export const RESULTS_FILE = "results.jsonl";
/** Rollouts that were generated but whose group is not in the results yet. Removed when a run ends. */
export const PENDING_FILE = "pending.jsonl";

/** What a run folder's `metadata.json` holds. Never a key. */
export interface RunMetadata {
  formatVersion: number;
  createdAt: string;
  /** All that decides the rows. A run goes on only under the options that it began with. */
  options?: Record<string, unknown>;
  [field: string]: unknown;
}

/** Undefined where the folder holds no run. */
export async function readRunMetadata(dir: string): Promise<RunMetadata | undefined> {
  const path = join(dir, METADATA_FILE);
  let metadata: Partial<RunMetadata> | null;
  try {
    metadata = JSON.parse((await readFile(path, "utf8")).trim());
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException;
    if (code === "ENOENT" || code === "ENOTDIR") return undefined;
    throw new InputError(`${path} cannot be read (${messageOf(cause)}). Restore it or use another folder.`);
  }
  if (typeof metadata?.formatVersion !== "number") {
    throw new InputError(
      `${path} was not written by rollgrade: it has no formatVersion. Use another folder.`,
    );
  }
  if (metadata.formatVersion > RUN_FORMAT_VERSION) {
    throw new InputError(
      `${path} has format version ${metadata.formatVersion}, and this rollgrade reads up to ${RUN_FORMAT_VERSION}. Upgrade rollgrade.`,
    );
  }
  return metadata as RunMetadata;
}

/** Names each value that differs between two JSON values, such as `sampling.temperature (was 1, now 0.7)`. */
export function describeChanges(was: unknown, now: unknown, path = ""): string[] {
  const [before, after] = [was ?? (isRecord(now) ? {} : was), now ?? (isRecord(was) ? {} : now)];
  if (isRecord(before) && isRecord(after)) {
    const keys = new Set([...Object.keys(before), ...Object.keys(after)]);
    return [...keys].flatMap((key) =>
      describeChanges(before[key], after[key], path ? `${path}.${key}` : key),
    );
  }
  if (JSON.stringify(was) === JSON.stringify(now)) return [];
  return [`${path} (was ${brief(was)}, now ${brief(now)})`];
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function brief(value: unknown): string {
  const text = JSON.stringify(value) ?? "not set";
  return text.length > 120 ? `${text.slice(0, 119)}…` : text;
}
