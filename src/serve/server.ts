import { once } from "node:events";
import { createServer, type Server, type ServerResponse } from "node:http";
import type { AddressInfo, Socket } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { messageOf, RollgradeError, type Warning } from "../errors.js";
import { createPause } from "../model/abort.js";
import type { Rubric } from "../reward/rubric.js";
import { groupIndices, type Rollout } from "../rollout/rollout.js";
import { createStepCounter } from "../runs/batch-log.js";
import { toResultRow } from "../runs/results.js";
import { openRun } from "../runs/run-folder.js";
import { validate } from "../validate.js";
import { createAdmission } from "./admission.js";
import { createApp } from "./app.js";
import { guardedAddress } from "./auth.js";
import { throttled, UnavailableError } from "./errors.js";
import { createAssembler } from "./groups/assembler.js";
import { memoryGroupStore } from "./groups/store.js";
import { createMetrics } from "./metrics.js";
import { type ServerOptions, serverOptionsSchema } from "./options.js";
import type { RequestScorer } from "./score-entries.js";
import type { ServedResult } from "./wire.js";

export interface RewardServer {
  /** Such as `http://127.0.0.1:8787`. */
  readonly url: string;
  /** Takes no more requests, answers those in hand for up to `drainWaitMs`, and closes the log. */
  close(): Promise<void>;
}

/** Bounds a body that trickles in. */
const WHOLE_REQUEST_MS = 300_000;
const LAST_REPLIES_MS = 1000;
const ROWS_PER_APPEND = 1024;

export async function startServer(options: ServerOptions): Promise<RewardServer> {
  const settings = validate(serverOptionsSchema, options, "options");
  const { rubric, token, groups: store = memoryGroupStore() } = settings;
  const address = await guardedAddress(settings.host, token);
  await rubric.ready();
  const dir = settings.log ?? rubric.log;
  const log = dir === undefined ? undefined : await openResultLog(dir, rubric);
  const notify = throttled(settings.onNotice);
  if (log?.warning) notify(log.warning.code, log.warning.message);
  const [drain, halt] = [new AbortController(), new AbortController()];
  const draining = drain.signal;
  const admission = createAdmission(settings.limits, { idleMs: settings.bodyIdleMs, draining });
  const metrics = createMetrics(admission);

  const scorer: RequestScorer = {
    rubric,
    scorePiece: createAssembler({ rubric, store, waitMs: settings.groupWaitMs, draining }),
    async record(rollouts, results, batch) {
      const pause = createPause();
      for (const result of results) {
        await pause();
        metrics.countResult(result);
        if (result.status === "unscored") notify("unscored", `A rollout is unscored: ${result.reason}`);
        if (result.incomplete)
          notify("incomplete", `Group ${JSON.stringify(result.exampleId)} is incomplete.`);
      }
      // A full disk must not stop the training run.
      try {
        await log?.append(rollouts, results, batch);
      } catch (error) {
        metrics.countLogFailures(results.length);
        notify("log", `Results are missing from the log: ${messageOf(error)}`);
      }
    },
  };

  const app = createApp({ scorer, store, admission, metrics, notify, token, draining, halted: halt.signal });
  const server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  // Longer than clients and load balancers keep an idle connection, so that they close it first.
  server.keepAliveTimeout = 75_000;
  server.requestTimeout = WHOLE_REQUEST_MS;
  const shutDown = drainable(server);
  const url = await listen(server, address, settings.port).catch(async (error: unknown) => {
    await log?.close();
    throw error;
  });

  let closed: Promise<void> | undefined;
  const close = async (): Promise<void> => {
    drain.abort();
    const timers = [
      setTimeout(() => halt.abort(new UnavailableError("The server has shut down.")), settings.drainWaitMs),
      // For clients that neither finish sending nor read their reply.
      setTimeout(() => server.closeAllConnections(), settings.drainWaitMs + LAST_REPLIES_MS),
    ];
    await shutDown();
    timers.forEach(clearTimeout);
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

/** Returns a function that lets every reply go out whole, stops listening, and closes each connection. */
function drainable(server: Server): () => Promise<void> {
  const replies = new Set<ServerResponse>();
  const unused = new Set<Socket>();
  let draining = false;
  server.on("connection", (socket) => {
    unused.add(socket);
    socket.once("close", () => unused.delete(socket));
  });
  server.on("request", ({ socket }, response) => {
    unused.delete(socket);
    replies.add(response);
    response.once("close", () => {
      replies.delete(response);
      if (draining) socket.destroySoon();
    });
  });
  const stillSending = (): ServerResponse | undefined => [...replies].find((reply) => reply.writableEnded);
  return async () => {
    draining = true;
    // close() takes a connection for idle once its reply is written, and would cut off a large one that is not yet sent.
    for (let reply = stillSending(); reply; reply = stillSending())
      await once(reply, "close").catch(() => {});
    for (const socket of unused) socket.destroy();
    await new Promise((resolve) => server.close(resolve));
  };
}

interface ResultLog {
  warning: Warning | undefined;
  append: RequestScorer["record"];
  close(): Promise<void>;
}

async function openResultLog(dir: string, rubric: Rubric): Promise<ResultLog> {
  const run = await openRun(dir, { command: "serve", options: rubric.describe() });
  const stepFor = await createStepCounter(dir);
  return {
    warning: run.warning,
    async append(rollouts, results, batch) {
      const time = new Date().toISOString();
      const pause = createPause();
      let rows: object[] = [];
      // Whole groups go in together, so that a full disk leaves none in part.
      for (const indices of groupIndices(results)) {
        for (const at of indices) {
          const [rollout, result] = [rollouts[at] as Rollout, results[at] as ServedResult];
          // Every reader groups by exampleId, and an example comes back in each epoch as a new group.
          const exampleId = `${result.exampleId}@${batch}`;
          rows.push({
            ...toResultRow(rollout, result, true),
            exampleId,
            step: stepFor(batch, result),
            sentExampleId: rollout.exampleId,
            batch,
            time,
          });
        }
        if (rows.length < ROWS_PER_APPEND) continue;
        run.append(rows);
        rows = [];
        await pause();
      }
      run.append(rows);
    },
    close: () => run.close(),
  };
}
