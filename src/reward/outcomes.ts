// Turns what a check's code gave, or threw, into the one shape that the combiner reads.
import { messageOf } from "../errors.js";
import type { FailureKind, Question, Verdict } from "../judge/types.js";
import type { Check } from "./check.js";
import { type CheckScore, type Finding, skipped } from "./check-type.js";
import type { PassResult } from "./results.js";

/** A mistake in the reward, which no `onError` may hide. */
class OffScale extends TypeError {}

/** For a check's code to throw where it knows the kind of its failure. */
export class CheckFailure extends Error {
  readonly failure: FailureKind;

  constructor(failure: FailureKind, message: string) {
    super(message);
    this.failure = failure;
  }
}

/** Holds what a check's code threw before it could have waited on anything. */
export class ThrownAtOnce extends Error {}

/** What the error behind a failure shows: that it is a network's or a busy service's, or that it was thrown at once. */
export function natureOf(result: PassResult): "transient" | "immediate" | undefined {
  const error = thrownBy.get(result);
  const isTransient = ({ code, status, statusCode, response }: Record<string, unknown>): boolean =>
    /^(?:ECONN|ENET|EHOST|UND_ERR_|ETIMEDOUT|ENOTFOUND|EAI_AGAIN|EPIPE|EMFILE|ENOSPC)/.test(String(code)) ||
    [429, 502, 503, 504].includes(Number(status ?? statusCode ?? Object(response).status));
  if ([error, Object(error).cause].map(Object).some(isTransient)) return "transient";
  return immediate.has(result) ? "immediate" : undefined;
}

const immediate = new WeakSet<PassResult>();

/** Results are plain JSON, so what was thrown is kept beside them, to become a BatchError's `cause`. */
export const thrownBy = new WeakMap<PassResult, unknown>();

/** Throws on a bad number, which must never reach a reward. */
export function resultOf(check: Check, given: CheckScore | undefined): PassResult {
  const { weight, scale } = check;
  const finding: Partial<PassResult> =
    typeof given === "object" && given && !(given instanceof Promise) ? given : { score: given as number };
  if (finding.status === "failed") return failedResult(check, finding);
  // This runs for every check of every rollout, and is several times faster than a spread.
  const result: PassResult = Object.assign({ status: "done", value: null, multiplier: 1 }, finding);
  if (finding.status === "skipped") {
    // A function or an endpoint says so only once it has seen the response, which must not be a way out of it.
    if (!result.code || (result.code === "missing-input" && check.optional && check.type.onScale))
      result.code = "opted-out";
    result.multiplier = weight === undefined ? (finding.multiplier ?? 1) : 1;
    return result;
  }

  const number =
    weight === undefined ? (finding.multiplier ?? finding.score) : (finding.score ?? finding.multiplier);
  const score = scoreOf(check, number);
  result.status = "done";
  if (scale && (scale === "any" || scale.min !== 0 || scale.max !== 1)) {
    result.scaled =
      check.type.onScale && typeof number === "number"
        ? number
        : scaledValue(score, scale === "any" ? undefined : scale);
    result.value ??= result.scaled;
  }
  if (weight !== undefined || finding.score !== undefined) result.score = score;
  if (weight !== undefined) result.weight = weight;
  result.multiplier = multiplierOf(check, score);
  return result;
}

/** A term's is always 1, since it counts through `weighted`. */
export const multiplierOf = ({ weight, floor = 0 }: Check, score: number): number =>
  weight !== undefined || score === 1 ? 1 : Math.min(1, floor + (1 - floor) * score);

/** Rounded, so that the third place of ten is 3 and not 3.0000000000000004. */
export const scaledValue = (score: number, { min, max } = { min: 0, max: 1 }): number =>
  score === 0 ? min : score === 1 ? max : Number((min + score * (max - min)).toPrecision(15));

