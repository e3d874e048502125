import { once, setMaxListeners } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { messageOf, RollgradeError } from "../errors.js";
import { validate } from "../validate.js";
import { createAdmission } from "./admission.js";
import { createApp } from "./app.js";
import { guardedAddress } from "./auth.js";
import { drainable } from "./drainable.js";
import { createAssembler } from "./groups/assembler.js";
import { memoryGroupStore } from "./groups/memory-store.js";
import { createMetrics } from "./metrics.js";
import { throttled } from "./notices.js";
import { type ServerOptions, serverOptionsSchema } from "./options.js";
import { openResultLog } from "./result-log.js";
import type { Scorer } from "./score-entries.js";

export interface RewardServer {
  /** Such as `http://127.0.0.1:8787`. */
  readonly url: string;
  /** Takes no more requests, answers those in hand, and closes the log. */
  close(): Promise<void>;
}

export async function startServer(options: ServerOptions): Promise<RewardServer> {
  const settings = validate(serverOptionsSchema, options, "options");
  const { rubric, token, groups: store = memoryGroupStore() } = settings;
  const address = await guardedAddress(settings.host, token);
  const log = settings.log === undefined ? undefined : await openResultLog(settings.log, rubric);
  const notify = throttled(settings.onNotice);
  const admission = createAdmission(settings.limits);
  const metrics = createMetrics(admission);
  const drain = new AbortController();
  const draining = drain.signal;
  setMaxListeners(0, draining);

  const scorer: Scorer = {
    rubric,
    scorePiece: createAssembler({ rubric, store, waitMs: settings.groupWaitMs, draining }),
    async record(rollouts, results, batch) {
      for (const result of results) {
        metrics.countResult(result);
        if (result.status === "unscored") notify("unscored", `A rollout is unscored: ${result.reason}`);
        if (result.incomplete)
          notify("incomplete", `Group ${JSON.stringify(result.exampleId)} is incomplete.`);
      }
      // A full disk must not stop the training run.
      await log?.append(rollouts, results, batch).catch((error: unknown) => {
        metrics.countLogFailures(results.length);
        notify("log", `Results are missing from the log: ${messageOf(error)}`);
      });
    },
  };

  const app = createApp({ scorer, store, admission, metrics, notify, token, draining });
  const server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  // Longer than clients and load balancers keep an idle connection, so that they close it first.
  server.keepAliveTimeout = 75_000;
  const shutDown = drainable(server);
  const url = await listen(server, address, settings.port).catch(async (error: unknown) => {
    await log?.close();
    throw error;
  });

  let closed: Promise<void> | undefined;
  const close = async (): Promise<void> => {
    drain.abort();
    await shutDown();
    await log?.close();
  };
  return { url, close: () => (closed ??= close()) };
}

async function listen(server: Server, host: string, port: number): Promise<string> {
  // A trainer that sends each rollout apart opens thousands of connections at once.
  server.listen({ host, port, backlog: 8192 });
  await once(server, "listening").catch((cause: unknown) => {
    throw new RollgradeError(`Cannot listen (${messageOf(cause)}). Choose another port or host.`, { cause });
  });
  const bound = server.address() as AddressInfo;
  return `http://${bound.family === "IPv6" ? `[${host}]` : host}:${bound.port}`;
}
