import { z } from "zod";
import { InputError } from "../../errors.js";
import { createRandom, shuffled } from "../../random.js";
import { stepOf, type TrainingStep } from "../../rollout/rollout.js";
import { nearest, validate } from "../../validate.js";
import { factsOf, type ReadRow, type ReportRow, type RowFacts, readRow } from "../report/row-facts.js";
import { Figures } from "./figures.js";
import { emptyGroupOf, memberOf, type OpenGroup } from "./groups.js";
import { Habits } from "./habits.js";
import { likenessOf, readGroup } from "./phrases.js";
import { Timeline } from "./timeline.js";
import type { Alarm, WatchOptions, WatchResult } from "./types.js";

/** A step with more rows is taken as several batches. */
const MOST_OPEN_ROWS = 8192;
/** Of each batch, the groups whose words are read. */
const GROUPS_READ = 32;
const MOST_CHANGES = 100;

export interface Watcher {
  /** Takes the next row of the run. The first row of a step ends the step before, and gets its alarms. */
  add(row: ReportRow): Alarm[];
  /** Ends the current step without waiting for the next, and gives the new alarms. */
  flush(): Alarm[];
  /** Flushes, and gives all that is known. More rows may follow. */
  result(): WatchResult;
}

const optionsSchema = z.strictObject({ check: z.string().min(1).optional() });

/** Watches the rows of a training run, in the order that they were scored, in bounded memory. */
export function createWatcher(options: WatchOptions = {}): Watcher {
  const { add, ...rest } = watchReadRows(options);
  let place = 0;
  return {
    ...rest,
    add(given) {
      const row = readRow(given, ++place);
      return add(row, factsOf(row));
    },
  };
}

/** The same for a caller that reads the rows itself. */
export function watchReadRows(
  options: WatchOptions,
): Omit<Watcher, "add"> & { add(row: ReadRow, facts: RowFacts): Alarm[] } {
  const { check } = validate(optionsSchema, options, "options");
  const timeline = new Timeline();
  const weights = new Map<string, number | undefined>();
  const figures = new Figures(timeline, weights, check);
  const rewardChanges: WatchResult["rewardChanges"] = [];
  const changeOf = changeFinder();
  let habits: Habits | undefined;
  const random = createRandom(1);
  const alarms: Alarm[] = [];
  const open = new Map<string, OpenGroup>();
  let step: TrainingStep | undefined;
  let [rollouts, withoutStep, openRows, batch] = [0, 0, 0, 0];

  function flush(): Alarm[] {
    if (step === undefined || openRows === 0) return [];
    const origin = { step, batch: ++batch, place: timeline.enter(step, openRows) };
    // A batch may be sorted by task or by length, which must not look like a trend.
    const groups = shuffled([...open.values()], random).map((group) => ({ ...group, ...origin }));
    open.clear();
    openRows = 0;
    const read = groups.slice(0, GROUPS_READ).map(readGroup);
    const measured = groups.map((group, at) => ({ ...group, likeness: read[at] && likenessOf(read[at]) }));
    habits ??= new Habits(timeline, weights);
    const ofFigures = figures.add(measured);
    const raised = [...habits.add(read, figures.isRewardRising()), ...ofFigures];
    alarms.push(...raised);
    return raised;
  }

  return {
    add(row, facts) {
      rollouts++;
      const its = stepOf(row);
      if (its === undefined) {
        withoutStep++;
        return [];
      }
      // Two batches of one step may use the same ids.
      const key = JSON.stringify([row.exampleId, (row as { batch?: unknown }).batch]);
      const isFull = openRows >= MOST_OPEN_ROWS * (open.has(key) ? 2 : 1);
      const change = changeOf(row, facts);
      const raised = its !== step || isFull || change ? flush() : [];
      step = its;
      if (change) {
        if (rewardChanges.length < MOST_CHANGES) rewardChanges.push({ step, change });
        figures.rewardChanged();
        weights.clear();
      }
      for (const name of facts.checks.keys()) weights.set(name, row.passes[name]?.weight);
      const group = open.get(key) ?? emptyGroupOf(row);
      open.set(key, group);
      group.members.push(memberOf(row, facts, { step, index: group.members.length, row: rollouts }));
      openRows++;
      return raised;
    },
    flush,
    result() {
      flush();
      const lists = { alarms: [...alarms], rewardChanges: [...rewardChanges] };
      return { rollouts, withoutStep, ...lists, unshuffled: figures.unshuffled, ...timeline.view() };
    },
  };
}

/** Makes the function that says how the reward has changed, at the first row that shows it. */
function changeFinder(): (row: ReadRow, facts: RowFacts) => string | undefined {
  const weights = new Map<string, { last: number | undefined; seen: Set<number | undefined> }>();
  let logged: string | undefined;
  let firstStep: TrainingStep | undefined;
  return (row, { checks }) => {
    firstStep ??= stepOf(row);
    // Rows that a user saved have no mark, but show their weights. Rewards that take turns in one file change nothing.
    const reweighted: string[] = [];
    for (const name of checks.keys()) {
      const weight = row.passes[name]?.weight;
      const { last, seen } = weights.get(name) ?? { last: weight, seen: new Set([weight]) };
      if (!seen.has(weight))
        reweighted.push(`the weight of ${name} (was ${last ?? "none"}, now ${weight ?? "none"})`);
      weights.set(name, { last: weight, seen: seen.add(weight) });
    }
    const stamp = row.rewardChange && JSON.stringify([row.rewardChange, stepOf(row)]);
    const isNews = stamp && stamp !== logged;
    logged = stamp || logged;
    if (stamp) return isNews ? String(row.rewardChange).replaceAll("stepSettings.", "") : undefined;
    return stepOf(row) === firstStep ? undefined : reweighted.join("; ") || undefined;
  };
}

/** Watches a whole run. */
export async function watchRows(
  rows: Iterable<ReportRow> | AsyncIterable<ReportRow>,
  options?: WatchOptions,
): Promise<WatchResult> {
  const watcher = createWatcher(options);
  const check = options?.check;
  let others: string[] | undefined;
  let isFound = check === undefined;
  for await (const row of rows) {
    watcher.add(row);
    others ??= Object.keys(row.passes);
    isFound ||= Object.hasOwn(row.passes, check as string);
  }
  if (!isFound && others) {
    const cure = `Choose from ${others.join(", ")}${nearest(check as string, others) || "."}`;
    throw new InputError(`No row has a check named "${check}". ${cure}`, { field: "options.check" });
  }
  return watcher.result();
}
