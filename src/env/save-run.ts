import { realpath } from "node:fs/promises";
import { join } from "node:path";
import pLimit from "p-limit";
import { z } from "zod";
import { fingerprint } from "../digest.js";
import { InputError } from "../errors.js";
import { describeGroup } from "../reward/group-summary.js";
import { Ledger } from "../reward/ledger.js";
import { type OutageOptions, outageOptionsShape, outlastingOutages } from "../reward/outage.js";
import type { RolloutResult } from "../reward/results.js";
import { type Rubric, rubricSchema } from "../reward/rubric.js";
import { type FinishedGroup, type Source, scoreStream } from "../reward/stream.js";
import type { ExampleId } from "../rollout/rollout.js";
import { toResultRows } from "../runs/results.js";
import { type ResumedRun, type RunPlan, resumeRun } from "../runs/resume.js";
import { indexRows, type RowEntry, readGroup } from "../runs/row-index.js";
import { RESULTS_FILE, type RunMetadata, readRunMetadata } from "../runs/run-folder.js";
import { validate } from "../validate.js";
import {
  checkGroup,
  type GenerationJob,
  generateAndScore,
  notePolicyWarnings,
  progressOf,
} from "./generate.js";
import { type InputGroup, LOOKAHEAD, savedScore } from "./generate-groups.js";
import { type EvalProgress, folderSchema, progressSchema, type RunOptions } from "./generate-options.js";
import type { ExampleSets } from "./load-examples.js";
import type { EvalRow, GeneratedRollout, RunOutput } from "./types.js";

export interface RunJob extends RunPlan {
  out: string;
  rubric: Rubric;
  metadata: { kind: "eval" | "rescore"; options: Record<string, unknown>; [field: string]: unknown };
  onProgress?: (progress: EvalProgress) => void;
  /** Scores the run's remaining groups. */
  work(run: ResumedRun): AsyncIterable<FinishedGroup>;
}

/** Generates and scores the job into a run folder, or goes on with the run that is there. */
export function runEvaluation(
  job: GenerationJob,
  sets: ExampleSets,
  { out, rollouts = 1, shuffleSeed, retry = false, outageWaitMs, onWarning }: RunOptions,
): Promise<RunOutput> {
  const { rubric, policy, groups, onProgress } = job;
  const options = { ...sets.settings, examples: groups.size, rollouts, shuffleSeed, ...policy.settings };
  const promptHash = fingerprint([...groups.values()].map(({ example }) => example.prompt));
  return saveRun({
    ...{ out, rubric, retry, onProgress },
    metadata: { kind: "eval", ...sets.origin, promptHash, options },
    exampleIds: [...groups.keys()],
    groupSize: rollouts,
    work: (run) =>
      generateAndScore(
        job,
        run.remaining.map((id) => groups.get(id) as InputGroup),
        {
          outageWaitMs,
          onWarning,
          hasWorked: run.hasRollouts,
          salvage: (id) => run.salvage(id) as Promise<Map<number, GeneratedRollout>>,
          onGenerated: run.keep,
        },
      ),
  });
}

/** Does what is missing of a run, writing each group as it finishes. */
async function saveRun(job: RunJob): Promise<RunOutput> {
  const { out, rubric, metadata, onProgress } = job;
  const { displays, maxUnscoredShare } = rubric;
  const total = job.exampleIds.length * job.groupSize;
  const ledger = new Ledger({ displays, maxUnscoredShare, total });
  const options = { ...metadata.options, rubric: describeRubric(rubric) };
  const run = await resumeRun(out, { ...metadata, options }, job);
  if (run.warning) ledger.warn(run.warning);
  const report = (): void => {
    onProgress?.(progressOf(ledger, total));
    ledger.checkLimits();
  };
  let resumed = 0;
  try {
    for await (const results of run.finished()) {
      ledger.add({ results, group: describeGroup(results, [], displays) });
      notePolicyWarnings(results, ledger);
      resumed += results.length;
    }
    report();
    for await (const group of job.work(run)) {
      checkGroup(group, rubric);
      run.finishGroup((group.results[0] as RolloutResult).exampleId, toResultRows(group));
      ledger.add(group);
      notePolicyWarnings(group.rollouts, ledger);
      report();
    }
  } catch (error) {
    // Whatever stopped the run is the news, and the pending file still holds what closing would have merged.
    await run.close({ complete: false }).catch(() => {});
    throw error;
  }
  await run.close({ complete: true });
  const [{ errors, firstFailure }, warnings] = [ledger, ledger.warnings()];
  const faults = { ...(firstFailure && { firstFailure }), ...(warnings.length > 0 && { warnings }) };
  return { summary: ledger.summary(), errors, ...faults, resumed };
}

