import { execFileSync, spawnSync } from "node:child_process";
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { buildSync } from "esbuild";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { ROOT } from "../support/cli.js";
import { brokenLinks, pagesIn } from "../support/manual.js";
import { describeNeeding, findProgram } from "../support/programs.js";
import { followTutorial, installAsTheTutorialSays } from "./tutorial.js";

const work = mkdtempSync(join(tmpdir(), "rollgrade-package-"));
const run = (cwd: string, program: string, ...args: string[]) =>
  execFileSync(program, args, { cwd, encoding: "utf8", stdio: ["ignore", "pipe", "pipe"] });
const otherNodes = process.env.ROLLGRADE_NODES?.split(delimiter) ?? [];
const entries = Object.keys(JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8")).exports)
  .filter((subpath) => subpath !== "./package.json")
  .map((subpath) => join("rollgrade", subpath));
const COMMAND = "node_modules/.bin/rollgrade";
let tarball: string;

/** Scores through a real socket, so that lazily loaded code runs too. */
const programUsing = (load: string) => `(async () => {
  for (const entry of ${JSON.stringify(entries)}) if (!Object.keys(await ${load}(entry)).length) throw new Error(entry);
  const { createRubric, openaiJudge, InputError } = await ${load}("rollgrade");
  const server = await (await ${load}("rollgrade/testing")).startMockServer();
  const judge = openaiJudge({ baseURL: server.baseURL, model: "mock", structured: true });
  const { rewards } = await createRubric({ judge }).score([{ exampleId: 1, prompt: "Hi", completion: "Hello." }]);
  await server.close();
  const error = await (await ${load}("rollgrade/inspect")).calibrate([], { rubric: { judge } }).catch((thrown) => thrown);
  console.log(JSON.stringify([rewards, error instanceof InputError]));
})();`;

async function install(name: string, source: string) {
  const folder = join(work, name);
  mkdirSync(folder);
  await installAsTheTutorialSays(folder, source);
  writeFileSync(join(folder, "use.mjs"), programUsing("import"));
  writeFileSync(join(folder, "use.cjs"), programUsing("require"));
}

async function expectWorking(name: string, node: string) {
  const folder = join(work, name);
  const made = await followTutorial(folder, node);
  expect(readFileSync(join(made, "run.html"), "utf8")).toMatch(/^<!doctype html>/i);
  for (const program of ["use.mjs", "use.cjs"])
    expect(run(folder, node, program).trim()).toBe("[[0.9],true]");
}

beforeAll(async () => {
  // A repository of the working tree, so that what is tested is today's files, committed or not.
  const repository = join(work, "repository");
  const files = run(ROOT, "git", "ls-files", "--cached", "--others", "--exclude-standard", "--deduplicate");
  const deleted = run(ROOT, "git", "ls-files", "--deleted").split("\n");
  for (const file of files.split("\n"))
    if (!deleted.includes(file)) cpSync(join(ROOT, file), join(repository, file));
  run(repository, "git", "init", "--quiet");
  run(repository, "git", "add", ".");
  run(
    repository,
    "git",
    "-c",
    "user.name=test",
    "-c",
    "user.email=test@example.org",
    "commit",
    "--quiet",
    "-m",
    "Test",
  );
  await install("from-git", `git+${pathToFileURL(repository)}`);

  symlinkSync(join(ROOT, "node_modules"), join(repository, "node_modules"));
  run(repository, "npm", "pack", "--pack-destination", work);
  tarball = join(
    work,
    readdirSync(work).find((file) => file.endsWith(".tgz")),
  );
  await install("from-pack", tarball);
});

afterAll(() => rmSync(work, { recursive: true, force: true }));

describe("the package", () => {
  it("passes publint and attw", () => {
    for (const check of [
      ["publint", "run", tarball, "--strict"],
      ["attw", tarball],
    ]) {
      const { status, stdout } = spawnSync("npx", ["--no-install", ...check], {
        cwd: ROOT,
        encoding: "utf8",
      });
      expect(status, stdout).toBe(0);
    }
  });

  it.each(["from-pack", "from-git"])(
    "works %s in an empty folder: the tutorial, import and require",
    (name) => expectWorking(name, process.execPath),
  );

  it.each(["import", "require"])("finds its thread, and the libraries of its checks, through %s", (load) => {
    const program = `(async () => {
      const { createRubric } = await ${load}("rollgrade");
      const checks = [{ name: "right", type: "answer" }, { name: "english", type: "language", language: "en" }];
      const completion = "Let me think about that for a while. ".repeat(6000) + "So the answer is \\\\boxed{2/4}.";
      const rows = [{ exampleId: 1, prompt: "Halve one.", completion, info: { reference: "0.5" } }];
      console.log((await createRubric({ preset: "none", checks }).score(rows)).rewards.join());
    })()`;
    const { stdout, stderr } = spawnSync(process.execPath, ["-e", program], {
      cwd: join(work, "from-pack"),
      encoding: "utf8",
      env: { ...process.env, NODE_DEBUG: "rollgrade" },
    });
    expect([stdout, stderr]).toEqual(["1\n", expect.stringContaining("a thread scored 1 rollouts")]);
  });

  it("carries the manual, with every file that it links to", () => {
    const root = join(work, "from-pack/node_modules/rollgrade");
    expect(pagesIn(root)).toEqual(pagesIn(ROOT));
    expect(brokenLinks(root)).toEqual([]);
  });

  // tsup's step to CommonJS takes `this.#name = …` for a write to an export of that name, and shares the value between objects.
  it("has no private field that is named like an export of its CommonJS chunk", () => {
    const dist = join(work, "from-pack/node_modules/rollgrade/dist");
    const chunks = readdirSync(dist).filter((name) => name.endsWith(".cjs"));
    expect(chunks.length).toBeGreaterThan(entries.length);
    const shared = chunks.flatMap(
      (name) => readFileSync(join(dist, name), "utf8").match(/#\w+ = exports\.\w+/g) ?? [],
    );
    expect(shared).toEqual([]);
  });

  it("says how to install a missing optional peer", () => {
    const args = [COMMAND, "worker", "--queue", "redis://127.0.0.1:1"];
    const { status, stderr } = spawnSync(process.execPath, args, {
      cwd: join(work, "from-pack"),
      encoding: "utf8",
    });
    expect([status, stderr]).toEqual([1, expect.stringMatching(/npm install .*bullmq/)]);
  });
});

describeNeeding(
  "ROLLGRADE_NODES, the paths of Node 22 and 24",
  otherNodes.length > 0,
  "the package on other Nodes",
  () => {
    it.each(otherNodes)("works on %s", async (node) => {
      for (const name of ["from-pack", "from-git"]) await expectWorking(name, node);
    });
  },
);

const executablePath = findProgram("chromium", "chromium-browser", "google-chrome");

describeNeeding("Chromium on PATH", executablePath, "the installed detectors", () => {
  it("run in a browser", async () => {
    const stdin = { contents: 'export * from "rollgrade/detect";', resolveDir: join(work, "from-pack") };
    const [bundle] = buildSync({
      stdin,
      bundle: true,
      write: false,
      platform: "browser",
      globalName: "detect",
    }).outputFiles;
    const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
    try {
      const page = await browser.newPage();
      await page.addScriptTag({ content: bundle.text });
      const calls = `[detect.detectLists("• tea\\n• milk").found, detect.detectMarkers("[Final Answer] Yes.").found,
        detect.countWords("one two . three"), detect.splitReasoning("<think>Hm.</think>Yes.").content]`;
      expect(await page.evaluate(calls)).toEqual([true, true, 3, "Yes."]);
    } finally {
      await browser.close();
    }
  });
});
