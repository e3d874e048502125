// What a thread runs. Every build puts it beside the pool's code, under this name.
import { registryOf } from "../checks/set-up.js";
import { type Check, setUpCheck } from "../reward/check.js";
import type { CheckType } from "../reward/check-type.js";
import { CheckFailure } from "../reward/outcomes.js";
import { makePlan } from "../reward/plan.js";
import { Preparer } from "../reward/prepare.js";
import type { RolloutScore } from "../reward/results.js";
import { Scheduler } from "../reward/scheduler.js";
import type { Rollout } from "../rollout/rollout.js";
import type { Recipe } from "./recipe.js";

/** A step is one check on one rollout. They are numbered from 1. */
export interface Task {
  recipe: Recipe;
  rollouts: Rollout[];
  /** Shared with the pool. It holds the step that is running, or 0. */
  running: Int32Array;
  /** The steps that had to be stopped in an earlier try, each with the reason. */
  stopped: Map<number, string>;
}

const MOST_REWARDS = 16;
const rewards = new Map<string, { checks: Check[]; scheduler: Scheduler }>();
let now: { task: Task; firstStep: number };

/** A score is undefined where a check threw: the main thread then settles whose fault that is. */
export async function scoreRollouts(task: Task): Promise<(RolloutScore | undefined)[]> {
  const { checks, scheduler } = rewardOf(task.recipe);
  await scheduler.ready();
  const preparer = new Preparer(checks);
  return task.rollouts.map((rollout, at) => {
    now = { task, firstStep: 1 + at * checks.length };
    return scheduler.atOnce(preparer.entryOf(rollout));
  });
}

function rewardOf({ id, checks: given, settings, facts, keepsLaws }: Recipe) {
  let reward = rewards.get(id);
  if (reward) return reward;
  const registry = registryOf();
  const checks = given.map(({ type, given }, at) =>
    watched(setUpCheck(registry.get(type) as CheckType, given, facts), at),
  );
  const plan = makePlan({ settings, checks, keepsLaws, otherQuestions: [], impliedDisplays: {} });
  reward = { checks, scheduler: new Scheduler(plan) };
  if (rewards.size >= MOST_REWARDS) rewards.clear();
  rewards.set(id, reward);
  return reward;
}

/** The check, telling the pool when it runs. A step that was stopped fails as a response too long for a judge does. */
function watched(check: Check, position: number): Check {
  const watch = <Args extends unknown[], Result>(
    work: ((...args: Args) => Result) | undefined,
    fail: (reason: string) => Result,
  ) =>
    work &&
    ((...args: Args): Result => {
      const { running, stopped } = now.task;
      const step = now.firstStep + position;
      const reason = stopped.get(step);
      if (reason !== undefined) return fail(reason);
      Atomics.store(running, 0, step);
      try {
        return work(...args);
      } finally {
        Atomics.store(running, 0, 0);
      }
    });
  const finding = (reason: string) => ({ status: "failed", failure: "context-overflow", reason }) as const;
  const error = (reason: string): never => {
    throw new CheckFailure("context-overflow", reason);
  };
  const { type, rule } = check;
  return {
    ...check,
    type: { ...type, settle: watch(type.settle, finding), score: watch(type.score, finding) },
    rule: rule && { ...rule, observe: watch(rule.observe, error) },
  };
}
