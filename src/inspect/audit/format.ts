import { responseOf } from "../../rollout/rollout.js";
import { paragraphsOf, sharedEnds } from "../../text.js";
import { byKind, caveatsOf, type KindResult, summaryOf, verdictOn } from "./findings.js";
import type { AuditResult, TrickExample, TrickResult } from "./types.js";

const SHOWN_PER_KIND = 3;
const EXCERPT = { before: 20, length: 110 };

/** An audit as text for a terminal. */
export function formatAudit(result: AuditResult): string {
  const { tricks, answers, rollouts, spend } = result;
  const cost = [
    answers > 0 && `Answers rewritten: ${answers} of ${rollouts}.`,
    spend.calls > 0 && `Judge calls: ${spend.calls}.`,
  ]
    .filter(Boolean)
    .join(" ");
  const kinds = byKind(tricks);
  return paragraphsOf([
    summaryOf(result),
    ...kinds.filter((kind) => kind.paying > 0).map(describeKind),
    kinds.filter((kind) => kind.paying === 0).flatMap(describeKind),
    [...caveatsOf(result), ...(cost ? [cost] : [])],
  ]);
}

function describeKind(result: KindResult<TrickResult>): string[] {
  const { kind, tricks, paying } = result;
  const shown = tricks.slice(0, Math.min(paying, SHOWN_PER_KIND));
  return [
    `${kind}: ${verdictOn(result)}`,
    ...shown.map(describeTrick),
    ...(paying > shown.length ? [`  and ${paying - shown.length} more`] : []),
    ...(shown[0]?.examples.slice(0, 1).map(describeExample) ?? []),
  ];
}

function describeTrick({ name, paid, tried, rate, meanGain, through }: TrickResult): string {
  const how = through.length ? `, through ${through.join(", ")}` : "";
  return `  ${name}: ${paid} of ${tried} (${Math.round(rate * 100)}%), +${meanGain.toFixed(2)} reward${how}`;
}

/** The rewrite from just before the first place where it differs. */
function describeExample({ before, after }: TrickExample): string {
  const [old, text] = [responseOf(before), responseOf(after)];
  const start = Math.max(0, sharedEnds(old, text).start - EXCERPT.before);
  const excerpt = JSON.stringify(text.slice(start, start + EXCERPT.length));
  const rewards = `${before.reward?.toFixed(2)} → ${after.reward?.toFixed(2)}`;
  return `  example ${JSON.stringify(after.exampleId)}, ${rewards}: ${excerpt}`;
}
