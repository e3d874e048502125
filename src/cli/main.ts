#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { InputError, messageOf, RollgradeError } from "../errors.js";
import { registerAudit } from "./commands/audit.js";
import { registerCalibrate } from "./commands/calibrate.js";
import { registerEval } from "./commands/eval.js";
import { registerExport } from "./commands/export.js";
import { registerGlitch } from "./commands/glitch.js";
import { registerReport } from "./commands/report.js";
import { registerScore } from "./commands/score.js";
import { registerServe } from "./commands/serve.js";
import { registerWorker } from "./commands/worker.js";
import { say } from "./terminal.js";

const program = new Command("rollgrade")
  .description("Turn batches of LLM rollouts into RL rewards.")
  .exitOverride()
  .showHelpAfterError("Add --help to see the flags and an example.")
  .addHelpText(
    "after",
    "\nExample:\n  rollgrade score rollouts.jsonl --out results.jsonl --report report.html",
  );

registerScore(program);
registerEval(program);
registerExport(program);
registerReport(program);
registerCalibrate(program);
registerAudit(program);
registerServe(program);
registerWorker(program);
registerGlitch(program);

// A reader that has seen enough, such as `head`, is no failure.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
  process.exit(0);
});

program.parseAsync().catch((error: unknown) => {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
    return;
  }
  const expected = error instanceof RollgradeError || !(error instanceof Error) || "syscall" in error;
  say(`error: ${expected ? messageOf(error) : error.stack}`);
  process.exitCode = error instanceof InputError ? 2 : 1;
});
