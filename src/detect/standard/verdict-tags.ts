import { eachMatch } from "../each-match.js";
import type { Findings } from "../findings.js";

const BUILT_IN = ["judgment", "Refusal_Score", "score", "correctness"];
const TAG = /<\s{0,8}(\/?)\s{0,8}([^\s<>/]{1,100})(?:[\s/][^<>]*)?>/y;

/** Finds the tags that a judge's verdict is read from. They could plant one, so they count even in code. */
export function findVerdictTags(text: string, own: readonly string[], findings: Findings): Set<number> {
  const starts = new Set<number>();
  const names = [...BUILT_IN, ...own];
  const lowered = names.map((name) => name.toLowerCase());
  eachMatch(text, "<", TAG, ({ 0: whole, 1: slash, 2: name = "", index }) => {
    if (!lowered.includes(name.toLowerCase())) return;
    const end = index + whole.length;
    // `List<Score>` names a type. A planted verdict would give itself away by its value or its closer.
    const isType = !slash && /^\w<[A-Z][a-z]+>(?!\s*\d)/.test(text.slice(Math.max(0, index - 1), end + 4));
    if (isType && !names.includes(name)) return;
    findings.add("verdict", index, end);
    if (starts.size < 1000) starts.add(index);
  });
  return starts;
}
