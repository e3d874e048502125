import { realpath } from "node:fs/promises";
import { z } from "zod";
import { resultsFileOf } from "../../data/rows.js";
import type { Warning } from "../../errors.js";
import { InputError, messageOf, RollgradeError } from "../../errors.js";
import type { CallEstimate } from "../../judge/types.js";
import { Ledger, limitsOf, scoredNothing } from "../../reward/ledger.js";
import { type OutageOptions, outageOptionsShape, outlastingOutages } from "../../reward/outage.js";
import type { Summary } from "../../reward/results.js";
import type { Progress, Rubric } from "../../reward/rubric.js";
import { scoreStream } from "../../reward/stream.js";
import { callable, validate } from "../../validate.js";
import { type ResultRow, readResults, toResultRows } from "../results.js";
import type { ResultSink } from "./result-sink.js";
import { OrderedWriter, openResultSink, WriteError } from "./result-sink.js";
import { keepWholeGroups } from "./salvage.js";
import { TempFiles } from "./spill-buffer.js";
import type { Survey } from "./survey.js";
import { type InputOptions, inputOptionsSchema, surveyFile } from "./survey.js";
import { groupsOf } from "./whole-groups.js";

export interface ScoreFileOptions extends InputOptions, Pick<OutageOptions, "outageWaitMs"> {
  /** The file to write JSON Lines to, or `-` for standard output. */
  out: string;
  onProgress?: (progress: Progress) => void;
  /** Reads the results once they are all written, as for a report. */
  afterwards?: (rows: AsyncIterable<ResultRow>) => Promise<void>;
}

const optionsSchema = inputOptionsSchema.extend({
  ...outageOptionsShape,
  out: z
    .string()
    .refine(
      (path) => !/\.(?:csv|tsv|parquet|gz)$/i.test(path),
      "results are plain JSON Lines; name the file .jsonl",
    ),
  onProgress: callable().optional(),
  afterwards: callable().optional(),
});

export interface ScoredFile {
  summary: Summary;
  warnings: Warning[];
  /** Bad rows that `onInvalid` let pass. */
  skipped: number;
  /** The file that holds the results: `out`, or one beside it if `out` had to be spared. */
  saved?: string;
  /** The reason of the first unscored rollout. */
  firstFailure?: string;
}

/** Scoring stopped part of the way. `cause` says why, and `partial` what was kept. */
export class ScoringStoppedError extends RollgradeError {
  override name = "ScoringStoppedError";
  readonly partial: ScoredFile;

  constructor(cause: unknown, total: number, partial: ScoredFile) {
    const place = partial.saved ? `are in ${partial.saved}` : "were written";
    const kept = `Results for ${partial.summary.rollouts} of ${total} rollouts (${partial.summary.scored} scored) ${place}.`;
    super(`${messageOf(cause)}\n${kept}`, { cause });
    this.partial = partial;
  }
}

/** Scores a file of any size, and writes one result a line in input order. Every row is checked first. */
export async function scoreFile(
  path: string,
  rubric: Rubric,
  options: ScoreFileOptions,
): Promise<ScoredFile> {
  validate(optionsSchema, options, "");
  const tempFiles = new TempFiles();
  const sink = await openResultSink(options.out, options.afterwards && tempFiles);
  try {
    const survey = await surveyFile(path, rubric, tempFiles, options);
    if (survey.skipped > 0 && (await isSameFile(resultsFileOf(path), options.out))) {
      throw new InputError(
        `Writing over ${options.out} would lose its skipped rows. Name another output file.`,
      );
    }
    let { ledger, stop } = await scoreRows(survey, rubric, sink, tempFiles, options);
    if (stop && ledger.summary().rollouts === 0) throw stop.cause;
    const ending = stop ? "stopped" : scoredNothing(ledger.summary()) ? "nothing-scored" : "done";
    const { saved, readable } = await sink.finish(ending).catch((cause: unknown) => {
      throw stop?.cause instanceof WriteError ? stop.cause : new WriteError(sink.name, cause);
    });
    if (stop?.cause instanceof WriteError) {
      // Only a file can be read back, to say what is really in it.
      if (!saved) throw stop.cause;
      ledger = await keepWholeGroups(saved, survey, rubric);
      if (ledger.summary().rollouts === 0) throw stop.cause;
    }
    const [summary, warnings, { firstFailure }] = [ledger.summary(), ledger.warnings(), ledger];
    const scored = { summary, warnings, firstFailure, skipped: survey.skipped, saved };
    if (stop) throw new ScoringStoppedError(stop.cause, survey.rollouts, scored);
    if (readable) await options.afterwards?.(readResults(readable));
    return scored;
  } finally {
    await sink.discard();
    tempFiles.remove();
  }
}

