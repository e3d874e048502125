import type { Group, Source } from "../../reward/stream.js";
import type { FileRollout } from "../../rollout/read-row.js";
import { groupKeyOf, responseOf } from "../../rollout/rollout.js";
import type { TempFiles } from "./spill-buffer.js";
import { SpillBuffer } from "./spill-buffer.js";
import type { Survey } from "./survey.js";

interface Member {
  /** The rollout's place in the input. */
  index: number;
  rollout: FileRollout;
}

/** A very long response takes the room of several rollouts. */
const CHARACTERS_PER_WEIGHT = 100_000;

type FileGroup = Source<FileRollout> & Group<FileRollout>;

function groupOf(members: readonly Member[]): FileGroup {
  const rollouts = members.map(({ rollout }) => rollout);
  const group = { rollouts, indices: members.map(({ index }) => index) };
  const weight = rollouts.reduce(
    (sum, rollout) => sum + 1 + Math.floor(responseOf(rollout).length / CHARACTERS_PER_WEIGHT),
    0,
  );
  return { rollouts, indices: group.indices, weight, load: () => group };
}

/** A surveyed file's groups, each as its last member is read. Members of a scattered group wait in a buffer. */
export async function* groupsOf(survey: Survey, tempFiles: TempFiles): AsyncIterable<FileGroup> {
  const buffer = new SpillBuffer(survey.rollouts, tempFiles);
  const waiting = new Map<string, number[]>();
  const fetch = (key: string): Member[] => {
    const indices = waiting.get(key) ?? [];
    waiting.delete(key);
    return indices.map((index) => ({
      index,
      rollout: JSON.parse(buffer.take(index) as string) as FileRollout,
    }));
  };
  let run: Member[] = [];
  let runKey = "";
  const spillRun = (): void => {
    if (run.length === 0) return;
    const indices = waiting.get(runKey) ?? [];
    for (const { index, rollout } of run) {
      buffer.put(index, JSON.stringify(rollout));
      indices.push(index);
    }
    waiting.set(runKey, indices);
    run = [];
  };

  try {
    let index = 0;
    let size = 0;
    for await (const rollout of survey.reread()) {
      const member = { index: index++, rollout };
      const key = groupKeyOf(rollout);
      if (key !== runKey) {
        spillRun();
        [runKey, size] = [key, survey.sizeOfGroup(key)];
      }
      run.push(member);
      if (run.length + (waiting.get(key)?.length ?? 0) === size) {
        yield groupOf([...fetch(key), ...run]);
        run = [];
      }
    }
    // Groups whose hashes collide were counted together, and so seem unfinished.
    spillRun();
    for (const key of waiting.keys()) yield groupOf(fetch(key));
  } finally {
    buffer.close();
  }
}
