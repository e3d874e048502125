// Makes a rubric of a plan. It knows no step by name.
import { InputError, RollgradeError, type Warning } from "../errors.js";
import type { CallEstimate } from "../judge/types.js";
import { createPause, withOwnSignal } from "../model/abort.js";
import { costOf } from "../model/budget.js";
import { readRollout } from "../rollout/read-row.js";
import type { RolloutInput } from "../rollout/rollout.js";
import { groupIndices, type Rollout, rolloutSchema, stepOf } from "../rollout/rollout.js";
import { under, validate } from "../validate.js";
import { describeGroup, groupStep } from "./group-step.js";
import type { LedgerOptions } from "./ledger.js";
import { batchError, faultIn, Ledger } from "./ledger.js";
import type { Plan } from "./plan.js";
import type { RolloutResult, RolloutScore, ScoreOutput } from "./results.js";
import type { GroupStepOptions, MembersOptions, Rubric } from "./rubric.js";
import { StepRunner } from "./run-steps.js";
import { readsWholeGroup } from "./step.js";
import type { Scorer } from "./stream.js";
import { type FinishedGroup, outputOf, scoreStream, withoutLimits } from "./stream.js";

/** Where `score` keeps its batches. */
export interface BatchLog {
  readonly dir: string;
  /** Throws if the folder holds another run, before a call is paid for. */
  check(): Promise<void>;
  /** Never throws. */
  append(rollouts: readonly Rollout[], results: readonly RolloutResult[]): Promise<Warning[]>;
}

