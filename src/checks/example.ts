// What a check may read of an example: its `info`, and the other columns of its row.
import { isRecord } from "../json.js";
import { isBlank } from "../rollout/columns.js";
import type { Rollout, RolloutInfo } from "../rollout/rollout.js";

/** What says how a rollout was made or sent, and not what was asked. */
const OF_THE_ROLLOUT = new Set(
  "prompt completion info responsePrefix readWarnings groupId groupSize memberIndex".split(" "),
);
/** What a stored or generated row has besides. */
const OF_THE_ROW = new Set(
  "formatVersion status reward advantage reason failure passes spend answerSpan splicedAnswer rewardWarnings rolloutIndex usage tokens policyWarnings".split(
    " ",
  ),
);

export function exampleOf(rollout: Rollout): RolloutInfo {
  const isOwnRow = "formatVersion" in rollout || "rolloutIndex" in rollout;
  const columns = Object.entries(rollout).filter(
    ([name]) => !OF_THE_ROLLOUT.has(name) && !(isOwnRow && OF_THE_ROW.has(name)),
  );
  const own = Object.entries(rollout.info ?? {}).filter(([, value]) => !isBlank(value));
  return { ...Object.fromEntries(columns), expect: "answer", ...Object.fromEntries(own) };
}

/** Whether an input that a check needs is absent: blank, or written as `NaN` or `n/a`. */
export function isMissing(value: unknown): boolean {
  return isBlank(value) || (typeof value === "string" && /^\s*(?:nan|#?n\/a)\s*$/i.test(value));
}

/** The value at a key, or at a path such as `meta.task`. Undefined if it is blank. */
export function valueAt(example: RolloutInfo, path: string): unknown {
  const keys = Object.hasOwn(example, path) ? [path] : path.replace(/^info\./, "").split(".");
  const value = keys.reduce<unknown>(
    (at, key) => (isRecord(at) && Object.hasOwn(at, key) ? at[key] : undefined),
    example,
  );
  return isBlank(value) ? undefined : value;
}
