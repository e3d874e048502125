// The programs that run in the sandbox are texts, so the project's own linters pass over them.
import { spawnSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { expect, it } from "vitest";
import { HARNESS, NODE_DRIVER, NODE_REPEATER } from "../../../../src/checks/graders/code/harness/index.js";
import { ROOT, scratchFolder } from "../../../support/cli.js";
import { describeNeeding } from "../../../support/programs.js";

const RUFF = join(process.env.ROLLGRADE_CACHE ?? join(homedir(), ".cache/rollgrade"), "python/bin/ruff");

/** What a linter says of a text, or nothing if it passes. */
function faultsIn(name: string, text: string, program: string, flags: string[]) {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, name), text);
  const { status, stdout, stderr } = spawnSync(program, [...flags, name], { cwd, encoding: "utf8" });
  return status === 0 ? undefined : `${stdout}${stderr}`;
}

describeNeeding("ruff: run .ci/python.sh install", existsSync(RUFF), "the Python harness", () => {
  const flags = ["check", "--isolated", "--no-cache", "--target-version=py38", "--select=F,B,PLE"];

  it("is Python 3.8 with no undefined or unused name", () => {
    expect(faultsIn("harness.py", HARNESS, RUFF, flags)).toBeUndefined();
    expect(faultsIn("harness.py", `${HARNESS}\nmistyped()`, RUFF, flags)).toContain("mistyped");
  });
});

it.each([
  ["driver", NODE_DRIVER],
  ["repeater", NODE_REPEATER],
])("the JavaScript %s has no undefined or unused name", (_, text) => {
  const biome = join(ROOT, "node_modules/.bin/biome");
  const flags = ["lint", "--error-on-warnings", "--only=noUndeclaredVariables", "--only=noUnusedVariables"];
  expect(faultsIn("harness.cjs", text, biome, flags)).toBeUndefined();
  expect(faultsIn("harness.cjs", `${text}\nmistyped();`, biome, flags)).toContain("mistyped");
});
