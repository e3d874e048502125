// What a check may read of an example: its `info`, and the other columns of its row.
import { isRecord } from "../json.js";
import { isBlank } from "./columns.js";
import type { Rollout, RolloutInfo } from "./rollout.js";
import { writtenName } from "./stored-columns.js";

export { isMissing } from "./reference.js";

/** What says how a rollout was made or sent, and not what was asked. */
const OF_THE_ROLLOUT = new Set(
  "prompt completion info responsePrefix readWarnings groupId groupSize memberIndex __proto__".split(" "),
);

/** The row's columns under the names that the user gave them. What its `info` says stands, unless that is blank. */
export function exampleOf(rollout: Rollout): RolloutInfo {
  const example: RolloutInfo = {};
  for (const field of Object.keys(rollout)) {
    const name = OF_THE_ROLLOUT.has(field) ? undefined : writtenName(rollout, field);
    if (name !== undefined) example[name] = rollout[field as keyof Rollout];
  }
  example.expect = "answer";
  const { info } = rollout;
  for (const name in info) {
    if (name !== "__proto__" && !(isBlank(info[name]) && Object.hasOwn(example, name)))
      example[name] = info[name];
  }
  return example;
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
