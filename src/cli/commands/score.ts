import { createReadStream, createWriteStream } from "node:fs";
import { mkdir, stat } from "node:fs/promises";
import { devNull } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import type { Command } from "commander";
import type { InputError } from "../../errors.js";
import type { Rubric } from "../../reward/rubric.js";
import type { FileEstimate, ScoredFile, ScoreFileOptions } from "../../runs/score-file/score-file.js";
import type { InputOptions } from "../../runs/score-file/survey.js";
import { batchFlag, inBatch } from "../batch.js";
import { addColumnFlags, type ColumnFlags, checkOutput, columnsOf, outageWaitFlag } from "../flags.js";
import {
  addJudgeFlags,
  type JudgeFlags,
  reuseFlag,
  rubricFromFlags,
  withRubricOptions,
} from "../judge-flags.js";
import {
  checkEnoughScored,
  createProgress,
  formatSummary,
  interruptSignal,
  type ProgressBar,
  print,
  say,
} from "../terminal.js";

interface ScoreFlags extends JudgeFlags, ColumnFlags {
  out?: string;
  report?: string;
  dryRun?: boolean;
  skipInvalid?: boolean;
  outageWait: number;
}

const EXAMPLES = `
Examples:
  rollgrade score rollouts.jsonl --out results.jsonl --report report.html
  rollgrade score rollouts.jsonl --judge-url http://localhost:8000/v1 --judge-model NAME --dry-run`;

const INVALID_ROWS_SHOWN = 5;

export function registerScore(program: Command): void {
  const command = program
    .command("score")
    .description("Score a file of rollouts: one result a line, in input order.")
    .argument("<file>", "JSON Lines, JSON, CSV, TSV or Parquet, or a saved run's folder; - is standard input")
    .option("--out <file>", "write the results here, not to standard output")
    .option("--report <file>", "also write an HTML report")
    .option("--dry-run", "check the file and print the most calls and tokens that it can need")
    .option("--skip-invalid", "leave bad rows out and count them")
    .addOption(reuseFlag())
    .addOption(batchFlag())
    .addOption(outageWaitFlag());
  addColumnFlags(command);
  addJudgeFlags(command);
  command.addHelpText("after", EXAMPLES).action(async (file: string, flags: ScoreFlags) => {
    if (flags.batch !== undefined) return scoreInBatch(file, flags.batch, flags);
    const rubric = await rubricFromFlags(flags);
    if (file === "-" && process.stdin.isTTY) say("Reading rollouts from the keyboard. End with Ctrl-D.");
    await (flags.dryRun ? estimate : score)(file, rubric, flags);
  });
}

async function scoreInBatch(input: string, dir: string, flags: ScoreFlags): Promise<void> {
  const { createRubric } = await import("../../index.js");
  const { scoreFile } = await import("../../runs/score-file/score-file.js");
  const { options, rubric } = await withRubricOptions(flags, {}, async (given) => {
    const options = await inBatch(given, dir);
    return { options, rubric: createRubric(options) };
  });
  if (flags.dryRun) return estimate(input, rubric, flags);
  if (flags.out !== undefined && flags.out !== "-") await checkOutput("--out", flags.out, []);
  const file = await rereadable(input, dir);
  // Nothing is written until every reply is there, so the rounds only gather requests.
  const quiet = {
    ...inputOptions(flags),
    onWarning: undefined,
    onInvalid: flags.skipInvalid ? () => {} : undefined,
    out: devNull,
  };
  const gather = () =>
    scoreFile(file, createRubric({ ...options, onUnscored: "null", maxUnscoredShare: undefined }), quiet);
  await options.judge.run(gather, quiet);
  await options.judge.run(() => score(file, rubric, { ...flags, outageWait: 0 }), quiet);
}

/** Each round reads the input again, so a pipe is first copied into the batch's folder. */
async function rereadable(input: string, dir: string): Promise<string> {
  const found = input === "-" ? undefined : await stat(input).catch(() => null);
  if (found === null || found?.isFile() || found?.isDirectory()) return input;
  await mkdir(dir, { recursive: true });
  const copy = join(dir, "input");
  await pipeline(input === "-" ? process.stdin : createReadStream(input), createWriteStream(copy));
  return copy;
}

function inputOptions(flags: ScoreFlags): InputOptions {
  let shown = 0;
  const onInvalid = (error: InputError): void => {
    if (shown++ < INVALID_ROWS_SHOWN) say(`skipped ${error.message}`);
  };
  return {
    ...columnsOf(flags),
    onInvalid: flags.skipInvalid ? onInvalid : undefined,
    onWarning: (message) => say(`warning: ${message}`),
    signal: interruptSignal(),
  };
}

async function estimate(file: string, rubric: Rubric, flags: ScoreFlags): Promise<void> {
  const { estimateFile } = await import("../../runs/score-file/score-file.js");
  await rubric.ready();
  const found = await estimateFile(file, rubric, inputOptions(flags));
  print(formatEstimate(found));
  saySkipped(found.skipped);
}

function formatEstimate({ rollouts, calls, promptTokens, completionTokens, cost }: FileEstimate): string {
  return [
    `Rollouts: ${rollouts}. If no call fails, scoring them needs at most:`,
    `  judge calls        ${calls}`,
    `  prompt tokens      ${promptTokens} (estimated)`,
    `  completion tokens  ${completionTokens}`,
    ...(cost === undefined ? [] : [`  cost               ${Number(cost.toPrecision(3))}`]),
  ].join("\n");
}

async function score(file: string, rubric: Rubric, flags: ScoreFlags): Promise<void> {
  const { ScoringStoppedError, scoreFile } = await import("../../runs/score-file/score-file.js");
  const { out = "-", report } = flags;
  const afterwards = report === undefined ? undefined : await reportWriter(report, [file, out]);
  let bar: ProgressBar | undefined;
  const scored = await scoreFile(file, rubric, {
    ...inputOptions(flags),
    out,
    afterwards,
    outageWaitMs: flags.outageWait * 1000,
    onProgress({ done, total, unscored }) {
      bar ??= createProgress("rollouts", total);
      bar.update(done, unscored ? `${unscored} unscored` : "");
    },
  })
    .finally(() => bar?.finish())
    .catch((error: unknown) => {
      if (error instanceof ScoringStoppedError) saySummary(error.partial);
      throw error;
    });
  saySummary(scored);
  if (scored.saved) say(`Results: ${scored.saved}`);
  if (report) say(`Report: ${report}`);
  checkEnoughScored(scored, rubric.maxUnscoredShare);
}

/** Makes sure of the report's path now, before any judge call is paid for. */
async function reportWriter(report: string, otherFiles: string[]): Promise<ScoreFileOptions["afterwards"]> {
  await checkOutput("--report", report, otherFiles);
  const { writeReport } = await import("../../inspect/report/write-report.js");
  return (rows) => writeReport(report, rows);
}

function saySummary({ summary, warnings, skipped }: ScoredFile): void {
  say(formatSummary(summary, warnings));
  saySkipped(skipped);
}

function saySkipped(count: number): void {
  if (count > 0) say(`Skipped ${count} invalid ${count === 1 ? "row" : "rows"}.`);
}
