// One rollout while it is being scored: the results that it has, and the checks that are still open.
import { z } from "zod";
import { readText } from "../detect/index.js";
import type { Warning } from "../errors.js";
import type { Spend } from "../model/budget.js";
import { generationFailure, stepOf } from "../rollout/rollout.js";
import { type Check, readsWholeGroup } from "./check.js";
import { skipped } from "./check-type.js";
import { chargeOwnFaults } from "./combiner/own-faults.js";
import { appraise } from "./combiner/standing.js";
import { amended } from "./outcomes.js";
import type { Plan } from "./plan.js";
import { type Entry, LeftOut } from "./prepare.js";
import { GENERATION_FAILED, type PassResult, type RolloutScore } from "./results.js";
import { type AnswerPlace, type Subject, subjectOf, withBareAnswer } from "./subject.js";
import { symptomsOf } from "./warnings.js";

const warningsSchema = z.array(z.object({ code: z.string(), message: z.string() }));

export const notNeeded = (): PassResult => ({
  status: "skipped",
  value: null,
  multiplier: 1,
  reason: "its verdict could not change any reward",
  code: "not-needed",
});

export class Worksheet {
  /** As it was written, which is how judges see it. */
  readonly subject: Subject;
  /** Set if generation failed. No check then sees the rollout. */
  readonly failure: string | undefined;
  readonly unfinished: RolloutScore["unfinished"];
  readonly passes: Record<string, PassResult> = {};
  /** The checks that apply and have no final result yet. */
  readonly open = new Set<Check>();
  spend?: Spend;
  warnings?: Warning[];
  readonly #plan: Plan;
  readonly #prepared: readonly unknown[];
  readonly #place: AnswerPlace;
  #bare: Subject | undefined;

  /** From an `earlier` score it takes all but what depends on the siblings. */
  constructor({ rollout, info, prepared }: Entry, plan: Plan, earlier?: RolloutScore) {
    const { subject, place } = subjectOf(rollout, plan.settings);
    subject.info = info;
    this.subject = subject;
    this.failure = generationFailure(rollout);
    this.spend = earlier?.spend && { ...earlier.spend };
    this.warnings = earlier?.rewardWarnings;
    this.#plan = plan;
    this.#prepared = prepared;
    this.#place = place;
    for (const name of plan.names)
      this.passes[name] = this.failure === undefined ? notNeeded() : skipped("nothing was generated");
    if (this.failure !== undefined) return;

    if (subject.cutOff && plan.settings.cutOff !== "score") this.unfinished = "cut-off";
    else if (plan.keepsLaws && this.#isEmpty()) this.unfinished = "empty";
    if (plan.keepsLaws) for (const symptom of symptomsOf(subject)) this.warn(symptom);
    const { readWarnings } = rollout as { readWarnings?: unknown };
    if (readWarnings)
      for (const warning of warningsSchema.safeParse(readWarnings).data ?? []) this.warn(warning);

    for (const [at, check] of plan.checks.entries()) {
      const own = prepared[at];
      const pass = earlier?.passes[check.name];
      // What a group rule has observed, or failed to, holds until the rule is applied.
      const isObserved = pass?.code === "needs-group" || pass?.failure === "context-overflow";
      const known = (check.rule ? isObserved : !readsWholeGroup(check)) && pass;
      if (own instanceof LeftOut) this.record(check, { ...own.skip });
      else if (known) this.passes[check.name] = known;
      else this.open.add(check);
    }
  }

  #isEmpty(): boolean {
    const { answer, turns } = this.#bareSubject();
    // Nearly every answer opens with a plain letter or digit, and then needs no parse.
    if (/^\s{0,8}[A-Za-z\d]/.test(answer)) return false;
    return (
      !turns.findLast(({ role }) => role === "assistant")?.toolCalls.length && readText(answer).isEmpty()
    );
  }

  #bareSubject(): Subject {
    this.#bare ??= withBareAnswer(this.subject, this.#plan.settings.rules);
    return this.#bare;
  }

  subjectFor({ type }: Check): Subject {
    return type.verbatim ? this.subject : this.#bareSubject();
  }

  preparedFor(check: Check): unknown {
    return this.#prepared[this.#plan.checks.indexOf(check)];
  }

  /** Closes a check with its result. */
  record(check: Check, given: PassResult): void {
    let result = given;
    if (result.code === "missing-input") result = this.#lacking(check, result);
    else if (result.status === "failed") {
      const range = check.type.range?.(this.subjectFor(check), this.preparedFor(check));
      if (range) result.range = range;
    } else if (result.spans?.length) this.#placeSpans(check, result);
    this.passes[check.name] = result;
    this.open.delete(check);
  }

  #lacking({ name, optional, weight }: Check, skip: PassResult): PassResult {
    if (optional || weight === 0 || !this.#plan.keepsLaws) return skip;
    this.warn({
      code: "missing-input",
      message: `Some examples are unscored, because the check "${name}" finds that ${skip.reason}. Fill that in. To leave such examples out of the check, give it a \`when\`, or \`optional: true\`.`,
    });
    return amended(skip, { status: "failed", failure: "missing-input", multiplier: null });
  }

  /** Checks see the answer alone, but their spans must index the whole response. */
  #placeSpans(check: Check, result: PassResult): void {
    const { answer } = this.subjectFor(check);
    const { spans = [] } = result;
    const [first] = result.multiplier === 0 ? spans : [];
    if (first) result.excerpt ??= answer.slice(first.start, Math.min(first.end, first.start + 60));
    const offset = (this.#place.answerSpan?.start ?? 0) + (check.type.verbatim ? 0 : this.subject.strayEnd);
    if (offset)
      result.spans = spans.map((span) => ({ ...span, start: span.start + offset, end: span.end + offset }));
  }

  warn(warning: Warning): void {
    const known = this.warnings ?? [];
    if (!known.some(({ message }) => message === warning.message)) this.warnings = [...known, warning];
  }

  /** What is known so far, as if the rollout had no siblings. */
  score(): RolloutScore {
    const { rollout } = this.subject;
    const step = stepOf(rollout);
    const score: RolloutScore = {
      exampleId: rollout.exampleId,
      ...(step !== undefined && { step }),
      status: "unscored",
      reward: null,
      expect: rollout.info?.expect ?? "answer",
      passes: { ...this.passes },
    };
    if (this.unfinished) score.unfinished = this.unfinished;
    if (this.failure === undefined) {
      if (this.#plan.keepsLaws) chargeOwnFaults([score], this.#plan.checks);
      appraise([score], this.#plan);
    } else Object.assign(score, { reason: GENERATION_FAILED + this.failure, failure: "error" });
    Object.assign(score, this.#place);
    if (this.spend) score.spend = this.spend;
    if (this.warnings) score.rewardWarnings = this.warnings;
    return score;
  }
}
