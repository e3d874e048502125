import { addSpend, emptySpend } from "../model/budget.js";
import type { GroupResult, PassResult, PassSummary, RolloutScore, Summary } from "./results.js";

export interface SummaryBuilder {
  addResult(result: RolloutScore): void;
  addGroup(group: GroupResult): void;
  summary(): Summary;
}

interface PassTally extends Record<PassResult["status"], number> {
  valued: number;
  values: number;
  multipliers: number;
}

const ratio = (sum: number, count: number): number | null => (count > 0 ? sum / count : null);

/** Sums up any number of results in constant memory. */
export function createSummary(): SummaryBuilder {
  const counts = {
    rollouts: 0,
    scored: 0,
    unscored: 0,
    groups: 0,
    groupsPenalised: 0,
    groupsTeachingNothing: 0,
  };
  const judge = { ...emptySpend(), reusedVerdicts: 0 };
  const passes = new Map<string, PassTally>();
  const reasons = new Map<string, number>();
  let rewards = 0;

  function addPass(name: string, { status, value, multiplier, reused }: PassResult): void {
    let tally = passes.get(name);
    if (!tally) {
      tally = { done: 0, skipped: 0, failed: 0, valued: 0, values: 0, multipliers: 0 };
      passes.set(name, tally);
    }
    tally[status]++;
    if (status !== "done") return;
    if (reused) judge.reusedVerdicts++;
    if (value !== null) tally.valued++;
    tally.values += value ?? 0;
    tally.multipliers += multiplier ?? 0;
  }

  return {
    addResult({ status, reward, failure = "error", spend, passes: results }) {
      counts.rollouts++;
      counts[status]++;
      if (status === "scored") rewards += reward ?? 0;
      else reasons.set(failure, (reasons.get(failure) ?? 0) + 1);
      if (spend) addSpend(judge, spend);
      for (const name in results) addPass(name, results[name] as PassResult);
    },
    addGroup({ penalised, teachesNothing }) {
      counts.groups++;
      if (penalised) counts.groupsPenalised++;
      if (teachesNothing) counts.groupsTeachingNothing++;
    },
    summary: () => ({
      ...counts,
      meanReward: ratio(rewards, counts.scored),
      passes: Object.fromEntries([...passes].map(([name, tally]) => [name, passSummary(tally)])),
      unscoredReasons: Object.fromEntries(reasons),
      judge: { ...judge },
    }),
  };
}

function passSummary({ done, skipped, failed, valued, values, multipliers }: PassTally): PassSummary {
  return {
    done,
    skipped,
    failed,
    meanValue: ratio(values, valued),
    meanMultiplier: ratio(multipliers, done),
  };
}
