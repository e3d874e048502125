import { InputError } from "../errors.js";
import { validate } from "../validate.js";
import { isJudgePass, type Pipeline } from "./pipeline.js";
import { type Rollout, rolloutSchema } from "./rollout.js";

export function checkRollout(
  rollout: unknown,
  label: string,
  { passes }: Pipeline,
): asserts rollout is Rollout {
  validate(rolloutSchema, rollout, label);
  try {
    for (const pass of passes) if (!isJudgePass(pass)) pass.check?.(rollout as Rollout);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const field = [label, error.field].filter(Boolean).join(".");
    throw new InputError(field ? `${field}: ${error.message}` : error.message, { field });
  }
}
