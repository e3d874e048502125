import { z } from "zod";
import { codeCheck } from "../../../../src/checks/graders/code/code.js";
import { describeNeeding, findProgram } from "../../../support/programs.js";

export const describeSandboxed = (name: string, suite: () => void) =>
  describeNeeding("bubblewrap", findProgram("bwrap"), name, suite);

export function grader(options = {}) {
  let s: unknown;
  return async (completion: string, row) => {
    s ??= codeCheck.setup({ ...z.object(codeCheck.options).parse(options), name: "works" }, {});
    const p = codeCheck.prepare({ request: row.prompt ?? "Write it.", info: row }, s);
    return await codeCheck.score({ answer: completion }, p, { callContext: () => ({}) });
  };
}
