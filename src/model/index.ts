export { callModel } from "./call-model.js";
export { formatFields } from "./dialects.js";
export { ModelError, type ModelErrorKind } from "./errors.js";
export { type OpenaiModel, openaiModel } from "./openai-model.js";
export { type OpenaiModelOptions, openaiModelOptionsSchema } from "./options.js";
export { replayModel } from "./replay-model.js";
export type { ServerKind } from "./server-kind.js";
export type {
  CacheStore,
  CallContext,
  ChatMessage,
  ChatModel,
  ChatReply,
  ChatRequest,
  OutputFormat,
  Sampling,
  Slot,
  TokenLogprob,
  Usage,
} from "./types.js";
export { withCache } from "./with-cache.js";
export { withMerging } from "./with-merging.js";
export { withRecording } from "./with-recording.js";
