import { existsSync, statSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join, relative, sep } from "node:path";
import { InputError } from "../errors.js";
import { fieldError } from "../rollout/columns.js";
import { SAMPLE_PROMPTS } from "./bundled.js";
import { toSourceRow } from "./files/json-rows.js";
import { RowError, type SourceRow } from "./files/lines.js";
import { parseHubAddress } from "./hub/address.js";
import { downloadHubSplit } from "./hub/download.js";
import { filesOfSplit } from "./hub/splits.js";
import { readRows, resultsFileOf } from "./rows.js";

export interface DatasetOptions {
  /** The column that holds the prompt, where it goes by none of the usual names. */
  promptColumn?: string;
  /** Keep each row's own system prompt and turns, and not just its first user turn. */
  keepTurns?: boolean;
  /** For text that is neither UTF-8 nor UTF-16, such as `windows-1252`. */
  encoding?: string;
  /** For a Hub dataset or a folder. The default is `train`, or the only split there is. */
  split?: string;
  /** For a Hub dataset or a folder. */
  config?: string;
  /** For a Hub dataset: a branch, tag or commit. */
  revision?: string;
  signal?: AbortSignal;
}

/** Rows or plain prompts in memory, a path, a Hub dataset's name or address, or `"sample"`. */
export type DatasetSource = string | Iterable<string | object> | AsyncIterable<string | object>;

interface OpenedDataset {
  rows: AsyncIterable<SourceRow>;
  name: string;
  revision?: string;
}

export async function openDataset(source: DatasetSource, options: DatasetOptions): Promise<OpenedDataset> {
  const refuse = (name: string, ...keys: (keyof DatasetOptions)[]): void => {
    const field = keys.find((key) => options[key] !== undefined);
    if (field) throw new InputError(`${field} does not apply to ${name}. Leave it out.`, { field });
  };
  async function* rowsOf(files: { path: string; name?: string }[]): AsyncIterable<SourceRow> {
    const columns = options.promptColumn ? [options.promptColumn] : [];
    for (const { path, name } of files) yield* readRows(path, { name, columns, encoding: options.encoding });
  }

  if (typeof source !== "string" || source === "sample") {
    const name = source === "sample" ? "the sample dataset" : "the dataset";
    refuse(name, "split", "config", "revision");
    return { name, rows: rowsInMemory(source === "sample" ? SAMPLE_PROMPTS : source, "dataset") };
  }
  const address = existsSync(source) ? undefined : parseHubAddress(source);
  if (address) {
    const { files, revision } = await downloadHubSplit(address, options);
    return { name: address.repo, rows: rowsOf(files), revision };
  }
  refuse(`a local path, ${source}`, "revision");
  if (statSync(resultsFileOf(source), { throwIfNoEntry: false })?.isDirectory()) {
    const entries = await readdir(source, { recursive: true, withFileTypes: true });
    const paths = entries
      .filter((entry) => !entry.isDirectory())
      .map((entry) => relative(source, join(entry.parentPath, entry.name)).replaceAll(sep, "/"));
    const files = filesOfSplit(source, paths, [], options).map((path) => ({ path: join(source, path) }));
    return { name: source, rows: rowsOf(files) };
  }
  refuse(`a single file, ${source}`, "split", "config");
  return { name: source, rows: rowsOf([{ path: source }]) };
}

export async function* rowsInMemory(items: unknown, field: string): AsyncIterable<SourceRow> {
  if (!(Symbol.iterator in Object(items) || Symbol.asyncIterator in Object(items))) {
    throw fieldError(field, `expected a path, an address on the Hub, an array or an async iterable`);
  }
  let index = 0;
  for await (const item of items as AsyncIterable<unknown>) {
    const row = toSourceRow(Array.isArray(item) ? { messages: item } : item, `${field}[${index++}]`);
    if (row instanceof RowError) throw row;
    yield row;
  }
}
