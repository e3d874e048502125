import type { ClientOptions } from "openai";
import { onAbort } from "./abort.js";
import { AttemptError } from "./attempt-error.js";
import { type HttpReply, lightFetch, type WholeFetch } from "./light-fetch.js";
import type { ModelSettings } from "./options.js";

/** Makes one HTTP exchange: a POST, or a GET where `body` is undefined. Any status resolves. */
export type Transport = (url: string, body: unknown, signal?: AbortSignal) => Promise<HttpReply>;

/** The `openai` client, with its retries off and a deadline that covers the body. Loaded at the first call. */
export async function openTransport(
  base: URL,
  headers: Record<string, string>,
  settings: Pick<ModelSettings, "fetch" | "timeoutMs">,
): Promise<Transport> {
  const [{ OpenAI, APIConnectionTimeoutError }, fetchWhole] = await Promise.all([
    import("openai"),
    settings.fetch ? readingWhole(settings.fetch) : lightFetch(base),
  ]);
  class Client extends OpenAI {
    constructor(options: ClientOptions) {
      super(options);
      // Set afterwards, because the constructor mixes in OPENAI_CUSTOM_HEADERS whatever the host.
      this._options.defaultHeaders = { authorization: null, "user-agent": "rollgrade", ...headers };
    }
  }
  const client = new Client({
    baseURL: base.origin,
    apiKey: "unused",
    organization: null,
    project: null,
    maxRetries: 0,
    timeout: Math.ceil(settings.timeoutMs),
    logLevel: "off",
    // Every status is passed up as `ok`: the client's own errors lose some servers' messages.
    fetch: async (url, init) => {
      const reply = await fetchWhole(String(url), init ?? {});
      return { ...reply, ok: true, headers: NO_HEADERS, reply } as unknown as Response;
    },
  });

  return async (url, body, signal) => {
    signal?.throwIfAborted();
    // The client never removes its listener, so it gets a signal of its own.
    const attempt = signal && new AbortController();
    const stop = onAbort(signal, () => attempt?.abort());
    try {
      const options = { signal: attempt?.signal };
      const call = body === undefined ? client.get(url, options) : client.post(url, { body, ...options });
      return ((await call.asResponse()) as unknown as { reply: HttpReply }).reply;
    } catch (error) {
      signal?.throwIfAborted();
      if (!(error instanceof APIConnectionTimeoutError)) throw new AttemptError("network", rootCause(error));
      throw new AttemptError("timeout", `timed out (the limit is ${settings.timeoutMs / 1000} s)`, {
        cure: "If the model is only slow, raise the timeout.",
      });
    } finally {
      stop();
    }
  };
}

/** The client only logs headers, and a Map is far cheaper to make and walk than a Headers. */
const NO_HEADERS: ReadonlyMap<string, string> = new Map();

function readingWhole(fetch: NonNullable<ModelSettings["fetch"]>): WholeFetch {
  return async (url, init) => {
    const response = await fetch(url, { ...init, redirect: "manual" });
    return { status: response.status, headers: response.headers, text: await response.text() };
  };
}

function rootCause(error: unknown): string {
  const { cause, message, code } = Object(error);
  return cause ? rootCause(cause) : `connection failed (${message || code || error})`;
}
