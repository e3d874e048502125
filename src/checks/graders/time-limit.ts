import { type Context, createContext, Script } from "node:vm";
import type { Finding } from "../../reward/check-type.js";

const LIMIT_MS = 1000;

let runner: { script: Script; context: Context } | undefined;

/**
 * Grades under a limit that stops even a regular expression in mid-match. A score of 0 would reward running
 * out wherever the weight is negative, so it fails as a response too long for a judge does, and counts at its worst.
 */
export function withinTimeLimit(grade: () => Finding): Finding {
  runner ??= { script: new Script("grade()"), context: createContext({}) };
  const { script, context } = runner;
  context.grade = grade;
  try {
    return script.runInContext(context, { timeout: LIMIT_MS });
  } catch (error) {
    const isLate = (error as NodeJS.ErrnoException).code === "ERR_SCRIPT_EXECUTION_TIMEOUT";
    if (!isLate && !(error instanceof RangeError)) throw error;
    const reason = `checking the answer took ${isLate ? `over ${LIMIT_MS} ms` : "too much memory"}`;
    return { status: "failed", failure: "context-overflow", reason };
  } finally {
    context.grade = undefined;
  }
}
