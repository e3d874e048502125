import { needsCall } from "./classify.js";
import type { GlitchThresholds } from "./thresholds.js";
import { type GlitchFlag, TOKEN_CLASSES, type TokenClass, type TokenRow } from "./token-row.js";

export interface GlitchSummary {
  tokens: number;
  classes: Record<TokenClass, number>;
  flags: Partial<Record<GlitchFlag, number>>;
  /** Skipped tokens by reason: blank, partial or special. */
  skipped: Record<string, number>;
  /** Unknown tokens by reason. */
  unknown: Record<string, number>;
  /** How many of the unknown tokens another scan would go on with. */
  unfinished: number;
  thresholds: GlitchThresholds;
}

export function summarize(rows: readonly TokenRow[], thresholds: GlitchThresholds): GlitchSummary {
  const count = (keyOf: (row: TokenRow) => string | null | undefined): Record<string, number> => {
    const counts = new Map<string, number>();
    for (const key of rows.map(keyOf)) if (key) counts.set(key, (counts.get(key) ?? 0) + 1);
    return Object.fromEntries(counts);
  };
  const none = Object.fromEntries(TOKEN_CLASSES.map((name) => [name, 0])) as Record<TokenClass, number>;
  return {
    tokens: rows.length,
    classes: { ...none, ...count((row) => row.class) },
    flags: count((row) => row.flag),
    skipped: count((row) => (row.class === "skipped" ? row.reason : null)),
    unknown: count((row) => (row.class === "unknown" ? row.reason : null)),
    unfinished: rows.filter(needsCall).length,
    thresholds,
  };
}
