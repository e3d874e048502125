import { Argument, type Command, Option } from "commander";
import type { RuleSet } from "../../detect/index.js";

export function registerPreset(program: Command): void {
  program
    .command("preset")
    .description("Print a preset as a reward file, to read or to edit.")
    .addArgument(new Argument("<name>", "the preset").choices(["style"]))
    .addOption(new Option("--rules <set>", "rule set").choices(["standard", "classic"]).default("standard"))
    .addHelpText("after", "\nExample:\n  rollgrade preset style > reward.yaml")
    .action(async (_name: string, { rules }: { rules: RuleSet }) => {
      const [{ stringify }, { stylePreset }] = await Promise.all([import("yaml"), import("../../index.js")]);
      const { passes, groupRules } = stylePreset({ rules });
      const reward = { preset: "none", rules, cutOff: "score", checks: [...passes, ...groupRules] };
      process.stdout.write(stringify(reward, { lineWidth: 0, aliasDuplicateObjects: false }));
    });
}
