import { mkdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { EARLIER_OFFLINE_JUDGE_IDS, OFFLINE_JUDGE_ID } from "../checks/offline/offline-judge.js";
import { InputError, messageOf, RollgradeError, type Warning } from "../errors.js";
import { readTextFile, writeAtomically } from "../file-io.js";
import { checkVersion, FORMAT_VERSIONS } from "../formats.js";
import { isRecord } from "../json.js";
import { clip } from "../text.js";
import { appendLines, mendLastLine } from "./line-log.js";
import { lockRun } from "./lock.js";

export const METADATA_FILE = "metadata.json";
export const RESULTS_FILE = "results.jsonl";
/** Rollouts that were generated but whose group is not in the results yet. Removed when a run ends. */
export const PENDING_FILE = "pending.jsonl";

/** What a run folder's `metadata.json` holds. Never a key. */
export interface RunMetadata {
  formatVersion: number;
  createdAt: string;
  /** Set where `options` holds the settings of every step. */
  describesSteps?: boolean;
  /** Set where `options` also tells endpoints apart by parameters whose names look like a key's. */
  describesWholeEndpoints?: boolean;
  /** All that decides the rows. A run goes on only under the options that it began with, unless it is a log. */
  options?: Record<string, unknown>;
  /** A log's latest earlier options, each with the size of the results when it gave way. */
  earlier?: { until: string; bytes: number; options: unknown }[];
  [field: string]: unknown;
}

/** Undefined where the folder holds no run. */
export async function readRunMetadata(dir: string): Promise<RunMetadata | undefined> {
  const path = join(dir, METADATA_FILE);
  let metadata: Partial<RunMetadata> | null;
  try {
    metadata = JSON.parse(await readTextFile(path));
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
  checkVersion("run", metadata.formatVersion, path);
  return metadata as RunMetadata;
}

/** Names each value that differs between two JSON values, such as `sampling.temperature (was 1, now 0.7)`. */
function describeChanges(was: unknown, now: unknown, path = ""): string[] {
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

const brief = (value: unknown): string => clip(JSON.stringify(value) ?? "not set", 120);

/** A training run's log, whose reward may change on the way. */
const isLog = ({ command }: Record<string, unknown>): boolean => command === "rubric" || command === "serve";
const EARLIER_KEPT = 100;

export interface RunWriter {
  /** Set where the run goes on under a later version of its judge, or a log under another reward. */
  warning: Warning | undefined;
  /** Adds the rows together, to the results or to another of the folder's files. */
  append(rows: readonly unknown[], file?: string): void;
  /** Throws unless this is still the folder's writer. */
  confirm(): void;
  close(): Promise<void>;
}

/**
 * Starts a run in `dir`, or goes on with the one that is there, as the folder's only writer.
 * A run keeps its first metadata, and is refused if `metadata.options` has changed. A log goes on, and the first rows
 * that it then gets say what changed in `rewardChange`.
 */
export async function openRun(dir: string, metadata: Record<string, unknown>): Promise<RunWriter> {
  await mkdir(dir, { recursive: true }).catch((cause: NodeJS.ErrnoException) => {
    const why = cause.code === "EEXIST" ? "it is a file" : cause.message;
    throw new InputError(`Cannot keep a run in ${dir}: ${why}. Name a folder that can be written.`, {
      cause,
    });
  });
  const results = join(dir, RESULTS_FILE);
  const lock = await lockRun(dir, metadata.command === "rubric");
  let warning: Warning | undefined;
  let rewardChange: string | undefined;
  try {
    warning = await settleMetadata(dir, metadata);
    await mendLastLine(results);
    if (isLog(metadata)) rewardChange = await unmarkedChange(dir);
  } catch (error) {
    await lock.release();
    throw error;
  }

  let closed = false;
  const confirm = (): void => {
    if (closed) throw new RollgradeError(`The run in ${dir} is closed.`);
    lock.confirm();
  };
  if (rewardChange) {
    const message = `The log in ${dir} goes on under another reward: ${rewardChange}. If this is another run, give it a folder of its own.`;
    warning = { code: "reward-changed", message };
  }
  return {
    warning,
    confirm,
    append(rows, file = RESULTS_FILE) {
      confirm();
      appendLines(
        join(dir, file),
        rewardChange ? rows.map((row) => ({ ...Object(row), rewardChange })) : rows,
      );
      if (rows.length > 0) rewardChange = undefined;
    },
    close() {
      closed = true;
      return lock.release();
    },
  };
}

async function settleMetadata(dir: string, metadata: Record<string, unknown>): Promise<Warning | undefined> {
  const fresh = {
    formatVersion: FORMAT_VERSIONS.run,
    createdAt: new Date().toISOString(),
    describesSteps: true,
    describesWholeEndpoints: true,
    ...metadata,
  };
  const text = `${JSON.stringify(fresh, null, 2)}\n`;
  const saved = await readRunMetadata(dir);
  // A stored run cannot be held to what was not described when it began.
  const undescribed = [
    ...(saved?.describesSteps ? [] : ["stepSettings", "datasetColumns"]),
    ...(saved?.describesWholeEndpoints ? [] : ["wholeEndpoint"]),
  ];
  const now = JSON.parse(text, (key, value) => (undescribed.includes(key) ? undefined : value));
  const changes = saved ? describeChanges(saved.options, now.options) : [];
  if (saved && changes.length === 0) return undefined;

  // A start that wrote nothing, as with a mistyped model name, does not bind the folder to its options.
  if (!(await holdsRows(dir))) {
    await writeAtomically(join(dir, METADATA_FILE), text);
    return undefined;
  }
  if (saved && describeChanges(withTodaysOfflineJudge(saved.options), now.options).length === 0) {
    return {
      code: "judge-revised",
      message: `The run in ${dir} began under an earlier version of the offline judge. Its rows keep their verdicts, and new rows may be judged differently. To have one version judge them all, score them again into another folder.`,
    };
  }
  if (saved && isLog(saved) && isLog(metadata)) {
    await mendLastLine(join(dir, RESULTS_FILE));
    const { size: bytes } = await stat(join(dir, RESULTS_FILE));
    const { earlier = [], options } = saved;
    // Options under which no row was written are not worth keeping.
    if (earlier.at(-1)?.bytes !== bytes) earlier.push({ until: fresh.createdAt, bytes, options });
    const changed = { ...fresh, createdAt: saved.createdAt, earlier: earlier.slice(-EARLIER_KEPT) };
    await writeAtomically(join(dir, METADATA_FILE), `${JSON.stringify(changed, null, 2)}\n`);
    return undefined;
  }
  throw new InputError(
    saved
      ? `The run in ${dir} began with other options: ${changes.join("; ")}. Restore them to resume it, or use another folder.`
      : `${dir} holds results but no ${METADATA_FILE}, so it cannot be resumed. Use another folder.`,
  );
}

/** How a log's reward has changed since its last row. */
async function unmarkedChange(dir: string): Promise<string | undefined> {
  const { earlier, options } = (await readRunMetadata(dir)) as RunMetadata;
  const last = earlier?.at(-1);
  if (!last || last.bytes !== (await stat(join(dir, RESULTS_FILE))).size) return undefined;
  return clip(describeChanges(last.options, options).join("; "), 500) || undefined;
}

/** The earlier versions are gone, so nobody could restore them to resume a run. */
function withTodaysOfflineJudge(options: unknown = {}): unknown {
  return JSON.parse(JSON.stringify(options), (key, value) =>
    key === "judge" && EARLIER_OFFLINE_JUDGE_IDS.includes(value) ? OFFLINE_JUDGE_ID : value,
  );
}

async function holdsRows(dir: string): Promise<boolean> {
  const sizes = [RESULTS_FILE, PENDING_FILE].map((name) => stat(join(dir, name)).catch(() => undefined));
  return (await Promise.all(sizes)).some((file) => file?.size);
}
