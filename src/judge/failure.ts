import { InputError, messageOf } from "../errors.js";
import { ModelError } from "../model/errors.js";
import { MissingPeerError } from "../peer.js";
import type { Verdict } from "./types.js";

/** Turns an error into a failed verdict, unless it should stop the whole job. */
export function failedVerdict(error: unknown, signal: AbortSignal | undefined): Verdict {
  signal?.throwIfAborted();
  if (error instanceof InputError || error instanceof MissingPeerError) throw error;
  if (error instanceof ModelError && error.fatal) throw error;
  return {
    status: "failed",
    failure: error instanceof ModelError ? error.kind : "error",
    reason: messageOf(error),
  };
}