export function createEngine(plan: Plan, describe: Rubric["describe"], batchLog?: BatchLog): Rubric {
  const { settings, steps, displays } = plan;
  const runner = new StepRunner(plan);
  const readsGroups = steps.some(readsWholeGroup);

  function checked(rollout: Rollout): Rollout {
    validate(rolloutSchema, rollout, "");
    for (const step of steps) step.check?.(rollout);
    return rollout;
  }

  const read = (row: unknown, label = "rollout"): Rollout =>
    under(label, () => {
      const rollout = readRollout(row);
      try {
        return checked(rollout);
      } catch (error) {
        // The value may have come from a column that is the program's own.
        if (!(error instanceof InputError) || rollout === row) throw error;
        return checked(readRollout(row, [error]));
      }
    });

  const readAt = (row: unknown, index: number): Rollout => read(row, `rollouts[${index}]`);

  /** Checks the whole batch first, so that a bad rollout is found before a call is paid for. */
  const checkedGroups = (rollouts: readonly RolloutInput[]) => groupsOf(arrayOf(rollouts).map(readAt));

  /** The per-rollout step for one checked group. */
  async function scoreOneGroup(
    rollouts: readonly Rollout[],
    options: MembersOptions,
  ): Promise<RolloutScore[]> {
    const { sample, via, groupRules, earlier, onScore } = options;
    const signal = options.signal as AbortSignal;
    const isWhole = groupRules !== false;
    const scores = new Array<RolloutScore>(rollouts.length);
    const deliver = (score: RolloutScore, position: number): void => {
      scores[position] = score;
      if (!signal.aborted) onScore?.(score);
    };
    const isKnown = !(readsGroups && isWhole) && rollouts.every((_, at) => earlier?.[at]);
    if (isKnown) (earlier as RolloutScore[]).forEach(deliver);
    else if (via) {
      const remote = await via([...rollouts], signal, { sample, groupRules, earlier });
      if (remote.length !== rollouts.length)
        throw new RollgradeError("via must give one score for each rollout.");
      remote.forEach(deliver);
    } else await runner.score({ rollouts, isWhole, earlier }, { signal, sample }, deliver);
    return scores;
  }

  async function scoreMembers(
    rollouts: readonly RolloutInput[],
    options: MembersOptions = {},
  ): Promise<RolloutScore[]> {
    const groups = checkedGroups(rollouts);
    const { earlier, onProgress } = options;
    const progress = onProgress && new Ledger({ displays, total: rollouts.length, onProgress });
    const onScore = (score: RolloutScore): void => {
      progress?.advance(score);
      options.onScore?.(score);
    };
    const scores = new Array<RolloutScore>(rollouts.length);
    await withOwnSignal(options.signal, (signal) =>
      Promise.all(
        groups.map(async ({ rollouts: members, indices }) => {
          const own = await scoreOneGroup(members, {
            ...options,
            signal,
            onScore,
            earlier: earlier && pick(earlier, indices),
          });
          for (const [at, index] of indices.entries()) scores[index] = own[at] as RolloutScore;
        }),
      ),
    );
    return scores;
  }

  function finished(scores: readonly RolloutScore[], options: GroupStepOptions) {
    return groupIndices(scores).map((indices) => {
      const results = groupStep(pick(scores, indices), indices, plan, options);
      return { results, indices, group: describeGroup(results, [...results.keys()], displays) };
    });
  }

  function ledgerFor(options: GroupStepOptions): LedgerOptions {
    const { onUnscored = settings.onUnscored, maxUnscoredShare = settings.maxUnscoredShare } = options;
    return { displays, onUnscored, maxUnscoredShare };
  }

  function scoreGroups(scores: readonly RolloutScore[], options: GroupStepOptions = {}): ScoreOutput {
    // The budget is the affair of the step that spends it.
    const ledger = new Ledger({ ...ledgerFor(options), heedsBudget: false });
    return ledger.withinLimits(outputOf(finished(scores, options), ledger));
  }

  return {
    rules: settings.rules,
    passes: plan.names,
    displays,
    readsGroups,
    range: { min: 0, max: 1 },
    concurrency: settings.concurrency,
    onUnscored: settings.onUnscored,
    maxUnscoredShare: settings.maxUnscoredShare,
    ...(batchLog && { log: batchLog.dir }),
    async score(rollouts, options = {}) {
      const step = stepOf(options);
      if (step === undefined && options.step != null)
        throw new InputError("step: expected a number or a name", { field: "step" });
      const pause = createPause();
      const all: Rollout[] = [];
      for (const [index, rollout] of arrayOf(rollouts).entries()) {
        const own = readAt(rollout, index);
        all.push(step === undefined || stepOf(own) !== undefined ? own : ({ ...own, step } as Rollout));
        if (index % 64 === 63) await pause();
      }
      const log = options.log === false || all.length === 0 ? undefined : batchLog;
      if (log) await log.check();
      const sources = groupsOf(all).map((group) => ({ weight: group.rollouts.length, load: () => group }));
      const ledger = new Ledger({
        ...ledgerFor(options),
        total: rollouts.length,
        onProgress: options.onProgress,
      });
      const scorer = { scoreMembers: scoreOneGroup, scoreGroups } as Scorer;
      const groups: FinishedGroup[] = [];
      for await (const group of scoreStream(scorer, sources, { ...options, onScore: ledger.advance }))
        groups.push(group);
      const output = outputOf(groups, ledger);
      if (log) output.warnings.push(...(await log.append(all, output.results)));
      return ledger.withinLimits(output);
    },
    async scoreRollout(row, options = {}) {
      const rollout = read(row);
      const onScore = new Ledger({ displays, total: 1, onProgress: options.onProgress }).advance;
      const work = (signal: AbortSignal) =>
        scoreOneGroup([rollout], { ...options, signal, onScore, groupRules: false });
      return unlessFault((await withOwnSignal(options.signal, work))[0] as RolloutScore, { scoreGroups });
    },
    scoreMembers,
    scoreUnjudged: (row) => runner.unjudged(read(row)),
    scoreGroups,
    read,
    check: (row, label) => void read(row, label),
    estimate(rollouts) {
      const asks = checkedGroups(rollouts).flatMap((group) => runner.estimate(group.rollouts));
      const sum = (field: keyof CallEstimate): number => asks.reduce((total, ask) => total + ask[field], 0);
      const total = {
        calls: sum("calls"),
        promptTokens: sum("promptTokens"),
        completionTokens: sum("completionTokens"),
      };
      return settings.prices ? { ...total, cost: costOf(total, settings.prices) } : total;
    },
    describe,
  };
}

/** Throws the BatchError of a lone score, if it has one. */
export function unlessFault(score: RolloutScore, scorer: Pick<Rubric, "scoreGroups">): RolloutScore {
  const fault = faultIn(score);
  if (fault) throw batchError(fault, withoutLimits(scorer, [score], { groupRules: false }));
  return score;
}

function arrayOf<T>(rollouts: readonly T[]): readonly T[] {
  if (!Array.isArray(rollouts)) throw new InputError("rollouts: expected an array", { field: "rollouts" });
  return rollouts;
}

function groupsOf(rollouts: readonly Rollout[]): { rollouts: Rollout[]; indices: number[] }[] {
  return groupIndices(rollouts).map((indices) => ({ rollouts: pick(rollouts, indices), indices }));
}

function pick<T>(items: readonly T[], indices: readonly number[]): T[] {
  return indices.map((index) => items[index] as T);
}
