import type { ModelSettings } from "./options.js";

export type RetryPolicy = Pick<ModelSettings, "maxRetries" | "retryDelayMs" | "maxRetryDelayMs">;

/** The wait after `retries` retries: doubling, with jitter, and no shorter than the server asked, up to the cap. */
export function backoffMs(policy: RetryPolicy, retries: number, retryAfterMs = 0): number {
  const ceiling = Math.min(policy.retryDelayMs * 2 ** Math.min(retries, 30), policy.maxRetryDelayMs);
  const own = ceiling * (0.5 + Math.random() / 2);
  const asked = retryAfterMs * (1 + Math.random() / 10);
  return Math.ceil(Math.min(Math.max(own, asked), policy.maxRetryDelayMs));
}