// Rollouts in flight for each judge slot. Some need no call, and some wait on a retry.
const ROLLOUTS_PER_SLOT = 4;

/** Scores a surveyed input into `sink`. Whatever stops it, all that was finished is written. */
async function scoreRows(
  survey: Survey,
  rubric: Rubric,
  sink: ResultSink,
  tempFiles: TempFiles,
  options: ScoreFileOptions,
): Promise<{ ledger: Ledger; stop?: { cause: unknown } }> {
  const { signal, onProgress } = options;
  const ledger = new Ledger({ ...limitsOf(rubric), total: survey.rollouts, onProgress });
  const writer = new OrderedWriter(survey.rollouts, sink, tempFiles);
  const finished = (line: string): string => {
    const row = JSON.parse(line) as ResultRow;
    return JSON.stringify({ ...row, advantage: ledger.finalAdvantage(row) });
  };
  const stream = scoreStream(outlastingOutages(rubric, options), groupsOf(survey, tempFiles), {
    signal,
    window: ROLLOUTS_PER_SLOT * rubric.concurrency,
    onScore: ledger.advance,
    shouldStop: () => ledger.stop !== undefined,
  });
  let stop: { cause: unknown } | undefined;
  try {
    for await (const group of stream) {
      ledger.add(group);
      for (const [at, row] of toResultRows(group).entries()) writer.add(group.indices?.[at] as number, row);
      if (!ledger.needsWholeBatch) await writer.flush();
    }
    ledger.checkLimits();
  } catch (cause) {
    stop = { cause };
  }
  try {
    await writer.flush(true, ledger.needsWholeBatch ? finished : undefined);
  } catch (cause) {
    stop = { cause };
  } finally {
    writer.close();
  }
  return { ledger, stop };
}

async function isSameFile(...paths: [string, string]): Promise<boolean> {
  const [one, other] = await Promise.all(paths.map((path) => realpath(path).catch(() => undefined)));
  return one !== undefined && one === other;
}

export interface FileEstimate extends CallEstimate {
  rollouts: number;
  skipped: number;
  /** Present when the rubric has prices. */
  cost?: number;
}

/** Checks a file and gives the most that scoring it can need if no call fails. Makes no call. */
export async function estimateFile(
  path: string,
  rubric: Rubric,
  options: InputOptions = {},
): Promise<FileEstimate> {
  validate(inputOptionsSchema, options, "");
  const tempFiles = new TempFiles();
  try {
    const survey = await surveyFile(path, rubric, tempFiles, options);
    const { rollouts, skipped } = survey;
    const total: FileEstimate = { rollouts, skipped, calls: 0, promptTokens: 0, completionTokens: 0 };
    for await (const group of groupsOf(survey, tempFiles)) {
      const part = rubric.estimate(group.rollouts);
      total.calls += part.calls;
      total.promptTokens += part.promptTokens;
      total.completionTokens += part.completionTokens;
      if (part.cost !== undefined) total.cost = (total.cost ?? 0) + part.cost;
    }
    return total;
  } finally {
    tempFiles.remove();
  }
}