/** A model judge's id is JSON. Unpacked, a refusal to resume can name the one setting that changed. */
function describeRubric(rubric: Rubric): Record<string, unknown> {
  const description = rubric.describe();
  try {
    return { ...description, judge: JSON.parse(description.judge as string) };
  } catch {
    return description;
  }
}

export interface RescoreOptions
  extends Pick<RunOptions, "out" | "retry" | "signal" | "onProgress">,
    OutageOptions {
  rubric: Rubric;
}

const optionsSchema = z.strictObject({
  ...outageOptionsShape,
  rubric: rubricSchema,
  out: folderSchema,
  retry: z.boolean().default(false),
  signal: z.instanceof(AbortSignal).optional(),
  onProgress: progressSchema.optional(),
});

/** Scores a saved run's finished groups under another rubric, into a new run. Nothing is generated. */
export async function rescoreRun(source: string, options: RescoreOptions): Promise<RunOutput> {
  const { out, retry, signal, onProgress } = validate(optionsSchema, options, "options");
  const rubric: Rubric = options.rubric;
  const saved: Partial<RunMetadata> = (await readRunMetadata(source)) ?? {};
  const {
    kind,
    formatVersion,
    createdAt,
    describesSteps,
    describesWholeEndpoints,
    options: earlier,
    ...origin
  } = saved;
  const groupSize = earlier?.rollouts;
  if ((kind !== "eval" && kind !== "rescore") || typeof groupSize !== "number") {
    throw new InputError(
      `${source} is not the folder of an eval run. For other rollouts, use rollgrade score.`,
    );
  }
  if ((await realpath(out).catch(() => out)) === (await realpath(source))) {
    throw new InputError("A run cannot be scored again into its own folder. Name a new one.");
  }

  const path = join(source, RESULTS_FILE);
  const index = await indexRows(path);
  const read = (id: ExampleId) =>
    readGroup(path, index.get(id) as Map<number, RowEntry>) as Promise<EvalRow[]>;
  const exampleIds = [...index].flatMap(([id, rows]) => (rows.size === groupSize ? [id] : []));
  if (exampleIds.length === 0) throw new InputError(`${source} has no finished group yet. Resume it first.`);
  const digests: string[] = [];
  for (const id of exampleIds) {
    const rows = await read(id);
    for (const row of rows) rubric.check(row, `${path}, example ${JSON.stringify(id)}`);
    digests.push(fingerprint(rows.map(({ prompt, completion, info }) => [prompt, completion, info])));
  }

  // One group is read at a time, or the window's worth of open files could pass the system's limit.
  const inTurn = pLimit(1);
  const sourceOf = (run: ResumedRun, id: ExampleId): Source<EvalRow> => ({
    weight: groupSize,
    async load() {
      const [rollouts, salvaged] = [await inTurn(read, id), await run.salvage(id)];
      return {
        rollouts,
        earlier: rollouts.map(({ rolloutIndex }) => savedScore(salvaged.get(rolloutIndex))),
      };
    },
  });
  return saveRun({
    out,
    rubric,
    metadata: {
      kind: "rescore",
      ...origin,
      rescoredFrom: source,
      options: { ...earlier, examples: exampleIds.length, completions: fingerprint(digests) },
    },
    exampleIds,
    groupSize,
    retry,
    onProgress,
    work: (run) =>
      scoreStream(
        outlastingOutages(rubric, options),
        run.remaining.map((id) => sourceOf(run, id)),
        { window: LOOKAHEAD, signal },
      ),
  });
}
