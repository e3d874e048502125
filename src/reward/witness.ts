// Tells a response that breaks a function, an endpoint or a program from a passing fault of that check's own.
import { sleep } from "../model/abort.js";
import { amended } from "./outcomes.js";
import type { PassResult } from "./results.js";

/** Runs the check on one response. */
export type Attempt = () => Promise<PassResult>;

const PAUSE_MS = 15;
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

/** What has become of one check's attempts. `Case` is all that it takes to run the check on a response again. */
export class Witness<Case> {
  /** The latest response that passed. */
  #proven: Case | undefined;
  #started = 0;
  /** The number of the latest attempt that passed. One that began before a failure says nothing of the time since. */
  #latestPass = 0;
  readonly #inFlight = new Set<Promise<unknown>>();
  #control: Promise<unknown> | undefined;

  sawPass(proven: Case): void {
    this.#proven = proven;
  }

  /**
   * A failure gets the code `own-fault` only if it comes again each time after another response has passed.
   * `control` runs the check afresh on one that passed before. An attempt with retries of its own needs fewer `tries`.
   */
  async try(
    own: Case,
    attempt: Attempt,
    control: (proven: Case) => Promise<PassResult>,
    { tries, signal }: { tries: number; signal: AbortSignal },
  ): Promise<PassResult> {
    let result = await this.#watch(own, attempt);
    let isVouchedFor = false;
    for (let tried = 1; isInDoubt(result); tried++) {
      if (tried >= (result.failure === "timeout" ? 2 : tries) && (isVouchedFor || this.#proven === undefined))
        return amended(result, { code: isVouchedFor ? "own-fault" : "keeps-failing" });
      const since = this.#started;
      await sleep(tried * PAUSE_MS, signal);
      if (this.#proven === undefined) await Promise.allSettled(this.#inFlight);
      isVouchedFor = this.#proven !== undefined;
      if (isVouchedFor && !(await this.#passesAfter(since, control))) return result;
      result = await this.#watch(own, attempt);
    }
    return result;
  }

  async #passesAfter(since: number, control: (proven: Case) => Promise<PassResult>): Promise<boolean> {
    // Those who fail together share a control, but one that is under way may have begun too early.
    for (let controls = 0; controls < 2 && this.#latestPass <= since; controls++) {
      const proven = this.#proven as Case;
      this.#control ??= this.#watch(proven, () => control(proven))
        .catch(() => {})
        .finally(() => {
          this.#control = undefined;
        });
      await this.#control;
    }
    return this.#latestPass > since;
  }

  async #watch(own: Case, attempt: Attempt): Promise<PassResult> {
    const number = ++this.#started;
    const running = attempt();
    this.#inFlight.add(running);
    try {
      const result = await running;
      if (result.status === "done") this.#proven = own;
      if (result.status === "done" && !result.reused) this.#latestPass = Math.max(this.#latestPass, number);
      return result;
    } finally {
      this.#inFlight.delete(running);
    }
  }
}
