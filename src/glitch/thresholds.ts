import { z } from "zod";

export interface GlitchThresholds {
  /** Chat: flag when more than this probability lies outside the top five. */
  tail: number;
  /** Chat: flag above this entropy, in nats. */
  entropy: number;
  /** Chat: flag when the top two probabilities are closer than this. */
  gap: number;
  /** Chat: how many more replies verify a flagged token. */
  repeats: number;
  /** Copy: a token is a glitch if its best probability stays under this. */
  probability: number;
}

export const DEFAULT_THRESHOLDS: GlitchThresholds = {
  tail: 0.1,
  entropy: 1,
  gap: 0.2,
  repeats: 10,
  probability: 0.01,
};

const share = z.number().min(0).max(1);

export const thresholdsSchema = z.strictObject({
  tail: share,
  entropy: z.number().min(0),
  gap: share,
  repeats: z.int().min(1),
  probability: share,
});

export function withThresholds(
  base: GlitchThresholds,
  changes: Partial<GlitchThresholds> = {},
): GlitchThresholds {
  const given = Object.entries(changes).filter(([, value]) => value !== undefined);
  return { ...base, ...Object.fromEntries(given) };
}
