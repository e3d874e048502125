// Calls one check's code on worksheets, and records what comes of it.
import { randomInt } from "node:crypto";
import { stopsTheJob } from "../judge/verdicts.js";
import { ModelError } from "../model/errors.js";
import { type Check, makesCalls, readsWholeGroup, scoresAtOnce } from "./check.js";
import { type CheckContext, type CheckScore, skipped } from "./check-type.js";
import { notYetApplied } from "./group-step.js";
import { resultOf, resultOfError, resultsOf, ThrownAtOnce } from "./outcomes.js";
import type { Plan } from "./plan.js";
import type { PassResult } from "./results.js";
import { withScoreCache } from "./score-cache.js";
import type { Subject } from "./subject.js";
import { isInDoubt, Witness } from "./witness.js";
import { notNeeded, type Worksheet } from "./worksheet.js";

type Case = [subject: Subject, prepared: unknown];

function withResponseOf(other: Subject, { rollout, info, transcript }: Subject): Subject {
  const { response } = other.transcript;
  return {
    ...other,
    info,
    rollout: { ...rollout, completion: other.rollout.completion },
    transcript: { ...transcript, response },
  };
}

export class Runner {
  readonly check: Check;
  readonly #score: (
    subject: Subject,
    prepared: unknown,
    context: CheckContext,
  ) => CheckScore | Promise<CheckScore>;
  /** Absent where a judge is asked, whose client settles blame itself, or where `onError` says what a failure is worth. */
  readonly #witness: Witness<Case> | undefined;
  /** Scores that proved to be promises only once they had begun. */
  readonly #begun = new WeakMap<Subject, Promise<CheckScore>>();
  /** Whether it gives its score at once, so that it is run on every rollout before anything is paid for. */
  isFree: boolean;
  #isLoaded: boolean;

  constructor(check: Check, { keepsLaws, settings }: Plan) {
    const { type, cache, questions, onError } = check;
    this.check = check;
    const score = type.score?.bind(type) as NonNullable<typeof type.score>;
    this.#score = cache && score ? withScoreCache(check, settings.rules, score) : score;
    this.isFree = scoresAtOnce(check);
    this.#isLoaded = !type.load;
    this.#witness = keepsLaws && !questions && onError === undefined ? new Witness() : undefined;
  }

  async load(): Promise<void> {
    if (!this.#isLoaded) await this.check.type.load?.(this.check.settings);
    this.#isLoaded = true;
  }

  /** Records what the check can give at once and for nothing. Otherwise it stays open. */
  settle(sheet: Worksheet, contextOf: (check: Check) => CheckContext): void {
    const { check } = this;
    const { rule, type } = check;
    if (readsWholeGroup(check)) {
      const reason = "it needs the whole group, and this rollout was scored alone";
      sheet.passes[check.name] = { ...skipped(reason), code: "needs-group" };
    }
    if (!this.#isLoaded) return;
    const subject = sheet.subjectFor(check);
    const prepared = sheet.preparedFor(check);
    let result: PassResult;
    try {
      if (rule) result = Object.assign(notYetApplied(), rule.observe?.(subject, prepared));
      else {
        const settled = type.settle?.(subject, prepared);
        if (settled === undefined && !this.isFree) return;
        const given = settled ?? this.#score(subject, prepared, contextOf(check));
        if (given instanceof Promise && settled === undefined) {
          this.isFree = false;
          this.#begun.set(subject, given);
          given.catch(() => {});
          return;
        }
        result = resultOf(check, given as CheckScore);
      }
    } catch (error) {
      result = resultOfError(check, error);
    }
    sheet.record(check, result);
    if (!this.isFree || rule) return;
    if (result.status === "done") this.#witness?.sawPass([subject, prepared], result);
    else if (this.#witness && (isInDoubt(result) || result.code === "opted-out")) sheet.open.add(check);
  }

  /** Runs the check on one rollout, or on the members of a group. Rejects only if the whole job should stop. */
  async run(sheets: readonly Worksheet[], context: CheckContext): Promise<void> {
    const { check } = this;
    const first = sheets[0] as Worksheet;
    const prepared = first.preparedFor(check);
    if (readsWholeGroup(check)) {
      const subjects = sheets.map((sheet) => sheet.subjectFor(check));
      let results: PassResult[];
      try {
        results = resultsOf(check, await check.type.scoreGroup?.(subjects, prepared, context), sheets.length);
      } catch (error) {
        results = sheets.map(() => this.#failure(error, context, first));
      }
      for (const [at, sheet] of sheets.entries()) sheet.record(check, results[at] as PassResult);
      return;
    }
    const own: Case = [first.subjectFor(check), prepared];
    const run = (each: Case, afresh: boolean): Promise<PassResult> =>
      this.#attempt(each, afresh ? { ...context, sample: randomInt(1, 2 ** 20) } : context, first);
    const trial = { run, tries: makesCalls(check) ? 2 : 3, signal: context.signal };
    const result = await (this.#witness?.try(own, trial) ?? run(own, false));
    const other = result.code === "opted-out" && !makesCalls(check) ? this.#witness?.proven : undefined;
    // If the same example is scored with another response, it was this response that turned the check off.
    if (other && (await run([withResponseOf(other[0], own[0]), prepared], true)).status === "done")
      result.code = "own-fault";
    first.record(check, result);
  }

  async #attempt([subject, prepared]: Case, context: CheckContext, sheet: Worksheet): Promise<PassResult> {
    const begun = this.#begun.get(subject);
    if (begun) this.#begun.delete(subject);
    try {
      const settled = begun || !this.isFree ? undefined : this.check.type.settle?.(subject, prepared);
      return resultOf(this.check, await (begun ?? settled ?? this.#score(subject, prepared, context)));
    } catch (error) {
      return this.#failure(
        this.isFree && !stopsTheJob(error) ? new ThrownAtOnce("The check threw.", { cause: error }) : error,
        context,
        sheet,
      );
    }
  }

  #failure(error: unknown, { signal }: CheckContext, { passes }: Worksheet): PassResult {
    signal.throwIfAborted();
    // A stored recording may end at a rollout's first failure. What it lacks after that is just unknown.
    const isUnrecorded = error instanceof ModelError && error.kind === "replay-miss";
    if (isUnrecorded && Object.values(passes).some(({ status }) => status === "failed")) return notNeeded();
    if (stopsTheJob(error)) throw error;
    return resultOfError(this.check, error);
  }
}
