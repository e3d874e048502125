import { BatchError, throwIfUnscoredOver } from "../reward/batch-error.js";
import type { ExampleId } from "../reward/rollout.js";
import type { Rubric } from "../reward/types.js";
import { generateGroups, hasFailed } from "./generate-groups.js";
import type { GenerateOptions } from "./generate-options.js";
import type { InputGroup } from "./group-inputs.js";
import type { Policy } from "./policy.js";
import { scoreGroup, scoreMember } from "./score-group.js";
import { summarise } from "./summarise.js";
import { trackProgress } from "./track-progress.js";
import type { EvalRow, GeneratedRollout, GenerateOutput, ScoredGroup, UnscoredOutput } from "./types.js";

/** One call's worth of work, checked and ready to start. */
export interface Batch extends Pick<GenerateOptions, "policyConcurrency" | "signal" | "onProgress"> {
  rubric: Rubric;
  policy: Policy;
  groups: Map<ExampleId, InputGroup>;
  total: number;
}

export async function* streamGroups(batch: Batch, maxUnscoredShare?: number): AsyncGenerator<ScoredGroup> {
  const { rubric } = batch;
  const progress = trackProgress(batch.total, batch.onProgress);
  const finish = (rollout: GeneratedRollout, signal: AbortSignal) => scoreMember(rubric, rollout, signal);
  for await (const members of generateGroups([...batch.groups.values()], { ...batch, finish })) {
    const group = scoreGroup(rubric, members);
    progress.add(group.results);
    yield group;
    progress.checkUnscoredShare(maxUnscoredShare);
  }
}

export async function generateScored(batch: Batch): Promise<GenerateOutput> {
  const finished = new Map<ExampleId, ScoredGroup>();
  try {
    for await (const group of streamGroups(batch)) finished.set(group.exampleId, group);
  } catch (error) {
    if (!(error instanceof BatchError)) throw error;
    throw new BatchError(error.kind, error.message, await assemble(batch, finished));
  }
  const output = await assemble(batch, finished);
  throwIfUnscoredOver(batch.rubric.maxUnscoredShare ?? 1, "maxUnscoredShare", output);
  return output;
}

export async function generateUnscored(batch: Batch): Promise<UnscoredOutput> {
  const progress = trackProgress(batch.total, batch.onProgress);
  const finish = async (rollout: GeneratedRollout): Promise<GeneratedRollout> => rollout;
  const rollouts: GeneratedRollout[] = [];
  for await (const members of generateGroups([...batch.groups.values()], { ...batch, finish })) {
    progress.add(members.map((member) => (hasFailed(member) ? { error: member.error } : {})));
    rollouts.push(...members);
  }
  const ordered = inInputOrder(batch, rollouts);
  return { rollouts: ordered.filter((each) => !hasFailed(each)), failures: ordered.filter(hasFailed) };
}

async function assemble(batch: Batch, finished: Map<ExampleId, ScoredGroup>): Promise<GenerateOutput> {
  const groups = [...batch.groups.keys()].flatMap((id) => finished.get(id) ?? []);
  const byGroup = groups.flatMap((group) => group.results);
  const results = inInputOrder(batch, byGroup);
  const positions = new Map(results.map((row, position) => [row, position]));
  const { summary, errors } = await summarise(byGroup);
  return {
    rewards: results.map((row) => row.reward),
    advantages: results.map((row) => row.advantage),
    results,
    groups: groups.flatMap(({ group, results: rows }) => {
      const place = (index: number): number => positions.get(rows[index] as EvalRow) as number;
      return group ? { ...group, indices: group.indices.map(place) } : [];
    }),
    summary,
    errors,
  };
}

function inInputOrder<Row extends GeneratedRollout>({ groups }: Batch, rows: readonly Row[]): Row[] {
  const position = (row: Row): number => groups.get(row.exampleId)?.positions[row.rolloutIndex] as number;
  return rows.toSorted((a, b) => position(a) - position(b));
}
