// The number of tokens in a completion, where a trainer or a server has counted them.
import { sum } from "../collections.js";
import { isRecord } from "../json.js";
import { Columns, wholeNumberCell } from "./columns.js";

/** OpenAI and SGLang; Anthropic, Responses, LangChain and the AI SDK; slime and verl; Ollama; llama.cpp. */
const COUNTS = ["completiontokens", "outputtokens", "responselength", "evalcount", "tokenspredicted"];
const IDS = ["completionids", "completiontokenids", "responseids", "responsetokenids", "outputids"];
const HOLDERS = ["totalusage", "usage", "usagemetadata", "tokenusage", "metainfo", "tokens"];

export function completionTokensOf(columns: Columns, reply: unknown): number | undefined {
  return countIn(columns, true) ?? (isRecord(reply) ? countIn(new Columns(reply), true) : undefined);
}

function countIn(columns: Columns, looksInside: boolean): number | undefined {
  const count = wholeNumberCell(columns.get(...COUNTS));
  if (isCount(count) || typeof count === "bigint") return Number(count);
  // Gemini counts the reasoning apart.
  const gemini = [columns.get("candidatestokencount"), columns.get("thoughtstokencount")].filter(isCount);
  if (gemini.length > 0) return sum(gemini);
  const ids = columns.get(...IDS);
  if (Array.isArray(ids) && ids.length > 0 && ids.every(isCount)) return ids.length;
  for (const key of looksInside ? HOLDERS : []) {
    const holder = columns.get(key);
    const held = isRecord(holder) ? countIn(new Columns(holder), false) : undefined;
    if (held !== undefined) return held;
  }
  return undefined;
}

const isCount = (value: unknown): value is number => Number.isSafeInteger(value) && (value as number) >= 0;
