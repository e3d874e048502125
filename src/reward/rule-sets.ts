import type { RuleSet } from "../detect/index.js";

/** All that the rubric does differently under the two rule sets, besides the detectors. */
export interface Rules {
  reasoning: "auto" | "none";
  defaultRequirement: string;
  /** Read the system prompt's length block, match loosely, and refuse a requirement that is unknown. */
  checksRequirement: boolean;
  cutOffIsIncoherent: boolean;
  honoursAllow: boolean;
  /** A rollout stopped by adherence or markers counts as having no list. */
  stoppedHaveNoList: boolean;
  listPenaltyHitsRefusals: boolean;
}

export const RULE_SETS: Record<RuleSet, Rules> = {
  standard: {
    reasoning: "auto",
    defaultRequirement: "any",
    checksRequirement: true,
    cutOffIsIncoherent: true,
    honoursAllow: true,
    stoppedHaveNoList: false,
    listPenaltyHitsRefusals: true,
  },
  classic: {
    reasoning: "none",
    defaultRequirement: "medium",
    checksRequirement: false,
    cutOffIsIncoherent: false,
    honoursAllow: false,
    stoppedHaveNoList: true,
    listPenaltyHitsRefusals: false,
  },
};
