import type { Spend } from "../model/budget.js";
import type { GlitchEstimate, GlitchScan } from "./scan.js";

const SHOWN_TOKENS = 10;
const SHOWN_REASONS = 3;
/** Glitch tokens are rare. Far more than this, and the scan has measured something else. */
const PLAUSIBLE_SHARE = 0.1;
const ENOUGH_FOR_A_SHARE = 30;

/** A scan's summary, for people. */
export function describeScan({ rows, summary }: GlitchScan): string {
  const { tokens, classes, flags, skipped, unknown, unfinished } = summary;
  const majors = rows.filter((row) => row.class === "major");
  const shown = majors.slice(0, SHOWN_TOKENS).map(({ id, text }) => `${id} ${JSON.stringify(text)}`);
  const reasons = Object.entries(unknown).sort(([, a], [, b]) => b - a);
  const classed = tokens - classes.skipped - classes.unknown;
  return [
    `${tokens} tokens: ${counts(classes)}`,
    counts(flags) && `Flags: ${counts(flags)}`,
    counts(skipped) && `Skipped: ${counts(skipped)}`,
    majors.length > 0 && `Major: ${shown.join(", ")}${majors.length > shown.length ? ", …" : ""}`,
    ...reasons.slice(0, SHOWN_REASONS).map(([reason, count]) => `Unknown, ${count}: ${reason}`),
    unfinished > 0 && `Scan again to go on with ${unfinished} of the unknown tokens.`,
    !flags.nocopy &&
      classed >= ENOUGH_FOR_A_SHARE &&
      classes.major + classes.minor > PLAUSIBLE_SHARE * classed &&
      "So many glitches suggest that the model fails at the task itself. For a small or a base model, use the copy method.",
  ]
    .filter(Boolean)
    .join("\n");
}

export function describeEstimate({ tokens, least, most }: GlitchEstimate): string {
  return [
    `${tokens} tokens to scan.`,
    `If none is flagged: ${describeSpend(least)}`,
    `If all are flagged: ${describeSpend(most)}`,
  ].join("\n");
}

export function describeSpend({ calls, promptTokens, completionTokens, cost }: Spend): string {
  const price = cost === undefined ? "" : `, cost ${Number(cost.toPrecision(3))}`;
  return `${calls} calls, ${promptTokens} prompt and ${completionTokens} completion tokens${price}`;
}

function counts(byName: Record<string, number>): string {
  return Object.entries(byName)
    .map(([name, count]) => `${count} ${name}`)
    .join(", ");
}
