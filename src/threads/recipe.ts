// The part of a reward that a thread can build again from plain data.
import { randomUUID } from "node:crypto";
import { STOCK_TYPES } from "../checks/registry.js";
import { type Check, scoresAtOnce } from "../reward/check.js";
import type { RewardFacts } from "../reward/check-type.js";
import type { EngineSettings } from "../reward/options.js";
import type { Plan } from "../reward/plan.js";
import { copySizeOf } from "./copy-size.js";

export interface Recipe {
  id: string;
  checks: { name: string; type: string; given: unknown }[];
  settings: EngineSettings;
  facts: RewardFacts;
  keepsLaws: boolean;
}

/** A stock check that scores one response at once, with no call and no cache. */
function canTravel(check: Check): boolean {
  const { type, given } = check;
  return (
    (STOCK_TYPES as readonly unknown[]).includes(type) &&
    scoresAtOnce(check) &&
    Number.isFinite(copySizeOf(given))
  );
}

/** Undefined if no check can run in a thread. */
export function recipeOf(plan: Plan, facts: RewardFacts): Recipe | undefined {
  const checks = plan.checks
    .filter(canTravel)
    .map(({ name, type, given }) => ({ name, type: type.type, given }));
  if (checks.length === 0) return undefined;
  const { rules, reasoning, toolFormat, cutOff, onUnscored, ownFaultReward } = plan.settings;
  const { advantage, epsilon, concurrency, schedule, reuse, exhaustive } = plan.settings;
  // Of a part, only the checks' results are used, and it may have nothing to sum.
  const combine = checks.length === plan.checks.length ? plan.combine : "mean";
  const settings: EngineSettings = {
    ...{ rules, reasoning, toolFormat, cutOff, onUnscored, ownFaultReward, combine },
    ...{ advantage, epsilon, concurrency, schedule, reuse, exhaustive },
  };
  // A copy, since the caller may change its options afterwards.
  return structuredClone({ id: randomUUID(), checks, settings, facts, keepsLaws: plan.keepsLaws });
}
