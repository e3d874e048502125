import type { Dispatcher } from "undici";
import { abortable } from "./abort.js";

/** A response that has been read to its end. */
export interface HttpReply {
  status: number;
  headers: { get(name: string): string | null };
  text: string;
}

interface HttpRequest {
  url: string;
  method: string;
  headers: Record<string, string>;
  body?: string;
  /** Lives for this request alone, so listeners on it need no removing. */
  deadline: AbortSignal;
  caller?: AbortSignal;
}

type WholeFetch = (request: HttpRequest) => Promise<HttpReply>;

const MAX_REPLY_BYTES = 256 * 2 ** 20;

/** A fetch for one origin that skips web streams, which cost more than the rest of a call together. */
export async function lightFetch({ origin, protocol, hostname }: URL): Promise<WholeFetch> {
  const { Agent, EnvHttpProxyAgent } = await import("undici");
  // Only https is proxied: a tunnel shows the proxy neither the key nor the text.
  const proxied =
    protocol === "https:" &&
    (process.env.https_proxy || process.env.HTTPS_PROXY) &&
    !/^(localhost|127\.[\d.]+|\[::1\])$/.test(hostname);
  // undici would give up after 300 s; the request's own deadline is the only one.
  const agent = new (proxied ? EnvHttpProxyAgent : Agent)({ headersTimeout: 0, bodyTimeout: 0 });

  return ({ url, method, headers, body, deadline, caller }) => {
    caller?.throwIfAborted();
    const { reply, handler, cancel } = collector();
    deadline.addEventListener("abort", () => cancel(deadline.reason));
    agent.dispatch({ origin, path: url.slice(origin.length), method, headers, body }, handler);
    return abortable(reply, caller, () => cancel(new Error("aborted")));
  };
}

/** The same contract over the user's own fetch. */
export function wholeFetch(fetch: (url: string, init: RequestInit) => Promise<Response>): WholeFetch {
  return ({ url, deadline, caller, ...init }) => {
    const attempt = new AbortController();
    const cancel = (): void => attempt.abort();
    const read = async (): Promise<HttpReply> => {
      const response = await fetch(url, { ...init, signal: attempt.signal, redirect: "manual" });
      return { status: response.status, headers: response.headers, text: await response.text() };
    };
    return abortable(abortable(read(), deadline, cancel), caller, cancel);
  };
}

function collector(): {
  reply: Promise<HttpReply>;
  handler: Dispatcher.DispatchHandler;
  cancel(reason: Error): void;
} {
  let resolve: (reply: HttpReply) => void;
  let reject: (error: Error) => void;
  const reply = new Promise<HttpReply>((...settle) => {
    [resolve, reject] = settle;
  });
  const chunks: Buffer[] = [];
  let size = 0;
  let head: Omit<HttpReply, "text">;
  let running: Dispatcher.DispatchController | undefined;
  let cancelled: Error | undefined;
  const cancel = (reason: Error): void => {
    cancelled = reason;
    reject(reason);
    running?.abort(reason);
  };
  const handler: Dispatcher.DispatchHandler = {
    onRequestStart(controller) {
      running = controller;
      if (cancelled) controller.abort(cancelled);
    },
    onResponseStart(_, status, headers) {
      head = { status, headers: { get: (name) => headers[name]?.toString() ?? null } };
    },
    onResponseData(_, chunk) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > MAX_REPLY_BYTES) cancel(new Error("the reply is larger than 256 MB"));
    },
    onResponseEnd: () => resolve({ ...head, text: Buffer.concat(chunks, size).toString() }),
    onResponseError: (_, error) => reject(error),
  };
  return { reply, handler, cancel };
}
