export { REASONING_FORMATS } from "../reasoning/formats.js";
export { splitReasoning } from "../reasoning/split-reasoning.js";
export { createReasoningStream } from "../reasoning/stream.js";
export type {
  ReasoningDelimiters,
  ReasoningDelta,
  ReasoningFormat,
  ReasoningOptions,
  ReasoningSplit,
  ReasoningStream,
} from "../reasoning/types.js";
export { countWords, detectLists, detectMarkers, isEmptyResponse } from "./detectors.js";
export { LENGTH_BANDS, type LengthBand, lengthMultiplier } from "./length.js";
export type { Detection, DetectOptions, MarkerOptions, RuleSet, Span } from "./types.js";
