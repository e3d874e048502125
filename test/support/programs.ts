import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, it } from "vitest";

export function findProgram(...names: string[]): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

/** A suite that needs more than Node. Without it the suite skips and says why, except under `.ci/run`. */
export function describeNeeding(what: string, present: unknown, name: string, suite: () => void) {
  if (present) describe(name, suite);
  else if (!process.env.ROLLGRADE_NO_SKIPS) describe.skip(`${name} (skipped: needs ${what})`, suite);
  else {
    it(name, () => {
      throw new Error(`This suite needs ${what}, which .ci/run should have installed.`);
    });
  }
}
