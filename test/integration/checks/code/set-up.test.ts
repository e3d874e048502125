import { execFile, execFileSync } from "node:child_process";
import { chmodSync, copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { createRubric } from "rollgrade";
import { expect, it } from "vitest";
import { jsonLines, saved } from "../../../data/files.js";
import { ROOT, runCli, scratchFolder } from "../../../support/cli.js";
import { READING_CHEATS } from "./cheats.js";
import { describeSandboxed } from "./support.js";

const EXAMPLE = join(ROOT, "examples/rewards/code.yaml");
const ADDING = { id: 1, prompt: "Write add.", language: "python", tests: ["assert add(1, 2) == 3"] };
const ROWS = [
  { ...ADDING, completion: "```python\ndef add(a, b): return a + b\n```" },
  { ...ADDING, completion: "def add(a, b): return a + b" },
  { ...ADDING, completion: "```python\ndef add(a, b): return 1\n```" },
];

describeSandboxed("setting up the code check", () => {
  it("rollgrade check tries the example's sandbox, and shows why a row fails", async () => {
    const { status, stdout } = await runCli([
      "check",
      saved("in.jsonl", jsonLines(ROWS)),
      "--config",
      EXAMPLE,
    ]);
    expect(readFileSync(EXAMPLE, "utf8").split("\n").length).toBeLessThan(25);
    expect(stdout).toMatch(
      /1\.000.*0\.900.*0\.100 \(works gave 0: Test 1 of 1.*works +3 scored, from 0 to 1.*Fit to/s,
    );
    expect(status).toBe(0);
  });

  it("names the cure where there is no sandbox, and where it does not work", async () => {
    const folder = scratchFolder();
    const absent = await runCli(["check", "--config", EXAMPLE], { env: { PATH: folder } });
    expect(absent).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/install bubblewrap.*SandboxFusion/),
    });

    const script =
      '#!/bin/sh\n[ "$1" = --help ] && exit\necho "bwrap: No permissions to create new namespace" >&2\nexit 1';
    writeFileSync(join(folder, "bwrap"), script, { mode: 0o755 });
    const env = { PATH: `${folder}:${process.env.PATH}` };
    expect(await runCli(["check", "--config", EXAMPLE], { env })).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/does not work: bwrap: No permissions.*user namespaces/),
    });
  });

  it("leaves an example unscored if it lacks tests or a language, and refuses malformed tests", async () => {
    const rubric = createRubric({ preset: "none", checks: [{ name: "works", type: "code" }] });
    const lacking = [{ tests: [] }, { tests: "n/a" }, { language: "" }].map((row, id) => ({
      ...ROWS[0],
      ...row,
      id,
    }));
    expect(await rubric.scoreMembers(lacking)).toMatchObject(
      Array(3).fill({ status: "unscored", failure: "missing-input" }),
    );
    for (const [row, message] of [
      [{ tests: [{ input: "1" }] }, /info\.tests\[0\] is no test/],
      [{ tests: "['assert add(1, 2) == 3']" }, /json\.dumps/],
      [{ language: "rust" }, /only Python and JavaScript/],
    ]) {
      expect(() => rubric.check({ ...ROWS[0], ...row })).toThrow(message);
    }
  });

  it("works from the wheel's one-file command, for a user who is not root", async () => {
    const folder = scratchFolder();
    chmodSync(folder, 0o755);
    execFileSync(process.execPath, [join(ROOT, "scripts/bundle-command.mjs"), folder]);
    copyFileSync(EXAMPLE, join(folder, "code.yaml"));
    // Root's own Node may be closed to others.
    copyFileSync(process.execPath, join(folder, "node"));
    const forks = "import os, time\nfor _ in range(80): os.fork() or (time.sleep(20), os._exit(0))";
    const rows = [
      ...ROWS,
      {
        ...ADDING,
        id: 2,
        language: "js",
        tests: ["add(1, 2) === 3"],
        completion: "const add = (a, b) => a + b",
      },
      { ...ADDING, id: 3, tests: [{ input: "", output: "" }], completion: forks },
      ...READING_CHEATS.map(([id, completion, row]) => ({ prompt: "Add.", ...row, id, completion })),
    ];
    writeFileSync(join(folder, "in.jsonl"), jsonLines(rows));
    const user = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : {};
    const { stdout } = await promisify(execFile)(
      "./node",
      ["cli.mjs", "score", "in.jsonl", "--config", "code.yaml"],
      {
        ...user,
        cwd: folder,
        env: { PATH: "/usr/bin:/bin" },
      },
    );
    const results = stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line).passes.works);
    expect(results.map(({ score }) => score)).toEqual([1, 1, 0, 1, 0, 0, 0, 0, 0]);
    expect(results[4].reason).toMatch(/Resource temporarily unavailable/);
  });
});
