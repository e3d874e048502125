import type { Command } from "commander";
import { addColumnFlags, type ColumnFlags, columnsOf } from "../flags.js";
import { addJudgeFlags, type JudgeFlags, withRubricOptions } from "../judge-flags.js";
import { interruptSignal, print, withoutKeys } from "../terminal.js";

interface CheckFlags extends JudgeFlags, ColumnFlags {
  json?: boolean;
}

const EXAMPLES = `
It exits with 1, and gives the cure, if the set-up is not fit to train on.

Examples:
  rollgrade check --judge-url http://localhost:8000/v1 --judge-model NAME
  rollgrade check rollouts.jsonl --config reward.yaml`;

export function registerCheck(program: Command): void {
  const command = program
    .command("check")
    .description("Say whether a reward, its judges and its sandbox are fit to train on.")
    .argument("[file]", "rollouts, in any form that score reads: shows how the first are read and scored")
    .option("--json", "print the findings as JSON");
  addColumnFlags(command);
  addJudgeFlags(command).addHelpText("after", EXAMPLES).action(check);
}

async function check(file: string | undefined, flags: CheckFlags): Promise<void> {
  const { checkSetup } = await import("../../inspect/check/check-setup.js");
  const { formatCheck } = await import("../../inspect/check/format.js");
  const input = { file, ...columnsOf(flags), signal: interruptSignal() };
  const result = await withRubricOptions(flags, {}, (rubric) => checkSetup({ ...input, rubric }));
  print(withoutKeys(flags.json ? JSON.stringify(result) : formatCheck(result)));
  if (!result.fit) process.exitCode = 1;
}
