import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { InputError, messageOf } from "../errors.js";
import { readTextFile, writeAtomically } from "../file-io.js";
import { checkVersion, FORMAT_VERSIONS } from "../formats.js";
import { appendLines, toLines } from "../runs/line-log.js";
import { validate } from "../validate.js";
import { thresholdsSchema } from "./thresholds.js";
import { type TokenRow, tokenRowSchema } from "./token-row.js";

const recordSchema = z.object({
  method: z.enum(["chat", "copy"]),
  model: z.string(),
  /** A file in the scan's folder, or a tiktoken encoding. */
  tokenizer: z.string(),
  /** A digest of every token's bytes. */
  vocabulary: z.string(),
  systemPrompt: z.string().optional(),
  temperature: z.number().optional(),
  bos: z.int().optional(),
  /** A digest, since the fields may be secret. */
  extraBody: z.string().optional(),
  thresholds: thresholdsSchema,
});

/** `scan.json`: what decides a scan's evidence, and the thresholds that it was last classed under. */
export type ScanRecord = z.infer<typeof recordSchema>;

export async function readRecord(dir: string): Promise<ScanRecord | undefined> {
  const path = join(dir, "scan.json");
  try {
    const stored: unknown = JSON.parse(await readTextFile(path));
    const { version } = validate(z.object({ version: z.int() }), stored, "");
    checkVersion("glitch scan", version, "version");
    return validate(recordSchema, stored, "");
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw new InputError(`${path}: ${messageOf(cause)}`, { cause });
  }
}

export async function requireRecord(dir: string): Promise<ScanRecord> {
  const record = await readRecord(dir);
  if (!record) throw new InputError(`${dir} holds no scan.json. Give the folder that a glitch scan wrote.`);
  return record;
}

export function writeRecord(dir: string, record: ScanRecord): Promise<void> {
  const text = JSON.stringify({ version: FORMAT_VERSIONS["glitch scan"], ...record }, null, 2);
  return writeAtomically(join(dir, "scan.json"), `${text}\n`);
}

/** Refuses to mix the evidence of two different scans in one folder. */
export function checkSameScan(dir: string, stored: ScanRecord, wanted: ScanRecord): void {
  const keys = ["method", "model", "vocabulary", "systemPrompt", "temperature", "bos", "extraBody"] as const;
  for (const key of keys) {
    if (stored[key] === wanted[key]) continue;
    const [was, is] = [stored[key], wanted[key]].map((value) => JSON.stringify(value) ?? "none");
    throw new InputError(
      `${dir} holds a scan with another ${key} (${was}, not ${is}). Use the same, or another folder.`,
      { field: key },
    );
  }
}

const tokenFileIn = (dir: string): string => join(dir, "tokens.jsonl");

/** The rows by id. A later line replaces an earlier one, and a last line torn by a kill is passed over. */
export async function readTokenRows(dir: string): Promise<Map<number, TokenRow>> {
  const path = tokenFileIn(dir);
  const lines = existsSync(path) ? (await readFile(path, "utf8")).split("\n") : [];
  const rows = new Map<number, TokenRow>();
  for (const [index, line] of lines.entries()) {
    if (line.trim() === "") continue;
    try {
      const row = validate(tokenRowSchema, JSON.parse(line.trim()), "");
      rows.set(row.id, row);
    } catch (cause) {
      if (cause instanceof SyntaxError && index === lines.length - 1) break;
      const cure = "Delete the line and scan again to probe that token anew.";
      throw new InputError(`${path}, line ${index + 1}: ${messageOf(cause)}. ${cure}`, { cause });
    }
  }
  return rows;
}

export function inIdOrder(rows: Iterable<TokenRow>): TokenRow[] {
  return [...rows].sort((a, b) => a.id - b.id);
}

/** Replaces the file with one line for each token. */
export function writeTokenRows(dir: string, rows: Iterable<TokenRow>): Promise<void> {
  return writeAtomically(tokenFileIn(dir), toLines(inIdOrder(rows)));
}

export function appendTokenRow(dir: string, row: TokenRow): void {
  appendLines(tokenFileIn(dir), [row]);
}
