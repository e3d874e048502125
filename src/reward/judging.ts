// Puts checks' questions to judges, under a rubric's one limit and one budget.
import type { Warning } from "../errors.js";
import { BYTES_PER_TOKEN } from "../judge/model-judge.js";
import type { CallEstimate, Judge, JudgeContext, Transcript, Verdict } from "../judge/types.js";
import { failedVerdict } from "../judge/verdicts.js";
import { addUsage, checkBudget, emptySpend, type Spend } from "../model/budget.js";
import { inOneSlot } from "../model/call-model.js";
import { ModelError } from "../model/errors.js";
import type { CallContext, Slot, Usage } from "../model/types.js";
import type { Check } from "./check.js";
import { type Call, type PlannedCall, subjectsOf, type Verdicts } from "./check-type.js";
import type { Plan } from "./plan.js";
import { stamped } from "./reuse.js";
import type { Worksheet } from "./worksheet.js";

/** What the calls of one piece of work share. */
export interface Turn {
  signal: AbortSignal;
  sample?: number;
  /** Work with a lower number gets a free slot first. */
  order: number;
}

const NO_USAGE = {
  code: "usage-estimated",
  message:
    "The judge reports no token usage, so its tokens are estimated from the length of the texts, to hold the budget. For an exact limit, set budget.calls.",
};

export class Judging {
  readonly #plan: Plan;
  readonly #inOrder: (order: number) => Slot;
  readonly #total = emptySpend();
  readonly #questionNames: string[];

  constructor(plan: Plan) {
    this.#plan = plan;
    this.#inOrder = orderedLimit(plan.settings.concurrency);
    const inUse = plan.checks.flatMap(({ name, questions }) =>
      questions?.length === 0 ? name : (questions ?? []).map(({ name }) => name),
    );
    this.#questionNames = [...new Set([...plan.otherQuestions, ...inUse])];
  }

  /** Asks the check's judge about one rollout, or about a group. Rejects only if the whole job should stop. */
  async ask(check: Check, call: Call, payer: Worksheet, turn: Turn): Promise<Verdicts[]> {
    const all = await this.#pay(check, call, payer, turn);
    return stamped(all, call, this.#judgeOf(check).judge, this.#plan);
  }

  async #pay(check: Check, call: Call, payer: Worksheet, turn: Turn): Promise<Verdicts[]> {
    const { questions, about } = call;
    const transcripts = subjectsOf(about).map(({ transcript }) => transcript);
    const { judge, context } = this.#judgeOf(check);
    if (Array.isArray(about) && !judge.askGroup) throw new TypeError("Its judge has no askGroup.");
    const account = this.#accountOf(payer, turn);
    const full = Object.assign(context, account.context);
    const ask = async (inner: JudgeContext): Promise<Verdicts[]> => {
      const given = Array.isArray(about)
        ? await judge.askGroup?.(questions, transcripts, inner)
        : [await judge.ask(questions, transcripts[0] as Transcript, inner)];
      if (given?.length !== transcripts.length)
        throw new TypeError("askGroup must give verdicts for each transcript, in order.");
      return given.map((verdicts) => verdicts ?? {});
    };
    const each = (all: Verdicts[]): Verdict[] => all.flatMap((verdicts) => Object.values(verdicts));
    try {
      const all = await (judge.takesSlots ? ask(full) : inOneSlot(full, ask, each));
      account.settle(
        () => each(all),
        () => this.estimate(check, call, true),
      );
      return all;
    } catch (error) {
      const failure = failedVerdict(error, turn.signal);
      return transcripts.map(() => Object.fromEntries(questions.map(({ name }) => [name, failure])));
    }
  }

  callContext(payer: Worksheet, turn: Turn): CallContext {
    return this.#accountOf(payer, turn).context;
  }

