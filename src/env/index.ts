export { type ExportOptions, exportResults } from "../data/export-results.js";
export {
  type Dataset,
  type DatasetExample,
  type DatasetOptions,
  type DatasetSource,
  downloadHubFile,
  estimateFile,
  type FileEstimate,
  type HubFileRequest,
  loadDataset,
  loadStyles,
  type ReadRolloutsOptions,
  type ResultRow,
  readResults,
  readRollouts,
  type ScoredFile,
  type ScoreFileOptions,
  ScoringStoppedError,
  type StylesSource,
  scoreFile,
} from "../data/index.js";
export type { Environment } from "./environment.js";
export type { EnvironmentOptions } from "./environment-options.js";
export type { EvaluateOptions, GenerateOptions, RolloutOptions, RunOptions } from "./generate-options.js";
export { loadEnvironment } from "./load-environment.js";
export { type RescoreOptions, rescoreRun } from "./rescore-run.js";
export type { BatchTokenizer } from "./row-tokens.js";
export { type TrainingBatch, type TrainingBatchOptions, toTrainingBatch } from "./training-batch.js";
export type {
  EvalProgress,
  EvalRow,
  Example,
  FailedRollout,
  GeneratedRollout,
  GenerateOutput,
  RolloutTokens,
  RunOutput,
  ScoredGroup,
  UnscoredOutput,
} from "./types.js";
