import type { Rollout } from "../../reward/rollout.js";
import { createAlarm } from "../alarm.js";
import type { Assembly } from "./assembler.js";
import type { Seat } from "./seat.js";

/** How often a waiting member renews its lease and makes up for lost wake-up calls. */
const LOOK_EVERY_MS = 2000;

/**
 * Has the member judged, unless another copy of it is, and waits until the group is due.
 * Returns the roster: for each member that has arrived, the field with its score, or else with its draft.
 */
export async function waitForGroup(
  { rubric, store, draining }: Assembly,
  seat: Seat,
  rollout: Rollout,
  signal: AbortSignal,
): Promise<string[]> {
  const { key, index, terms } = seat;
  const { deadline } = terms;
  const alarm = createAlarm();
  const stop = new AbortController();
  const stopListening = store.listen(key, alarm.ring);
  for (const source of [signal, draining]) source.addEventListener("abort", alarm.ring);

  let judging = false;
  let score: string | undefined;
  const judge = (): void => {
    judging = true;
    rubric
      .scoreRollout(rollout, { signal: stop.signal })
      .then((scored) => {
        score = JSON.stringify(scored);
      })
      .catch((error: unknown) => stop.abort(error))
      .finally(alarm.ring);
  };

  try {
    for (;;) {
      signal.throwIfAborted();
      stop.signal.throwIfAborted();
      const [held, fields] = await Promise.all([seat.hold(), store.fields(key).then((all) => new Set(all))]);
      if (!fields.has(`draft:${index}`)) {
        await seat.claim(`draft:${index}`, JSON.stringify(rubric.scoreUnjudged(rollout)));
      }
      const now = Date.now();
      if (fields.has(`score:${index}`)) {
        const roster = rosterOf(fields, terms.size);
        const judged = roster.filter((field) => field.startsWith("score:")).length;
        const noMoreCanCome = draining.aborted && !store.shared && judged === roster.length;
        if (fields.has("roster")) return roster;
        if (judged === terms.size || now >= deadline || noMoreCanCome) {
          await seat.claim("roster", roster.join());
          await store.notify(key);
          return roster;
        }
      } else if (score) {
        await seat.claim(`score:${index}`, score);
        continue;
      } else if (held && !judging) judge();
      await alarm.sleep(now < deadline ? Math.min(LOOK_EVERY_MS, deadline - now) : LOOK_EVERY_MS);
    }
  } finally {
    stop.abort();
    stopListening();
    for (const source of [signal, draining]) source.removeEventListener("abort", alarm.ring);
  }
}

function rosterOf(fields: ReadonlySet<string>, size: number): string[] {
  const roster: string[] = [];
  for (let index = 0; index < size; index++) {
    if (fields.has(`score:${index}`)) roster.push(`score:${index}`);
    else if (fields.has(`draft:${index}`)) roster.push(`draft:${index}`);
  }
  return roster;
}
