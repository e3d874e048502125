export { z } from "zod";
export type { FunctionCheck } from "./checks/kinds/function.js";
export { offlineJudge } from "./checks/offline/offline-judge.js";
export type { DetectorPass, GroupRule, JudgePass, Pass, Step } from "./checks/passes.js";
export { correctnessPass, type Preset, type StylePresetOptions, stylePreset } from "./checks/style/preset.js";
export { type Check, createRubric, type RubricOptions } from "./create-rubric.js";
export {
  type Block,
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
  type ParsedText,
  parseBlocks,
  type ReasoningDelimiters,
  type ReasoningDelta,
  type ReasoningFormat,
  type ReasoningOptions,
  type ReasoningSplit,
  type ReasoningStream,
  type RuleSet,
  readText,
  type Span,
  splitReasoning,
} from "./detect/index.js";
export type { Warning } from "./errors.js";
export { InputError, MissingPeerError, RollgradeError } from "./errors.js";
export type { Json } from "./json.js";
export type { ModelJudgeOptions } from "./judge/judge-options.js";
export { modelJudge, type OpenaiJudgeOptions, openaiJudge } from "./judge/model-judge.js";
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
export { type AdvantageOptions, computeAdvantages } from "./reward/advantages.js";
export {
  type CheckContext,
  type CheckContext as StepContext,
  type CheckScore,
  type CheckType,
  defineCheck,
  type Example,
  type Finding,
  type Finding as StepFinding,
  missing,
  type PlannedCall,
  skipped,
} from "./reward/check-type.js";
export { BatchError } from "./reward/ledger.js";
export type {
  GroupResult,
  PassResult,
  PassResults,
  PassSummary,
  RolloutResult,
  RolloutScore,
  ScoreOutput,
  StepDisplay,
  Summary,
} from "./reward/results.js";
export type {
  GroupStepOptions,
  MembersOptions,
  OnUnscored,
  Progress,
  RolloutStepOptions,
  Rubric,
  ScoreOptions,
} from "./reward/rubric.js";
export type { Subject, Turn } from "./reward/subject.js";
export { loadRubric } from "./reward-file.js";
export type { ExampleId, Message, Rollout, RolloutInfo } from "./rollout/rollout.js";
export { type RolloutInput, systemPromptOf, textOf } from "./rollout/rollout.js";
export type { ToolCall } from "./rollout/tool-calls.js";
