import { allEqual, meanOf } from "./advantages.js";
import type { GroupResult, RolloutScore } from "./results.js";
import type { ExampleId } from "./rollout.js";

/** Positions by example, in order of first appearance. */
export function groupIndices(items: readonly { exampleId: ExampleId }[]): number[][] {
  const groups = new Map<ExampleId, number[]>();
  items.forEach(({ exampleId }, index) => {
    const group = groups.get(exampleId);
    if (group) group.push(index);
    else groups.set(exampleId, [index]);
  });
  return [...groups.values()];
}

/** Describes one group from its finished results, which stood at `indices` in the input. */
export function describeGroup(results: readonly RolloutScore[], indices: number[]): GroupResult {
  const rewards = results.flatMap(({ status, reward }) =>
    status === "scored" && reward !== null ? reward : [],
  );
  const lists = results.flatMap(({ passes }) =>
    passes.listMajority?.status === "done" ? passes.listMajority : [],
  );
  const listShare = lists[0]?.value ?? null;
  const penalised = lists.some(({ multiplier }) => multiplier !== 1);

  let because: GroupResult["teachesNothingBecause"];
  if (rewards.length < 2) because = "too-few-scored";
  else if (allEqual(rewards)) because = "equal-rewards";
  else if (penalised && listShare === 1) because = "all-listed";

  return {
    exampleId: results[0]?.exampleId ?? "",
    indices,
    size: results.length,
    scored: rewards.length,
    listShare,
    penalised,
    teachesNothing: because !== undefined,
    ...(because && { teachesNothingBecause: because }),
    meanReward: rewards.length > 0 ? meanOf(rewards) : null,
  };
}
