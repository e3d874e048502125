import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../digest.js";
import { InputError } from "../errors.js";
import { openaiModel, openaiModelOptionsSchema } from "../model/index.js";
import { createRandom, shuffled } from "../random.js";
import { fieldError } from "../rollout/columns.js";
import { chatMethod } from "./chat-method.js";
import { classify, needsCall } from "./classify.js";
import { copyMethod } from "./copy-method.js";
import type { ScanMethod } from "./method.js";
import type { ScanSettings } from "./options.js";
import { checkSameScan, readRecord, readTokenRows, type ScanRecord } from "./scan-folder.js";
import { DEFAULT_THRESHOLDS, withThresholds } from "./thresholds.js";
import type { TokenRow } from "./token-row.js";
import { digestOf, openTokenizer, openTokenTexts, type TokenSource, textsOf } from "./token-source.js";

export interface ScanPlan {
  record: ScanRecord;
  source: TokenSource;
  method: ScanMethod;
  /** The folder's rows under today's thresholds, with the newly skipped tokens. */
  rows: Map<number, TokenRow>;
  /** The chosen tokens that need calls. */
  work: TokenRow[];
}

const USUAL_START_TOKENS = ["<s>", "<bos>", "<|begin_of_text|>", "<｜begin▁of▁sentence｜>"];

/** Works out what is left to do. Makes no call and writes nothing. */
export async function planScan(settings: ScanSettings): Promise<ScanPlan> {
  const { out, tokens, tokenizer = "" } = settings;
  const source = await (tokens ? openTokenTexts(tokens) : openTokenizer(tokenizer));
  const texts = textsOf(source.vocabulary);
  const skipReason = (id: number, skipBlanks: boolean): string | undefined => {
    const text = texts[id] as string;
    if (text === "") return "blank";
    if (source.vocabulary.isSpecial(id)) return "special";
    if (text.includes("\ufffd")) return "partial";
    return skipBlanks && text.trim() === "" ? "blank" : undefined;
  };

  const stored = await readRecord(out);
  const rows = await readTokenRows(out);
  if (!stored && (rows.size > 0 || holdsOther(join(out, source.name), source.content))) {
    throw new InputError(
      `${out} holds files that a scan would overwrite, and no scan.json. Choose another folder.`,
    );
  }
  const record = recordFor(settings, source, texts, stored);
  // A first try that got nowhere, say with a mistyped model, does not claim the folder.
  if (![...rows.values()].some((row) => row.reply !== null)) rows.clear();
  else if (stored) checkSameScan(out, stored, record);
  for (const row of rows.values()) rows.set(row.id, classify(row, record));

  const work: TokenRow[] = [];
  for (const id of chooseIds(settings, texts.length)) {
    const reason = skipReason(id, record.method === "chat");
    const row = rows.get(id) ?? unprobedRow(id, texts[id] as string, reason);
    if (reason) rows.set(id, row);
    else if (needsCall(row)) work.push(row);
  }
  const usable = texts.map((text, id) => (skipReason(id, false) ? undefined : text));
  return { record, source, method: createMethod(settings, record, usable), rows, work };
}

function holdsOther(path: string, content: string | undefined): boolean {
  return content !== undefined && existsSync(path) && readFileSync(path, "utf8") !== content;
}

function recordFor(
  settings: ScanSettings,
  source: TokenSource,
  texts: string[],
  stored?: ScanRecord,
): ScanRecord {
  const { method, model, systemPrompt, temperature, extraBody } = settings;
  const { vocabulary } = source;
  const usualBos = texts.findIndex(
    (text, id) => vocabulary.isSpecial(id) && USUAL_START_TOKENS.includes(text),
  );
  const { bos = usualBos >= 0 ? usualBos : "none" } = settings;
  if (bos !== "none") checkId(bos, texts.length, "bos");
  return {
    method,
    model,
    tokenizer: source.name,
    vocabulary: digestOf(vocabulary),
    ...(method === "chat" ? { systemPrompt, temperature } : { bos: bos === "none" ? undefined : bos }),
    extraBody: extraBody && sha256(JSON.stringify(extraBody)).slice(0, 16),
    thresholds: withThresholds(stored?.thresholds ?? DEFAULT_THRESHOLDS, settings.thresholds),
  };
}

function chooseIds({ ids, sample, seed }: ScanSettings, size: number): number[] {
  const all = Array.from({ length: size }, (_, id) => id);
  if (!ids && !sample) return all;
  const listed = new Set(ids);
  for (const id of listed) checkId(id, size, "ids");
  const others = shuffled(all, createRandom(seed)).filter((id) => !listed.has(id));
  return [...listed, ...others.slice(0, sample ?? 0)];
}

function checkId(id: number, size: number, field: string): void {
  if (id < size) return;
  throw fieldError(field, `${id} is outside this vocabulary of ${size} tokens.`);
}

function unprobedRow(id: number, text: string, skippedAs: string | undefined): TokenRow {
  const state = skippedAs ? "skipped" : "unknown";
  return { id, text, class: state, flag: null, reason: skippedAs, measures: null, reply: null, replies: [] };
}

function createMethod(settings: ScanSettings, record: ScanRecord, texts: (string | undefined)[]): ScanMethod {
  const client = openaiModel(openaiModelOptionsSchema.strip().parse(settings));
  const { model, extraBody, systemPrompt, temperature } = settings;
  return record.method === "chat"
    ? chatMethod(client, { systemPrompt, temperature, repeats: record.thresholds.repeats })
    : copyMethod(client, { texts, bos: record.bos, body: { model, ...extraBody } });
}
