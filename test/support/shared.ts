import { existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { describe } from "vitest";

/** A path in the folder of golden vectors and public data that lies beside the repository. */
export const sharedPath = (path: string) =>
  fileURLToPath(new URL(`../../../shared/${path}`, import.meta.url));

export const hasShared = existsSync(sharedPath("data")) && existsSync(sharedPath("golden"));

export function rowsOf(file: string | URL) {
  const lines = readFileSync(file, "utf8").split("\n");
  return lines.filter(Boolean).map((line) => JSON.parse(line));
}

/** Empty where the folder is absent, so that a skipped suite can still be collected. */
export const sharedRows = (path: string) => (hasShared ? rowsOf(sharedPath(path)) : []);

/** All the golden vectors of a file, or in a plain clone the committed sample of them. */
export const goldenRows = (name: string) =>
  rowsOf(
    hasShared ? sharedPath(`golden/${name}`) : new URL(`../../fixtures/golden/${name}`, import.meta.url),
  );

export function describeWithShared(name: string, suite: () => void) {
  if (hasShared) describe(name, suite);
  else describe.skip(`${name} (skipped: ../shared/data and ../shared/golden are absent)`, suite);
}
