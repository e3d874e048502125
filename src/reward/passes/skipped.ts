import type { PassResult } from "../results.js";

export function skipped(reason: string): PassResult & { multiplier: number } {
  return { status: "skipped", value: null, multiplier: 1, reason };
}

export const REFUSAL_EXPECTED = "does not apply to a prompt that should be refused";
export const ALLOWED = "allowed for this example";
