export {
  countWords,
  createReasoningStream,
  type Detection,
  type DetectOptions,
  detectLists,
  detectMarkers,
  isEmptyResponse,
  LENGTH_BANDS,
  type LengthBand,
  lengthMultiplier,
  type MarkerOptions,
  REASONING_FORMATS,
  type ReasoningDelimiters,
  type ReasoningDelta,
  type ReasoningFormat,
  type ReasoningOptions,
  type ReasoningSplit,
  type ReasoningStream,
  type RuleSet,
  type Span,
  splitReasoning,
} from "./detect/index.js";
export { InputError, RollgradeError } from "./errors.js";
export type { ModelJudgeOptions } from "./judge/judge-options.js";
export { modelJudge } from "./judge/model-judge.js";
export { offlineJudge } from "./judge/offline/offline-judge.js";
export { type OpenaiJudgeOptions, openaiJudge } from "./judge/openai-judge.js";
export type {
  CallEstimate,
  FailureKind,
  Judge,
  JudgeContext,
  Question,
  Transcript,
  Verdict,
} from "./judge/types.js";
export type { Budget, Prices, Spend } from "./model/budget.js";
export {
  type CacheStore,
  type CallContext,
  type ChatMessage,
  type ChatModel,
  type ChatReply,
  type ChatRequest,
  callModel,
  ModelError,
  type ModelErrorKind,
  type OpenaiModel,
  type OpenaiModelOptions,
  type OutputFormat,
  openaiModel,
  replayModel,
  type Sampling,
  type ServerKind,
  type Slot,
  type TokenLogprob,
  type Usage,
  withCache,
  withMerging,
  withRecording,
} from "./model/index.js";
export { MissingPeerError } from "./peer.js";
export { type AdvantageOptions, computeAdvantages } from "./reward/advantages.js";
export { BatchError } from "./reward/batch-error.js";
export type { RubricOptions } from "./reward/options.js";
export { correctnessPass } from "./reward/passes/judged.js";
export type {
  GroupResult,
  PassResult,
  PassResults,
  PassSummary,
  RolloutResult,
  RolloutScore,
  ScoreOutput,
  Summary,
} from "./reward/results.js";
export type { ExampleId, Message, Rollout, RolloutInfo } from "./reward/rollout.js";
export { createRubric } from "./reward/rubric.js";
export type {
  DetectorPass,
  Finding,
  GroupRule,
  GroupStepOptions,
  JudgePass,
  OnUnscored,
  Pass,
  Progress,
  RolloutStepOptions,
  Rubric,
  ScoreOptions,
  Subject,
} from "./reward/types.js";
