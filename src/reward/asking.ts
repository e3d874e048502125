// Gives checks their context, and answers what they ask through it: from a saved row, in a shared call, or in a call of its own.
import type { Judge, Question } from "../judge/types.js";
import type { Check } from "./check.js";
import { type Call, type CheckContext, subjectsOf, type Verdicts } from "./check-type.js";
import type { Judging, Turn } from "./judging.js";
import type { Plan } from "./plan.js";
import { heldVerdicts, holdsAll } from "./reuse.js";
import { SharedCalls, sharedJudge } from "./shared-calls.js";
import type { Subject } from "./subject.js";
import type { Worksheet } from "./worksheet.js";

/** For checks that run together on some worksheets. */
export class Asking {
  readonly #plan: Plan;
  readonly #judging: Judging;
  readonly #turn: Turn;
  readonly #sheets: readonly Worksheet[];
  #gathering: Map<Judge, { calls: SharedCalls; verdicts: Promise<Map<Subject, Verdicts>> }> | undefined;

  constructor(plan: Plan, judging: Judging, sheets: readonly Worksheet[], turn: Turn) {
    this.#plan = plan;
    this.#judging = judging;
    this.#sheets = sheets;
    this.#turn = turn;
  }

  /** `sheet` takes the check's warnings, and pays for a call about a subject that is not here. */
  contextOf(check: Check, sheet: Worksheet): CheckContext {
    return {
      signal: this.#turn.signal,
      sample: this.#turn.sample,
      ask: (questions, subject) => this.#ask(check, questions, subject),
      askGroup: async (questions, about) => {
        const call = { questions, about };
        const held = heldVerdicts(check, call, this.#plan, this.#payerOf(about), this.#turn.sample);
        return holdsAll(held, call) ? held : this.#pay(check, call);
      },
      callContext: (subject) => this.#judging.callContext(this.#sheetOf(subject) ?? sheet, this.#turn),
      warn: (warning) => sheet.warn(warning),
    };
  }

  async #ask(check: Check, all: readonly Question[], subject: Subject): Promise<Verdicts> {
    const sheet = this.#payerOf(subject);
    // Checks may hold different views of one rollout, which a judge sees alike.
    const about = subject.transcript === sheet.subject.transcript ? sheet.subject : subject;
    const [held] = heldVerdicts(check, { questions: all, about }, this.#plan, sheet, this.#turn.sample);
    const questions = held ? all.filter(({ name }) => !Object.hasOwn(held, name)) : all;
    if (held && questions.length === 0) return held;
    const shared = about === sheet.subject ? this.#share(check, questions, about) : undefined;
    const fresh = shared
      ? ((await shared).get(about) ?? {})
      : (await this.#pay(check, { questions, about }))[0];
    return held ? { ...fresh, ...held } : (fresh as Verdicts);
  }

  /** Adds the questions to those that are sent once every check that runs now has asked. Undefined if they cannot join. */
  #share(
    check: Check,
    questions: readonly Question[],
    about: Subject,
  ): Promise<Map<Subject, Verdicts>> | undefined {
    const judge = sharedJudge(check, this.#plan);
    if (!judge) return undefined;
    this.#gathering ??= new Map();
    let gathering = this.#gathering.get(judge);
    if (!gathering) {
      const calls = new SharedCalls(check);
      const verdicts = Promise.resolve().then(() => {
        this.#gathering?.delete(judge);
        return this.#send(calls);
      });
      gathering = { calls, verdicts };
      this.#gathering.set(judge, gathering);
    }
    return gathering.calls.add(about, questions) ? gathering.verdicts : undefined;
  }

  async #send(calls: SharedCalls): Promise<Map<Subject, Verdicts>> {
    const { together, alone } = calls.divided(this.#plan, this.#turn.sample);
    const pay = (call: Call): Promise<Verdicts[]> => this.#pay(calls.check, call);
    const [found = new Map<Subject, Verdicts>(), own] = await Promise.all([
      together?.ask(pay),
      Promise.all(alone.map(pay)),
    ]);
    for (const [at, { about }] of alone.entries()) found.set(about, { ...found.get(about), ...own[at]?.[0] });
    return found;
  }

  #pay(check: Check, call: Call): Promise<Verdicts[]> {
    return this.#judging.ask(check, call, this.#payerOf(call.about), this.#turn);
  }

  #sheetOf({ rollout, turns }: Subject): Worksheet | undefined {
    const sheets = this.#sheets;
    // A batch may hold one row twice, but each has its own turns.
    return (
      sheets.find(({ subject }) => subject.turns === turns) ??
      sheets.find(({ subject }) => subject.rollout === rollout)
    );
  }

  #payerOf(about: Call["about"]): Worksheet {
    const [first] = subjectsOf(about);
    const sheet = first && this.#sheetOf(first);
    if (!sheet) throw new TypeError("It must ask about one of the subjects that it was given.");
    return sheet;
  }
}
