import type { HttpBindings } from "@hono/node-server";
import { type Context, Hono } from "hono";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { InputError, messageOf, RollgradeError } from "../errors.js";
import { abortable, createPause, onAbort } from "../model/abort.js";
import { validate } from "../validate.js";
import type { Admission } from "./admission.js";
import { requireToken } from "./auth.js";
import { type Notify, RefusedError, UnavailableError } from "./errors.js";
import type { GroupStore } from "./groups/store.js";
import { jsonBytes } from "./json-body.js";
import type { Metrics } from "./metrics.js";
import { openApiDocument } from "./openapi.js";
import { type Entry, isPiece, type Route, readEntry } from "./route.js";
import { type RequestScorer, scoreEntries } from "./score-entries.js";
import { openrlhfRoute, slimeRoute } from "./trainers/routes.js";
import { scoreEnvelopeSchema, scoreReplySchema, scoreRequestSchema } from "./wire.js";

const HUNG_UP = 499;
const NO_GROUPS =
  "Rollouts are arriving with no group id, so the list step is left out for them, and so is any ranking. Send groupId and groupSize to apply them.";

type Env = { Bindings: HttpBindings };

export interface AppParts {
  scorer: RequestScorer;
  store: GroupStore;
  admission: Admission;
  metrics: Metrics;
  notify: Notify;
  token: string | undefined;
  draining: AbortSignal;
  /** The drain's time is up. */
  halted: AbortSignal;
}

export function createApp({
  scorer,
  store,
  admission,
  metrics,
  notify,
  token,
  draining,
  halted,
}: AppParts): Hono<Env> {
  const app = new Hono<Env>({ strict: false });
  const checkOpen = (): void => {
    if (draining.aborted) throw new UnavailableError("The server is shutting down.");
  };

  async function score(route: Route, context: Context<Env>): Promise<Response> {
    const ticket = admission.ticket();
    const cancel = new AbortController();
    const watchers = [halted, context.req.raw.signal].map((source) =>
      onAbort(source, () => cancel.abort(source.reason)),
    );
    try {
      checkOpen();
      const body = await abortable(ticket.readJson(context.env.incoming), cancel.signal);
      const job = route.read(body, scorer.rubric, ticket.admit);
      const entries: Entry[] = [];
      const pause = createPause();
      for (const entry of job.entries) {
        entries.push(entry);
        await pause();
      }
      if (!job.groupRules && !entries.every(isPiece)) notify("no groups", NO_GROUPS, Infinity);
      const output = await scoreEntries(scorer, { ...job, entries }, cancel.signal);
      for (const { code, message } of output.warnings)
        notify(`warning ${code}`, `warning: ${message}`, Infinity);
      return context.body(await jsonBytes(route.write(output)), 200, { "Content-Type": "application/json" });
    } catch (error) {
      if (context.req.raw.signal.aborted) return new Response(null, { status: HUNG_UP });
      throw error;
    } finally {
      ticket.release();
      for (const stopWatching of watchers) stopWatching();
    }
  }

  app.use(async (context, next) => {
    const began = performance.now();
    await next();
    const route = ROUTES.find(({ path }) => path === context.req.path);
    if (route) metrics.countRequest(route.path, context.res.status, (performance.now() - began) / 1000);
    if (draining.aborted) context.header("Connection", "close");
  });
  app.get("/healthz", async (context) => {
    checkOpen();
    await store.ping();
    return context.json({ status: "ok" });
  });
  app.use(requireToken(token));
  app.get("/metrics", async (context) =>
    context.body(await metrics.render(), 200, { "Content-Type": "text/plain; version=0.0.4; charset=utf-8" }),
  );
  app.get("/v1/reward", (context) =>
    context.json({ parts: scorer.rubric.weights, range: scorer.rubric.range }),
  );
  app.get("/openapi.json", (context) => context.json(openApiDocument(ROUTES, token !== undefined)));
  for (const route of ROUTES) {
    app.post(route.path, (context) => score(route, context));
    app.all(route.path, (context) => {
      context.header("Allow", "POST");
      throw new RefusedError(405, `${route.path} takes POST.`);
    });
  }
  app.all("*", () => {
    throw new RefusedError(404, `No such route. POST to ${ROUTES.map(({ path }) => path).join(", ")}.`);
  });

  app.onError((error, context) => {
    const status = statusOf(error);
    const field = error instanceof InputError ? error.field : undefined;
    // Trainers throw an error's body away, so the operator must learn of it here.
    notify(`status ${status}`, `Answered ${status}: ${status === 500 ? error.stack : messageOf(error)}`);
    if (status === 503) context.header("Retry-After", "1");
    if (status === 408) context.header("Connection", "close");
    const message = status === 500 ? "The server failed; its log says why." : error.message;
    return context.json({ error: { message, field } }, status as ContentfulStatusCode);
  });
  return app;
}

function statusOf(error: Error): number {
  if (error instanceof RefusedError) return error.status;
  if (error instanceof InputError) return 400;
  if (error instanceof UnavailableError || error.cause instanceof UnavailableError) return 503;
  return error instanceof RollgradeError ? 502 : 500;
}

const scoreRoute: Route = {
  path: "/v1/score",
  summary: "Score whole groups, or members of groups that arrive in pieces",
  requestSchema: scoreRequestSchema,
  replySchema: scoreReplySchema,
  read(body, rubric, admit) {
    const { rollouts, ...options } = validate(scoreEnvelopeSchema, body, "");
    admit(rollouts.length);
    function* entries(): Iterable<Entry> {
      for (const [at, rollout] of rollouts.entries()) yield readEntry(rubric, rollout, `rollouts[${at}]`);
    }
    return { entries: entries(), ...options };
  },
  write: (reply) => reply,
};

const ROUTES: readonly Route[] = [scoreRoute, openrlhfRoute, slimeRoute];
