// The one stream: groups in, finished groups out. A batch, a file, a policy, a saved run and HTTP are its sources and sinks.
import { setMaxListeners } from "node:events";
import { createPause } from "../model/abort.js";
import type { Rollout } from "../rollout/rollout.js";
import type { Ledger } from "./ledger.js";
import type { GroupResult, RolloutResult, RolloutScore, ScoreOutput } from "./results.js";
import type { Rubric, ScoreOptions } from "./rubric.js";

export interface Group<Row extends Rollout = Rollout> {
  rollouts: Row[];
  /** The rollouts' places in the input. */
  indices?: number[];
  /** The scores that some of them have already. */
  earlier?: (RolloutScore | undefined)[];
}

/** A group that may still have to be made, as by a policy. `weight` is the room that it takes, in rollouts. */
export interface Source<Row extends Rollout> {
  weight: number;
  load(signal: AbortSignal): Group<Row> | Promise<Group<Row>>;
}

export interface FinishedGroup<Row extends Rollout = Rollout> extends Group<Row> {
  results: RolloutResult[];
  /** Absent if every generation failed. Its `indices` point into `results`. */
  group?: GroupResult;
}

export type Scorer = Pick<Rubric, "scoreMembers" | "finishGroup">;

export interface StreamOptions
  extends Pick<ScoreOptions, "signal" | "sample" | "via" | "groupRules" | "requireNumbers"> {
  /** The most rollouts under way or waiting to be taken. */
  window?: number;
  onScore?: (score: RolloutScore) => void;
  /** Once this holds, no more groups are started. Those under way are paid for, so they are finished. */
  shouldStop?: () => boolean;
}

/** Yields each group as it finishes. The caller adds those that it keeps to a ledger, which says when to stop. */
export function scoreStream<Row extends Rollout>(
  scorer: Scorer,
  sources: Iterable<Source<Row>> | AsyncIterable<Source<Row>>,
  options: StreamOptions,
): AsyncGenerator<FinishedGroup<Row>> {
  const work = async (source: Source<Row>, signal: AbortSignal) =>
    finishGroup(scorer, await source.load(signal), { ...options, signal });
  return asCompleted(sources, work, options);
}

async function finishGroup<Row extends Rollout>(
  scorer: Scorer,
  group: Group<Row>,
  { signal, sample, via, groupRules, requireNumbers, onScore }: StreamOptions,
): Promise<FinishedGroup<Row>> {
  const { rollouts, earlier } = group;
  const scores = await scorer.scoreMembers(rollouts, { signal, sample, via, groupRules, earlier, onScore });
  return { ...group, ...scorer.finishGroup(scores, { groupRules, requireNumbers }) };
}

/** The output of finished groups that have `indices`, in input order. Rows that are missing leave no gap. */
export function outputOf<Result extends RolloutResult>(
  finished: readonly { results: Result[]; group?: GroupResult; indices?: readonly number[] }[],
  ledger: Ledger,
): ScoreOutput & { results: Result[] } {
  const placed = finished
    .flatMap(({ results, indices }) => results.map((result, at) => ({ result, index: indices?.[at] ?? 0 })))
    .sort((a, b) => a.index - b.index);
  const places = new Map(placed.map(({ index }, place) => [index, place]));
  const groups = finished
    .flatMap(({ group, indices }) =>
      group ? { ...group, indices: group.indices.map((at) => places.get(indices?.[at] ?? 0) as number) } : [],
    )
    .sort((a, b) => (a.indices[0] ?? 0) - (b.indices[0] ?? 0));
  for (const { result, index } of placed) ledger.addResult(result, index);
  for (const group of groups) ledger.addGroup(group);
  if (ledger.needsWholeBatch)
    for (const { result } of placed) result.advantage = ledger.finalAdvantage(result);
  return ledger.output(
    placed.map(({ result }) => result),
    groups,
  );
}

/**
 * Yields each job's result as soon as it is ready, with jobs of about `window` in weight started and not yet taken.
 * A failure, an abort or leaving the loop cancels the rest. Results that were ready come out before the error.
 * p-map cannot serve: it yields in order, so one slow call would hold up all others, and it counts jobs, not weight.
 */
export async function* asCompleted<Job extends { weight: number }, Result>(
  jobs: Iterable<Job> | AsyncIterable<Job>,
  work: (job: Job, signal: AbortSignal) => Promise<Result>,
  { window = Number.POSITIVE_INFINITY, signal: outer, shouldStop }: StreamOptions,
): AsyncGenerator<Result> {
  outer?.throwIfAborted();
  const controller = new AbortController();
  const signal = outer ? AbortSignal.any([outer, controller.signal]) : controller.signal;
  setMaxListeners(0, signal);
  const held = { jobs: 0, weight: 0 };
  const ready: { weight: number; result: Result }[] = [];
  const pause = createPause();
  let wake = (): void => {};
  // Two may always run, so that one large job's tail never leaves the rest idle.
  const isFull = (): boolean => held.jobs > 1 && held.weight >= window;
  const onAbort = (): void => wake();

  async function* takeWhile(mustWait: () => boolean): AsyncGenerator<Result> {
    while (ready.length > 0 || mustWait()) {
      for (const { weight, result } of ready.splice(0)) {
        yield result;
        held.jobs--;
        held.weight -= weight;
      }
      if (ready.length > 0) continue;
      signal.throwIfAborted();
      if (mustWait()) await new Promise<void>((resolve) => (wake = resolve));
    }
  }

  signal.addEventListener("abort", onAbort);
  try {
    for await (const job of untilFailure(jobs, (error) => controller.abort(error))) {
      await pause();
      if (isFull()) yield* takeWhile(isFull);
      if (signal.aborted || shouldStop?.()) break;
      const { weight } = job;
      held.jobs++;
      held.weight += weight;
      const onDone = (result: Result): void => {
        ready.push({ weight, result });
        wake();
      };
      work(job, signal).then(onDone, (error: unknown) => controller.abort(error));
    }
    yield* takeWhile(() => held.jobs > 0);
    signal.throwIfAborted();
  } finally {
    signal.removeEventListener("abort", onAbort);
    controller.abort();
  }
}

async function* untilFailure<T>(
  items: Iterable<T> | AsyncIterable<T>,
  onFailure: (error: unknown) => void,
): AsyncGenerator<T> {
  try {
    yield* items;
  } catch (error) {
    onFailure(error);
  }
}
