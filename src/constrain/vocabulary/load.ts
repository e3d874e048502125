import { stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { z } from "zod";
import { InputError, messageOf } from "../../errors.js";
import { readTextFile } from "../../file-io.js";
import { validate } from "../../validate.js";
import { ENCODING_NAMES, loadEncoding, readRanks } from "./tiktoken.js";
import { readTokenizerJson } from "./tokenizer-json.js";
import { createVocabulary, type TokenTable, tokenIdSchema, type Vocabulary } from "./vocabulary.js";

export interface LoadVocabularyOptions {
  /** The end tokens, by id or by name. By default, those that the model's configuration files name. */
  eos?: number | string | readonly (number | string)[];
}

const tokenSchema = z.union([tokenIdSchema, z.string()]);
const endTokensSchema = z.union([tokenSchema.transform((token) => [token]), z.array(tokenSchema)]);
const optionsSchema = z.strictObject({ eos: endTokensSchema.optional() });
const configSchema = z.object({
  eos_token_id: endTokensSchema.nullish(),
  eos_token: z.union([z.string(), z.object({ content: z.string() }).transform((t) => t.content)]).nullish(),
});

const USUAL_END_TOKENS = "<|endoftext|> <|end_of_text|> <|im_end|> <|eot_id|> <end_of_turn> </s> <eos>".split(
  " ",
);

/** Loads a `tokenizer.json` (or its folder), a tiktoken ranks file, or a tiktoken encoding by name. */
export async function loadVocabulary(
  source: string,
  options: LoadVocabularyOptions = {},
): Promise<Vocabulary> {
  validate(z.string().min(1), source, "source");
  const { eos } = validate(optionsSchema, options, "options");
  const encoding = await loadEncoding(source);
  if (encoding) return assemble(encoding, eos);

  const found = await stat(source).catch(() => undefined);
  if (!found) {
    throw new InputError(
      `${source}: no such file. Give a tokenizer.json, a tiktoken ranks file, or one of ${ENCODING_NAMES.join(", ")}.`,
    );
  }
  const path = found.isDirectory() ? join(source, "tokenizer.json") : source;
  const table = await reading(path, (text) =>
    text.startsWith("{") ? readTokenizerJson(JSON.parse(text)) : readRanks(text),
  );
  return assemble(table, eos ?? (await configuredEndTokens(dirname(path))));
}

async function reading<T>(path: string, parse: (text: string) => T): Promise<T> {
  try {
    return parse((await readTextFile(path)).replace(/^\s+(?=\{)/, ""));
  } catch (cause) {
    throw new InputError(`${path}: ${messageOf(cause)}`, { cause });
  }
}

async function configuredEndTokens(folder: string): Promise<(number | string)[] | undefined> {
  const named: (number | string)[] = [];
  for (const name of ["generation_config.json", "tokenizer_config.json"]) {
    const path = join(folder, name);
    if (!(await stat(path).catch(() => undefined))) continue;
    const config = await reading(path, (text) => validate(configSchema, JSON.parse(text), ""));
    named.push(...(config.eos_token_id ?? []), ...(config.eos_token ? [config.eos_token] : []));
  }
  return named.length > 0 ? named : undefined;
}

function assemble({ tokens, special }: TokenTable, endTokens: (number | string)[] | undefined): Vocabulary {
  const idOf = (name: string): number => {
    const bytes = Buffer.from(name);
    const id = special.get(name) ?? tokens.findIndex((token) => token && bytes.equals(token));
    if (id < 0) throw new InputError(`eos: no token is named ${JSON.stringify(name)}.`, { field: "eos" });
    return id;
  };
  const ends = endTokens ?? USUAL_END_TOKENS.filter((name) => special.has(name));
  const eos = [...new Set(ends.map((token) => (typeof token === "string" ? idOf(token) : token)))];
  // A ranks file leaves out the special tokens, so an end token may lie past its last line.
  const length = Math.max(tokens.length, ...eos.map((id) => id + 1));
  const gap = new Uint8Array();
  return createVocabulary(
    Array.from({ length }, (_, id) => tokens[id] ?? gap),
    { eos, special: [...special.values()] },
  );
}
