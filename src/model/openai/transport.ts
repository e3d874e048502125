import type { Dispatcher } from "undici";
import { onAbort } from "../abort.js";
import { AttemptError } from "../errors.js";
import type { ModelSettings } from "./options.js";

/** A response that has been read to its end. Header names are in lower case. */
export interface HttpReply {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  text: string;
}

/** Makes one HTTP exchange: a POST, or a GET where `body` is undefined. Any status resolves. */
export type Transport = (url: URL, body: unknown, signal?: AbortSignal) => Promise<HttpReply>;

interface HttpRequest {
  method: "GET" | "POST";
  headers: Record<string, string>;
  body?: string;
}

/** Starts one exchange, and calls one of the two callbacks. Returns the function that cancels it. */
type Send = (
  url: URL,
  request: HttpRequest,
  onReply: (reply: HttpReply) => void,
  onError: (error: unknown) => void,
) => () => void;

const MAX_REPLY_BYTES = 256 * 2 ** 20;
const COMMON_HEADERS = {
  accept: "application/json",
  "content-type": "application/json",
  "user-agent": "rollgrade",
};

/** Its deadline covers the whole reply. It is opened at the first call, which keeps undici out of the root import. */
export async function openTransport(
  base: URL,
  ownHeaders: Record<string, string>,
  { fetch, timeoutMs }: Pick<ModelSettings, "fetch" | "timeoutMs">,
): Promise<Transport> {
  const send = fetch ? throughFetch(fetch) : await throughUndici(base);
  const headers = { ...COMMON_HEADERS, ...ownHeaders };
  return (url, body, signal) =>
    new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const request: HttpRequest = {
        method: body === undefined ? "GET" : "POST",
        headers,
        body: JSON.stringify(body),
      };
      const timer = setTimeout(() => giveUp(timedOut(timeoutMs)), timeoutMs);
      const unwatch = signal && onAbort(signal, () => giveUp(signal.reason));
      const settle = <T>(how: (outcome: T) => void, outcome: T): void => {
        clearTimeout(timer);
        unwatch?.();
        how(outcome);
      };
      const giveUp = (reason: unknown): void => {
        settle(reject, reason);
        cancel();
      };
      const cancel = send(
        url,
        request,
        (reply) => settle(resolve, reply),
        (error) => settle(reject, new AttemptError("network", rootCause(error))),
      );
    });
}

/** Not through `fetch`, which is slower and refuses ports such as 6000 and 10080. */
async function throughUndici({ protocol, hostname }: URL): Promise<Send> {
  const { Agent, EnvHttpProxyAgent } = await import("undici");
  // Only https is proxied: a tunnel shows the proxy neither the key nor the text.
  const proxied =
    protocol === "https:" &&
    (process.env.https_proxy || process.env.HTTPS_PROXY) &&
    !/^(localhost|127\.[\d.]+|\[::1\])$/.test(hostname);
  // undici would give up after 300 s; the request's own deadline is the only one.
  const limits = { headersTimeout: 0, bodyTimeout: 0, maxResponseSize: MAX_REPLY_BYTES };
  const dispatcher = new (proxied ? EnvHttpProxyAgent : Agent)(limits);
  const decoder = new TextDecoder();
  // A handler takes half the processor time of `request`, which makes a stream for each reply.
  return ({ origin, pathname, search }, request, onReply, onError) => {
    const reply: HttpReply = { status: 0, headers: {}, text: "" };
    const chunks: Buffer[] = [];
    let started: Dispatcher.DispatchController | undefined;
    let cancelled: Error | undefined;
    dispatcher.dispatch(
      { origin, path: pathname + search, ...request },
      {
        onRequestStart(controller) {
          started = controller;
          if (cancelled) controller.abort(cancelled);
        },
        onResponseStart: (_, status, headers) => Object.assign(reply, { status, headers }),
        onResponseData: (_, chunk) => chunks.push(chunk),
        onResponseEnd: () => onReply({ ...reply, text: decoder.decode(Buffer.concat(chunks)) }),
        onResponseError: (_, error) => onError(error),
      },
    );
    return () => {
      cancelled = new Error("cancelled");
      started?.abort(cancelled);
    };
  };
}

function throughFetch(fetch: NonNullable<ModelSettings["fetch"]>): Send {
  return (url, request, onReply, onError) => {
    const controller = new AbortController();
    const read = async (): Promise<HttpReply> => {
      const response = await fetch(url.href, { ...request, signal: controller.signal, redirect: "manual" });
      return {
        status: response.status,
        headers: Object.fromEntries(response.headers),
        text: await response.text(),
      };
    };
    read().then(onReply, onError);
    return () => controller.abort();
  };
}

function timedOut(timeoutMs: number): AttemptError {
  return new AttemptError("timeout", `timed out (the limit is ${timeoutMs / 1000} s)`, {
    cure: "If the model is only slow, raise the timeout.",
  });
}

function rootCause(error: unknown): string {
  const { cause, message, code } = Object(error);
  return cause ? rootCause(cause) : `connection failed (${message || code || error})`;
}
