import { type Command, Option } from "commander";
import { DIFFICULTIES } from "../../runs/difficulty.js";
import type { ExportOptions } from "../../runs/export/export-results.js";
import { anyNumber, nonNegativeNumber } from "../flags.js";
import { say } from "../terminal.js";
import { commaList } from "./eval-flags.js";

const EXAMPLES = `
Examples:
  rollgrade export runs/first --out first.csv --columns model,info.style,passes.refusal.rationale
  rollgrade export runs/first --format verifiers --out outputs/first
  rollgrade export runs/first --format dpo --min-margin 0.2 --out pairs.jsonl
  rollgrade export runs/first --format sft --min-reward 0.8 --out best.jsonl
  rollgrade export runs/first --format prompts --only mixed --by right --out train.jsonl`;

export function registerExport(program: Command): void {
  program
    .command("export")
    .description(
      "Write results as plain JSON Lines, as CSV, in the layout of verifiers, as data for TRL's DPO and SFT trainers, or as a list of prompts.",
    )
    .argument("<results>", "a results file or a run's folder")
    .option("--out <path>", "the file to write, or - for standard output; a folder for verifiers", "-")
    .addOption(
      new Option("--format <name>", "default: by the extension").choices([
        "jsonl",
        "csv",
        "verifiers",
        "dpo",
        "sft",
        "prompts",
      ]),
    )
    .option("--columns <paths>", "further columns, such as model,info.style", commaList)
    .option(
      "--min-margin <reward>",
      "dpo: the least lead of chosen over rejected (default: above 0)",
      nonNegativeNumber,
    )
    .option(
      "--min-reward <reward>",
      "sft and dpo: leave out a group whose best reward is lower (default for sft: not in the upper half of its range)",
      anyNumber,
    )
    .addOption(
      new Option(
        "--reasoning-in <place>",
        "sft and dpo: where the model's template reads reasoning (default: where it came)",
      ).choices(["content", "field"]),
    )
    .addOption(
      new Option(
        "--only <kind>",
        "prompts: those that no rollout solves, that all do, or that some do",
      ).choices(DIFFICULTIES),
    )
    .option("--by <check>", "prompts: go by this check and not by the reward")
    .addHelpText("after", EXAMPLES)
    .action(async (results: string, flags: ExportOptions) => {
      const { exportResults } = await import("../../runs/export/export-results.js");
      const count = await exportResults(results, { ...flags, onNotice: say });
      say(`Exported ${count} rows${flags.out === "-" ? "" : ` to ${flags.out}`}`);
    });
}
