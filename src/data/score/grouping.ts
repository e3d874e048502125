import type { FileRollout } from "../layouts/to-rollout.js";

/** A training log meets one example at many steps, and each meeting is a group of its own. */
export function groupKeyOf({ exampleId, step }: FileRollout): string {
  return JSON.stringify(step === undefined || step === null ? exampleId : [exampleId, step]);
}

/** Such a row has no response to score, and belongs to no group. */
export function isFailedGeneration(rollout: FileRollout): boolean {
  return typeof rollout.error === "string" && rollout.status !== "scored";
}
