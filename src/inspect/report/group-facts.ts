import { describeGroup } from "../../reward/group-result.js";
import type { GroupResult, PassResults, RolloutResult } from "../../reward/results.js";
import type { GroupFlag } from "./page-data.js";
import { factsOf, passOf, type ReportRow, type RowFacts } from "./row-facts.js";

/** A row without its texts: all that is needed to describe its group. */
export interface Member extends RowFacts {
  result: RolloutResult;
  /** What the row alone brings to its group's flags. */
  flags: GroupFlag[];
  failedToGenerate: boolean;
}

export function memberOf(row: ReportRow): Member {
  const facts = factsOf(row);
  const { exampleId, status, reward, advantage, expect } = row;
  const list = passOf(row, "listMajority");
  const passes = list && {
    listMajority: { status: list.status, value: list.value, multiplier: list.multiplier, found: list.found },
  };
  const flags = flagsThatHold({
    unscored: facts.reward === undefined,
    list: facts.hasList,
    marker: passOf(row, "markers")?.multiplier === 0,
    "off-length": (passOf(row, "length")?.multiplier ?? 1) < 1,
    "cut-off": row.finishReason === "length",
  });
  const result = { exampleId, status, reward, advantage, expect, passes: (passes ?? {}) as PassResults };
  return { ...facts, result, flags, failedToGenerate: status === "unscored" && Boolean(row.error) };
}

export function describeMembers(members: readonly Member[]): { group: GroupResult; flags: GroupFlag[] } {
  const generated = members.filter((member) => !member.failedToGenerate);
  const results = (generated.length ? generated : members).map((member) => member.result);
  const group = describeGroup(results, [...results.keys()]);
  const bestRefusal = members.reduce(
    (best, { refuses, reward = 0 }) => (refuses ? Math.max(best, reward) : best),
    0,
  );
  const outranked = members.filter(
    ({ reward, words }) => reward !== undefined && reward < bestRefusal && words !== 0,
  );
  const flags = flagsThatHold({
    "refusal-first": outranked.some(({ refuses }) => refuses === false),
    // A rollout that another pass zeroed was never asked about refusal, so it may or may not be an answer.
    "refusal-over-zero": outranked.some(({ refuses }) => refuses === undefined),
    "teaches-nothing": group.teachesNothing,
    penalised: group.penalised,
  });
  return { group, flags: [...new Set([...flags, ...members.flatMap((member) => member.flags)])] };
}

function flagsThatHold(conditions: Partial<Record<GroupFlag, boolean>>): GroupFlag[] {
  return (Object.keys(conditions) as GroupFlag[]).filter((flag) => conditions[flag]);
}
