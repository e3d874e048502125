import type { CallEstimate } from "../../judge/types.js";
import type { Rubric } from "../../reward/types.js";
import { validate } from "../../validate.js";
import { batchesOf } from "./batches.js";
import { isFailedGeneration } from "./grouping.js";
import { type InputOptions, inputOptionsSchema } from "./input-options.js";
import { Scratch } from "./scratch.js";
import { surveyFile } from "./survey.js";

export interface FileEstimate extends CallEstimate {
  rollouts: number;
  skipped: number;
  /** Present when the rubric has prices. */
  cost?: number;
}

/** Checks a file and gives the most that scoring it can need if no call fails. Makes no call. */
export async function estimateFile(
  path: string,
  rubric: Rubric,
  options: InputOptions = {},
): Promise<FileEstimate> {
  validate(inputOptionsSchema, options, "");
  const scratch = new Scratch();
  try {
    const survey = await surveyFile(path, rubric, scratch, options);
    const { rollouts, skipped } = survey;
    const total: FileEstimate = { rollouts, skipped, calls: 0, promptTokens: 0, completionTokens: 0 };
    for await (const { members } of batchesOf(survey, scratch)) {
      const part = rubric.estimate(
        members.map(({ rollout }) => rollout).filter((each) => !isFailedGeneration(each)),
      );
      total.calls += part.calls;
      total.promptTokens += part.promptTokens;
      total.completionTokens += part.completionTokens;
      if (part.cost !== undefined) total.cost = (total.cost ?? 0) + part.cost;
    }
    return total;
  } finally {
    scratch.remove();
  }
}
