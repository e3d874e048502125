import { ModelError } from "../model/errors.js";
import type { CallContext, Usage } from "../model/types.js";
import type { TokenRow } from "./token-row.js";

/** One way of asking a model about a token. It gathers evidence; `classify` weighs it. */
export interface ScanMethod {
  /** Makes the row's next call, its probe or one verification, and returns the row with what that showed. */
  advance(row: TokenRow, context: CallContext): Promise<TokenRow>;
  /** The size of the probe, then of each verification that a flagged token may need. */
  estimate(row: TokenRow): Usage[];
}

/** A reply that cannot be measured. From a server that has yet to give a good one, it ends the scan. */
export class UnmeasurableError extends ModelError {
  constructor(message: string) {
    super("bad-reply", message);
  }
}

/** The error for a reply that came without logprobs. */
export function noLogprobs(reply: string): ModelError {
  // llama.cpp leaves out the logprobs of such a token, which says nothing about its other replies.
  if (reply.includes("\ufffd")) {
    return new ModelError("bad-reply", "The reply was part of a character, and came without logprobs.");
  }
  return new UnmeasurableError(
    "The server gives no logprobs, which the scan needs. Use a server and a model that give them, such as vLLM, SGLang or llama.cpp.",
  );
}

/** What is left of 1 after these, which rounding can take below 0. */
export function leftover(probabilities: readonly number[]): number {
  return Math.max(
    0,
    probabilities.reduce((left, probability) => left - probability, 1),
  );
}