  /** With `guess`, a judge that gives no estimate is taken to read the questions and the transcripts once. */
  estimate(check: Check, { questions, about }: PlannedCall, guess = false): CallEstimate {
    if (!questions) return { calls: 1, promptTokens: 0, completionTokens: 0 };
    const { judge, context } = this.#judgeOf(check);
    const transcripts = subjectsOf(about).map(({ transcript }) => transcript);
    const own = Array.isArray(about)
      ? judge.estimateGroup?.(questions, transcripts, context)
      : judge.estimate?.(questions, transcripts[0] as Transcript, context);
    const promptTokens = guess && !own ? tokensIn(JSON.stringify([questions, ...transcripts])) : 0;
    return own ?? { calls: 1, promptTokens, completionTokens: 0 };
  }

  #judgeOf(check: Check): { judge: Judge; context: JudgeContext } {
    const asked = this.#plan.judges.get(check);
    if (!asked)
      throw new TypeError("It asks a judge, so it must list its questions, or give `questions: []`.");
    const context = {
      rules: this.#plan.settings.rules,
      catalogue: asked.catalogue,
      questionNames: this.#questionNames,
    };
    return { judge: asked.judge, context };
  }

  /** Counts the calls and tokens of one ask, for the rollout and for the rubric's budget. */
  #accountOf(sheet: Worksheet, { signal, sample, order }: Turn) {
    const { limiter, budget, prices } = this.#plan.settings;
    const used = { calls: 0, tokens: 0 };
    const spends = (): Spend[] => {
      sheet.spend ??= emptySpend();
      return [this.#total, sheet.spend];
    };
    const countCall = (change: 1 | -1): void => {
      if (budget && change > 0) checkBudget(this.#total, budget);
      used.calls += change;
      for (const spend of spends()) spend.calls += change;
    };
    const onUsage = (usage: Usage): void => {
      used.tokens += usage.promptTokens + usage.completionTokens;
      for (const spend of spends()) addUsage(spend, usage, prices);
    };
    const slot: Slot = (attempt) => {
      const counted = (): ReturnType<typeof attempt> => {
        if (signal.aborted) return attempt();
        countCall(1);
        return attempt().catch((error: unknown) => {
          // An attempt on a judge known to be down sends nothing.
          if (error instanceof ModelError && error.kind === "down") countCall(-1);
          throw error;
        });
      };
      return this.#inOrder(order)(limiter ? () => limiter(counted) : counted);
    };

    /** A budget in tokens or money must be reached even if the judge reports no usage. */
    const settle = (verdicts: () => readonly (Verdict | undefined)[], estimate: () => CallEstimate): void => {
      if (used.tokens > 0 || used.calls <= 0 || (budget?.tokens ?? budget?.cost) === undefined) return;
      const answered = verdicts().filter(
        (verdict) => verdict?.status !== "failed" || verdict.raw !== undefined,
      );
      if (answered.length === 0) return;
      const { calls, promptTokens } = estimate();
      const replies = new Set(answered.map((verdict) => verdict?.raw ?? verdict?.rationale ?? ""));
      onUsage({
        promptTokens: Math.ceil((promptTokens / (calls || 1)) * used.calls),
        completionTokens: tokensIn([...replies].join("")) * used.calls,
      });
      sheet.warn(NO_USAGE);
    };
    const onWarning = (warning: Warning): void => sheet.warn(warning);
    return { context: { signal, sample, slot, countCall, onUsage, onWarning }, settle };
  }
}

const tokensIn = (text: string): number => Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);

/**
 * A limit whose free slot goes to the earliest work. Groups then finish in order, so little is lost in a kill, and
 * a rollout's later calls find its text still in the server's prefix cache. p-limit has no such order.
 */
function orderedLimit(concurrency: number): (order: number) => Slot {
  const waiting: { order: number; start(): void }[] = [];
  let free = concurrency;
  const release = (): void => {
    const next = waiting.shift();
    if (next) next.start();
    else free++;
  };
  return (order) => async (attempt) => {
    if (free > 0) free--;
    else {
      await new Promise<void>((start) => {
        waiting.splice(waiting.findLastIndex((other) => other.order <= order) + 1, 0, { order, start });
      });
    }
    try {
      return await attempt();
    } finally {
      release();
    }
  };
}
