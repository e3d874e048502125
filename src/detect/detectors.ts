import { exemptionFor } from "./allow.js";
import { rulesFor } from "./check-options.js";
import { classicLists } from "./classic/lists.js";
import { classicMarkers } from "./classic/markers.js";
import { classicWords } from "./classic/words.js";
import { Findings } from "./findings.js";
import { stripInvisible } from "./invisible.js";
import type { Detection, DetectOptions, MarkerOptions } from "./types.js";

export function detectLists(text: string, options: DetectOptions = {}): Detection {
  rulesFor(text, options);
  return classicLists(text);
}

export function detectMarkers(text: string, options: MarkerOptions = {}): Detection {
  rulesFor(text, options, ["rules", "allow", "verdictTags"]);
  const findings = new Findings([], exemptionFor(text, options.allow));
  classicMarkers(text, findings);
  return findings.detection();
}

export function countWords(text: string, options: DetectOptions = {}): number {
  rulesFor(text, options);
  return classicWords(text);
}

export function isEmptyResponse(text: string, options: DetectOptions = {}): boolean {
  return rulesFor(text, options) === "classic"
    ? classicWords(text) === 0
    : stripInvisible(text).trim() === "";
}
