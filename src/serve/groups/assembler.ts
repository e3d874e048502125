import { randomUUID } from "node:crypto";
import { onAbort } from "../../model/abort.js";
import { unlessFault } from "../../reward/engine.js";
import { Ledger, limitsOf } from "../../reward/ledger.js";
import {
  type GroupResult,
  isFailedGeneration,
  type RolloutResult,
  type RolloutScore,
} from "../../reward/results.js";
import type { Rubric } from "../../reward/rubric.js";
import type { Rollout } from "../../rollout/rollout.js";
import { stepOf } from "../../rollout/rollout.js";
import { createAlarm } from "../alarm.js";
import type { ServedResult } from "../wire.js";
import type { Membership, Piece } from "./membership.js";
import { GroupRecordLost, joinGroup, LEASE_MS } from "./membership.js";
import type { GroupStore } from "./store.js";
import { GroupViews, isJudged, Roster } from "./view.js";

/** What the members that were judged come to, for the limit on unscored rollouts. */
interface UnscoredCount {
  judged: number;
  unscored: RolloutResult[];
}

export interface PieceAnswer extends UnscoredCount {
  result: ServedResult;
  /** Absent if every generation failed. */
  group?: GroupResult;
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

/** How often a waiting member renews its lease and makes up for lost wake-up calls. */
const LOOK_EVERY_MS = 2000;

/** Scores one member at a time, and runs the group step once its siblings are in or the wait is over. */
export function createAssembler(assembly: Assembly): ScorePiece {
  const { rubric, store, waitMs } = assembly;
  const views = new GroupViews();

  async function groupStep(member: Membership, roster: Roster, requireNumbers: boolean) {
    const scores = rubric.readsGroups
      ? ((await readAll<RolloutScore[]>(store, member, [togetherField(roster)]))[0] as RolloutScore[])
      : await readAll<RolloutScore>(store, member, roster.fields);
    const { results, group } = rubric.finishGroup(
      scores.map((score) => asOneGroup(score, member)),
      { requireNumbers },
    );
    const unscored = results.filter(
      ({ status }, at) => status === "unscored" && isJudged(roster.fields[at] ?? ""),
    );
    const limit = new Ledger({ ...limitsOf(rubric), total: roster.judged });
    limit.add({ results: unscored });
    const lacksNumbers =
      requireNumbers && unscored.some((each) => each.reward === null && !isFailedGeneration(each));
    return { results, group, unscored, isRefused: lacksNumbers || limit.stop !== undefined };
  }

  async function answer(
    piece: Piece,
    member: Membership,
    numbers: boolean,
    signal: AbortSignal,
  ): Promise<PieceAnswer> {
    const { index, view, terms } = member;
    // The first roster stands, so that all siblings and all retries see one and the same group.
    const agreed = await waitForGroup(assembly, member, piece.rollout, signal);
    const late = agreed.placeOf(index) === undefined;
    const roster = late
      ? new Roster(await member.claim(`roster:${index}`, (await view.present()).text))
      : agreed;
    if (rubric.readsGroups) await scoreTogether(assembly, member, roster, signal);

    const step = () => groupStep(member, roster, numbers);
    const { results, group, unscored, isRefused } = await (late
      ? step()
      : view.once(`step ${numbers}`, step, () => true));
    // Its members will be told to try again, and must then be judged afresh, not given the recorded failures.
    if (isRefused) await member.retire();
    const copy = randomUUID();
    const ids = { exampleId: piece.rollout.exampleId, step: stepOf(piece.rollout) };
    return {
      result: {
        ...(results[roster.placeOf(index) as number] as ServedResult),
        ...ids,
        incomplete: agreed.judged < terms.size,
        late,
      },
      group: group && { ...group, ...ids },
      judged: roster.judged,
      unscored,
      batch: terms.id,
      first: (await member.claim(`answered:${index}`, copy)) === copy,
    };
  }

  return async (piece, requireNumbers, signal) => {
    const deadline = Date.now() + waitMs;
    for (;;) {
      let member: Membership | undefined;
      try {
        member = await joinGroup({ store, views }, piece, deadline);
        return await answer(piece, member, requireNumbers, signal);
      } catch (error) {
        if (!(error instanceof GroupRecordLost)) throw error;
      } finally {
        // A lease that cannot be released runs out by itself.
        member?.release().catch(() => {});
      }
    }
  };
}

const togetherField = (roster: Roster): string => `together:${roster.digest}`;

/** Members may differ in `exampleId` and `step`. */
function asOneGroup<Row extends object>(row: Row, { terms }: Membership): Row {
  return { ...row, exampleId: terms.id, step: undefined };
}

async function readAll<T>(store: GroupStore, { key }: Membership, fields: readonly string[]): Promise<T[]> {
  return (await store.read(key, fields)).map((stored) => {
    if (!stored) throw new GroupRecordLost();
    return JSON.parse(stored) as T;
  });
}

/**
 * Has the member judged, unless another copy of it is, and waits until the group is due.
 * Returns the roster on which the group was closed.
 */
function waitForGroup(
  assembly: Assembly,
  member: Membership,
  rollout: Rollout,
  signal: AbortSignal,
): Promise<Roster> {
  const { rubric, store, draining } = assembly;
  const { key, index, terms, view } = member;
  const work = (signal: AbortSignal): Promise<RolloutScore> => rubric.scoreRollout(rollout, { signal });
  const close = async (): Promise<Roster | undefined> => {
    const present = await view.present();
    const isDue = present.judged === terms.size || Date.now() >= terms.deadline;
    if (!isDue && present.judged < present.fields.length) return undefined;
    const agreed = new Roster(await member.claim("roster", present.text));
    await store.notify(key);
    return agreed;
  };
  return watchRecord(assembly, member, { field: `score:${index}`, work, signal }, async (start) => {
    const [held, [draft, score]] = await Promise.all([
      member.hold(),
      store.read(key, [`draft:${index}`, `score:${index}`]),
    ]);
    if (!draft) {
      if (rubric.readsGroups) await member.claim(`rollout:${index}`, JSON.stringify(rollout));
      await member.claim(`draft:${index}`, JSON.stringify(rubric.scoreUnjudged(rollout)));
    }
    if (!score) return held ? start() : undefined;
    const agreed = await view.agreed();
    if (agreed) return agreed;
    const noMoreCanCome = draining.aborted && !store.shared;
    const mayBeDue = noMoreCanCome || Date.now() >= terms.deadline || (await view.isComplete());
    return mayBeDue ? view.afresh("close", close, Boolean) : undefined;
  });
}

/** Has the steps that read the whole group run, by one of the members that wait for them. */
async function scoreTogether(
  assembly: Assembly,
  member: Membership,
  roster: Roster,
  signal: AbortSignal,
): Promise<void> {
  const { rubric, store } = assembly;
  const field = togetherField(roster);
  const [lease, owner] = [`${member.key}:${field}`, randomUUID()];
  const work = async (signal: AbortSignal): Promise<RolloutScore[]> => {
    const earlier = await readAll<RolloutScore>(store, member, roster.fields);
    const rollouts = await readAll<Rollout>(
      store,
      member,
      roster.fields.map((each) => each.replace(/^\w+/, "rollout")),
    );
    const scores = await rubric.scoreMembers(
      rollouts.map((each) => asOneGroup(each, member)),
      { signal, earlier },
    );
    return scores.map((score) => unlessFault(score, rubric));
  };
  const isStored = async (): Promise<boolean> => (await store.read(member.key, [field]))[0] !== undefined;
  let hasLease = false;
  try {
    await watchRecord(assembly, member, { field, work, signal }, async (start) => {
      const [stored] = await Promise.all([member.view.afresh(field, isStored, Boolean), member.hold()]);
      if (stored) return stored;
      if (!(await store.hold(lease, owner, LEASE_MS))) return undefined;
      hasLease = true;
      return start();
    });
  } finally {
    // Whether it is done or must be taken over, the others should look now.
    if (hasLease) {
      store
        .release(lease, owner)
        .then(() => store.notify(member.key))
        .catch(() => {});
    }
  }
}

/**
 * Calls `look` whenever the group's record may have changed, until it gives something. If it calls `start`,
 * `work` is done meanwhile, once, and its outcome is put in `field`.
 */
async function watchRecord<T>(
  { store, draining }: Assembly,
  member: Membership,
  {
    field,
    work,
    signal,
  }: { field: string; work(signal: AbortSignal): Promise<unknown>; signal: AbortSignal },
  look: (start: () => undefined) => Promise<T | undefined>,
): Promise<T> {
  const alarm = createAlarm();
  const stop = new AbortController();
  const stopListening = store.listen(member.key, alarm.ring);
  const watchers = [signal, draining].map((source) => onAbort(source, alarm.ring));
  let started = false;
  const start = (): undefined => {
    if (started) return;
    started = true;
    work(stop.signal)
      .then((outcome) => member.claim(field, JSON.stringify(outcome)))
      .catch((error: unknown) => stop.abort(error))
      .finally(alarm.ring);
  };

  try {
    for (;;) {
      signal.throwIfAborted();
      stop.signal.throwIfAborted();
      const left = member.terms.deadline - Date.now();
      const found = await look(start);
      if (found !== undefined) return found;
      await alarm.sleep(
        left > 0 ? Math.min(LOOK_EVERY_MS, member.terms.deadline - Date.now()) : LOOK_EVERY_MS,
      );
    }
  } finally {
    stop.abort();
    stopListening();
    for (const stopWatching of watchers) stopWatching();
  }
}
