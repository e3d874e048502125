import { randomUUID } from "node:crypto";
import type { GroupResult, RolloutScore, ScoreOutput } from "../../reward/results.js";
import type { Rubric } from "../../reward/types.js";

import { withSiblingMeans } from "../sibling-means.js";
import type { ServedResult } from "../wire.js";
import { type Piece, type Seat, SeatLost, takeSeat } from "./seat.js";
import type { GroupStore } from "./store.js";
import { waitForGroup } from "./wait-for-group.js";

export interface PieceAnswer {
  result: ServedResult;
  group: GroupResult;
  /** Tells this group from any other that had the same id. */
  batch: string;
  /** False for a retry of a member that was answered before. */
  first: boolean;
}

export interface Assembly {
  rubric: Rubric;
  store: GroupStore;
  waitMs: number;
  draining: AbortSignal;
}

export type ScorePiece = (piece: Piece, requireNumbers: boolean, signal: AbortSignal) => Promise<PieceAnswer>;

/** Scores one member at a time, and runs the group step once its siblings are in or the wait is over. */
export function createAssembler(assembly: Assembly): ScorePiece {
  const { rubric, store, waitMs } = assembly;
  // Siblings wake together, and share one group step.
  const steps = new Map<string, Promise<ScoreOutput>>();

  async function groupStep(seat: Seat, roster: string[], requireNumbers: boolean): Promise<ScoreOutput> {
    const scores = (await store.read(seat.key, roster)).map((stored): RolloutScore => {
      if (!stored) throw new SeatLost();
      return { ...(JSON.parse(stored) as RolloutScore), exampleId: seat.terms.id };
    });
    const output = rubric.scoreGroups(scores);
    return requireNumbers ? withSiblingMeans(rubric, output) : output;
  }

  function sharedGroupStep(seat: Seat, roster: string[], requireNumbers: boolean): Promise<ScoreOutput> {
    const key = `${seat.terms.id} ${requireNumbers} ${roster}`;
    let step = steps.get(key);
    if (!step) {
      step = groupStep(seat, roster, requireNumbers);
      steps.set(key, step);
      setTimeout(() => steps.delete(key), 500).unref();
    }
    return step;
  }

  async function answer(piece: Piece, seat: Seat, present: string[], numbers: boolean): Promise<PieceAnswer> {
    const own = `score:${seat.index}`;
    // The first roster stands, so that all siblings and all retries see one and the same group.
    const agreed = (await seat.claim("roster", present.join())).split(",");

    const roster = agreed.includes(own)
      ? agreed
      : (await seat.claim(`roster:${seat.index}`, present.join())).split(",");
    const { results, groups } = await sharedGroupStep(seat, roster, numbers);
    const copy = randomUUID();
    const { exampleId } = piece.rollout;
    return {
      result: {
        ...(results[roster.indexOf(own)] as ServedResult),
        exampleId,
        incomplete: agreed.filter((field) => field.startsWith("score:")).length < seat.terms.size,
        late: roster !== agreed,
      },
      group: { ...(groups[0] as GroupResult), exampleId },
      batch: seat.terms.id,
      first: (await seat.claim(`answered:${seat.index}`, copy)) === copy,
    };
  }

  return async (piece, requireNumbers, signal) => {
    const deadline = Date.now() + waitMs;
    for (;;) {
      let seat: Seat | undefined;
      try {
        seat = await takeSeat(store, piece, deadline);
        const present = await waitForGroup(assembly, seat, piece.rollout, signal);
        return await answer(piece, seat, present, requireNumbers);
      } catch (error) {
        if (!(error instanceof SeatLost)) throw error;
      } finally {
        // A lease that cannot be released runs out by itself.
        seat?.release().catch(() => {});
      }
    }
  };
}
