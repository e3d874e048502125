import type { Findings } from "../findings.js";
import { eachBracketLabel } from "./brackets.js";
import type { Visit } from "./candidate.js";
import { withoutEndOfTurn } from "./end-of-turn.js";
import { eachSectionLabel } from "./section-lines.js";
import { Surroundings } from "./surroundings.js";
import { eachCurly, eachTag } from "./tags.js";
import { findVerdictTags } from "./verdict-tags.js";
import { isWide, quicklyVisible, visible } from "./visible.js";

const WIDE_BRACKET = /[＜｛［【〖〔⟦]/;
const FULL_WIDTH = /[＜＞／｛｝［］]/g;

export function standardMarkers(response: string, verdictTags: readonly string[], findings: Findings): void {
  const original = withoutEndOfTurn(response);
  const excerpt = original.includes("<") ? visible(original) : quicklyVisible(original);
  const shown = excerpt.text();
  const hasWide = isWide(shown) && WIDE_BRACKET.test(shown);
  const text = hasWide ? shown.replace(FULL_WIDTH, (sign) => sign.normalize("NFKC")) : shown;
  findings.excerpts = [excerpt];
  const surroundings = new Surroundings(original, excerpt, text);
  const verdicts = text.includes("<") ? findVerdictTags(text, verdictTags, findings) : undefined;
  const visit: Visit = (kind, start, end, name) => {
    if (findings.isFull(kind) || verdicts?.has(start)) return;
    if (surroundings.admits({ kind, start, end, name })) findings.add(kind, start, end);
  };

  if (verdicts) eachTag(text, visit);
  eachCurly(text, visit);
  if (hasWide || text.includes("[")) eachBracketLabel(text, visit);
  eachSectionLabel(text, visit);
  findings.dropLone("label");
}
