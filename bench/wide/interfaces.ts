// The four ways in, each with a baseline that only moves the same rows. Every run starts its own processes.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createReadStream } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import bundleCli, { BUNDLED_CLI } from "../../scripts/bundle-cli.js";
import type { Row } from "./loads.js";

export interface Job {
  rows: Row[];
  /** Goes before every completion. */
  front: string;
  rewardFile: string;
  folder: string;
}

export interface Run {
  seconds: number;
  megabytes: number;
  rewards?: (number | null)[];
}

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));
const PYTHON = process.env.ROLLGRADE_PYTHON ?? "python3";
const COMMAND = [process.execPath, BUNDLED_CLI];
const NODE_SIDE = [process.execPath, join(BUNDLED_CLI, "../../wide/node-side.js")];
/** A request may hold 256 MiB. */
const batchOf = ({ front, rows }: Job): number => (front ? 1024 : rows.length);

export async function bundle(): Promise<void> {
  await bundleCli();
  await build({
    entryPoints: [here("node-side.ts"), here("../../src/threads/rollgrade-thread.ts")],
    entryNames: "[name]",
    outdir: join(BUNDLED_CLI, "../../wide"),
    bundle: true,
    splitting: true,
    packages: "external",
    platform: "node",
    format: "esm",
  });
}

/** `serve` is given the address that the process listens on, and the process is stopped after it. */
async function metered(words: string[], serve?: (url: string) => Promise<Partial<Run>>): Promise<Run> {
  const env = { ...process.env, PYTHONPATH: here("../../clients/python/src") };
  const child = spawn(PYTHON, [here("meter.py"), ...words], { env });
  const [said, closed] = [child.stderr.toArray(), once(child, "close")];
  const found = { setUp: 0 } as Run & { setUp: number };
  for await (const line of createInterface({ input: child.stdout })) {
    const url = /^Listening on (.+)/.exec(line)?.[1];
    Object.assign(found, url ? await serve?.(url).finally(() => child.kill()) : JSON.parse(line));
  }
  if ((await closed)[0] !== 0) throw new Error((await said).join(""));
  return { ...found, seconds: found.seconds - found.setUp };
}

async function rowsFile(job: Job): Promise<string> {
  const file = join(job.folder, "rows.json");
  await writeFile(file, JSON.stringify({ rows: job.rows, front: job.front, batch: batchOf(job) }));
  return file;
}

/** Each row's JSON, in parts, so that the long front is written only once. */
function partsOf({ rows, front }: Job): Buffer[][] {
  const start = Buffer.from(`{"completion":${JSON.stringify(front).slice(0, -1)}`);
  return rows.map(({ completion, ...rest }) => [
    start,
    Buffer.from(`${JSON.stringify(completion).slice(1)},${JSON.stringify(rest).slice(1)}\n`),
  ]);
}

async function withFiles(job: Job, words: (input: string, out: string) => string[]): Promise<Run> {
  const [input, out] = [join(job.folder, "in.jsonl"), join(job.folder, "out.jsonl")];
  await writeFile(input, partsOf(job).flat());
  const run = await metered(words(input, out));
  const rewards: number[] = [];
  for await (const line of createInterface({ input: createReadStream(out, "latin1") }))
    rewards.push(JSON.parse(line).reward);
  return { ...run, rewards };
}

async function post(url: string, job: Job): Promise<Partial<Run>> {
  const rewards: number[] = [];
  const rows = partsOf(job);
  while (rows.length > 0) {
    const batch = rows.splice(0, batchOf(job));
    const items = batch.flatMap((parts, at) => [Buffer.from(at ? "," : '{"rollouts":['), ...parts]);
    const body = Buffer.concat([...items, Buffer.from("]}")]);
    const reply = await fetch(`${url}/v1/score`, { method: "POST", body });
    const text = Buffer.from(await reply.arrayBuffer()).toString("latin1");
    if (!reply.ok) throw new Error(text);
    rewards.push(...(JSON.parse(text).rewards ?? []));
  }
  return { rewards };
}

const python = async (job: Job, role: string, server: string[]): Promise<Run> =>
  metered([PYTHON, here("python_side.py"), role, await rowsFile(job), job.rewardFile, ...server]);

export const INTERFACES: Record<string, Record<"score" | "move", (job: Job) => Promise<Run>>> = {
  library: {
    score: async (job) => metered([...NODE_SIDE, "library", await rowsFile(job), job.rewardFile]),
    move: async (job) => metered([...NODE_SIDE, "copy-rows", await rowsFile(job)]),
  },
  command: {
    score: (job) =>
      withFiles(job, (input, out) => [...COMMAND, "score", input, "--config", job.rewardFile, "--out", out]),
    move: (job) => withFiles(job, (input, out) => [...NODE_SIDE, "copy-file", input, out]),
  },
  HTTP: {
    score: (job) =>
      metered([...COMMAND, "serve", "--port", "0", "--config", job.rewardFile], (url) => post(url, job)),
    move: (job) => metered([...NODE_SIDE, "echo"], (url) => post(url, job)),
  },
  Python: {
    score: (job) => python(job, "client", COMMAND),
    move: (job) => python(job, "echo", [...NODE_SIDE, "echo"]),
  },
};
