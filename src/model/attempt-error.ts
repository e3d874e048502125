import type { ModelErrorKind } from "./errors.js";

const TRANSIENT: readonly ModelErrorKind[] = ["rate-limit", "timeout", "network", "server", "bad-reply"];

interface Details {
  cure?: string;
  status?: number;
  retryAfterMs?: number;
  /** The request was at fault, and the next attempt will be a better one. */
  mended?: boolean;
}

/** One attempt failed. Never leaves this folder: when the call gives up, it becomes a ModelError. */
export class AttemptError extends Error {
  readonly kind: ModelErrorKind;
  readonly details: Details;

  constructor(kind: ModelErrorKind, message: string, details: Details = {}) {
    super(message);
    this.kind = kind;
    this.details = details;
  }

  /** The same request may succeed next time. */
  get transient(): boolean {
    return TRANSIENT.includes(this.kind);
  }

  get overloaded(): boolean {
    return this.kind === "rate-limit" || this.details.status === 503;
  }
}
