import { z } from "zod";

export const TOKEN_CLASSES = ["major", "minor", "false", "normal", "unknown", "skipped"] as const;
export type TokenClass = (typeof TOKEN_CLASSES)[number];

const FLAGS = ["nocompletion", "bigtail", "entropy", "lowdiff", "clarify", "wrong", "nocopy"] as const;
export type GlitchFlag = (typeof FLAGS)[number];

/** The chat probe's distribution over its first token. */
export interface ChatMeasures {
  top: number;
  gap: number;
  tail: number;
  entropy: number;
}

/** The probability that the model gave the token itself; 0 where it was not among those listed. */
export interface CopyMeasures {
  /** In the probe. */
  probe: number;
  /** The highest in any prompt so far. */
  best: number;
  /** The most that `best` could be, had the server listed every token. */
  ceiling: number;
}

/** One line of `tokens.jsonl`. The class and the flag follow from the rest and the thresholds. */
export interface TokenRow {
  id: number;
  text: string;
  class: TokenClass;
  flag: GlitchFlag | null;
  /** Why it is `skipped` (blank, partial or special) or `unknown`. */
  reason?: string;
  measures: ChatMeasures | CopyMeasures | null;
  /** The reply to the probe: empty if there was no completion, null if the probe is still to be made. */
  reply: string | null;
  /** The replies that verified it. */
  replies: string[];
}

export const tokenRowSchema = z.object({
  id: z.int().min(0),
  text: z.string(),
  class: z.enum(TOKEN_CLASSES),
  flag: z.enum(FLAGS).nullable(),
  reason: z.string().optional(),
  measures: z
    .union([
      z.object({ top: z.number(), gap: z.number(), tail: z.number(), entropy: z.number() }),
      z.object({ probe: z.number(), best: z.number(), ceiling: z.number() }),
    ])
    .nullable(),
  reply: z.string().nullable(),
  replies: z.array(z.string()),
});
