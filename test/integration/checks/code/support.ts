import { createRubric } from "rollgrade";
import { describeNeeding, findProgram } from "../../../support/programs.js";

export const describeSandboxed = (name: string, suite: () => void) =>
  describeNeeding("bubblewrap", findProgram("bwrap"), name, suite);

/** Gives a function from an answer and the rest of its row to the check's result. */
export function grader(options = {}) {
  let rubric: ReturnType<typeof createRubric>;
  return async (completion: string, row: object, scoring = {}) => {
    rubric ??= createRubric({ preset: "none", checks: [{ name: "works", type: "code", ...options }] });
    const rollout = { exampleId: 1, prompt: "Write it.", completion, ...row };
    return (await rubric.scoreMembers([rollout], scoring))[0].passes.works;
  };
}
