import { pipeline } from "node:stream/promises";
import type { Command } from "commander";
import type { CheckedRow, GlitchTokensOptions } from "../../glitch/index.js";
import { anyNumber } from "../flags.js";
import { say } from "../terminal.js";

interface Flags extends GlitchTokensOptions {
  out?: string;
  bias?: number;
}

/** The subcommands that put a finished scan to use. */
export function registerGlitchUses(glitch: Command): void {
  const add = (usage: string, description: string, example: string): Command =>
    glitch
      .command(usage)
      .description(description)
      .option("--classes <list>", "of major, minor and unknown (default major,minor)", (text) =>
        text.split(","),
      )
      .option("--out <file>", "write here, not to standard output")
      .addHelpText("after", `\nExample:\n  rollgrade glitch ${example}`);

  add(
    "check <scan> <file>",
    "List the glitch tokens in a dataset, as JSON lines.",
    "check scan prompts.jsonl",
  ).action(checking(({ where, matches }) => matches.map((match) => ({ where, ...match }))));
  add(
    "filter <scan> <file>",
    "Write a dataset's rows that hold no glitch token, as JSON lines.",
    "filter scan prompts.jsonl --out clean.jsonl",
  ).action(checking(({ row, matches }) => (matches.length === 0 ? [row] : [])));
  add("bias <scan>", "Write a logit_bias map against the glitch tokens.", "bias scan --out bias.json")
    .option("--bias <n>", "from -100 (the default) to 100", anyNumber)
    .action(async (scan: string, _flags: unknown, command: Command) => {
      const { classes, bias, out } = flagsOf(command);
      const { glitchLogitBias } = await import("../../glitch/index.js");
      await write(out, [`${JSON.stringify(await glitchLogitBias(scan, { classes, bias }))}\n`]);
    });
}

function checking(linesFor: (checked: CheckedRow) => unknown[]) {
  return async (scan: string, file: string, _flags: unknown, command: Command): Promise<void> => {
    const { classes, out } = flagsOf(command);
    const { checkDataset, loadGlitchFinder } = await import("../../glitch/index.js");
    const finder = await loadGlitchFinder(scan, { classes });
    let [rows, affected] = [0, 0];
    async function* lines(): AsyncIterable<string> {
      for await (const checked of checkDataset(file, finder)) {
        rows++;
        if (checked.matches.length > 0) affected++;
        for (const line of linesFor(checked)) yield `${JSON.stringify(line)}\n`;
      }
    }
    await write(out, lines());
    say(`${affected} of ${rows} rows hold a glitch token.`);
  };
}

// `glitch` has an --out of its own, and takes it first.
const flagsOf = (command: Command): Flags => command.optsWithGlobals();

async function write(
  out: string | undefined,
  lines: Iterable<string> | AsyncIterable<string>,
): Promise<void> {
  if (out === undefined) return pipeline(lines, process.stdout, { end: false });
  const { writeAtomically } = await import("../../file-io.js");
  await writeAtomically(out, lines);
}
