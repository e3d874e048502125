// The one account of a batch, a file or a run: its summary, progress, warnings and limits, in constant memory.
import { RollgradeError, type Warning } from "../errors.js";
import { addSpend, emptySpend } from "../model/budget.js";
import type { Advantage } from "./advantages.js";
import { isUnknown } from "./formula.js";
import { thrownBy } from "./outcomes.js";
import {
  type GroupResult,
  isFailedGeneration,
  type PassResult,
  type PassSummary,
  type RolloutResult,
  type RolloutScore,
  type ScoreOutput,
  type StepDisplay,
  type Summary,
} from "./results.js";
import type { OnUnscored, Progress, Rubric } from "./rubric.js";
import { WarningCounts } from "./warnings.js";

/** Why scoring must stop. */
export interface Stop {
  kind: "budget" | "unscored" | "pass";
  message: string;
  cause?: unknown;
}

/** A batch stopped: the budget is spent, too much of it is unscored, or a pass threw. What was scored is in `partial`. */
export class BatchError extends RollgradeError {
  override name = "BatchError";
  readonly kind: Stop["kind"];
  declare readonly partial: ScoreOutput;

  constructor(kind: Stop["kind"], message: string, partial: ScoreOutput, options?: ErrorOptions) {
    super(message, options);
    this.kind = kind;
    // Not enumerable, so that logging the error does not print a whole batch.
    Object.defineProperty(this, "partial", { value: partial });
  }
}

export function batchError({ kind, message, cause }: Stop, partial: ScoreOutput): BatchError {
  return new BatchError(kind, message, partial, cause === undefined ? undefined : { cause });
}

export interface LedgerOptions {
  displays: Readonly<Record<string, StepDisplay>>;
  /** How many rollouts there will be. By default, those that have been added. */
  total?: number;
  maxUnscoredShare?: number;
  onUnscored?: OnUnscored;
  advantage?: Advantage;
  /** False where a spent budget is no reason to stop. */
  heedsBudget?: boolean;
  onProgress?: (progress: Progress) => void;
}

export function limitsOf({ displays, onUnscored, maxUnscoredShare, advantage }: Rubric): LedgerOptions {
  return { displays, onUnscored, maxUnscoredShare, advantage };
}

