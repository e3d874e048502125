import { RollgradeError } from "../errors.js";
import type { Verdict } from "../judge/types.js";
import { skipped } from "./passes/skipped.js";
import type { PassResult, RolloutScore } from "./results.js";
import type { Finding, JudgePass, Subject } from "./types.js";

/** Checks what a pass or group rule returned: a bad multiplier must never reach a reward. */
export function fromFinding(name: string, finding: Finding | undefined): PassResult {
  if (finding?.status === "failed") return { value: null, ...finding, status: "failed", multiplier: null };
  const multiplier = finding?.multiplier;
  if (typeof multiplier !== "number" || !(multiplier >= 0 && multiplier <= 1)) {
    throw new RollgradeError(
      `The pass "${name}" gave the multiplier ${String(multiplier)}. It must return a number from 0 to 1, and not a promise.`,
    );
  }
  return { status: "done", value: null, ...finding, multiplier };
}

export function fromVerdict(pass: JudgePass, verdict: Verdict | undefined, subject: Subject): PassResult {
  if (verdict?.status === "skipped")
    return skipped(verdict.reason ?? "the judge does not answer this question");
  const failed = { status: "failed", value: null, multiplier: null } as const;
  if (verdict?.status === "failed") return { ...failed, failure: "error", ...verdict };

  const { min, max } = pass.question.scale;
  const value = verdict?.value;
  if (typeof value !== "number" || !(value >= min && value <= max)) {
    const reason = `The judge's verdict was unreadable: ${String(value)} is not a number from ${min} to ${max}.`;
    return { ...verdict, ...failed, failure: "unreadable", reason };
  }
  return fromFinding(pass.name, { ...verdict, status: "done", multiplier: pass.effect(value, subject) });
}

type Outcome = Pick<RolloutScore, "status" | "reward" | "reason" | "failure">;

/** The product of the multipliers. A failed pass leaves it unknown, unless another pass makes it 0. */
export function outcomeOf(passes: Record<string, PassResult>): Outcome {
  let reward = 1;
  let failed: [string, PassResult] | undefined;
  for (const name in passes) {
    const pass = passes[name] as PassResult;
    if (pass.multiplier !== null) reward *= pass.multiplier;
    // An overflow is told first, since it alone decides how the rollout is ranked.
    else if (!failed || pass.failure === "context-overflow") failed = [name, pass];
  }
  if (!failed || reward === 0) return { status: "scored", reward };
  const [name, { reason = "failed", failure = "error" }] = failed;
  return { status: "unscored", reward: null, reason: `${name}: ${reason}`, failure };
}
