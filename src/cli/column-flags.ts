import type { Command } from "commander";

/** For the commands that read a file of rollouts. */
export function addColumnFlags(command: Command): Command {
  return command
    .option("--id-column <name>", "the column that names each rollout's group")
    .option("--prompt-column <name>", "the column that holds the prompt")
    .option("--completion-column <name>", "the column that holds the completion")
    .option("--encoding <name>", "for text that is neither UTF-8 nor UTF-16, such as windows-1252");
}
