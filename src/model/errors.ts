import { RollgradeError } from "../errors.js";
import type { Complaint } from "./openai/complaint.js";

const FATAL_KINDS = ["auth", "unknown-model", "quota", "setup", "replay-miss"] as const;

export type ModelErrorKind =
  | (typeof FATAL_KINDS)[number]
  | "context-overflow"
  | "rejected"
  | "rate-limit"
  | "timeout"
  | "network"
  | "server"
  | "bad-reply"
  | "down"
  | "pending"
  | "budget";

/** A model call failed for good: any retries are already spent. */
export class ModelError extends RollgradeError {
  override name = "ModelError";
  readonly kind: ModelErrorKind;
  /** Every other call would fail the same way, so the whole job should stop. */
  readonly fatal: boolean;
  /** Set where the request was `rejected` for its content, as by moderation. */
  readonly filtered?: boolean;
  /** The same call could only fail in the same way, so nothing is learnt by making it again. */
  readonly final?: boolean;

  constructor(
    kind: ModelErrorKind,
    message: string,
    options?: ErrorOptions & { filtered?: boolean; final?: boolean },
  ) {
    super(message, options);
    this.kind = kind;
    this.fatal = isFatal(kind);
    if (options?.filtered) this.filtered = true;
    if (options?.final) this.final = true;
  }
}

const TRANSIENT: readonly string[] = ["rate-limit", "timeout", "network", "server", "bad-reply"];

const isFatal = (kind: ModelErrorKind): boolean => (FATAL_KINDS as readonly string[]).includes(kind);

/** Whether a call that failed in this way may have met an outage. */
export function mayBeOutage(kind: string | undefined): boolean {
  return kind === "down" || TRANSIENT.includes(kind ?? "");
}

interface Details {
  cure?: string;
  status?: number;
  retryAfterMs?: number;
  /** The request was at fault, and the next attempt will be a better one. */
  mended?: boolean;
  complaint?: Complaint;
  /** The requests in flight do not fit in the server together. */
  isFull?: boolean;
  /** The server is up, and has crashed on this request. That says nothing of an outage. */
  isCrash?: boolean;
  filtered?: boolean;
}

/** One attempt failed. Never leaves model/: when the call gives up, it becomes a ModelError. */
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

  get fatal(): boolean {
    return isFatal(this.kind);
  }

  /** What it says of how many attempts the server can take. */
  get load(): "full" | "overloaded" | "other" {
    if (this.details.isFull) return "full";
    return this.kind === "rate-limit" || this.details.status === 503 ? "overloaded" : "other";
  }
}
