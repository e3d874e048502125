import { formatFields as constrainingFields } from "../../constrain/request-fields.js";
import { ModelError } from "../errors.js";
import type { ChatRequest, OutputFormat } from "../types.js";

/** `generic` is any other OpenAI-compatible server. */
export const SERVER_KINDS = [
  "vllm",
  "sglang",
  "llama.cpp",
  "ollama",
  "openrouter",
  "openai",
  "anthropic",
  "gemini",
  "deepseek",
  "generic",
] as const;
export type ServerKind = (typeof SERVER_KINDS)[number];

export function isOpenaiHost(url: URL): boolean {
  return url.protocol === "https:" && /^([a-z]+\.)?api\.openai\.com$/.test(url.hostname);
}

export function isAzureHost(url: URL): boolean {
  return /\.(?:openai|cognitiveservices|services\.ai)\.azure\.(?:com|us|cn)$|\.api\.cognitive\.microsoft\.com$/.test(
    url.hostname,
  );
}

const HOSTS = new Map<string, ServerKind>([
  ["api.anthropic.com", "anthropic"],
  ["generativelanguage.googleapis.com", "gemini"],
  ["api.deepseek.com", "deepseek"],
]);

export function serverFromURL(url: URL): ServerKind | undefined {
  if (isOpenaiHost(url) || isAzureHost(url)) return "openai";
  if (/(^|\.)openrouter\.ai$/.test(url.hostname)) return "openrouter";
  if (url.hostname === "ollama.com" || url.port === "11434") return "ollama";
  return HOSTS.get(url.hostname);
}

/** Each server adds fields of its own to a chat completion. */
export function serverFromReply(body: unknown): ServerKind | undefined {
  const reply = body as { system_fingerprint?: unknown; timings?: unknown; choices?: object[] } | null;
  const choice = Object(reply?.choices?.[0]);
  if (reply?.system_fingerprint === "fp_ollama") return "ollama";
  if (reply?.timings) return "llama.cpp";
  if ("matched_stop" in choice) return "sglang";
  if ("native_finish_reason" in choice) return "openrouter";
  if ("stop_reason" in choice && "prompt_logprobs" in Object(reply)) return "vllm";
  return undefined;
}

const OWNERS = new Map<unknown, ServerKind>([
  ["vllm", "vllm"],
  ["sglang", "sglang"],
  ["llamacpp", "llama.cpp"],
  ["library", "ollama"],
]);

/** Reads the reply to `GET /models`. */
export function serverFromModelList(body: unknown): ServerKind | undefined {
  const models = (body as { data?: unknown } | null)?.data;
  if (!Array.isArray(models)) return undefined;
  return models.map((model) => OWNERS.get(model?.owned_by)).find(Boolean);
}

export type Body = Record<string, unknown>;

const OPENAI_REASONING_MODEL = /^(ft:)?(o\d|gpt-5(?!.*-chat))/;
const MAX_TOP_LOGPROBS = 20;

/** The fields that a server is known to refuse or to ignore. Others are learnt from its errors. */
const NOT_TAKEN: Partial<Record<ServerKind, string[]>> = {
  openai: ["top_k", "min_p"],
  ollama: ["top_k", "min_p"],
  gemini: ["top_k", "min_p"],
  anthropic: ["min_p", "seed", "logit_bias", "logprobs"],
};

export function fieldsNotTaken(model: string, server: ServerKind): string[] {
  const reasons = server === "openai" && OPENAI_REASONING_MODEL.test(model);
  return [...(NOT_TAKEN[server] ?? []), ...(reasons ? ["temperature", "top_p", "logprobs"] : [])];
}

/** The body of a chat request, under the names that `server` uses. Leaves `extraBody` to the caller. */
export function chatBody(model: string, request: ChatRequest, server: ServerKind): Body {
  const body: Body = { model, messages: request.messages, seed: request.seed };
  body[server === "openai" ? "max_completion_tokens" : "max_tokens"] = request.maxTokens;
  body.stop = request.stop;
  body.logit_bias = request.logitBias;
  body.temperature = request.temperature;
  body.top_p = request.topP;
  if (request.logprobs !== undefined) Object.assign(body, logprobFields(request.logprobs, server));
  body.top_k = request.topK;
  body.min_p = request.minP;
  // Small OpenRouter endpoints cut the middle out of a long prompt unless told not to.
  if (server === "openrouter") body.plugins = [{ id: "context-compression", enabled: false }];
  if (request.tokenIds) Object.assign(body, tokenIdFields(server));
  if (request.format) Object.assign(body, formatFields(request.format, server));
  return body;
}

function logprobFields(alternatives: number, server: ServerKind): Body {
  // llama.cpp reads 0 alternatives as no logprobs, and none given as 20.
  if (server === "llama.cpp") return { logprobs: true, top_logprobs: Math.max(alternatives, 1) };
  const most = server === "sglang" || server === "generic" ? Infinity : MAX_TOP_LOGPROBS;
  return { logprobs: true, top_logprobs: Math.min(alternatives, most) || undefined };
}

function tokenIdFields(server: ServerKind): Body {
  if (server === "vllm" || server === "generic") return { return_token_ids: true };
  if (server === "sglang") return { return_token_ids: true, return_prompt_token_ids: true };
  return {};
}

/** The request fields that hold `server` to `format`: a grammar or regex where it takes one, else a JSON Schema. */
export function formatFields(format: OutputFormat, server: ServerKind): Body {
  const fields = constrainingFields(format, server);
  if (!fields) {
    const takes = server === "llama.cpp" ? "a GBNF grammar or a JSON Schema" : "only a JSON Schema";
    throw new ModelError(
      "setup",
      `This server (${server}) takes ${takes} as an output format, and none was given. Give one, or set \`server\` if it is "vllm", "sglang" or "llama.cpp".`,
    );
  }
  return fields;
}
