import type { Findings } from "../findings.js";
import { eachBracketLabel } from "./brackets.js";
import { eachSectionLabel } from "./section-lines.js";
import { Surroundings } from "./surroundings.js";
import { eachCurly, eachTag, type Visit } from "./tags.js";
import { findVerdictTags } from "./verdict-tags.js";
import { visible } from "./visible.js";

export function standardMarkers(original: string, verdictTags: readonly string[], findings: Findings): void {
  const excerpt = visible(original);
  const text = excerpt.text();
  findings.excerpts = [excerpt];
  let surroundings: Surroundings | undefined;
  const visit: Visit = (kind, start, end, name) => {
    surroundings ??= new Surroundings(original, excerpt, text);
    if (surroundings.admits({ kind, start, end, name })) findings.add(kind, start, end);
  };

  if (text.includes("<") || text.includes("＜")) {
    const verdicts = findVerdictTags(text, verdictTags, findings);
    eachTag(text, (kind, start, end, name) => verdicts.has(start) || visit(kind, start, end, name));
  }
  if (text.includes("{") || text.includes("｛")) eachCurly(text, visit);
  eachBracketLabel(text, (start, end) => visit("bracket", start, end, text.slice(start + 1, Math.min(end - 1, start + 160))));
  eachSectionLabel(text, (start, end) => visit("label", start, end, ""));
  findings.dropLone("label");
}
