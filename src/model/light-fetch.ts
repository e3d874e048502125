import type { Dispatcher } from "undici";

/** A response that has been read to its end. */
export interface HttpReply {
  status: number;
  headers: { get(name: string): string | null };
  text: string;
}

export type WholeFetch = (url: string, init: RequestInit) => Promise<HttpReply>;

const MAX_REPLY_BYTES = 256 * 2 ** 20;

/** A fetch for one origin that skips web streams, which cost more than the rest of a call together. */
export async function lightFetch({ origin, protocol, hostname }: URL): Promise<WholeFetch> {
  const { Agent, EnvHttpProxyAgent } = await import("undici");
  // Only https is proxied: a tunnel shows the proxy neither the key nor the text.
  const proxied =
    protocol === "https:" &&
    (process.env.https_proxy || process.env.HTTPS_PROXY) &&
    !/^(localhost|127\.[\d.]+|\[::1\])$/.test(hostname);
  // undici would give up after 300 s; the caller's signal is the only deadline.
  const agent = new (proxied ? EnvHttpProxyAgent : Agent)({ headersTimeout: 0, bodyTimeout: 0 });

  return (url, init) =>
    new Promise((resolve, reject) => {
      const headers: Record<string, string> = {};
      (init.headers as Headers).forEach((value, name) => {
        headers[name] = value;
      });
      const method = init.method as Dispatcher.HttpMethod;
      const request = { origin, path: url.slice(origin.length), method, headers, body: init.body as string };
      agent.dispatch(request, collect(init.signal as AbortSignal, resolve, reject));
    });
}

/** `signal` lives for one attempt, so its listener needs no removing. */
function collect(
  signal: AbortSignal,
  resolve: (reply: HttpReply) => void,
  reject: (error: unknown) => void,
): Dispatcher.DispatchHandler {
  const chunks: Buffer[] = [];
  let size = 0;
  let head: Omit<HttpReply, "text">;
  let running: Dispatcher.DispatchController | undefined;
  signal.addEventListener("abort", () => {
    reject(signal.reason);
    running?.abort(signal.reason);
  });
  return {
    onRequestStart(controller) {
      running = controller;
      if (signal.aborted) controller.abort(signal.reason);
    },
    onResponseStart(_, status, headers) {
      head = { status, headers: { get: (name) => headers[name]?.toString() ?? null } };
    },
    onResponseData(controller, chunk) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > MAX_REPLY_BYTES) controller.abort(new Error("the reply is larger than 256 MB"));
    },
    onResponseEnd: () => resolve({ ...head, text: Buffer.concat(chunks, size).toString() }),
    onResponseError: (_, error) => reject(error),
  };
}
