export { audit } from "./audit/audit.js";
export type { AuditOptions } from "./audit/options.js";
export { builtInTricks } from "./audit/tricks/index.js";
export type { AuditResult, RewardCase, Trick, TrickContext, TrickResult } from "./audit/types.js";
export type { Agreement, Confusion, Estimate, PairAgreement } from "./calibrate/agreement.js";
export {
  type CalibrateOptions,
  type Calibration,
  calibrate,
  type Disagreement,
} from "./calibrate/calibrate.js";
export type { LabelledRollout } from "./calibrate/labels.js";
export { type PickedRows, type PickOptions, pickForLabels } from "./calibrate/pick.js";
export { type Comparison, compareVerdicts, type RowVerdict } from "./calibrate/verdicts.js";
export { type CheckOptions, checkSetup } from "./check/check-setup.js";
export type { JudgeCheck, SetupCheck } from "./check/types.js";
export { type ReportOptions, writeReport } from "./report/write-report.js";
export { findHabit } from "./watch/tokens.js";
export type {
  Alarm,
  AlarmCode,
  AlarmEvidence,
  AlarmRollout,
  Habit,
  WatchOptions,
  WatchPoint,
  WatchResult,
  WatchSeries,
} from "./watch/types.js";
export { createWatcher, type Watcher, watchRows } from "./watch/watcher.js";
