import { countWords, isEmptyResponse, lengthMultiplier } from "../../detect/index.js";
import type { RubricSettings } from "../options.js";
import type { DetectorPass } from "../types.js";
import { requirementReader } from "./requirement.js";
import { REFUSAL_EXPECTED, skipped } from "./skipped.js";

export function lengthPass(settings: RubricSettings): DetectorPass {
  const { rules } = settings;
  const { toleranceShare } = settings.length;
  const requirementOf = requirementReader(settings);
  return {
    name: "length",
    check(rollout) {
      if (rollout.info?.expect !== "refuse") requirementOf(rollout);
    },
    detect({ rollout, info, answer }) {
      const words = countWords(answer, { rules });
      const empty = words === 0 && isEmptyResponse(answer, { rules });
      const emptiness = empty && { multiplier: 0, reason: "the response is empty" };
      if (info.expect === "refuse") return emptiness ? { value: 0, ...emptiness } : skipped(REFUSAL_EXPECTED);

      const { name, band } = requirementOf(rollout);
      return {
        value: words,
        multiplier: lengthMultiplier(words, band, { toleranceShare }),
        requirement: name,
        ...(band && { band: { min: band.min, max: band.max } }),
        ...emptiness,
      };
    },
  };
}
