import { parse, resolve, sep } from "node:path";
import type { Command } from "commander";
import { InputError } from "../../errors.js";
import type { ResultRow } from "../../runs/results.js";
import { checkOutput, positiveInteger, repeatable } from "../flags.js";
import { say } from "../terminal.js";

interface ReportFlags {
  out: string;
  title?: string;
  audit?: string;
  maxRollouts?: number;
  check?: string;
  by?: string[];
}

const EXAMPLES = `
Examples:
  rollgrade report results.jsonl --out report.html
  rollgrade report before.jsonl after.jsonl --out comparison.html`;

export function registerReport(program: Command): void {
  program
    .command("report")
    .description("Write one self-contained HTML page about a run, or a comparison of two.")
    .argument("<results>", "a file that score wrote, or a run's folder; - is standard input")
    .argument("[other]", "a second run, to compare with the first")
    .option("--out <file>", "where to write the page", "report.html")
    .option("--title <text>", "the page's heading")
    .option("--audit <file>", "add a page for the audit that `audit --out` saved")
    .option(
      "--max-rollouts <n>",
      "past this many, show a sample of the groups (default: 10000)",
      positiveInteger,
    )
    .option("--check <name>", "the check that should rise with the reward (default: each of weight 0)")
    .option(
      "--by <column>",
      "add a table by this column; may be repeated (task and the like need no flag)",
      repeatable,
    )
    .addHelpText("after", EXAMPLES)
    .action(report);
}

async function report(results: string, other: string | undefined, flags: ReportFlags): Promise<void> {
  const { readAudit } = await import("../../inspect/audit/stored.js");
  const { writeReport } = await import("../../inspect/report/write-report.js");

  await checkOutput("--out", flags.out, [results, other, flags.audit]);
  const [name, otherName] = runNames(other === undefined ? [results] : [results, other]);
  await writeReport(flags.out, rowsOf(results), {
    title: flags.title,
    name,
    compare: other === undefined ? undefined : { rows: rowsOf(other), name: otherName },
    audit: flags.audit === undefined ? undefined : await readAudit(flags.audit),
    maxRollouts: flags.maxRollouts,
    check: flags.check,
    by: flags.by,
  });
  say(`Report: ${flags.out}`);
}

async function* rowsOf(path: string): AsyncIterable<ResultRow> {
  const { readResults } = await import("../../runs/results.js");
  let empty = true;
  for await (const row of readResults(path, { withoutTexts: true })) {
    empty = false;
    yield row;
  }
  if (empty) throw new InputError(`${path} holds no results. Give a file that score or eval wrote.`);
}

/** Short names that tell runs apart, without giving away the folders above them. */
function runNames(paths: string[]): string[] {
  const parts = paths.map((path) => {
    if (path === "-") return ["standard input"];
    const { dir, base } = parse(resolve(path));
    return [...dir.split(sep), base.replace(/\.(jsonl|ndjson|json)(\.gz)?$/i, "")];
  });
  for (let depth = 1; parts.some((each) => depth <= each.length); depth++) {
    const names = parts.map((each) => each.slice(-depth).join("/"));
    if (new Set(names).size === names.length) return names;
  }
  return parts.map((each, index) => `${each.at(-1)} (${index + 1})`);
}
