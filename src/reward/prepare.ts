// Decides which checks apply to an example, and has each prepare it once for all its rollouts.
import { isDeepStrictEqual } from "node:util";
import { wholeNumberCell } from "../rollout/columns.js";
import { exampleOf, valueAt } from "../rollout/example.js";
import { type ExampleId, type Rollout, type RolloutInfo, requestOf } from "../rollout/rollout.js";
import type { Check } from "./check.js";
import { type Example, type Skip, skipped } from "./check-type.js";

/** A rollout that has been checked, with what each of the plan's checks made of its example. */
export interface Entry {
  rollout: Rollout;
  info: RolloutInfo;
  prepared: unknown[];
}

/** Stands in `Entry.prepared` for a check that leaves the example out. */
export class LeftOut {
  readonly skip: Skip;

  constructor(skip: Skip) {
    this.skip = { code: "not-applicable", ...skip };
  }
}

const NOT_CHOSEN = new LeftOut({ ...skipped("its `when` does not choose this example"), code: "not-chosen" });

/** Lives for one batch, so that it never holds what the caller has since changed. */
export class Preparer {
  readonly #checks: readonly Check[];
  readonly #known = new Map<ExampleId, (Preparation | undefined)[]>();
  readonly #keepsAll: boolean;

  /** Without `keepsAll` it remembers only the last example, which suits a long run of rows that are only checked. */
  constructor(checks: readonly Check[], keepsAll = true) {
    this.#checks = checks;
    this.#keepsAll = keepsAll;
  }

  entryOf(rollout: Rollout): Entry {
    const info = exampleOf(rollout);
    let known = this.#known.get(rollout.exampleId);
    if (!known) {
      if (!this.#keepsAll) this.#known.clear();
      known = [];
      this.#known.set(rollout.exampleId, known);
    }
    const prepared = this.#checks.map((check, at) => {
      if (check.when && !isChosen(check.when, info)) return NOT_CHOSEN;
      if (!check.type.prepare) return check.settings;
      let preparation = known[at];
      if (!preparation?.fits(rollout, info)) known[at] = preparation = new Preparation(check, rollout, info);
      else if (this.#keepsAll) preparation.sharers.push([rollout, info]);
      return preparation.value;
    });
    return { rollout, info, prepared };
  }
}

type Reading = (rollout: Rollout, info: RolloutInfo) => unknown;
const PROMPT: Reading = ({ prompt }) => prompt;
const INFO_ALONE: Reading = ({ info }) => info;
const ALL_INFO: Reading = (_, info) => info;

/**
 * One result of `prepare`, with all that it read. Rows of one example often differ in columns such as `model`,
 * and may differ in any, so a row shares it only if it agrees on what was read.
 */
class Preparation {
  readonly value: unknown;
  readonly sharers: Parameters<Reading>[] = [];
  readonly #read = new Map<unknown, [Reading, unknown]>();

  constructor({ name, type, settings }: Check, rollout: Rollout, info: RolloutInfo) {
    const note = (key: unknown, reading: Reading = (_, each) => each[key as string]): void => {
      if (this.#read.has(key)) return;
      const value = reading(rollout, info);
      if (!this.sharers.every((sharer) => isDeepStrictEqual(reading(...sharer), value)))
        throw new TypeError(`"${name}" kept its example, whose rows differ. Take what it needs in prepare.`);
      this.#read.set(key, [reading, value]);
    };
    const example: Example = {
      get prompt() {
        note(PROMPT, PROMPT);
        return rollout.prompt;
      },
      get request() {
        return requestOf(this.prompt);
      },
      get infoAlone() {
        note(INFO_ALONE, INFO_ALONE);
        return rollout.info ?? {};
      },
      info: watched(info, (key) => (key === undefined ? note(ALL_INFO, ALL_INFO) : note(key))),
    };
    const value = type.prepare?.(example, settings);
    if (value instanceof Promise)
      throw new TypeError(`The prepare of "${name}" must not be async. Load what it needs in load.`);
    if (value === example || value === example.info) note(ALL_INFO, ALL_INFO);
    this.value = isSkip(value) ? new LeftOut(value) : value === example.info ? info : value;
  }

  fits(rollout: Rollout, info: RolloutInfo): boolean {
    for (const [reading, value] of this.#read.values()) {
      const other = reading(rollout, info);
      if (other !== value && !isDeepStrictEqual(other, value)) return false;
    }
    return true;
  }
}

/** Tells `onRead` of each key that is looked at, or of none when all are. */
function watched(info: RolloutInfo, onRead: (key?: string | symbol) => void): RolloutInfo {
  return new Proxy(info, {
    get: (target, key) => onRead(key) ?? Reflect.get(target, key),
    has: (target, key) => onRead(key) ?? Reflect.has(target, key),
    getOwnPropertyDescriptor: (target, key) => onRead(key) ?? Reflect.getOwnPropertyDescriptor(target, key),
    ownKeys: (target) => onRead() ?? Reflect.ownKeys(target),
  });
}

function isSkip(value: unknown): value is Skip {
  return (value as Skip | undefined)?.status === "skipped" && (value as Skip).multiplier === 1;
}

function isChosen(when: NonNullable<Check["when"]>, info: RolloutInfo): boolean {
  return Object.entries(when).every(([path, wanted]) => {
    const held = [valueAt(info, path)].flat().map(comparable);
    return [wanted].flat().some((each) => held.includes(comparable(each)));
  });
}

/** A table has no types, so values are compared as text, with `1.0` as `1`, in any case and without outer spaces. */
const comparable = (value: unknown): string | null =>
  value == null ? null : String(wholeNumberCell(value)).trim().toLowerCase();
