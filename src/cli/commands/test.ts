import type { Command } from "commander";
import { addJudgeFlags, type JudgeFlags, rubricFromFlags } from "../judge-flags.js";
import { createProgress, interruptSignal, type ProgressBar, print } from "../terminal.js";

interface TestFlags extends JudgeFlags {
  json?: boolean;
  promptColumn?: string;
  encoding?: string;
}

const EXAMPLES = `
A case is a pair, or a rollout with bounds for its reward. Either may have other columns:
  {"prompt": "7 + 5?", "reference": "12", "chosen": "12", "rejected": "11, 12 or 13"}
  {"prompt": "7 + 5?", "reference": "12", "completion": "Because.", "wants": {"max": 0.1}}

Example:
  rollgrade test cases.jsonl --config reward.yaml`;

export function registerTest(program: Command): void {
  const command = program
    .command("test")
    .description("Hold a reward to cases, and exit with 1 if one fails.")
    .argument("<cases>", "a file of cases, such as a preference dataset or what audit --cases wrote")
    .option("--json", "print every failure, with its results, as JSON")
    .option("--prompt-column <name>", "the column that holds the prompt")
    .option("--encoding <name>", "for text that is neither UTF-8 nor UTF-16, such as windows-1252");
  addJudgeFlags(command).addHelpText("after", EXAMPLES).action(testFile);
}

async function testFile(file: string, flags: TestFlags): Promise<void> {
  const { RewardTestError, testReward } = await import("../../testing/test-reward.js");
  const { json, promptColumn, encoding } = flags;
  let bar: ProgressBar | undefined;
  const tested = testReward(file, {
    ...{ rubric: await rubricFromFlags(flags), promptColumn, encoding },
    signal: interruptSignal(),
    onProgress({ done, total }) {
      bar ??= createProgress("cases", total);
      bar.update(done);
    },
  }).finally(() => bar?.finish());
  try {
    const result = await tested;
    print(json ? JSON.stringify(result) : `${result.cases} of ${result.cases} cases passed.`);
  } catch (error) {
    if (!(error instanceof RewardTestError)) throw error;
    print(json ? JSON.stringify(error.result) : error.message);
    process.exitCode = 1;
  }
}