function scoreOf({ type, scale, onError }: Check, given: unknown): number {
  if (typeof given === "boolean") return Number(given);
  if (typeof given !== "number" || Number.isNaN(given)) {
    const what =
      typeof given === "string" ? "a string" : given instanceof Promise ? "a promise" : String(given);
    throw new TypeError(
      `It gave ${what}, and must give a number from 0 to 1 or on its scale, or skipped(reason).`,
    );
  }
  // Its place is known only once its siblings' values are.
  if (type.onScale && scale === "any" && Number.isFinite(given)) return 0.5;
  const { min = 0, max = 1 } = type.onScale && typeof scale === "object" ? scale : {};
  const score = (given - min) / (max - min);
  // A sum of shares can overshoot by its rounding.
  if (score >= -1e-9 && score <= 1 + 1e-9) return Math.max(0, Math.min(1, score));
  if (!type.onScale) {
    const fault = `It gave ${given}, and must give a number from 0 to 1. A type whose numbers are on the check's scale sets onScale.`;
    throw onError === undefined ? new OffScale(fault) : new TypeError(fault);
  }
  throw new OffScale(
    `It gave ${given}, which is off its scale of ${min} to ${max}. Set its scale to { min, max }, or to "any" for numbers with no bounds.`,
  );
}

/** Work that has to wait is no error. */
function failedResult(check: Check, finding: Partial<PassResult>): PassResult {
  const { failure = "error", reason } = finding;
  const onError =
    check.onErrorIsForCode || failure === "pending" || failure === "budget" ? undefined : check.onError;
  if (typeof onError === "number") return standIn(check, failure, reason);
  const result: PassResult = { value: null, ...finding, status: "failed", multiplier: null };
  if (onError === "throw") result.failure = "threw";
  else if (onError === "unscored") result.code = "excused";
  return result;
}

function standIn(check: Check, failure: FailureKind, reason?: string): PassResult {
  const type = { ...check.type, onScale: false };
  return resultOf({ ...check, type }, { score: check.onError as number, failure, reason });
}

export function resultOfError(check: Check, thrown: unknown): PassResult {
  const error = thrown instanceof ThrownAtOnce ? thrown.cause : thrown;
  const [reason, failure] = [messageOf(error), error instanceof CheckFailure ? error.failure : "error"];
  const isMistake = error instanceof OffScale;
  if (typeof check.onError === "number" && !isMistake) return standIn(check, failure, reason);
  const result: PassResult = {
    value: null,
    status: "failed",
    failure: isMistake || check.onError === "throw" ? "threw" : failure,
    reason,
    multiplier: null,
    ...(isMistake && { code: "off-scale" }),
  };
  thrownBy.set(result, error);
  if (error !== thrown) immediate.add(result);
  return result;
}

/** One result for each of `count` members. */
export function resultsOf(
  check: Check,
  given: readonly CheckScore[] | undefined,
  count: number,
): PassResult[] {
  if (!Array.isArray(given) || given.length !== count)
    throw new TypeError("It must return one finding for each member, in order.");
  return given.map((each) => resultOf(check, each));
}

/** A changed copy that still knows what was thrown. */
export function amended(pass: PassResult, changes: Partial<PassResult>): PassResult {
  const copy = Object.assign({}, pass, changes);
  if (pass.status === "failed" && thrownBy.has(pass)) thrownBy.set(copy, thrownBy.get(pass));
  return copy;
}

/** The finding that a verdict gives, with its evidence. A verdict off the question's scale is a failure. */
export function fromVerdict(
  verdict: Verdict | undefined,
  { scale: { min, max } }: Question,
  effect: (value: number) => Finding,
): Finding {
  if (verdict?.status === "skipped") {
    const reason = verdict.reason ?? "the judge does not answer this question";
    return { ...skipped(reason), code: "not-applicable", asked: verdict.asked };
  }
  if (verdict?.status === "failed") return { failure: "error", ...verdict };
  const value = verdict?.value;
  if (typeof value === "number" && value >= min && value <= max)
    return Object.assign({}, verdict, effect(value), { status: "done" } as const);
  const reason = `The judge's verdict was unreadable: ${String(value)} is not a number from ${min} to ${max}.`;
  return { ...verdict, value: null, status: "failed", failure: "unreadable", reason };
}
