import { z } from "zod";
import { ModelError } from "./errors.js";
import type { Usage } from "./types.js";

const amount = z.number().nonnegative();

/** Prices per million tokens, in any one currency. */
export const pricesSchema = z.strictObject({
  prompt: amount,
  completion: amount,
  cachedPrompt: amount.optional(),
});
export type Prices = z.infer<typeof pricesSchema>;

export const budgetSchema = z.strictObject({
  calls: amount.int().optional(),
  tokens: amount.optional(),
  cost: amount.optional(),
});
export type Budget = z.infer<typeof budgetSchema>;

/** What was paid for. Each attempt is a call; a reused reply is not. */
export interface Spend {
  calls: number;
  promptTokens: number;
  cachedPromptTokens: number;
  completionTokens: number;
  /** Present when prices were given. */
  cost?: number;
}

export function emptySpend(): Spend {
  return { calls: 0, promptTokens: 0, cachedPromptTokens: 0, completionTokens: 0 };
}

export function costOf(usage: Usage, prices: Prices): number {
  const cached = usage.cachedPromptTokens ?? 0;
  const prompt =
    (usage.promptTokens - cached) * prices.prompt + cached * (prices.cachedPrompt ?? prices.prompt);
  return (prompt + usage.completionTokens * prices.completion) / 1e6;
}

export function addUsage(spend: Spend, usage: Usage, prices?: Prices): void {
  spend.promptTokens += usage.promptTokens;
  spend.cachedPromptTokens += usage.cachedPromptTokens ?? 0;
  spend.completionTokens += usage.completionTokens;
  if (prices) spend.cost = (spend.cost ?? 0) + costOf(usage, prices);
}

export function addSpend(total: Spend, part: Spend): void {
  total.calls += part.calls;
  addUsage(total, part);
  if (part.cost !== undefined) total.cost = (total.cost ?? 0) + part.cost;
}

/** Throws when nothing is left for another call. Calls already in flight may overshoot tokens and cost. */
export function checkBudget(spend: Spend, budget: Budget): void {
  const spent = {
    calls: spend.calls,
    tokens: spend.promptTokens + spend.completionTokens,
    cost: spend.cost ?? 0,
  };
  for (const unit of ["calls", "tokens", "cost"] as const) {
    const limit = budget[unit];
    if (limit !== undefined && spent[unit] >= limit) {
      throw new ModelError(
        "budget",
        `The budget is spent (${unit}: ${limit}). Raise budget.${unit} to go on.`,
      );
    }
  }
}
