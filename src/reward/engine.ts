// Makes a rubric of a plan: it reads rows, hands groups to the scheduler and the group step, and keeps the account.
import { pick } from "../collections.js";
import { InputError, RollgradeError, type Warning } from "../errors.js";
import type { CallEstimate } from "../judge/types.js";
import { createPause, withOwnSignal } from "../model/abort.js";
import { costOf } from "../model/budget.js";
import { readRollout } from "../rollout/read-row.js";
import {
  groupIndices,
  type Rollout,
  type RolloutInput,
  rolloutSchema,
  stepOf,
  type TrainingStep,
} from "../rollout/rollout.js";
import { under, validate } from "../validate.js";
import { readsWholeGroup } from "./check.js";
import { rangeOf } from "./formula.js";
import { groupStep } from "./group-step.js";
import { describeGroup } from "./group-summary.js";
import { batchError, faultIn, Ledger, type LedgerOptions } from "./ledger.js";
import type { Plan } from "./plan.js";
import { type Entry, Preparer } from "./prepare.js";
import type { RolloutResult, RolloutScore, ScoreOutput } from "./results.js";
import type { GroupStepOptions, MembersOptions, Rubric } from "./rubric.js";
import { Scheduler } from "./scheduler.js";
import { asCompleted, outputOf } from "./stream.js";

/** Where `score` keeps its batches. */
export interface BatchLog {
  readonly dir: string;
  /** Throws if the folder holds another run, before a call is paid for. */
  check(): Promise<void>;
  /** Never throws. */
  append(rollouts: readonly Rollout[], results: readonly RolloutResult[]): Promise<Warning[]>;
}

