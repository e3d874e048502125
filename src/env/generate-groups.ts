import pLimit from "p-limit";
import { messageOf } from "../errors.js";
import type { ExampleId } from "../reward/rollout.js";
import { asCompleted } from "./as-completed.js";
import type { Policy } from "./policy.js";
import { watchPolicy } from "./policy-health.js";
import type { Example, FailedRollout, GeneratedRollout } from "./types.js";

const DEFAULT_CONCURRENCY = 32;
/** How many rollouts the policy may run ahead of the judge and the caller. It bounds memory. */
export const LOOKAHEAD = 2048;

export interface GroupJob {
  example: Example;
  size: number;
}

export interface GenerationSteps<Member> {
  policy: Policy;
  policyConcurrency?: number;
  signal?: AbortSignal;
  /** Whether this policy has already given rollouts for this job, in an earlier process. */
  hasWorked?: boolean;
  /** Rollouts of the group that exist already, by `rolloutIndex`. */
  salvage?(exampleId: ExampleId): Promise<Map<number, GeneratedRollout>>;
  onGenerated?(rollout: GeneratedRollout): Promise<void>;
  /** Takes each rollout as soon as it exists, while its siblings are still being generated. */
  finish(rollout: GeneratedRollout, signal: AbortSignal): Promise<Member>;
}

export function hasFailed(member: object): member is FailedRollout {
  return "error" in member && typeof member.error === "string";
}

/** Yields each group's members, in `rolloutIndex` order, as the group completes. Throws if the policy is down. */
export async function* generateGroups<Member extends object>(
  jobs: readonly GroupJob[],
  steps: GenerationSteps<Member>,
): AsyncGenerator<(Member | FailedRollout)[]> {
  const { policy, policyConcurrency = DEFAULT_CONCURRENCY } = steps;
  const slot = pLimit(policyConcurrency);
  const health = watchPolicy(policyConcurrency, steps.hasWorked);

  async function generate(example: Example, index: number, signal: AbortSignal): Promise<GeneratedRollout> {
    let rollout: GeneratedRollout;
    try {
      rollout = await policy.generate(example, index, { signal, slot });
    } catch (cause) {
      signal.throwIfAborted();
      health.failed(example.exampleId, cause);
      const failure = { completion: [], error: messageOf(cause) };
      return { ...example, rolloutIndex: index, model: policy.name, ...failure };
    }
    health.succeeded();
    await steps.onGenerated?.(rollout);
    return rollout;
  }

  async function complete({ example, size }: GroupJob, signal: AbortSignal) {
    const saved = await steps.salvage?.(example.exampleId);
    const members = Array.from({ length: size }, async (_, index) => {
      const rollout = saved?.get(index) ?? (await generate(example, index, signal));
      return hasFailed(rollout) ? rollout : steps.finish(rollout, signal);
    });
    return Promise.all(members);
  }

  const meanSize = jobs.reduce((sum, job) => sum + job.size, 0) / (jobs.length || 1);
  const window = Math.max(2, Math.ceil(Math.max(LOOKAHEAD, 4 * policyConcurrency) / meanSize));
  // Error rows wait until the policy answers again, so that an outage leaves none behind.
  const doubtful: (Member | FailedRollout)[][] = [];
  for await (const members of asCompleted(jobs, complete, { window, signal: steps.signal })) {
    if (health.inDoubt && members.some(hasFailed)) doubtful.push(members);
    else yield members;
    if (!health.inDoubt) yield* doubtful.splice(0);
  }
  health.conclude();
  yield* doubtful;
}
