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
