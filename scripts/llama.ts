// A real llama.cpp server on loopback. By hand: npx tsx scripts/llama.ts [135m|360m|1.7b|gpt2] [llama-server flags]
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { messageOf } from "../src/errors.js";
import { MODELS, type ModelName, prepareLlama, prepareModel } from "./llama/prepare.js";

export interface LlamaOptions {
  model: ModelName;
  /** Requests served at once. Default 1. */
  slots?: number;
  /** Tokens of context for each slot. */
  context?: number;
  /** Default ROLLGRADE_LLAMA_THREADS, else 1: on a busy machine more threads mostly wait for each other. */
  threads?: number;
  /** More flags for llama-server. */
  args?: string[];
}

export interface LlamaServer {
  /** Ends in /v1. */
  baseURL: string;
  model: string;
  stop(): Promise<void>;
}

const START_TIMEOUT_MS = 300_000;

export async function startLlama(options: LlamaOptions): Promise<LlamaServer> {
  if (!Object.hasOwn(MODELS, options.model)) {
    throw new Error(`Unknown model "${options.model}". Choose from ${Object.keys(MODELS).join(", ")}.`);
  }
  const { repo, context: defaultContext } = MODELS[options.model];
  const { slots = 1, context = defaultContext, args = [] } = options;
  const threads = options.threads ?? Number(process.env.ROLLGRADE_LLAMA_THREADS || 1);
  const folder = await prepareLlama();
  const model = await prepareModel(options.model, folder);
  const port = await freePort();
  const host = "127.0.0.1";
  const flags = { model, alias: repo, host, port, parallel: slots, "ctx-size": slots * context, threads };
  const server = spawn(
    join(folder, "llama-server"),
    [...Object.entries(flags).flatMap(([flag, value]) => [`--${flag}`, `${value}`]), "--poll", "0", ...args],
    {
      stdio: ["ignore", "ignore", "pipe"],
      env: { MKL_NUM_THREADS: `${threads}`, OMP_WAIT_POLICY: "passive", ...process.env },
    },
  );
  let log = "";
  server.stderr.setEncoding("utf8").on("data", (chunk: string) => {
    log = (log + chunk).slice(-2000);
  });
  await once(server, "spawn");
  endWithThisProcess(server);
  const closed = once(server, "close");
  const stop = async (): Promise<void> => {
    // It keeps no state, and on a gentler signal it first finishes its requests.
    server.kill("SIGKILL");
    await closed;
  };

  const origin = `http://${host}:${port}`;
  const deadline = Date.now() + START_TIMEOUT_MS;
  while (!(await isHealthy(origin))) {
    if (server.exitCode !== null || server.signalCode !== null || Date.now() > deadline) {
      await stop();
      throw new Error(`llama-server did not start. Its log ends:\n${log}`);
    }
    await sleep(100);
  }
  return { baseURL: `${origin}/v1`, model: repo, stop };
}

/** The watcher's input closes however this process ends, even by SIGKILL, which no exit hook sees. */
function endWithThisProcess(server: ChildProcess): void {
  const watcher = spawn("sh", ["-c", `read line; kill -KILL ${server.pid}`], {
    stdio: ["pipe", "ignore", "ignore"],
  });
  server.once("exit", () => watcher.kill());
}

async function freePort(): Promise<number> {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}

function isHealthy(origin: string): Promise<boolean> {
  return fetch(`${origin}/health`, { signal: AbortSignal.timeout(5000) }).then(
    (response) => response.ok,
    () => false,
  );
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const [model = "1.7b", ...args] = process.argv.slice(2);
  startLlama({ model: model as ModelName, args }).then(
    (server) => console.log(`Serving ${server.model} at ${server.baseURL}. Ctrl-C stops it.`),
    (error: unknown) => {
      console.error(`error: ${messageOf(error)}`);
      process.exitCode = 1;
    },
  );
}
