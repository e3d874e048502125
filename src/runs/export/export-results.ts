import { realpath, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { z } from "zod";
import { InputError } from "../../errors.js";
import { writeAtomically } from "../../file-io.js";
import { stepOf } from "../../rollout/rollout.js";
import { callable, validate } from "../../validate.js";
import { DIFFICULTIES, type Difficulty } from "../difficulty.js";
import { toLines } from "../line-log.js";
import type { ResultRow } from "../results.js";
import { readResults } from "../results.js";
import { RESULTS_FILE, readRunMetadata } from "../run-folder.js";
import type { ReasoningPlace } from "./chat.js";
import { csvLines } from "./csv.js";
import { promptLines } from "./prompts.js";
import { chosenColumns, type Rows, surveyRows } from "./survey.js";
import { trainingLines } from "./training.js";
import { writeVerifiers } from "./verifiers.js";

const FORMATS = ["jsonl", "csv", "verifiers", "dpo", "sft", "prompts"] as const;
type Format = (typeof FORMATS)[number];

export interface ExportOptions {
  /** A file, `-` for standard output, or a folder for `verifiers`. */
  out: string;
  /** By default `csv` or `jsonl`, by the file's extension. */
  format?: Format;
  /** Further columns, as paths into a result row: `model`, `info.style`, `passes.refusal.rationale`. */
  columns?: readonly string[];
  /** For `dpo`: the least lead in reward of the chosen rollout over the rejected. By default, any above 0. */
  minMargin?: number;
  /** For `sft` and `dpo`: the least reward of a group's best rollout. By default, `sft` takes the upper half of the reward's range. */
  minReward?: number;
  /** For `sft` and `dpo`: where the model's chat template reads reasoning. By default it stays where it came. */
  reasoningIn?: ReasoningPlace;
  /** For `prompts`: the examples that no rollout solves, that all do, or that some do. */
  only?: Difficulty;
  /** The check that `only` goes by, in place of the reward. */
  by?: string;
  /** Is told what was left out. By default that goes to standard error. */
  onNotice?: (message: string) => void;
}

const optionsSchema = z
  .strictObject({
    out: z.string("needs a path").min(1, "needs a path"),
    format: z.enum(FORMATS).optional(),
    minMargin: z.number().min(0).optional(),
    minReward: z.number().optional(),
    reasoningIn: z.enum(["content", "field"]).optional(),
    only: z.enum(DIFFICULTIES).optional(),
    by: z.string().min(1).optional(),
    columns: z.array(z.string().min(1)).default([]),
    onNotice: callable<(message: string) => void>().optional(),
  })
  .refine(({ by, only }) => by === undefined || only, {
    path: ["by"],
    message: "needs only: hard, easy or mixed",
  });

const OPTIONS_OF_FORMATS = [
  ["minMargin", ["dpo"], "A least margin is for the format dpo."],
  ["minReward", ["sft", "dpo"], "A least reward is for the formats sft and dpo."],
  ["reasoningIn", ["sft", "dpo"], "A place for reasoning is for the formats sft and dpo."],
  ["only", ["prompts"], "Choosing hard, easy or mixed examples is for the format prompts."],
] as const;

/** Writes a run, a results file or rows in memory in another tool's layout. Returns the number of rows written. */
export async function exportResults(
  source: string | readonly ResultRow[],
  options: ExportOptions,
): Promise<number> {
  const given = validate(optionsSchema, options, "options");
  const { out, columns, format = formatOf(out), onNotice = console.error } = given;
  for (const [name, formats, message] of OPTIONS_OF_FORMATS) {
    if (given[name] !== undefined && !formats.some((each) => each === format))
      throw new InputError(message, { field: `options.${name}` });
  }
  if (format === "verifiers" && out === "-")
    throw new InputError("The format verifiers is a folder. Name it with --out.", { field: "options.out" });
  const path = typeof source === "string" ? source : undefined;
  const found = path === undefined ? undefined : await stat(path).catch(() => undefined);
  if (path === "-" || found?.isFIFO())
    throw new InputError("Export reads its rows twice. Give a file, not a pipe.");
  await protectResults(path, format === "verifiers" ? join(out, RESULTS_FILE) : out);

  const read = (): Rows => (typeof source === "string" ? readResults(source) : source);
  const survey = await surveyRows(read(), columns);
  switch (format) {
    case "jsonl":
      return writeLines(out, jsonLines(read(), columns));
    case "csv":
      return writeLines(out, csvLines(read(), survey, columns));
    case "prompts":
      return writeLines(out, promptLines(read, survey, { ...given, onNotice }));
    case "verifiers": {
      const run = path && found?.isDirectory() ? await readRunMetadata(path) : undefined;
      await writeVerifiers(out, { rows: read(), survey, columns, run });
      return survey.rows;
    }
    default:
      return writeLines(out, trainingLines(read, { ...given, format, onNotice }));
  }
}

/** Takes one text for each row, and returns how many there were. */
async function writeLines(out: string, lines: AsyncIterable<string>): Promise<number> {
  let count = 0;
  async function* counted(): AsyncIterable<string> {
    for await (const line of lines) {
      count++;
      yield line;
    }
  }
  await (out === "-" ? pipeline(counted(), process.stdout, { end: false }) : writeAtomically(out, counted()));
  return count;
}

function formatOf(out: string): Format {
  if (/\.csv$/i.test(out)) return "csv";
  if (out === "-" || /\.(jsonl|ndjson)$/i.test(out)) return "jsonl";
  throw new InputError(`The name ${out} does not tell the format. Give one: ${FORMATS.join(", ")}.`, {
    field: "options.format",
  });
}

/** An export leaves the evidence out, so it must never take the place of results. */
async function protectResults(source: string | undefined, target: string): Promise<void> {
  const real = (path: string): Promise<string | undefined> => realpath(path).catch(() => undefined);
  const existing = await real(target);
  if (!existing) return;
  const ofRun = /^(results\.jsonl|metadata\.json)$/.test(basename(existing));
  const inRun = ofRun && (await readRunMetadata(dirname(existing)).catch(() => undefined));
  const sources = source === undefined ? [] : [await real(source), await real(join(source, RESULTS_FILE))];
  if (inRun || sources.includes(existing)) {
    throw new InputError(`Exporting would overwrite ${target}, which holds results. Name another place.`);
  }
}

async function* jsonLines(rows: Rows, columns: readonly string[]): AsyncIterable<string> {
  for await (const row of rows) {
    const { exampleId, prompt, completion, info, finishReason, status, reward, advantage, reason, error } =
      row;
    const plain = {
      exampleId,
      step: stepOf(row),
      prompt,
      completion,
      info,
      finishReason,
      status,
      reward,
      advantage,
      reason,
      error,
    };
    yield toLines([{ ...plain, ...chosenColumns(row, columns) }]);
  }
}
