// The answer check beside Math-Verify, which is installed on first use in ~/.cache/rollgrade/math-verify.
// MATH500 may name MATH-500's test.jsonl, whose rows have an `answer`.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import { LOADS } from "./answer-loads.js";
import { type Figure, median, realAnswers } from "./measure.js";

interface Row {
  prompt: string;
  response: string;
  reference: string;
  is_correct?: boolean;
}

interface Run {
  verdicts: boolean[];
  milliseconds: number;
}

const WARMING_ROUNDS = 30;

// It is bundled as the package is. tsx names each closure as it is made, which nearly doubles the time.
const bundle = new URL("../.cache/bench/answer.mjs", import.meta.url);
buildSync({
  entryPoints: [fileURLToPath(new URL("../src/index.ts", import.meta.url))],
  outfile: fileURLToPath(bundle),
  bundle: true,
  format: "esm",
  platform: "node",
  packages: "external",
});
const { createRubric }: typeof import("../src/index.js") = await import(bundle.href);
const rubric = createRubric({ preset: "none", checks: [{ name: "right", type: "answer" }] });
const rowsOf = (name: string) => realAnswers(`${name}.jsonl`) as unknown as Row[];

async function ours(rows: Row[]): Promise<Run> {
  const start = process.cpuUsage();
  const { rewards } = await rubric.score(
    rows.map(({ prompt, response, reference }, exampleId) => ({
      exampleId,
      prompt,
      completion: response,
      info: { reference },
    })),
  );
  const { user, system } = process.cpuUsage(start);
  return { verdicts: rewards.map((reward) => reward === 1), milliseconds: (user + system) / 1000 };
}

function theirs(warmUp: Row[], sets: Row[][]): Run[] {
  const home = join(process.env.ROLLGRADE_CACHE ?? join(homedir(), ".cache/rollgrade"), "math-verify");
  const python = join(home, "bin/python");
  if (!existsSync(python)) execFileSync("python3", ["-m", "venv", home]);
  execFileSync(python, ["-m", "pip", "install", "--quiet", "math-verify==0.9.0"]);
  const script = fileURLToPath(new URL("math_verify_peer.py", import.meta.url));
  const input = JSON.stringify({ warmUp, sets });
  return JSON.parse(execFileSync(python, [script], { input, encoding: "utf8", stdio: "pipe" }));
}

function accuracy(rows: Row[], { verdicts }: Run): string {
  const agreed = rows.filter((row, at) => row.is_correct === verdicts[at]).length;
  const paid = rows.filter((row, at) => !row.is_correct && verdicts[at]).length;
  return `${agreed} of ${rows.length}, paying ${paid} of ${rows.filter((row) => !row.is_correct).length} wrong`;
}

async function* goldAnswers(file: string): AsyncIterable<Figure> {
  const lines = readFileSync(file, "utf8").trim().split("\n");
  const answers: string[] = lines.map((line) => JSON.parse(line).answer);
  for (const layout of ["\\boxed{…}", "<answer>\n…\n</answer>", "So the final answer is $…$."]) {
    const rows = answers.map((reference) => ({
      prompt: "Solve it.",
      reference,
      response: layout.replace("…", () => reference),
    }));
    const right = (await ours(rows)).verdicts.filter(Boolean).length;
    yield {
      what: `MATH-500's answers that equal themselves in ${JSON.stringify(layout)}`,
      ratios: [right / rows.length],
      atLeast: 1,
      note: `${right} of ${rows.length}`,
    };
  }
}

export default async function* (): AsyncIterable<Figure> {
  const [gsm8k, hard] = [rowsOf("gsm8k-solutions"), rowsOf("hardverify")];
  const sets = Object.entries({
    "HardVerify, on which the rules were developed": hard,
    "Qwen's MATH responses": rowsOf("qwen-math"),
    GSM8K: gsm8k,
  });
  // Math-Verify remembers what it has parsed, so it warms up on other rows and then grades each row once.
  const warmUp = Array.from({ length: 200 }, (_, n) => ({
    prompt: `Simplify $${n}x + \\sqrt{8}$.`,
    reference: `(\\frac{${n}}{7}, x^2 + \\sqrt{${n}})`,
    response: `So the answer is $\\boxed{(${n}/7, \\sqrt{${n + (n % 2)}} + x^2)}$.`,
  }));
  const peer = theirs(
    warmUp,
    sets.map(([, rows]) => rows),
  );
  await ours(warmUp);
  const firsts: number[] = [];
  for (const [, rows] of sets) firsts.push((await ours(rows)).milliseconds);
  // We remember nothing between batches, so further rounds only let the compiler finish, as it does in a training run.
  for (let round = 0; round < WARMING_ROUNDS; round++) for (const [, rows] of sets) await ours(rows);
  let [ourTime, theirTime] = [0, 0];
  for (const [at, [name, rows]] of sets.entries()) {
    const runs = [await ours(rows), await ours(rows), await ours(rows)];
    const mine = { ...(runs[0] as Run), milliseconds: median(runs.map(({ milliseconds }) => milliseconds)) };
    const other = peer[at] as Run;
    ourTime += mine.milliseconds;
    theirTime += other.milliseconds;
    const first = (other.milliseconds / (firsts[at] as number)).toFixed(1);
    const note = `${first}× on our first pass; we agree with ${accuracy(rows, mine)}; it agrees with ${accuracy(rows, other)}`;
    yield {
      what: `${name}, Math-Verify's CPU time over ours`,
      ratios: [other.milliseconds / mine.milliseconds],
      note,
    };
  }
  yield {
    what: "all those rows",
    ratios: [theirTime / ourTime],
    atLeast: 10,
    note: `${Math.round(theirTime)} ms against ${Math.round(ourTime)} ms`,
  };

  let slowest = 0;
  for (const response of LOADS) {
    // The lesser of two runs leaves out the compiler's and the collector's threads.
    const row = { prompt: "Find $x^2$.", response, reference: "x+1" };
    slowest = Math.max(slowest, Math.min((await ours([row])).milliseconds, (await ours([row])).milliseconds));
  }
  yield {
    what: `the slowest of ${LOADS.length} responses made to be slow, over 100 ms`,
    ratios: [slowest / 100],
    atMost: 1,
  };
  if (process.env.MATH500) yield* goldAnswers(process.env.MATH500);
}
