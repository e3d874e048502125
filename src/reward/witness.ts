// Tells a response that breaks a function, an endpoint or a program from a passing fault of that check's own.
import { sleep } from "../model/abort.js";
import { amended, natureOf } from "./outcomes.js";
import type { PassResult } from "./results.js";

const PAUSE_MS = 15;
/** How long after a check's first failure it is worth waiting for some response to pass. */
const PATIENCE_MS = 500;
/** Where failures have come and gone by chance, a few in a row prove nothing. */
const TRIES_IF_FLAKY = { timeout: 3, other: 12 };
/** For how many attempts a failure that passed, or the response that took longest, is remembered. */
const MEMORY = 4096;

/** Other failures say nothing about the response, or have been settled already. */
const DOUBTFUL: readonly unknown[] = [
  "error",
  "timeout",
  "server",
  "rejected",
  "bad-reply",
  "network",
  "unreadable",
];

export const isInDoubt = ({ status, failure = "error", code }: PassResult): boolean =>
  status === "failed" && code === undefined && DOUBTFUL.includes(failure);

interface Trial<Case> {
  /** Runs the check on a response. With `afresh` it passes over any cache. */
  run(each: Case, afresh: boolean): Promise<PassResult>;
  /** Failures in a row that count as proof. A check with retries of its own needs fewer. */
  tries: number;
  signal: AbortSignal;
}

/** What has become of one check's attempts. `Case` is all that it takes to run the check on a response again. */
export class Witness<Case> {
  /** Code often has a short cut for poor responses, so the controls are those least likely to take it. */
  #best: { case: Case; size: number } | undefined;
  #slowest: { case: Case; size: number; at: number } | undefined;
  #started = 0;
  #recoveredAt = -Infinity;
  #patientUntil: number | undefined;
  readonly #inFlight = new Set<Promise<unknown>>();
  /** Set while an attempt must have the check to itself. */
  #solo: Promise<unknown> | undefined;
  #control: { began: number; passes: Promise<boolean> } | undefined;

  /** A response on which the check has passed. */
  get proven(): Case | undefined {
    return this.#best?.case;
  }

  sawPass(each: Case, { score, multiplier }: PassResult, ms = 0): void {
    const size = score ?? multiplier ?? 0;
    if (size >= (this.#best?.size ?? 0)) this.#best = { case: each, size };
    if (ms > 0 && (!this.#slowest || ms > this.#slowest.size || this.#started - this.#slowest.at > MEMORY))
      this.#slowest = { case: each, size: ms, at: this.#started };
  }

  /** A failure gets the code `own-fault` only if it comes every time, and once more after the controls have passed. */
  async try(own: Case, trial: Trial<Case>): Promise<PassResult> {
    let result = await this.#attempt(own, trial);
    for (let tried = 1; isInDoubt(result); tried++) {
      const isTimeout = result.failure === "timeout";
      const isFlaky = (): boolean => this.#started - this.#recoveredAt < MEMORY;
      const needed = (): number =>
        isFlaky() ? TRIES_IF_FLAKY[isTimeout ? "timeout" : "other"] : isTimeout ? 2 : trial.tries;
      const failedAt = this.#started;
      await sleep(Math.min(tried, 4) * PAUSE_MS, trial.signal);
      const isLast = tried + 1 >= needed();
      if (isLast && natureOf(result) === "transient") return result;
      const isVouchedFor = isLast && (await this.#controlsPass(failedAt, trial));
      // Where others wear the service out, it may pass once it is alone.
      result = await (isLast && isFlaky() ? this.#alone(own, trial) : this.#attempt(own, trial));
      if (result.status === "done") this.#recoveredAt = this.#started;
      if (!isLast || !isInDoubt(result) || tried + 1 < needed()) continue;
      if (isVouchedFor && natureOf(result) !== "transient") return amended(result, { code: "own-fault" });
      // Code that throws at once has waited on no service, so a sibling that passes later is proof enough.
      return !this.proven && natureOf(result) === "immediate"
        ? amended(result, { code: "keeps-failing" })
        : result;
    }
    return result;
  }

  /** Whether responses that passed before pass again, in a run that began after `failedAt`. */
  async #controlsPass(failedAt: number, trial: Trial<Case>): Promise<boolean> {
    this.#patientUntil ??= performance.now() + PATIENCE_MS;
    if (!this.proven) await Promise.allSettled(this.#inFlight);
    while (!this.proven && performance.now() < this.#patientUntil) await sleep(PAUSE_MS, trial.signal);
    if (!this.proven) return false;
    // Those who fail together share one run, unless it began too early.
    if (this.#control && this.#control.began < failedAt) await this.#control.passes;
    if (!this.#control || this.#control.began < failedAt) {
      const cases = [...new Set([this.proven, this.#slowest?.case ?? this.proven])];
      const began = this.#started;
      const passes = Promise.all(cases.map((each) => this.#attempt(each, trial, true))).then(
        (results) => results.every(({ status }) => status === "done"),
        () => false,
      );
      this.#control = { began, passes };
    }
    return this.#control.passes;
  }

  async #alone(own: Case, trial: Trial<Case>): Promise<PassResult> {
    while (this.#solo) await this.#solo;
    const running = Promise.allSettled(this.#inFlight).then(() => this.#watch(own, trial, false));
    this.#solo = Promise.allSettled([running]).then(() => {
      this.#solo = undefined;
    });
    return running;
  }

  async #attempt(each: Case, trial: Trial<Case>, afresh = false): Promise<PassResult> {
    while (this.#solo) await this.#solo;
    return this.#watch(each, trial, afresh);
  }

  async #watch(each: Case, { run }: Trial<Case>, afresh: boolean): Promise<PassResult> {
    this.#started++;
    const began = performance.now();
    const running = run(each, afresh);
    this.#inFlight.add(running);
    try {
      const result = await running;
      if (result.status === "done") this.sawPass(each, result, afresh ? 0 : performance.now() - began);
      return result;
    } finally {
      this.#inFlight.delete(running);
    }
  }
}
