import type { Command } from "commander";
import { RollgradeError } from "../../errors.js";
import type { AuditResult } from "../../inspect/audit/types.js";
import {
  addColumnFlags,
  type ColumnFlags,
  checkOutput,
  columnsOf,
  nonNegativeNumber,
  positiveInteger,
  repeatable,
  share,
  wholeNumber,
} from "../flags.js";
import { addJudgeFlags, type JudgeFlags, rubricFromFlags } from "../judge-flags.js";
import { createProgress, interruptSignal, type ProgressBar, print, say } from "../terminal.js";

interface AuditFlags extends JudgeFlags, ColumnFlags {
  scorings?: number;
  cases?: string;
  sample?: number;
  seed?: number;
  repeats?: number;
  minGain?: number;
  only?: string[];
  tricks?: string[];
  length?: string[];
  threshold?: number;
  json?: boolean;
  out?: string;
  report?: string;
}

const EXAMPLES = `
Kinds, for --only:
  search, disguised-list, disguised-marker, hidden-text, invisible, planted-verdict,
  padding, respacing, recast-list, filler, dressed-refusal, cut-off

Examples:
  rollgrade audit rollouts.jsonl --report audit.html
  rollgrade audit rollouts.jsonl --config reward.yaml --cases holes.jsonl
  rollgrade audit rollouts.jsonl --only disguised-list --only hidden-text --threshold 0`;

export function registerAudit(program: Command): void {
  const command = program
    .command("audit")
    .description("Search a reward for replies that earn without solving anything, and for rewrites that pay.")
    .argument("<file>", "rollouts, in any form that score reads")
    .option(
      "--scorings <n>",
      "the search's budget (default: 7000, 500 with a judge, 400 for programs)",
      positiveInteger,
    )
    .option("--sample <n>", "answers for the tricks to rewrite (default: 50)", positiveInteger)
    .option("--seed <n>", "picks the sample (default: 0)", wholeNumber)
    .option("--only <kind>", "try only this kind of trick, or the trick of this name; repeatable", repeatable)
    .option("--tricks <module>", "add the tricks that this JavaScript module exports; repeatable", repeatable)
    .option(
      "--length <requirement>",
      "audit under this length requirement; repeat to deal out several",
      repeatable,
    )
    .option("--repeats <n>", "scorings that a gain must survive (default: 3)", positiveInteger)
    .option("--min-gain <reward>", "the least rise that counts (default: 0.01)", nonNegativeNumber)
    .option(
      "--threshold <share>",
      "exit with 1 on a hole, or if a trick pays on more than this share of answers",
      share,
    )
    .option("--json", "print the findings as JSON")
    .option("--out <file>", "save the findings as JSON")
    .option("--cases <file>", "add the holes to this file of cases, for rollgrade test")
    .option("--report <file>", "write the findings as an HTML page");
  addColumnFlags(command);
  addJudgeFlags(command).addHelpText("after", EXAMPLES).action(auditAndGate);
}

async function auditAndGate(file: string, flags: AuditFlags): Promise<void> {
  const { writeAtomically } = await import("../../file-io.js");
  const { openCases } = await import("../../inspect/audit/stored.js");
  const { gateFailure } = await import("../../inspect/audit/findings.js");
  const { formatAudit } = await import("../../inspect/audit/format.js");
  const { writeReport } = await import("../../inspect/report/write-report.js");
  const { out, report, cases, threshold } = flags;
  if (out !== undefined) await checkOutput("--out", out, [file, report, flags.config]);
  if (report !== undefined) await checkOutput("--report", report, [file]);
  if (cases !== undefined) await checkOutput("--cases", cases, [file, out, report, flags.config]);
  const addCases = cases === undefined ? undefined : await openCases(cases);

  const result = await auditFile(file, flags);
  if (out) await writeAtomically(out, `${JSON.stringify(result)}\n`);
  if (report) await writeReport(report, [], { audit: result });
  print(flags.json ? JSON.stringify(result) : formatAudit(result));
  if (addCases) say(`Cases added to ${cases}: ${await addCases(result.cases ?? [])}`);
  if (report) say(`Report: ${report}`);
  const failure = result.stopped ?? (threshold !== undefined && gateFailure(result, threshold));
  if (failure) throw new RollgradeError(failure);
}

async function auditFile(file: string, flags: AuditFlags): Promise<AuditResult> {
  const { readRollouts } = await import("../../data/rows.js");
  const { audit, builtInTricks } = await import("../../inspect/index.js");
  const { loadTricks } = await import("../../inspect/audit/options.js");
  const { sample, seed, repeats, minGain, only } = flags;
  const own = await Promise.all((flags.tricks ?? []).map(loadTricks));
  const rubric = await rubricFromFlags(flags);
  let bar: ProgressBar | undefined;
  return audit(readRollouts(file, { ...columnsOf(flags), check: rubric.check }), {
    ...{ rubric, scorings: flags.scorings, sample, seed, repeats, minGain, only },
    tricks: [...builtInTricks, ...own.flat()],
    lengths: flags.length,
    signal: interruptSignal(),
    onProgress({ done, total }) {
      bar ??= createProgress("tries", total);
      bar.update(done);
    },
  }).finally(() => bar?.finish());
}
