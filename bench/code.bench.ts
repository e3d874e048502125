import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { text } from "node:stream/consumers";
import pMap from "p-map";
import { createRubric } from "../src/index.js";
import { type Figure, realAnswers } from "./measure.js";

type Test = string | { input: string; output: string };

interface Row {
  language?: string;
  prompt: string;
  preamble?: string;
  test?: string;
  tests?: Test[];
  labelTests?: string;
  samples: { code: string; passed: boolean }[];
}

interface Solution extends Omit<Row, "samples"> {
  code: string;
  passed: boolean;
}

const TESTS = 20;
const SOLUTIONS = 8;

const solutionsIn = (file: string): Solution[] =>
  (realAnswers(file) as unknown as Row[]).flatMap(({ samples, ...row }) =>
    samples.map(({ code, passed }) => ({ language: "python", ...row, code, passed })),
  );

const rubric = createRubric({ preset: "none", checks: [{ name: "works", type: "code" }] });
let round = 0;

/** Whether each passes. A new last line keeps a program from being remembered from an earlier round. */
async function grade(solutions: Solution[]): Promise<boolean[]> {
  round++;
  const rollouts = solutions.map(({ code, passed, prompt, ...info }, exampleId) => {
    const completion = `${code}\n${info.language === "python" ? "#" : "//"} ${round}`;
    return { exampleId, prompt, completion, info };
  });
  return (await rubric.score(rollouts)).results.map(({ reward }) => reward === 1);
}

async function agreement(what: string, solutions: Solution[]): Promise<Figure> {
  const agreed = (await grade(solutions)).filter((passes, at) => passes === solutions[at]?.passed).length;
  const note = `${agreed} of ${solutions.length}`;
  return {
    what: `agreement with the labels of ${what}`,
    ratios: [agreed / solutions.length],
    atLeast: 0.99,
    note,
  };
}

const python = spawnSync("python3", ["-c", "import sys; print(sys.executable)"], { encoding: "utf8" });

/** The peer: a bare sandbox and a bare interpreter for each test, with no limits, as many at once as there are cores. */
async function gradeOneByOne(solutions: Solution[]): Promise<void> {
  const runs = solutions.flatMap((solution) => solution.tests?.map((test) => ({ ...solution, test })) ?? []);
  const run = async ({ language, preamble = "", code, test }: (typeof runs)[number]): Promise<void> => {
    const program = typeof test === "string" ? `${preamble}\n${code}\n${test}` : code;
    const command =
      language === "python" ? [python.stdout.trim(), "-I", "-S", "-c"] : [process.execPath, "-e"];
    const words = "--unshare-all --as-pid-1 --die-with-parent --ro-bind / / --proc /proc --dev /dev".split(
      " ",
    );
    const child = spawn("bwrap", [...words, ...command, program], { stdio: ["pipe", "pipe", "ignore"] });
    child.stdin.on("error", () => {}).end(typeof test === "string" ? "" : test.input);
    const [, [status]] = await Promise.all([text(child.stdout), once(child, "close")]);
    if (status !== 0) throw new Error("a right solution failed outside the check");
  };
  await pMap(runs, run, { concurrency: availableParallelism() });
}

/** Few of the public problems have so many tests, so theirs are repeated. */
function withEnoughTests(solutions: Solution[]): Solution[] {
  return solutions
    .filter(({ tests }) => tests?.length)
    .slice(0, SOLUTIONS)
    .map(({ tests = [], test, ...rest }) => ({
      ...rest,
      tests: Array.from({ length: TESTS }, (_, at) => tests[at % tests.length] as Test),
    }));
}

/** The CPU time of this process and of all that it starts, in clock ticks. */
async function cpuOf(work: () => Promise<void>): Promise<number> {
  const ticks = (): number =>
    (readFileSync("/proc/self/stat", "utf8").split(") ")[1] ?? "")
      .split(" ")
      .slice(11, 15)
      .reduce((sum, field) => sum + Number(field), 0);
  const before = ticks();
  await work();
  return ticks() - before;
}

async function speed(what: string, solutions: Solution[]): Promise<Figure> {
  const ours = async (): Promise<void> => {
    if ((await grade(solutions)).includes(false)) throw new Error(`a right solution failed (${what})`);
  };
  const ratios: number[] = [];
  for (let at = 0; at < 3; at++)
    ratios.push((await cpuOf(() => gradeOneByOne(solutions))) / (await cpuOf(ours)));
  return {
    what: `solutions a second of CPU, over one interpreter for each test (${what})`,
    ratios,
    atLeast: 3,
  };
}

export default async function* (): AsyncIterable<Figure> {
  const [functions, programs] = [solutionsIn("code-functions.jsonl"), solutionsIn("code-stdin.jsonl")];
  const asserted = functions
    .filter(({ passed }) => passed)
    .map((solution) => ({
      ...solution,
      tests:
        solution.test?.match(/(?<=^ +)(?:console\.)?assert\b(?!.*candidate).*(?:== |=== ).*[^,([\s]$/gm) ??
        [],
    }));
  for (const language of ["python", "javascript"]) {
    const own = asserted.filter((solution) => solution.language === language);
    yield await speed(`${language}, ${TESTS} assertions`, withEnoughTests(own));
  }
  const right = programs.filter(({ passed }) => passed);
  const passes = await grade(right);
  yield await speed(`python, ${TESTS} inputs`, withEnoughTests(right.filter((_, at) => passes[at])));
  const sum = {
    language: "javascript",
    prompt: "Add the numbers.",
    code: "console.log(require('fs').readFileSync(0, 'utf8').split(' ').reduce((sum, n) => sum + Number(n), 0))",
    tests: [{ input: "1 2 3", output: "6" }],
    passed: true,
  };
  const sums = Array.from({ length: SOLUTIONS }, (_, at) => ({ ...sum, code: `${sum.code} // ${at}` }));
  yield await speed(`javascript, ${TESTS} inputs, a model-written program`, withEnoughTests(sums));

  yield await agreement("code-functions.jsonl", functions);
  yield await agreement(
    "code-stdin.jsonl, where they came from its own tests",
    programs.filter(({ labelTests }) => labelTests === "same"),
  );
}
