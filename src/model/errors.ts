import { RollgradeError } from "../errors.js";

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
  | "budget";

/** A model call failed for good: any retries are already spent. */
export class ModelError extends RollgradeError {
  override name = "ModelError";
  readonly kind: ModelErrorKind;
  /** Every other call would fail the same way, so the whole job should stop. */
  readonly fatal: boolean;

  constructor(kind: ModelErrorKind, message: string, options?: ErrorOptions) {
    super(message, options);
    this.kind = kind;
    this.fatal = (FATAL_KINDS as readonly string[]).includes(kind);
  }
}
