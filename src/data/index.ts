export {
  type Dataset,
  type DatasetExample,
  type DatasetOptions,
  type DatasetSource,
  loadDataset,
  loadStyles,
  type StylesSource,
} from "./dataset.js";
export { downloadHubFile, type HubFileRequest } from "./hub.js";
export type { ResultRow } from "./result-row.js";
export { readResults } from "./results.js";
export { type ReadRolloutsOptions, readRollouts } from "./rollouts.js";
export { estimateFile, type FileEstimate } from "./score/estimate-file.js";
export {
  type ScoredFile,
  type ScoreFileOptions,
  ScoringStoppedError,
  scoreFile,
} from "./score/score-file.js";