export class Ledger {
  /** Failed generations. They are among the unscored, but outside the limit on those. */
  errors = 0;
  /** The reason of the first unscored rollout. */
  firstFailure: string | undefined;
  readonly #options: LedgerOptions;
  readonly #counts = {
    rollouts: 0,
    scored: 0,
    unscored: 0,
    groups: 0,
    groupsPenalised: 0,
    groupsTeachingNothing: 0,
  };
  readonly #progress = { done: 0, unscored: 0, judgeCalls: 0 };
  readonly #judge = { ...emptySpend(), reusedVerdicts: 0 };
  readonly #passes = new Map<string, PassTotals>();
  readonly #reasons = new Map<string, number>();
  readonly #warnings: WarningCounts;
  readonly #rewards = new Mean();
  readonly #squares = new Mean();
  readonly #squaredAdvantages = new Map<RolloutScore["step"], Mean>();
  /** Responses that were cut off and left unscored on purpose. They too are outside the limit. */
  #masked = 0;
  readonly #unfinished = { empty: 0, "cut-off": 0 };
  #firstUnjudged: string | undefined;
  #fault: Stop | undefined;

  constructor(options: LedgerOptions) {
    this.#options = options;
    this.#warnings = new WarningCounts(options.displays);
  }

  /** Reports progress: one more rollout has its score, though its group may not be finished. */
  readonly advance = ({ status, spend }: RolloutScore): void => {
    const progress = this.#progress;
    progress.done++;
    progress.judgeCalls += spend?.calls ?? 0;
    if (status === "unscored") progress.unscored++;
    this.#options.onProgress?.({ ...progress, total: this.#options.total ?? progress.done });
  };

  /** Whether advantages are final only once their whole batch has been added. */
  get needsWholeBatch(): boolean {
    return this.#options.advantage === "gdpo";
  }

  /** GDPO's last step. Each group's mean is 0 already, so all that is left is to divide by the spread of the step's rollouts. */
  finalAdvantage({ step, advantage }: RolloutResult): number {
    const squares = this.#squaredAdvantages.get(step);
    if (!squares?.value) return advantage;
    return advantage / (Math.sqrt((squares.value * squares.count) / (squares.count - 1)) + 1e-4);
  }

  /** `index` is the rollout's place in the input, for messages. */
  addResult(result: RolloutScore, index?: number): void {
    const { status, reward, reason, failure = "error", spend, passes } = result;
    this.#counts.rollouts++;
    this.#counts[status]++;
    if (status === "scored") {
      this.#rewards.add(reward);
      this.#squares.add(reward && reward ** 2);
    } else {
      this.#reasons.set(failure, (this.#reasons.get(failure) ?? 0) + 1);
      this.firstFailure ??= reason;
      if (isFailedGeneration(result)) this.errors++;
      else if (failure === "cut-off") this.#masked++;
      else this.#firstUnjudged ??= reason;
    }
    if (this.needsWholeBatch) {
      const squares = this.#squaredAdvantages.get(result.step) ?? new Mean();
      this.#squaredAdvantages.set(result.step, squares);
      squares.add((result as RolloutResult).advantage ** 2);
    }
    if (result.unfinished) this.#unfinished[result.unfinished]++;
    if (spend) addSpend(this.#judge, spend);
    for (const name in passes) this.#addPass(name, passes[name] as PassResult);
    this.#warnings.add(result);
    const fault = this.#fault ? undefined : faultIn(result, index);
    if (fault && (fault.kind === "pass" || this.#options.heedsBudget !== false)) this.#fault = fault;
  }

  addGroup(group: GroupResult | undefined): void {
    if (!group) return;
    this.#counts.groups++;
    if (group.penalised) this.#counts.groupsPenalised++;
    if (group.teachesNothing) this.#counts.groupsTeachingNothing++;
  }

  /** Adds a finished group. */
  add({
    results,
    group,
    indices,
  }: {
    results: readonly RolloutScore[];
    group?: GroupResult;
    indices?: readonly number[];
  }): void {
    for (const [at, result] of results.entries()) this.addResult(result, indices?.[at]);
    this.addGroup(group);
  }

  /** Why no more should be scored, if so. The unscored share stops a job as soon as it can no longer end within its limit. */
  get stop(): Stop | undefined {
    const { rollouts, scored } = this.#counts;
    const { total = rollouts, maxUnscoredShare = 1, onUnscored } = this.#options;
    const fault = this.#fault;
    if (fault?.kind === "budget")
      return { ...fault, message: `Stopped with ${scored} of ${total} scored. ${fault.message}` };
    if (fault) return fault;
    const [unscored, generated] = [
      this.#counts.unscored - this.errors - this.#masked,
      total - this.errors - this.#masked,
    ];
    if (unscored === 0 || (onUnscored !== "throw" && unscored / generated <= maxUnscoredShare))
      return undefined;
    const option = onUnscored === "throw" ? "onUnscored" : "maxUnscoredShare";
    const message = `${unscored} of ${generated} rollouts are unscored, more than ${option} allows. The first: ${this.#firstUnjudged}`;
    return { kind: "unscored", message };
  }

  /** Throws the BatchError that carries `output`, if scoring must stop. */
  withinLimits<Output extends ScoreOutput>(output: Output): Output {
    const { stop } = this;
    if (stop) throw batchError(stop, output);
    return output;
  }

  /** The same for a job whose results are kept elsewhere: `partial` has the summary alone. */
  checkLimits(): void {
    if (this.stop) this.withinLimits(this.output([], []));
  }

  summary(): Summary {
    return {
      ...this.#counts,
      meanReward: this.#rewards.value,
      passes: Object.fromEntries([...this.#passes].map(([name, totals]) => [name, passSummary(totals)])),
      unscoredReasons: Object.fromEntries(this.#reasons),
      judge: { ...this.#judge },
    };
  }

  warn(warning: Warning): void {
    this.#warnings.warn(warning);
  }

  warnings(): Warning[] {
    return this.#warnings.warnings();
  }

  /** Flat numbers for a training log. A figure that no rollout has is left out. */
  metrics(): Record<string, number> {
    const { rollouts, unscored, groups, groupsTeachingNothing } = this.#counts;
    const [mean, squares] = [this.#rewards.value, this.#squares.value];
    const overall = {
      reward_mean: mean,
      reward_std: mean === null ? null : Math.sqrt(Math.max(0, (squares ?? 0) - mean ** 2)),
      unscored: rollouts ? unscored / rollouts : null,
      teaches_nothing: groups ? groupsTeachingNothing / groups : null,
      empty: this.#unfinished.empty / rollouts || null,
      cut_off: this.#unfinished["cut-off"] / rollouts || null,
    };
    const figures: Record<string, number | null> = { ...overall };
    for (const [name, { values, multipliers, scores, found, failed, leftOut }] of this.#passes) {
      const finds = this.#options.displays[name]?.finds;
      figures[name] = scores.value ?? multipliers.value;
      figures[`${name}_value`] = values.value;
      // A mean could look healthy just because the bad rollouts are not in it.
      figures[`${name}_failed`] = failed / rollouts || null;
      figures[`${name}_left_out`] = leftOut / rollouts || null;
      if (finds) figures[`${finds.replace(/\W+/g, "_")}_share`] = found.value;
    }
    // A check may have the name of one of these.
    Object.assign(figures, overall);
    return Object.fromEntries(
      Object.entries(figures).filter((entry): entry is [string, number] => entry[1] !== null),
    );
  }

  /** The whole output, from the results and groups that were added, in the order that they are to have. */
  output<Result extends RolloutResult>(
    results: Result[],
    groups: GroupResult[],
  ): ScoreOutput & { results: Result[] } {
    return {
      rewards: results.map(({ reward }) => reward),
      advantages: results.map(({ advantage }) => advantage),
      results,
      groups,
      summary: this.summary(),
      warnings: this.warnings(),
      metrics: this.metrics(),
    };
  }

  #addPass(name: string, pass: PassResult): void {
    const { status, value, multiplier, score, found, reused } = pass;
    let totals = this.#passes.get(name);
    if (!totals) {
      const [values, multipliers, scores, found] = [new Mean(), new Mean(), new Mean(), new Mean()];
      totals = { done: 0, skipped: 0, failed: 0, leftOut: 0, values, multipliers, scores, found };
      this.#passes.set(name, totals);
    }
    totals[status]++;
    if (isUnknown(pass)) totals.leftOut++;
    else if (status === "failed") {
      totals.multipliers.add(multiplier);
      totals.scores.add(score);
    }
    if (status !== "done") return;
    if (reused) this.#judge.reusedVerdicts++;
    totals.values.add(value);
    totals.multipliers.add(multiplier);
    totals.scores.add(score);
    totals.found.add(Number(found));
  }
}

/** What in one result must stop its batch: a pass that threw, or a spent budget. */
export function faultIn(
  { exampleId, passes, failure, reason = "" }: RolloutScore,
  index?: number,
): Stop | undefined {
  for (const name in passes) {
    const pass = passes[name] as PassResult;
    if (pass.failure !== "threw") continue;
    const example = `example ${JSON.stringify(exampleId)}`;
    const rollout = index === undefined ? `a rollout of ${example}` : `rollouts[${index}] (${example})`;
    const cure =
      pass.code === "off-scale" ? "" : ' Mend the pass, or set its onError to "unscored" or a number.';
    const message = `The pass "${name}" failed on ${rollout}: ${pass.reason?.replace(/\.$/, "")}.${cure}`;
    return { kind: "pass", message, cause: thrownBy.get(pass) };
  }
  return failure === "budget" ? { kind: "budget", message: reason } : undefined;
}

/** Whether a run has failed as a whole. A few zeros from the detectors do not make up for a judge that never answered. */
export function scoredNothing({ scored, unscored, meanReward, passes }: Summary): boolean {
  const neverAnswered = Object.values(passes).some(({ done, failed }) => failed > 0 && done === 0);
  return scored === 0 || (neverAnswered && (meanReward ?? 0) <= 0 && unscored > scored);
}

type PassTotals = Record<PassResult["status"] | "leftOut", number> &
  Record<"values" | "multipliers" | "scores" | "found", Mean>;

function passSummary({ done, skipped, failed, values, multipliers, scores }: PassTotals): PassSummary {
  const summary = { done, skipped, failed, meanValue: values.value, meanMultiplier: multipliers.value };
  return scores.value === null ? summary : { ...summary, meanScore: scores.value };
}

const PIECE = 2 ** 26;

/** Sums without rounding, so that a summary does not depend on the order in which groups finish. */
class Mean {
  count = 0;
  // A value's whole part and three pieces of its fraction, each a whole number whose sum stays exact.
  #whole = 0;
  #high = 0;
  #middle = 0;
  #low = 0;

  add(value: number | null | undefined): void {
    if (typeof value !== "number" || !Number.isFinite(value)) return;
    this.count++;
    this.#whole += Math.trunc(value);
    const high = (value % 1) * PIECE;
    const middle = (high % 1) * PIECE;
    this.#high += Math.trunc(high);
    this.#middle += Math.trunc(middle);
    this.#low += Math.round((middle % 1) * PIECE);
  }

  get value(): number | null {
    const fraction = ((this.#low / PIECE + this.#middle) / PIECE + this.#high) / PIECE;
    return this.count > 0 ? (this.#whole + fraction) / this.count : null;
  }
}
