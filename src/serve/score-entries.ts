import { randomUUID } from "node:crypto";
import { collectScores } from "../reward/collect-scores.js";
import type { GroupResult, RolloutScore } from "../reward/results.js";
import type { Rollout } from "../reward/rollout.js";
import { createSummary } from "../reward/summary.js";
import type { Rubric } from "../reward/types.js";
import { UnavailableError } from "./errors.js";
import type { ScorePiece } from "./groups/assembler.js";
import type { Piece } from "./groups/seat.js";
import { type Entry, isPiece } from "./read-entry.js";
import { withSiblingMeans } from "./sibling-means.js";
import type { ScoreReply, ServedResult } from "./wire.js";

export interface ScoreJob {
  entries: Entry[];
  groupRules: boolean;
  requireNumbers: boolean;
}

export interface Scorer {
  rubric: Rubric;
  scorePiece: ScorePiece;
  /** Told of each result once, however often it was asked for. */
  record(rollouts: readonly Rollout[], results: readonly ServedResult[], batch: string): Promise<void>;
}

type Deliver = (place: number, result: ServedResult) => void;

/** Scores one request, which may hold whole groups, pieces of groups, or both. */
export async function scoreEntries(scorer: Scorer, job: ScoreJob, signal: AbortSignal): Promise<ScoreReply> {
  const { entries, requireNumbers } = job;
  const groups: GroupResult[] = [];
  const groupsInPieces = new Map<string, GroupResult>();

  async function scoreWhole(signal: AbortSignal, deliver: Deliver): Promise<void> {
    const places = entries.flatMap((entry, place) => (isPiece(entry) ? [] : place));
    if (places.length === 0) return;
    const rollouts = places.map((place) => (entries[place] as Entry).rollout);
    const output = await scoreWholeGroups(scorer.rubric, rollouts, job, signal);
    await scorer.record(rollouts, output.results, randomUUID().slice(-12));
    for (const [at, result] of output.results.entries()) deliver(places[at] as number, result);
    for (const group of output.groups) {
      groups.push({ ...group, indices: group.indices.map((at) => places[at] as number) });
    }
  }

  async function scorePiece(
    piece: Piece,
    place: number,
    signal: AbortSignal,
    deliver: Deliver,
  ): Promise<void> {
    const { result, group, batch, first } = await scorer.scorePiece(piece, requireNumbers, signal);
    // Members may differ in exampleId, but the log must show them as one group.
    if (first) await scorer.record([piece.rollout], [{ ...result, exampleId: piece.groupId }], batch);
    deliver(place, result);
    const indices = [...(groupsInPieces.get(batch)?.indices ?? []), place].sort((a, b) => a - b);
    groupsInPieces.set(batch, { ...group, indices });
  }

  const results = (await collectScores(entries.length, { signal }, (inner, deliver) => [
    scoreWhole(inner, deliver),
    ...entries.flatMap((entry, place) => (isPiece(entry) ? scorePiece(entry, place, inner, deliver) : [])),
  ])) as ServedResult[];
  const numberless = requireNumbers && results.find((result) => result.reward === null);
  if (numberless) {
    throw new UnavailableError(
      `A rollout is unscored, has no scored sibling, and its trainer cannot take null: ${numberless.reason} ` +
        "Send it again, or start the server with --on-unscored NUMBER to give such rollouts that number.",
    );
  }
  const firstPlace = (group: GroupResult): number => group.indices[0] as number;
  return replyOf(
    results,
    [...groups, ...groupsInPieces.values()].sort((a, b) => firstPlace(a) - firstPlace(b)),
  );
}

async function scoreWholeGroups(
  rubric: Rubric,
  rollouts: Rollout[],
  { groupRules, requireNumbers }: ScoreJob,
  signal: AbortSignal,
): Promise<ScoreReply> {
  const output = groupRules
    ? await rubric.score(rollouts, { signal })
    : rubric.scoreGroups(await scoreApart(rubric, rollouts, signal), { groupRules });
  return requireNumbers ? withSiblingMeans(rubric, output, groupRules) : output;
}

function scoreApart(rubric: Rubric, rollouts: Rollout[], outer: AbortSignal): Promise<RolloutScore[]> {
  return collectScores(rollouts.length, { signal: outer }, (signal, deliver) =>
    rollouts.map(async (rollout, at) => deliver(at, await rubric.scoreRollout(rollout, { signal }))),
  );
}

function replyOf(results: ServedResult[], groups: GroupResult[]): ScoreReply {
  const tally = createSummary();
  for (const result of results) tally.addResult(result);
  for (const group of groups) tally.addGroup(group);
  return {
    rewards: results.map((result) => result.reward),
    advantages: results.map((result) => result.advantage),
    results,
    groups,
    summary: tally.summary(),
  };
}
