import { Command } from "commander";
import { registerAudit } from "./commands/audit.js";
import { registerCalibrate } from "./commands/calibrate.js";
import { registerCheck } from "./commands/check.js";
import { registerEval } from "./commands/eval.js";
import { registerExport } from "./commands/export.js";
import { registerGlitch } from "./commands/glitch.js";
import { registerLabel } from "./commands/label.js";
import { registerPreset } from "./commands/preset.js";
import { registerReport } from "./commands/report.js";
import { registerScore } from "./commands/score.js";
import { registerServe } from "./commands/serve.js";
import { registerTest } from "./commands/test.js";
import { registerWatch } from "./commands/watch.js";
import { registerWorker } from "./commands/worker.js";
import { withoutKeys } from "./terminal.js";

export function createProgram(): Command {
  const program = new Command("rollgrade")
    .description("Turn batches of LLM rollouts into RL rewards.")
    .exitOverride()
    .configureOutput({
      // The value of an unknown flag, as in --api-key=…, is likely to be a key.
      outputError: (text, write) => write(withoutKeys(text.replace(/(unknown option '[^=']*=).*'/, "$1…'"))),
    })
    .showHelpAfterError("Add --help to see the flags and an example.")
    .addHelpText(
      "after",
      "\nExample:\n  rollgrade score rollouts.jsonl --out results.jsonl --report report.html",
    );

  registerCheck(program);
  registerPreset(program);
  registerScore(program);
  registerEval(program);
  registerExport(program);
  registerReport(program);
  registerWatch(program);
  registerLabel(program);
  registerCalibrate(program);
  registerAudit(program);
  registerTest(program);
  registerServe(program);
  registerWorker(program);
  registerGlitch(program);
  return program;
}
