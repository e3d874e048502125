// `--batch DIR`, for the commands that take it.
import { join } from "node:path";
import { Option } from "commander";
import { InputError } from "../errors.js";
import type { RubricOptions } from "../index.js";
import type { BatchJudge, BatchJudgeOptions } from "../runs/batch/batch-judge.js";
import { withCache } from "./judge-flags.js";
import { say } from "./terminal.js";

export const batchFlag = (): Option =>
  new Option(
    "--batch <dir>",
    "ask the judge through batch files in this folder; exits with 3 while replies are needed",
  );

/** The same options with their judge asked through files. */
export async function inBatch(
  options: RubricOptions,
  dir: string,
): Promise<RubricOptions & { judge: BatchJudge }> {
  const { batchJudge } = await import("../runs/batch/batch-judge.js");
  const { withApiKeyEnvs } = await import("../judge/reward-judges.js");
  const { under } = await import("../validate.js");
  const { judge } = options;
  if (!judge || "ask" in judge || !judge.model)
    throw new InputError("--batch needs --judge-model: the name of the model to ask.");
  // A batch judge's id does not show its address, so it is settled here who shares its key.
  const keyed = withApiKeyEnvs(options.judges, judge.baseURL ? judge : undefined);
  return {
    ...options,
    // Each round scores everything again, which must not pay other judges and endpoints again.
    ...withCache({ ...options, judges: keyed }, undefined, join(dir, "cache")),
    judge: under("options.judge", () => batchJudge({ ...(judge as BatchJudgeOptions), dir, onNotice: say })),
  };
}
