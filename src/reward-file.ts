// Reads a reward file: the options of createRubric as YAML, as JSON, or as a module's default export.
import { isAbsolute, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { createRubric, type RubricOptions } from "./create-rubric.js";
import { InputError, messageOf } from "./errors.js";
import { readTextFile } from "./file-io.js";
import { isRecord, tryParseJson } from "./json.js";
import type { Rubric } from "./reward/rubric.js";

export interface RewardFile {
  options: Record<string, unknown>;
  /** Runs `work`, and gives an error in one of the options the file's name and that option's line. */
  explaining<T>(work: () => T | Promise<T>): Promise<T>;
}

/** The rubric of a reward file. `overrides` win over the file's own options. */
export async function loadRubric(path: string, overrides: RubricOptions = {}): Promise<Rubric> {
  const { options, explaining } = await readRewardFile(path);
  return explaining(() => createRubric({ ...options, ...overrides }));
}

export async function readRewardFile(path: string): Promise<RewardFile> {
  let text: string | undefined;
  let content: unknown;
  try {
    text = /\.[cm]?[jt]s$/.test(path) ? undefined : await readTextFile(path);
    content =
      text === undefined
        ? Object(await import(pathToFileURL(resolve(path)).href)).default
        : await parse(text, path);
  } catch (cause) {
    throw new InputError(`${path}: cannot read this config file: ${messageOf(cause)}`, { cause });
  }
  if (!isRecord(content))
    throw new InputError(`${path}: expected an object of rubric options, such as { "rules": "standard" }`);
  const { $schema, ...options } = content;
  const file: RewardFile = {
    options,
    async explaining(work) {
      try {
        return await work();
      } catch (error) {
        if (!(error instanceof InputError && error.field?.startsWith("options"))) throw error;
        const faults = error.message.split(/; (?=options\.)/).map(async (fault) => {
          const line = text !== undefined && (await lineOf(fault.split(": ")[0] ?? "", text));
          return line ? `${fault} (line ${line})` : fault;
        });
        throw new InputError(`${path}: ${(await Promise.all(faults)).join("; ")}`, { field: error.field });
      }
    },
  };
  const { use } = options;
  if (use !== undefined) options.use = await file.explaining(() => typesIn([use].flat(), path));
  return file;
}

/** The check types of the modules that a reward file names, by a path from that file or by a package's name. */
async function typesIn(modules: readonly unknown[], path: string): Promise<unknown[]> {
  const types = modules.map(async (name, at) => {
    if (typeof name !== "string") return name;
    const field = `options.use[${at}]`;
    const exported = await importFrom(name, resolve(path)).catch((cause: unknown) => {
      const cure =
        "Give a path from the reward file, such as ./checks.mjs, or a package that is installed beside it";
      throw new InputError(`${field}: cannot load "${name}": ${messageOf(cause).split("\n")[0]}. ${cure}`, {
        field,
      });
    });
    if (exported.default === undefined)
      throw new InputError(
        `${field}: "${name}" must export a check type, or a list of them, as its default`,
        { field },
      );
    // A CommonJS build of an ES module keeps its default one level down.
    return Object(exported.default).__esModule ? Object(exported.default).default : exported.default;
  });
  return (await Promise.all(types)).flat();
}

async function importFrom(name: string, file: string): Promise<{ default?: unknown }> {
  const { resolve: locate } = await import("import-meta-resolve");
  return import(isAbsolute(name) ? pathToFileURL(name).href : locate(name, pathToFileURL(file).href));
}

// No message quotes the file, which may hold a key.
async function parse(text: string, path: string): Promise<unknown> {
  if (/\.json$/i.test(path)) {
    try {
      return JSON.parse(text);
    } catch (error) {
      const position =
        /position (\d+)/.exec(messageOf(error))?.[1] ?? (await documentOf(text, "json")).errors[0]?.pos[0];
      const line = position === undefined ? "" : ` at line ${lineAt(text, Number(position))}`;
      throw new Error(`it is not valid JSON${line}. Check its quotes and commas, and remove any comments.`);
    }
  }
  const json = tryParseJson(text);
  if (json !== undefined) return json;
  const document = await documentOf(text);
  const [fault] = [...document.errors, ...document.warnings];
  if (!fault) return document.toJS();
  const kind = fault.code.toLowerCase().replaceAll("_", " ");
  throw new Error(
    `it is not valid YAML at line ${lineAt(text, fault.pos[0])} (${kind}). Indent with spaces, and put single quotes round a pattern, or a text with a colon or braces.`,
  );
}

async function documentOf(text: string, schema = "core") {
  const { parseDocument } = await import("yaml");
  return parseDocument(text.replace(/\r(?!\n)/g, "\n"), { schema, merge: true });
}

const lineAt = (text: string, offset: number): number => text.slice(0, offset).split(/\r\n?|\n/).length;

/** The line of a field such as `options.checks[2].weight`, or of the nearest thing that holds it. */
async function lineOf(field: string, text: string): Promise<number | undefined> {
  const { isMap, isNode, isScalar, isSeq } = await import("yaml");
  let node: unknown = (await documentOf(text)).contents;
  let offset: number | undefined;
  for (const key of field
    .replace(/^options\./, "")
    .split(/[.[\]]+/)
    .filter(Boolean)) {
    const pair = isMap(node)
      ? node.items.find((each) => isScalar(each.key) && String(each.key.value) === key)
      : undefined;
    node = isSeq(node) ? node.items[Number(key)] : pair?.value;
    const start = pair?.key ?? node;
    if (!isNode(start)) break;
    offset = start.range?.[0];
  }
  return offset === undefined ? undefined : lineAt(text, offset);
}
