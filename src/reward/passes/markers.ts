import { detectMarkers } from "../../detect/index.js";
import type { RubricSettings } from "../options.js";
import { RULE_SETS } from "../rule-sets.js";
import type { DetectorPass } from "../types.js";
import { ALLOWED, skipped } from "./skipped.js";

export function markersPass({ rules, markers, passes }: RubricSettings): DetectorPass {
  const verdictTags = passes.flatMap((pass) => ("question" in pass ? pass.question.tag : []));
  const options = { rules, allow: markers.allow, verdictTags };
  return {
    name: "markers",
    detect({ answer, info }) {
      if (RULE_SETS[rules].honoursAllow && info.allow?.includes("markers")) return skipped(ALLOWED);
      const { found, kinds, spans } = detectMarkers(answer, options);
      return {
        value: found ? 1 : 0,
        multiplier: found ? markers.multiplier : 1,
        found,
        kinds: [...kinds],
        spans,
      };
    },
  };
}
