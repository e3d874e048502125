import { type ExampleId, responseOf } from "../../reward/rollout.js";
import type { FileRollout } from "../layouts/to-rollout.js";
import { groupKeyOf, isFailedGeneration } from "./grouping.js";
import type { Scratch } from "./scratch.js";
import { Shelf } from "./shelf.js";
import type { Survey } from "./survey.js";

export interface Member {
  /** The rollout's place in the input. */
  index: number;
  rollout: FileRollout;
}

/** Whole groups, no two with one `exampleId`. */
export interface Batch {
  members: Member[];
  /** Rollouts, with a very long one counted as several. */
  weight: number;
}

// Small, because a batch that is interrupted is lost whole.
const BATCH_WEIGHT = 32;
const CHARACTERS_PER_WEIGHT = 100_000;

export async function* batchesOf(survey: Survey, scratch: Scratch): AsyncIterable<Batch> {
  let batch: Batch = { members: [], weight: 0 };
  const ids = new Set<ExampleId>();
  for await (const group of wholeGroups(survey, scratch)) {
    const { exampleId } = (group[0] as Member).rollout;
    if (batch.weight >= BATCH_WEIGHT || ids.has(exampleId)) {
      yield batch;
      batch = { members: [], weight: 0 };
      ids.clear();
    }
    ids.add(exampleId);
    for (const member of group) {
      batch.members.push(member);
      batch.weight += 1 + Math.floor(responseOf(member.rollout).length / CHARACTERS_PER_WEIGHT);
    }
  }
  yield batch;
}

/** Each group as its last member is read. Members of a scattered group wait on a shelf. */
async function* wholeGroups(survey: Survey, scratch: Scratch): AsyncIterable<Member[]> {
  const shelf = new Shelf(survey.rollouts, scratch);
  const waiting = new Map<string, number[]>();
  const fetch = (key: string): Member[] => {
    const indices = waiting.get(key) ?? [];
    waiting.delete(key);
    return indices.map((index) => ({
      index,
      rollout: JSON.parse(shelf.take(index) as string) as FileRollout,
    }));
  };
  let run: Member[] = [];
  let runKey = "";
  const shelveRun = (): void => {
    if (run.length === 0) return;
    const indices = waiting.get(runKey) ?? [];
    for (const { index, rollout } of run) {
      shelf.put(index, JSON.stringify(rollout));
      indices.push(index);
    }
    waiting.set(runKey, indices);
    run = [];
  };

  try {
    let index = 0;
    for await (const rollout of survey.reread()) {
      const member = { index: index++, rollout };
      if (isFailedGeneration(rollout)) {
        yield [member];
        continue;
      }
      const key = groupKeyOf(rollout);
      if (key !== runKey) shelveRun();
      runKey = key;
      run.push(member);
      if (run.length + (waiting.get(key)?.length ?? 0) === survey.sizeOfGroup(key)) {
        yield [...fetch(key), ...run];
        run = [];
      }
    }
    // Groups whose hashes collide were counted together, and so seem unfinished.
    shelveRun();
    for (const key of waiting.keys()) yield fetch(key);
  } finally {
    shelf.close();
  }
}
