import pLimit from "p-limit";
import { InputError } from "../errors.js";
import { failedVerdict } from "../judge/failure.js";
import type { CallEstimate, Judge, JudgeContext, Verdict } from "../judge/types.js";
import { addUsage, checkBudget, emptySpend, type Spend } from "../model/budget.js";
import { ModelError } from "../model/errors.js";
import type { Slot, Usage } from "../model/types.js";
import type { Draft } from "./draft.js";
import { fromVerdict } from "./pass-result.js";
import { isJudgePass, type Pipeline } from "./pipeline.js";
import { roundsOf } from "./schedule.js";
import type { JudgePass } from "./types.js";

export interface Judging {
  /** Fills in the draft's open passes. `needed` names those that a group rule reads. */
  complete(draft: Draft, needed: readonly string[], signal: AbortSignal, sample?: number): Promise<void>;
  estimate(draft: Draft, needed: readonly string[]): CallEstimate[];
}

/** Owns a rubric's limiter and budget, and puts each rollout's questions to the judge under them. */
export function createJudging({ settings, passes }: Pipeline): Judging {
  const { concurrency, limiter, budget, prices, rules } = settings;
  const catalogue = passes.filter(isJudgePass).map((pass) => pass.question);
  if (!settings.judge && catalogue.length > 0) {
    const cure = "pass openaiJudge({ baseURL, model }), or offlineJudge() to try things out";
    throw new InputError(`options.judge: missing; ${cure}`, { field: "options.judge" });
  }
  const judge = settings.judge as Judge;
  const limit = pLimit(concurrency);
  // Few rollouts are under way at once, so a rollout's later calls find its text still in the server's prefix cache.
  const admit = pLimit(4 * concurrency - 3);
  const total = emptySpend();

  function contextFor(draft: Draft, signal: AbortSignal): JudgeContext & { slot: Slot } {
    const spends = (): Spend[] => {
      draft.spend ??= emptySpend();
      return [total, draft.spend];
    };
    const slot: Slot = (attempt) => {
      const counted = (): ReturnType<typeof attempt> => {
        if (signal.aborted) return attempt();
        if (budget) checkBudget(total, budget);
        for (const spend of spends()) spend.calls++;
        return attempt().catch((error: unknown) => {
          // An attempt on a judge known to be down sends nothing.
          if (error instanceof ModelError && error.kind === "down")
            for (const spend of spends()) spend.calls--;
          throw error;
        });
      };
      return limit(limiter ? () => limiter(counted) : counted);
    };
    const onUsage = (usage: Usage): void => {
      for (const spend of spends()) addUsage(spend, usage, prices);
    };
    return { signal, slot, onUsage, rules, catalogue };
  }

  async function ask(
    asked: JudgePass[],
    draft: Draft,
    context: JudgeContext & { slot: Slot },
  ): Promise<void> {
    const { signal, slot, onUsage, sample } = context;
    const questions = asked.map((pass) => pass.question);
    const { transcript } = draft.subject;
    const attempt = async (): Promise<Record<string, Verdict>> => {
      signal?.throwIfAborted();
      const verdicts = await judge.ask(questions, transcript, { signal, rules, catalogue, sample });
      const usages = new Set(Object.values(verdicts).map((verdict) => !verdict?.reused && verdict?.usage));
      for (const usage of usages) if (usage) onUsage?.(usage);
      return verdicts;
    };
    let verdictOn: (name: string) => Verdict | undefined;
    try {
      const verdicts = await (judge.takesSlots ? judge.ask(questions, transcript, context) : slot(attempt));
      verdictOn = (name) => verdicts?.[name];
    } catch (error) {
      const failure = failedVerdict(error, signal);
      verdictOn = () => failure;
    }
    for (const pass of asked)
      draft.passes[pass.name] = fromVerdict(pass, verdictOn(pass.question.name), draft.subject);
  }

  return {
    complete: (draft, needed, signal, sample) =>
      admit(async () => {
        const context = { ...contextFor(draft, signal), sample };
        for (const round of roundsOf(draft, needed, settings)) {
          signal.throwIfAborted();
          await Promise.all(round.map((asked) => ask(asked, draft, context)));
        }
      }),
    estimate: (draft, needed) =>
      [...roundsOf(draft, needed, settings)].flat().map((asked) => {
        const questions = asked.map((pass) => pass.question);
        const estimate = judge.estimate?.(questions, draft.subject.transcript, { rules, catalogue });
        return estimate ?? { calls: 1, promptTokens: 0, completionTokens: 0 };
      }),
  };
}
