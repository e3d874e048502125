// Describes a finished group. It needs no rubric, so stored results can be described too.
import { allEqual, meanOf } from "./advantages.js";
import {
  type GroupResult,
  isFailedGeneration,
  passThatMeasures,
  type RolloutResult,
  type RolloutScore,
  type StepDisplay,
} from "./results.js";

/**
 * Describes one group from its finished results, which stood at `indices` in the input.
 * Failed generations are no part of it, so a group of those alone has no description.
 */
export function describeGroup(
  results: readonly RolloutScore[],
  indices: readonly number[],
  displays: Readonly<Record<string, StepDisplay>>,
): GroupResult | undefined {
  const members = results.filter((result) => !isFailedGeneration(result));
  const [first] = members;
  if (!first) return undefined;
  const rewards = members.flatMap(({ status, reward }) =>
    status === "scored" && reward !== null ? reward : [],
  );
  const name = passThatMeasures("groupShare", first.passes, displays) ?? "";
  const shares = members.flatMap(({ passes }) => (passes[name]?.status === "done" ? passes[name] : []));
  const listShare = shares[0]?.value ?? null;
  const isFlat = allEqual(rewards) && !members.some((member) => (member as Partial<RolloutResult>).advantage);
  const because = isFlat ? (rewards.length < 2 ? "too-few-scored" : "equal-rewards") : undefined;
  return {
    exampleId: first.exampleId,
    ...(first.step !== undefined && { step: first.step }),
    indices: indices.filter((_, at) => !isFailedGeneration(results[at] as RolloutScore)),
    size: members.length,
    scored: rewards.length,
    listShare,
    penalised: shares.some(({ multiplier }) => multiplier !== 1),
    ...(listShare === 1 && members.length > 1 && { allListed: true }),
    teachesNothing: because !== undefined,
    ...(because && { teachesNothingBecause: because }),
    meanReward: rewards.length > 0 ? meanOf(rewards) : null,
  };
}
