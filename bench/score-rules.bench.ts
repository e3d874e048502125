// The `score` command under two rule checks, over a process that only parses each row and writes it again.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import bundleCli, { BUNDLED_CLI } from "../scripts/bundle-cli.js";
import { type Figure, realAnswers } from "./measure.js";

const COPIES = 40;
const REWARD = {
  preset: "none",
  checks: [
    { name: "right", type: "answer", weight: 1 },
    { name: "final", type: "regex", pattern: "A: \\d", want: "present", weight: 0.1 },
  ],
};
const COPY_ROWS = `
  import { createReadStream, createWriteStream } from "node:fs";
  import { createInterface } from "node:readline";
  const out = createWriteStream(process.argv[2]);
  for await (const line of createInterface({ input: createReadStream(process.argv[1]) }))
    out.write(JSON.stringify(JSON.parse(line)) + "\\n");`;
const PRINT_CPU = `process.on("exit", () => console.log(process.cpuUsage().user + process.cpuUsage().system))`;

/** The CPU time of a whole Node process, on all its threads. */
function cpuOf(...args: string[]): number {
  const all = ["--import", `data:text/javascript,${PRINT_CPU}`, ...args];
  return Number(execFileSync(process.execPath, all, { stdio: ["ignore", "pipe", "ignore"] }));
}

export default async function* (): AsyncIterable<Figure> {
  const folder = mkdtempSync(join(tmpdir(), "rollgrade-bench-"));
  const [input, config, out] = [
    join(folder, "in.jsonl"),
    join(folder, "reward.json"),
    join(folder, "out.jsonl"),
  ];
  const solutions = realAnswers("gsm8k-solutions.jsonl");
  const rows = Array.from({ length: COPIES }, (_, copy) =>
    solutions.map((row) => `${JSON.stringify({ ...row, example_id: `${row.example_id}-${copy}` })}\n`),
  ).flat();
  try {
    await bundleCli();
    writeFileSync(input, rows.join(""));
    writeFileSync(config, JSON.stringify(REWARD));
    const ratio = (): number =>
      cpuOf(BUNDLED_CLI, "score", input, "--config", config, "--out", out) /
      cpuOf("--input-type=module", "-e", COPY_ROWS, input, out);
    yield {
      what: `CPU of answer and regex on ${rows.length} GSM8K rows, over parsing and writing them`,
      ratios: [ratio(), ratio(), ratio()],
      atMost: 6,
    };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
