// A failure never pays: one that is the response's own counts as the check's worst score.
import type { Check } from "../check.js";
import { scoreAt } from "../formula.js";
import { amended, multiplierOf, scaledValue } from "../outcomes.js";
import type { PassResult, RolloutScore } from "../results.js";

/** The siblings are the evidence of whose fault a failure is. */
export function chargeOwnFaults(members: readonly RolloutScore[], checks: readonly Check[]): void {
  for (const check of checks) {
    if (check.weight === 0) continue;
    for (const { passes } of members) {
      const pass = passes[check.name] as PassResult;
      if (pass.status !== "done" && isOwnFault(check, pass, members, checks))
        passes[check.name] = atItsWorst(check, pass);
    }
  }
}

function atItsWorst(check: Check, pass: PassResult): PassResult {
  const { weight, scale } = check;
  const score = scoreAt("least", check, pass);
  const multiplier = multiplierOf(check, score);
  const charged = amended(pass, { status: "failed", code: "own-fault", multiplier });
  // A factor with a range of its own gives multipliers, not scores.
  if (weight !== undefined || !pass.range) charged.score = score;
  if (weight !== undefined) charged.weight = weight;
  if (typeof scale === "object" && !pass.range) charged.scaled = scaledValue(score, scale);
  if (pass.status === "failed") return charged;
  const reason = `it scored a sibling, but skipped this response (${pass.reason})`;
  return { ...charged, failure: "error", reason, observed: pass };
}

export function isOwnFault(
  { name }: Check,
  { status, code, failure }: PassResult,
  group: readonly RolloutScore[] = [],
  checks: readonly Check[] = [],
): boolean {
  if (code === "own-fault") return true;
  if (code === "opted-out" || code === "keeps-failing")
    return group.some(({ passes }) => passes[name]?.status === "done");
  if (status !== "failed" || code === "excused") return false;
  if (failure !== "content-filter") return failure === "context-overflow";
  // A filter that lets no sibling through may be objecting to the prompt.
  const wasJudged = (pass?: PassResult): unknown => pass?.asked ?? pass?.criteria?.[0]?.asked;
  return group.some(({ passes }) =>
    checks.some((check) => check.weight !== 0 && wasJudged(passes[check.name])),
  );
}
