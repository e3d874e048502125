import { realpath } from "node:fs/promises";
import { z } from "zod";
import { InputError, messageOf, RollgradeError } from "../../errors.js";
import type { Summary } from "../../reward/results.js";
import { scoredNothing } from "../../reward/scored-nothing.js";
import type { Progress, Rubric } from "../../reward/types.js";
import { validate } from "../../validate.js";
import type { ResultRow } from "../result-row.js";
import { readResults } from "../results.js";
import { resultsFileOf } from "../rows.js";
import { callback, type InputOptions, inputOptionsSchema } from "./input-options.js";
import { openResultSink } from "./result-sink.js";
import { scoreRows } from "./score-rows.js";
import { Scratch } from "./scratch.js";
import { surveyFile } from "./survey.js";

export interface ScoreFileOptions extends InputOptions {
  /** The file to write JSON Lines to, or `-` for standard output. */
  out: string;
  onProgress?: (progress: Progress) => void;
  /** Reads the results once they are all written, as for a report. */
  afterwards?: (rows: AsyncIterable<ResultRow>) => Promise<void>;
}

const optionsSchema = inputOptionsSchema.extend({
  out: z
    .string()
    .refine(
      (path) => !/\.(?:csv|tsv|parquet|gz)$/i.test(path),
      "results are plain JSON Lines; name the file .jsonl",
    ),
  onProgress: callback,
  afterwards: callback,
});

export interface ScoredFile {
  summary: Summary;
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
  const scratch = new Scratch();
  const sink = await openResultSink(options.out, options.afterwards && scratch);
  try {
    const survey = await surveyFile(path, rubric, scratch, options);
    if (survey.skipped > 0 && (await isSameFile(resultsFileOf(path), options.out))) {
      throw new InputError(
        `Writing over ${options.out} would lose its skipped rows. Name another output file.`,
      );
    }
    const { stop, ...outcome } = await scoreRows(survey, rubric, sink, scratch, options);
    if (stop && outcome.summary.rollouts === 0) throw stop.cause;
    const ending = stop ? "stopped" : scoredNothing(outcome.summary) ? "nothing-scored" : "done";
    const { saved, readable } = await sink.finish(ending);
    const scored = { ...outcome, skipped: survey.skipped, saved };
    if (stop) throw new ScoringStoppedError(stop.cause, survey.rollouts, scored);
    if (readable) await options.afterwards?.(readResults(readable));
    return scored;
  } finally {
    await sink.discard();
    scratch.remove();
  }
}

async function isSameFile(...paths: [string, string]): Promise<boolean> {
  const [one, other] = await Promise.all(paths.map((path) => realpath(path).catch(() => undefined)));
  return one !== undefined && one === other;
}
