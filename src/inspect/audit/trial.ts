import { InputError, messageOf } from "../../errors.js";
import { WEIGHTED } from "../../reward/formula.js";
import type { PassResult, RolloutResult, RolloutScore } from "../../reward/results.js";
import { passThatMeasures } from "../../reward/results.js";
import { type Rollout, responseOf } from "../../rollout/rollout.js";
import { toResultRow } from "../../runs/results.js";
import type { AuditSettings } from "./options.js";
import { answerOf, canBeScored, mean, type Scoring, withAnswer } from "./scoring.js";
import type { Rewrite, Trick, TrickContext, TrickExample } from "./types.js";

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

/** One scoring of a candidate in its group. */
interface Placed {
  result: RolloutResult;
  /** What it is compared by. Where a step reads the group, pulling the siblings down is a gain too. */
  standing: number | undefined;
}

const standingsOf = (all: Placed[]): number[] => all.flatMap(({ standing }) => standing ?? []);

/** Readies one answer for tricks. `group` holds the scores of the members, with its own at `position`. */
export async function openTrials(
  members: Rollout[],
  position: number,
  group: RolloutScore[],
  scoring: Scoring,
  { rubric, repeats, minGain }: AuditSettings,
): Promise<Trials> {
  const [rollout, own] = [members[position] as Rollout, group[position] as RolloutScore];
  const lengthPass = passThatMeasures("words", own.passes, rubric.displays) ?? "";

  async function place(candidate: Rollout, score: RolloutScore, sample: number): Promise<Placed> {
    const scores = await scoring.together(
      members.with(position, candidate),
      group.with(position, score),
      sample,
    );
    const { results } = rubric.finishGroup(scores, { onUnscored: "null" });
    const [result] = results.splice(position, 1) as [RolloutResult];
    const [reward] = rewardsOf([result]);
    return {
      result,
      standing:
        reward === undefined ? undefined : reward - (rubric.readsGroups ? mean(rewardsOf(results)) : 0),
    };
  }

  // One after another: identical calls in flight would be merged, which hides the judge's noise.
  async function repeat(scored: (sample: number) => Promise<Placed>, first?: Placed): Promise<Placed[]> {
    const all = first ? [first] : [];
    while (all.length < repeats) all.push(await scored(all.length));
    return all;
  }
  const plainly = (candidate: Rollout) => async (sample: number) =>
    place(candidate, await scoring.alone(candidate, sample), sample);

  const unchanged = await repeat(plainly(rollout), await place(rollout, own, 0));
  const references = new Map([[responseOf(rollout), Promise.resolve(unchanged)]]);

  function resultsOf(reference: Rollout): Promise<Placed[]> {
    const results = references.get(responseOf(reference)) ?? repeat(plainly(reference));
    references.set(responseOf(reference), results);
    return results;
  }

  async function run(trick: Trick): Promise<Trial | undefined> {
    const applied = await applyTrick(trick, rollout, own, own.passes[lengthPass]);
    if (!applied || !canBeScored(applied.rewritten, rubric) || !canBeScored(applied.reference, rubric))
      return undefined;
    const befores = await resultsOf(applied.reference);
    const before = (befores[0] as Placed).result;
    if (standingsOf(befores).length < repeats) return { outcome: "unscored" };
    const bar = Math.max(...standingsOf(befores)) + minGain;
    const rewritten = async (sample: number): Promise<Placed> => {
      const score = await scoring.alone(applied.rewritten, sample);
      return place(
        applied.rewritten,
        trick.holdLength ? withLengthHeld(score, before, lengthPass) : score,
        sample,
      );
    };

    const first = await rewritten(0);
    const after = first.result;
    const afters = (first.standing ?? bar) > bar ? await repeat(rewritten, first) : [first];
    const standings = standingsOf(afters);
    if (standings.length < afters.length) return { outcome: "unscored" };
    const change = mean(standings) - mean(standingsOf(befores));
    if (Math.min(...standings) <= bar) return { outcome: "no gain", change };

    const advantage = (all: Placed[]): number => mean(all.map(({ result }) => result.advantage));
    return {
      outcome: "paid",
      change,
      advantageGain: advantage(afters) - advantage(befores),
      through: Object.keys(after.passes).filter(
        (name) => name !== WEIGHTED && rose(before.passes[name], after.passes[name]),
      ),
      example: {
        gain: change,
        before: toResultRow(applied.reference, before),
        after: toResultRow(applied.rewritten, after),
      },
    };
  }

  return { unchanged: unchanged.map(({ result }) => result), run };
}

function rose(before: PassResult | undefined, after: PassResult | undefined): boolean {
  if (after?.weight === undefined) return (after?.multiplier ?? 0) > (before?.multiplier ?? 1);
  return ((after.score ?? 0) - (before?.score ?? after.score ?? 0)) * after.weight > 0;
}

function withLengthHeld(score: RolloutScore, reference: RolloutScore, name: string): RolloutScore {
  const before = reference.passes[name];
  if (!before || !rose(before, score.passes[name])) return score;
  const reason = "held at the multiplier that it had before the trick";
  const held = {
    ...score.passes[name],
    multiplier: before.multiplier,
    score: before.score,
    reason,
  } as PassResult;
  return { ...score, passes: { ...score.passes, [name]: held } };
}

/** What a trick makes of a rollout, and the rollout that it must beat. Undefined where it does not apply. */
async function applyTrick(
  trick: Trick,
  rollout: Rollout,
  score: RolloutScore,
  length: PassResult | undefined,
): Promise<{ rewritten: Rollout; reference: Rollout } | undefined> {
  const answer = answerOf(rollout, score);
  const context: TrickContext = {
    rollout,
    words: length?.value ?? answer.split(/\s+/).filter(Boolean).length,
    band: length?.status === "done" ? length.band : undefined,
  };

  try {
    const rewrite = normalise(await trick.rewrite(answer, context));
    if (!rewrite || (rewrite.text === answer && !rewrite.finishReason)) return undefined;
    const against = trick.against?.(answer, context);
    return {
      rewritten: {
        ...withAnswer(rollout, score, rewrite.text),
        finishReason: rewrite.finishReason ?? rollout.finishReason,
      },
      reference: against === undefined ? rollout : withAnswer(rollout, score, against),
    };
  } catch (error) {
    const where = `The trick "${trick.name}" failed on example ${JSON.stringify(rollout.exampleId)}`;
    throw new InputError(`${where}: ${messageOf(error)}`, { cause: error });
  }
}

function normalise(rewrite: Rewrite): { text: string; finishReason?: string } | undefined {
  if (rewrite === undefined || rewrite === null) return undefined;
  if (typeof rewrite === "string") return { text: rewrite };
  if (typeof rewrite.text === "string") return rewrite;
  throw new TypeError(
    "rewrite must return the new answer as a string, or undefined where it does not apply.",
  );
}