export function createEngine(
  plan: Plan,
  describe: Rubric["describe"],
  batchLog?: BatchLog,
  scheduler = new Scheduler(plan),
): Rubric {
  const { settings, checks, displays } = plan;
  const readsGroups = checks.some(readsWholeGroup);
  const onlyChecking = new Preparer(checks, false);

  function entryOf(
    row: unknown,
    label = "rollout",
    preparer = new Preparer(checks),
    step?: TrainingStep,
  ): Entry {
    const checked = (read: Rollout): Entry => {
      const rollout = step === undefined || stepOf(read) !== undefined ? read : { ...read, step };
      validate(rolloutSchema, rollout, "");
      plan.vet?.(rollout);
      return preparer.entryOf(rollout);
    };
    return under(label, () => {
      const rollout = readRollout(row);
      try {
        return checked(rollout);
      } catch (error) {
        // The value may have come from a column that is the program's own.
        if (!(error instanceof InputError) || rollout === row) throw error;
        return checked(readRollout(row, [error]));
      }
    });
  }

  /** A whole batch is read first, so that a bad rollout is found before a call is paid for. */
  function* entriesOf(rollouts: readonly unknown[], step?: TrainingStep): Generator<Entry> {
    if (!Array.isArray(rollouts)) throw new InputError("rollouts: expected an array", { field: "rollouts" });
    const preparer = new Preparer(checks);
    for (const [index, row] of rollouts.entries()) yield entryOf(row, `rollouts[${index}]`, preparer, step);
  }

  /** The per-rollout step for one group. */
  async function scoreOneGroup(entries: readonly Entry[], options: MembersOptions): Promise<RolloutScore[]> {
    const { sample, via, groupRules, earlier, onScore } = options;
    const signal = options.signal as AbortSignal;
    const isWhole = groupRules !== false;
    const scores = new Array<RolloutScore>(entries.length);
    const deliver = (score: RolloutScore, position: number): void => {
      scores[position] = score;
      if (!signal.aborted) onScore?.(score);
    };
    const isKnown = !(readsGroups && isWhole) && entries.every((_, at) => earlier?.[at]);
    if (isKnown) (earlier as RolloutScore[]).forEach(deliver);
    else if (via) {
      const remote = await via(rolloutsOf(entries), signal, { sample, groupRules, earlier });
      if (remote.length !== entries.length)
        throw new RollgradeError("via must give one score for each rollout.");
      remote.forEach(deliver);
    } else await scheduler.score({ entries, isWhole, earlier }, { signal, sample }, deliver);
    return scores;
  }

  async function scoreMembers(
    rollouts: readonly RolloutInput[],
    options: MembersOptions = {},
  ): Promise<RolloutScore[]> {
    const groups = groupsOf([...entriesOf(rollouts)]);
    const { earlier, onProgress } = options;
    const progress = onProgress && new Ledger({ displays, total: rollouts.length, onProgress });
    const onScore = (score: RolloutScore): void => {
      progress?.advance(score);
      options.onScore?.(score);
    };
    const scores = new Array<RolloutScore>(rollouts.length);
    const work = (signal: AbortSignal): Promise<unknown> =>
      Promise.all(
        groups.map(async ({ entries, indices }) => {
          const own = { ...options, signal, onScore, earlier: earlier && pick(earlier, indices) };
          for (const [at, score] of (await scoreOneGroup(entries, own)).entries())
            scores[indices[at] as number] = score;
        }),
      );
    // A signal of its own costs more than a small group of rules, which leave nothing running for it to stop.
    const { signal, via } = options;
    signal?.throwIfAborted();
    await (signal && !via && scheduler.isFree ? work(signal) : withOwnSignal(signal, work));
    return scores;
  }

  function finishGroup(scores: readonly RolloutScore[], options: GroupStepOptions = {}, indices?: number[]) {
    const results = groupStep(scores, indices, plan, options);
    return { results, indices, group: describeGroup(results, [...results.keys()], displays) };
  }

  function ledgerFor(options: GroupStepOptions): LedgerOptions {
    const { onUnscored = settings.onUnscored, maxUnscoredShare = settings.maxUnscoredShare } = options;
    return { displays, onUnscored, maxUnscoredShare, advantage: settings.advantage };
  }

  const rubric: Rubric = {
    rules: settings.rules,
    passes: plan.names,
    displays,
    readsGroups,
    range: rangeOf(plan),
    weights: Object.fromEntries(plan.terms.map(({ name, weight }) => [name, weight as number])),
    concurrency: settings.concurrency,
    onUnscored: settings.onUnscored,
    advantage: settings.advantage,
    maxUnscoredShare: settings.maxUnscoredShare,
    ...(batchLog && { log: batchLog.dir }),
    ready: () => scheduler.ready(),
    async score(rollouts, options = {}) {
      const step = stepOf(options);
      if (step === undefined && options.step != null)
        throw new InputError("step: expected a number or a name", { field: "step" });
      const pause = createPause();
      const all: Entry[] = [];
      for (const entry of entriesOf(rollouts, step)) if (all.push(entry) % 64 === 0) await pause();
      const log = options.log === false || all.length === 0 ? undefined : batchLog;
      if (log) await log.check();

      const { onProgress, sample, via, groupRules, requireNumbers } = options;
      const ledger = new Ledger({ ...ledgerFor(options), total: all.length, onProgress });
      const work = async ({ entries, indices }: Members, signal: AbortSignal) => {
        const scores = await scoreOneGroup(entries, {
          signal,
          sample,
          via,
          groupRules,
          onScore: ledger.advance,
        });
        return finishGroup(scores, { groupRules, requireNumbers }, indices);
      };
      const groups = [];
      for await (const group of asCompleted(groupsOf(all), work, options)) groups.push(group);
      const output = outputOf(groups, ledger);
      if (log) output.warnings.push(...(await log.append(rolloutsOf(all), output.results)));
      return ledger.withinLimits(output);
    },
    async scoreRollout(row, options = {}) {
      const entry = entryOf(row);
      const onScore = new Ledger({ displays, total: 1, onProgress: options.onProgress }).advance;
      const work = (signal: AbortSignal) =>
        scoreOneGroup([entry], { ...options, signal, onScore, groupRules: false });
      return unlessFault((await withOwnSignal(options.signal, work))[0] as RolloutScore, rubric);
    },
    scoreMembers,
    scoreUnjudged: (row) => scheduler.unjudged(entryOf(row)),
    finishGroup: (scores, options) => {
      const { results, group } = finishGroup(scores, options);
      return { results, group };
    },
    scoreGroups(scores, options = {}): ScoreOutput {
      // This step makes no call, so a budget that ran out in the other one is no reason for it to throw.
      const ledger = new Ledger({ ...ledgerFor(options), heedsBudget: false });
      const groups = groupIndices(scores).map((indices) =>
        finishGroup(pick(scores, indices), options, indices),
      );
      return ledger.withinLimits(outputOf(groups, ledger));
    },
    read: (row, label) => entryOf(row, label, onlyChecking).rollout,
    check: (row, label) => void entryOf(row, label, onlyChecking),
    estimate(rollouts) {
      const asks = groupsOf([...entriesOf(rollouts)]).flatMap(({ entries }) => scheduler.estimate(entries));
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
  return rubric;
}

/** Throws the BatchError of a lone score, if it has one. */
export function unlessFault(
  score: RolloutScore,
  rubric: Pick<Rubric, "finishGroup" | "displays">,
): RolloutScore {
  const fault = faultIn(score);
  if (!fault) return score;
  const finished = { ...rubric.finishGroup([score], { groupRules: false }), indices: [0] };
  throw batchError(fault, outputOf([finished], new Ledger({ displays: rubric.displays })));
}

interface Members {
  entries: Entry[];
  indices: number[];
  weight: number;
}

const rolloutsOf = (entries: readonly Entry[]): Rollout[] => entries.map(({ rollout }) => rollout);

function groupsOf(entries: readonly Entry[]): Members[] {
  const groups = groupIndices(rolloutsOf(entries));
  return groups.map((indices) => ({ entries: pick(entries, indices), indices, weight: indices.length }));
}
