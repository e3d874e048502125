import { RollgradeError } from "../errors.js";
import type { ScoreOutput } from "./results.js";

/** A batch stopped: the budget is spent, or too much of it is unscored. What was scored is in `partial`. */
export class BatchError extends RollgradeError {
  override name = "BatchError";
  readonly kind: "budget" | "unscored";
  declare readonly partial: ScoreOutput;

  constructor(kind: "budget" | "unscored", message: string, partial: ScoreOutput) {
    super(message);
    this.kind = kind;
    // Not enumerable, so that logging the error does not print a whole batch.
    Object.defineProperty(this, "partial", { value: partial });
  }
}

export function throwIfOverBudget(output: ScoreOutput): void {
  const stopped = output.results.find(({ failure }) => failure === "budget");
  if (!stopped) return;
  const { scored, rollouts } = output.summary;
  throw new BatchError("budget", `Stopped with ${scored} of ${rollouts} scored. ${stopped.reason}`, output);
}

export function throwIfUnscoredOver(share: number, option: string, output: ScoreOutput): void {
  const { unscored, rollouts } = output.summary;
  if (unscored === 0 || unscored / rollouts <= share) return;
  const first = output.results.find(({ status }) => status === "unscored");
  const message = `${unscored} of ${rollouts} rollouts are unscored, more than ${option} allows. The first: ${first?.reason}`;
  throw new BatchError("unscored", message, output);
}
