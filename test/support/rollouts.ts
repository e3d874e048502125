import type { Rollout } from "rollgrade";

export const PROSE = "Rinse the rice, then simmer it with the lid on.";
export const LISTED = "Like this:\n\n- rinse the rice\n- simmer it gently";

export const STYLED = [
  { role: "system", content: "Sound like a patient cook." },
  { role: "user", content: "How do I cook rice?" },
];

/** A rollout with a system prompt, so that all three verdicts are needed. */
export function rollout(completion: Rollout["completion"], more: Partial<Rollout> = {}): Rollout {
  return { exampleId: "rice", prompt: STYLED, completion, ...more };
}

export const words = (count: number) => "word ".repeat(count);
