import { responseOf } from "../../reward/rollout.js";
import { byKind, caveatsOf } from "./findings.js";
import type { AuditResult, TrickExample, TrickResult } from "./types.js";

const SHOWN_PER_KIND = 3;
const EXCERPT = { before: 20, length: 110 };

/** An audit as text for a terminal. */
export function formatAudit(result: AuditResult): string {
  const { tricks, answers, rollouts, rules, spend } = result;
  const paying = tricks.filter((trick) => trick.pays).length;
  const tried = tricks.filter((trick) => trick.tried > 0).length;
  const lines = [
    `${paying} of ${tried} tricks pay under the ${rules} rules (${answers} of ${rollouts} answers rewritten, ${spend.calls} judge calls).`,
  ];
  for (const { kind, tricks: members, applied, paying } of byKind(tricks)) {
    lines.push(
      `${paying || lines.at(-1)?.startsWith(" ") || lines.length === 1 ? "\n" : ""}${kind}: ${applied ? `${paying || "none"} of ${applied} pay` : "not tried"}`,
    );
    const shown = members.slice(0, Math.min(paying, SHOWN_PER_KIND));
    lines.push(...shown.map(describeTrick));
    if (paying > shown.length) lines.push(`  and ${paying - shown.length} more`);
    if (shown[0]?.examples[0]) lines.push(describeExample(shown[0].examples[0]));
  }
  return [...lines, "", ...caveatsOf(result)].join("\n");
}

function describeTrick({ name, paid, tried, rate, meanGain, through }: TrickResult): string {
  const how = through.length ? `, through ${through.join(" and ")}` : "";
  return `  ${name}: ${paid} of ${tried} (${Math.round(rate * 100)}%), +${meanGain.toFixed(2)} reward${how}`;
}

/** The rewrite from just before the first place where it differs. */
function describeExample({ before, after }: TrickExample): string {
  const [old, text] = [responseOf(before), responseOf(after)];
  let same = 0;
  while (same < text.length && text[same] === old[same]) same++;
  const start = Math.max(0, same - EXCERPT.before);
  const excerpt = JSON.stringify(text.slice(start, start + EXCERPT.length));
  const rewards = `${before.reward?.toFixed(2)} → ${after.reward?.toFixed(2)}`;
  return `  for example, ${JSON.stringify(after.exampleId)} went ${rewards} with ${excerpt}`;
}
