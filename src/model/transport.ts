import { AttemptError } from "./attempt-error.js";
import { type HttpReply, lightFetch, wholeFetch } from "./light-fetch.js";
import type { ModelSettings } from "./options.js";

/** Makes one HTTP exchange: a POST, or a GET where `body` is undefined. Any status resolves. */
export type Transport = (url: string, body: unknown, signal?: AbortSignal) => Promise<HttpReply>;

interface ClientInit {
  method: string;
  body?: string;
  signal: AbortSignal;
  caller?: AbortSignal;
}

const NO_HEADERS: ReadonlyMap<string, string> = new Map();
const COMMON_HEADERS = {
  accept: "application/json",
  "content-type": "application/json",
  "user-agent": "rollgrade",
};

/** The `openai` client, with its retries off and a deadline that covers the body. Loaded at the first call. */
export async function openTransport(
  base: URL,
  ownHeaders: Record<string, string>,
  settings: Pick<ModelSettings, "fetch" | "timeoutMs">,
): Promise<Transport> {
  const [{ OpenAI, APIConnectionTimeoutError }, fetchWhole] = await Promise.all([
    import("openai"),
    settings.fetch ? wholeFetch(settings.fetch) : lightFetch(base),
  ]);
  const headers = { ...COMMON_HEADERS, ...ownHeaders };
  const client = new OpenAI({
    baseURL: base.origin,
    apiKey: "unused",
    maxRetries: 0,
    timeout: Math.ceil(settings.timeoutMs),
    logLevel: "off",
    // Every status is passed up as `ok`: the client's own errors lose some servers' messages.
    fetch: async (url, init) => {
      const { method, body, signal: deadline, caller } = init as ClientInit;
      const reply = await fetchWhole({ url: String(url), method, headers, body, deadline, caller });
      return { ok: true, status: reply.status, headers: NO_HEADERS, reply } as unknown as Response;
    },
  });
  // Only the endpoint's own headers are sent, so the client can add none from OPENAI_* variables.
  // Building a set that is never used would be its largest cost per call.
  Object.assign(client, { buildHeaders: () => NO_HEADERS });

  return async (url, body, signal) => {
    signal?.throwIfAborted();
    try {
      // The client never removes its listener from a signal, so the caller's goes past it.
      const options = { fetchOptions: { caller: signal } as object };
      const call = body === undefined ? client.get(url, options) : client.post(url, { body, ...options });
      return ((await call.asResponse()) as unknown as { reply: HttpReply }).reply;
    } catch (error) {
      signal?.throwIfAborted();
      if (!(error instanceof APIConnectionTimeoutError)) throw new AttemptError("network", rootCause(error));
      throw new AttemptError("timeout", `timed out (the limit is ${settings.timeoutMs / 1000} s)`, {
        cure: "If the model is only slow, raise the timeout.",
      });
    }
  };
}

function rootCause(error: unknown): string {
  const { cause, message, code } = Object(error);
  return cause ? rootCause(cause) : `connection failed (${message || code || error})`;
}
