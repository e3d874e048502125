// Decides where a rollout's stock checks run. A huge rollout goes to a thread, and a heavy batch is shared with threads.
import { availableParallelism } from "node:os";
import type { RewardFacts } from "../reward/check-type.js";
import type { Turn } from "../reward/judging.js";
import type { Plan } from "../reward/plan.js";
import type { Entry } from "../reward/prepare.js";
import type { RolloutScore } from "../reward/results.js";
import { type GroupWork, Scheduler } from "../reward/scheduler.js";
import { Backlog } from "./backlog.js";
import { copySizeOf, lengthOf } from "./copy-size.js";
import { type Recipe, recipeOf } from "./recipe.js";

/** In characters. From here on a check could hold up the event loop, and only in a thread can it be stopped. */
const HUGE = 200_000;
const ROLLOUTS_PER_JOB = 8;
/** The main thread reads and writes every row, and cannot feed more. */
const MOST_BY_DEFAULT = 8;

const isHuge = ({ rollout }: Entry): boolean =>
  lengthOf(rollout) >= HUGE && Number.isFinite(copySizeOf(rollout));

export function schedulerFor(plan: Plan, facts: RewardFacts, threads?: number): Scheduler {
  const recipe = threads === 0 ? undefined : recipeOf(plan, facts);
  return recipe ? new ThreadedScheduler(plan, recipe, threads) : new Scheduler(plan);
}

class ThreadedScheduler extends Scheduler {
  readonly #recipe: Recipe;
  /** The main thread only waits for a huge rollout, so its core is free too. */
  readonly #threadsForHuge: number;
  /** Absent if some checks must run on the main thread, which then reads every rollout anyway. */
  readonly #backlog: Backlog | undefined;

  constructor(plan: Plan, recipe: Recipe, threads?: number) {
    super(plan);
    const otherCores = Math.min(availableParallelism() - 1, MOST_BY_DEFAULT);
    this.#recipe = recipe;
    this.#threadsForHuge = threads ?? otherCores + 1;
    if (recipe.checks.length === plan.checks.length)
      this.#backlog = new Backlog(recipe, threads ?? otherCores, (entry) => this.atOnce(entry));
  }

  override async score(
    work: GroupWork,
    turn: Omit<Turn, "order">,
    onScore: (score: RolloutScore, position: number) => void,
  ): Promise<void> {
    const { entries, earlier } = work;
    const { signal } = turn;
    const backlog = this.#backlog;
    if (!backlog && !entries.some(isHuge)) return super.score(work, turn, onScore);
    await this.ready();

    const scores = entries.map((_, at) => earlier?.[at]);
    const jobs: Promise<unknown>[] = [];
    const usual: number[] = [];
    for (const [at, entry] of entries.entries()) {
      if (scores[at]) continue;
      if (isHuge(entry)) jobs.push(this.#scoreHuge(entry, signal).then((score) => (scores[at] = score)));
      else usual.push(at);
    }
    for (let from = 0; backlog && from < usual.length; from += ROLLOUTS_PER_JOB) {
      const places = usual.slice(from, from + ROLLOUTS_PER_JOB);
      const some = places.map((at) => entries[at] as Entry);
      const keep = (given: typeof scores): void => {
        for (const [index, at] of places.entries()) scores[at] = given[index];
      };
      jobs.push(backlog.score(some, signal).then(keep));
    }
    await Promise.all(jobs);
    if (backlog && !earlier?.some(Boolean) && scores.every(Boolean))
      (scores as RolloutScore[]).forEach(onScore);
    else await super.score({ ...work, earlier: scores }, turn, onScore);
  }

  /** A score with the results of the recipe's checks alone. Undefined if the main thread must do them after all. */
  async #scoreHuge({ rollout }: Entry, signal: AbortSignal): Promise<RolloutScore | undefined> {
    try {
      const { scoreInThread } = await import("./pool.js");
      const [score] = await scoreInThread(this.#recipe, [rollout], this.#threadsForHuge, signal);
      return score;
    } catch {
      signal.throwIfAborted();
      return undefined;
    }
  }
}
