import type { Warning } from "../errors.js";

export interface ChatMessage {
  role: string;
  content: string;
}

/** One output format in as many notations as the caller has. The client sends the one that its server takes. */
export interface OutputFormat {
  regex?: string;
  gbnf?: string;
  jsonSchema?: Record<string, unknown>;
}

export interface Sampling {
  temperature?: number;
  topP?: number;
  topK?: number;
  minP?: number;
  maxTokens?: number;
  seed?: number;
  stop?: string[];
  logitBias?: Record<string, number>;
  /** Sent as top-level body fields, unchanged, over anything that the client would send. */
  extraBody?: Record<string, unknown>;
}

export interface ChatRequest extends Sampling {
  messages: ChatMessage[];
  /** Ask for each token's logprob, with this many alternatives (0 for none). */
  logprobs?: number;
  /** Ask for the server's own prompt and completion token ids. */
  tokenIds?: boolean;
  format?: OutputFormat;
  /** Tells apart requests that are equal but must be sampled anew, such as votes. Keyed on, never sent. */
  sample?: number;
}

export interface Usage {
  promptTokens: number;
  completionTokens: number;
  /** The part of `promptTokens` that the server took from its prefix cache. */
  cachedPromptTokens?: number;
}

export interface TokenLogprob {
  token: string;
  logprob: number;
  id?: number;
  top?: TokenLogprob[];
}

export interface ChatReply {
  content: string | null;
  /** The server's `reasoning` or `reasoning_content` field. */
  reasoning?: string;
  /** The server's `refusal` field: what the model said in place of an answer. */
  refusal?: string;
  finishReason?: string;
  usage?: Usage;
  logprobs?: TokenLogprob[];
  promptTokenIds?: number[];
  completionTokenIds?: number[];
  /** Served from a cache, a recording or an identical call in flight, so it cost nothing. */
  reused?: boolean;
}

/** Runs one attempt once a place under the limit is free. Never hold a slot while waiting for another. */
export type Slot = <T>(attempt: () => Promise<T>) => Promise<T>;

export interface CallContext {
  signal?: AbortSignal;
  slot?: Slot;
  /** Counts a further call in a slot that is already held, or takes back one that was never made. */
  countCall?: (change: 1 | -1) => void;
  /** Told of a set-up that looks mistaken. Without it, the process emits a warning. */
  onWarning?: (warning: Warning) => void;
  /** Told, before the slot is freed, of every reply that was paid for. */
  onUsage?: (usage: Usage) => void;
  /** Whether the caller can use this reply. A cache stores only those that it can. */
  accept?: (reply: ChatReply) => boolean;
  /**
   * Failures by address, kept over all the asks of one question so that the next goes elsewhere.
   * Where it is given, a reply that `accept` turns down is a failure of its address.
   */
  failedAt?: Map<string, number>;
  /** The caller checks the reply itself, so `format` may be left out for a server that refuses it. */
  canDropFormat?: boolean;
  /** The caller needs its sampling more than the model's thinking, so that may be turned off where the two clash. */
  canDropThinking?: boolean;
  /** The variable that holds the key, for a model that was given neither `apiKey` nor `apiKeyEnv`. */
  keyVariable?: string;
}

/** Messages in, one reply out. Judges and policies are both built on this. Call it through `callModel`. */
export interface ChatModel {
  /** All that decides the reply besides the request, such as the model's name. Never holds a key. */
  readonly id?: string;
  /** Set by a model that takes `context.slot` and calls `context.onUsage` itself, once per attempt. */
  readonly takesSlots?: boolean;
  chat(request: ChatRequest, context: CallContext): Promise<ChatReply>;
}

/** Where a cache keeps its entries. Keys are hex digests. */
export interface CacheStore {
  get(key: string): Promise<string | undefined>;
  set(key: string, value: string): Promise<void>;
}
