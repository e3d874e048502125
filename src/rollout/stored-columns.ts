// A stored row holds the user's columns beside its result. One whose name is taken is kept as `sourceReward` and so on.
import { generationFailure, isLogged, type Rollout } from "./rollout.js";

const names = (list: string): Set<string> => new Set(list.split(/\s+/));

const OF_THE_RESULT =
  names(`formatVersion status reward advantage reason failure unfinished parts passes spend error
  answerSpan splicedAnswer rewardWarnings rewardChange`);
/** What a log adds. */
const OF_THE_LOG = names("batch time sentExampleId");
/** What a policy adds. */
const OF_THE_GENERATION = names("rolloutIndex usage tokens policyWarnings");

const sourceName = (name: string): string => `source${name[0]?.toUpperCase()}${name.slice(1)}`;

/** The name that a `source…` column had, if a stored row would have moved it aside. */
function nameBehind(name: string): string | undefined {
  if (!/^source[A-Z]/.test(name)) return undefined;
  const own = name[6]?.toLowerCase() + name.slice(7);
  return OF_THE_RESULT.has(own) || OF_THE_LOG.has(own) || nameBehind(own) ? own : undefined;
}

const isStored = (row: object): boolean => "formatVersion" in row;

/** Copies a rollout's fields to a row that is to hold its result. A row that is scored again keeps nothing of its last. */
export function storeColumns(rollout: Rollout, row: Record<string, unknown>, inLog: boolean): void {
  const columns = rollout as Rollout & Record<string, unknown>;
  const wasStored = isStored(rollout);
  // Left in place, a user's own `batch` and `time` would make the row read as a logged one.
  const takesLogNames =
    (inLog || (!wasStored && "batch" in rollout && "time" in rollout)) && !isLogged(rollout);
  for (const name of Object.keys(rollout)) {
    if (name === "expect" || name === "__proto__") continue;
    if (name === "error" && generationFailure(rollout) !== undefined) row.error = columns.error;
    else if (wasStored && OF_THE_RESULT.has(name)) continue;
    else if (
      OF_THE_RESULT.has(name) ||
      (takesLogNames && OF_THE_LOG.has(name)) ||
      (!wasStored && nameBehind(name))
    )
      row[sourceName(name)] = columns[name];
    else row[name] = columns[name];
  }
}

/** The name under which the user wrote one of a row's fields. Undefined for one that rollgrade added. */
export function writtenName(row: object, name: string): string | undefined {
  if (OF_THE_GENERATION.has(name)) return "rolloutIndex" in row ? undefined : name;
  if (!isStored(row)) return name;
  if (OF_THE_RESULT.has(name) || (OF_THE_LOG.has(name) && isLogged(row))) return undefined;
  return nameBehind(name) ?? name;
}
