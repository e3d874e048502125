import type { RuleSet } from "../detect/index.js";

/** All that checks do differently under the two rule sets, besides the detectors. */
interface Rules {
  /** The laws mend faults that classic must reproduce. */
  keepsLaws: boolean;
  defaultRequirement: string;
  /** Read the system prompt's length block, match loosely, and refuse a requirement that is unknown. */
  checksRequirement: boolean;
  cutOffIsIncoherent: boolean;
  honoursAllow: boolean;
  readsToolCalls: boolean;
  turns: "all" | "last";
}

export const RULE_SETS: Record<RuleSet, Rules> = {
  standard: {
    keepsLaws: true,
    defaultRequirement: "any",
    checksRequirement: true,
    cutOffIsIncoherent: true,
    honoursAllow: true,
    readsToolCalls: true,
    turns: "all",
  },
  classic: {
    keepsLaws: false,
    defaultRequirement: "medium",
    checksRequirement: false,
    cutOffIsIncoherent: false,
    honoursAllow: false,
    readsToolCalls: false,
    turns: "last",
  },
};

export const REFUSAL_EXPECTED = "does not apply to a prompt that should be refused";
export const ALLOWED = "allowed for this example";
