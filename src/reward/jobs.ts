import { InputError } from "../errors.js";
import { checkRollout } from "./check-rollout.js";
import { type Draft, draftOf, scoreOf } from "./draft.js";
import { groupIndices } from "./group-result.js";
import type { Pipeline } from "./pipeline.js";
import type { RolloutScore } from "./results.js";
import type { Rollout } from "./rollout.js";

/** A draft, with the passes that group rules read from it whatever its own reward is. */
export interface Job {
  draft: Draft;
  needed: string[];
}

/** Checks the whole batch first, so that a bad rollout is found before a call is paid for. */
export function checkBatch(rollouts: readonly Rollout[], pipeline: Pipeline): void {
  if (!Array.isArray(rollouts)) throw new InputError("rollouts: expected an array", { field: "rollouts" });
  for (const [index, rollout] of rollouts.entries()) checkRollout(rollout, `rollouts[${index}]`, pipeline);
}

export function jobsForGroups(rollouts: readonly Rollout[], pipeline: Pipeline): Job[] {
  checkBatch(rollouts, pipeline);
  const jobs = rollouts.map((rollout): Job => ({ draft: draftOf(rollout, pipeline), needed: [] }));
  for (const indices of groupIndices(rollouts)) {
    const members = indices.map((index) => jobs[index] as Job);
    const group = members.map(({ draft }) => scoreOf(draft));
    members.forEach((job, position) => {
      job.needed = neededOf(group[position] as RolloutScore, pipeline, group);
    });
  }
  return jobs;
}

export function jobForOne(rollout: Rollout, pipeline: Pipeline): Job {
  checkRollout(rollout, "rollout", pipeline);
  const draft = draftOf(rollout, pipeline);
  return { draft, needed: neededOf(scoreOf(draft), pipeline) };
}

function neededOf(member: RolloutScore, { groupRules }: Pipeline, group?: readonly RolloutScore[]): string[] {
  return groupRules.flatMap((rule) => rule.needs?.(member, group) ?? []);
}
