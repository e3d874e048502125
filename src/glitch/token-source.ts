import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { stat } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { loadVocabulary } from "../constrain/vocabulary/load.js";
import { ENCODING_NAMES } from "../constrain/vocabulary/tiktoken.js";
import { createVocabulary, type Vocabulary } from "../constrain/vocabulary/vocabulary.js";
import { InputError, messageOf } from "../errors.js";
import { readTextFile } from "../file-io.js";
import { validate } from "../validate.js";

/** The names under which a scan's folder keeps its own copy of the tokenizer. */
export const KEPT_AS = {
  json: "tokenizer.json",
  ranks: "tokenizer.tiktoken",
  texts: "token-texts.json",
} as const;

export interface TokenSource {
  vocabulary: Vocabulary;
  /** One of KEPT_AS, or a tiktoken encoding. */
  name: string;
  /** What to keep under that name. */
  content?: string;
}

const HUB_NAME = /^\w[\w.-]*\/\w[\w.-]*$/;
const FILE_NAME = /\.(json|tiktoken|model|txt)$/i;

export async function openTokenizer(tokenizer: string): Promise<TokenSource> {
  if (ENCODING_NAMES.includes(tokenizer))
    return { vocabulary: await loadVocabulary(tokenizer), name: tokenizer };
  let path = tokenizer;
  if (!existsSync(path) && HUB_NAME.test(path) && !FILE_NAME.test(path)) {
    const { downloadHubFile } = await import("../data/hub/download.js");
    path = await downloadHubFile({ repo: tokenizer, type: "model", path: "tokenizer.json" });
  }
  const vocabulary = await loadVocabulary(path);
  const content = await readTextFile((await stat(path)).isDirectory() ? join(path, "tokenizer.json") : path);
  return { vocabulary, name: content.trimStart().startsWith("{") ? KEPT_AS.json : KEPT_AS.ranks, content };
}

export async function openTokenTexts(tokens: string | readonly string[]): Promise<TokenSource> {
  const texts = typeof tokens === "string" ? await readTokenTexts(tokens) : tokens;
  const bytes = texts.map((text) => Buffer.from(text));
  return {
    vocabulary: createVocabulary(bytes, { eos: [] }),
    name: KEPT_AS.texts,
    content: JSON.stringify(texts),
  };
}

async function readTokenTexts(path: string): Promise<string[]> {
  try {
    return validate(z.array(z.string()).min(1), JSON.parse(await readTextFile(path)), "tokens");
  } catch (cause) {
    throw new InputError(`${path}: ${messageOf(cause)}. Give a JSON array of token texts.`, { cause });
  }
}

/** Each token's text by id. Part of a character reads as U+FFFD. */
export function textsOf(vocabulary: Vocabulary): string[] {
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  return Array.from({ length: vocabulary.size }, (_, id) => decoder.decode(vocabulary.bytes(id)));
}

export function digestOf(vocabulary: Vocabulary): string {
  const hash = createHash("sha256");
  for (let id = 0; id < vocabulary.size; id++) {
    hash.update(`${vocabulary.bytes(id).length}:`).update(vocabulary.bytes(id));
  }
  return hash.digest("hex").slice(0, 16);
}
