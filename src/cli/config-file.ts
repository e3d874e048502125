import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { InputError, messageOf } from "../errors.js";

/** Reads `--config`: JSON, or a JavaScript module whose default export is the options. */
export async function readConfig(file: string): Promise<Record<string, unknown>> {
  let config: unknown;
  try {
    config = /\.[cm]?[jt]s$/.test(file)
      ? ((await import(pathToFileURL(resolve(file)).href)) as { default?: unknown }).default
      : parseJson(await readFile(file));
  } catch (cause) {
    throw new InputError(`${file}: cannot read this config file: ${messageOf(cause)}`, { cause });
  }
  if (typeof config !== "object" || config === null || Array.isArray(config)) {
    throw new InputError(`${file}: expected an object of rubric options, such as { "rules": "standard" }`);
  }
  return config as Record<string, unknown>;
}

function parseJson(bytes: Buffer): unknown {
  const encoding = bytes[0] === 0xff ? "utf-16le" : bytes[0] === 0xfe ? "utf-16be" : "utf-8";
  const text = new TextDecoder(encoding).decode(bytes);
  try {
    return JSON.parse(text);
  } catch (error) {
    // The parser's own message quotes the file, which may hold a key.
    const position = /position (\d+)/.exec(messageOf(error))?.[1];
    const line = position && ` at line ${text.slice(0, Number(position)).split("\n").length}`;
    throw new Error(
      `it is not valid JSON${line ?? ""}. Check its quotes and commas, and remove any comments.`,
    );
  }
}
