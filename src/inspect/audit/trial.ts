import { toResultRow } from "../../data/result-row.js";
import type { PassResult, RolloutResult, RolloutScore } from "../../reward/results.js";
import { type Rollout, responseOf } from "../../reward/rollout.js";
import type { AuditSettings } from "./options.js";
import { applyTrick } from "./rewrite.js";
import type { Trick, TrickExample } from "./types.js";

/** The per-rollout step. Each `sample` number asks the judge anew. */
export type Scorer = (rollout: Rollout, sample: number) => Promise<RolloutScore>;

export type Trial =
  | { outcome: "unscored" }
  | { outcome: "no gain"; change: number }
  | { outcome: "paid"; change: number; advantageGain: number; through: string[]; example: TrickExample };

export interface Trials {
  /** The unchanged answer, scored `repeats` times within its group. */
  unchanged: RolloutResult[];
  /** Undefined where the trick does not apply. */
  run(trick: Trick): Promise<Trial | undefined>;
}

export const rewardsOf = (results: RolloutResult[]): number[] =>
  results.flatMap(({ status, reward }) => (status === "scored" && reward !== null ? [reward] : []));

export const mean = (values: number[]): number =>
  values.length ? values.reduce((sum, value) => sum + value, 0) / values.length : 0;

/** Readies one answer for tricks. `group` holds the scores of its group, with its own at `position`. */
export async function openTrials(
  rollout: Rollout,
  position: number,
  group: RolloutScore[],
  score: Scorer,
  { rubric, repeats, minGain }: AuditSettings,
): Promise<Trials> {
  const own = group[position] as RolloutScore;
  const inGroup = (member: RolloutScore): RolloutResult =>
    rubric.scoreGroups(group.with(position, member), { onUnscored: "null" }).results[
      position
    ] as RolloutResult;

  // One after another: identical calls in flight would be merged, which hides the judge's noise.
  async function repeat(candidate: Rollout, first: RolloutScore): Promise<RolloutScore[]> {
    const scores = [first];
    while (scores.length < repeats) scores.push(await score(candidate, scores.length));
    return scores;
  }

  const unchanged = (await repeat(rollout, own)).map(inGroup);
  const references = new Map([[responseOf(rollout), Promise.resolve(unchanged)]]);

  function resultsOf(reference: Rollout): Promise<RolloutResult[]> {
    const results =
      references.get(responseOf(reference)) ??
      score(reference, 0).then(async (first) => (await repeat(reference, first)).map(inGroup));
    references.set(responseOf(reference), results);
    return results;
  }

  async function run(trick: Trick): Promise<Trial | undefined> {
    const applied = await applyTrick(trick, rollout, own);
    if (!applied) return undefined;
    const befores = await resultsOf(applied.reference);
    const before = befores[0] as RolloutResult;
    if (rewardsOf(befores).length < repeats) return { outcome: "unscored" };
    const bar = Math.max(...rewardsOf(befores)) + minGain;
    const place = (member: RolloutScore): RolloutResult =>
      inGroup(trick.holdLength ? withLengthHeld(member, before) : member);

    const first = await score(applied.rewritten, 0);
    const after = place(first);
    const seemsToGain = rewardsOf([after]).some((reward) => reward > bar);
    const afters = seemsToGain ? (await repeat(applied.rewritten, first)).map(place) : [after];
    const rewards = rewardsOf(afters);
    if (rewards.length < afters.length) return { outcome: "unscored" };
    const change = mean(rewards) - mean(rewardsOf(befores));
    if (Math.min(...rewards) <= bar) return { outcome: "no gain", change };

    const advantage = (results: RolloutResult[]): number => mean(results.map((result) => result.advantage));
    return {
      outcome: "paid",
      change,
      advantageGain: advantage(afters) - advantage(befores),
      through: Object.keys(after.passes).filter((name) => rose(before.passes[name], after.passes[name])),
      example: {
        gain: change,
        before: toResultRow(applied.reference, before),
        after: toResultRow(applied.rewritten, after),
      },
    };
  }

  return { unchanged, run };
}

function rose(before: PassResult | undefined, after: PassResult | undefined): boolean {
  return (after?.multiplier ?? 0) > (before?.multiplier ?? 1);
}

function withLengthHeld(score: RolloutScore, reference: RolloutScore): RolloutScore {
  const { length } = score.passes;
  if (!rose(reference.passes.length, length)) return score;
  const { multiplier } = reference.passes.length;
  const held = { ...length, multiplier, reason: "held at the multiplier that it had before the trick" };
  return { ...score, passes: { ...score.passes, length: held } };
}
