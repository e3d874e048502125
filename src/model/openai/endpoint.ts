import type { Warning } from "../../errors.js";
import { warner } from "../call-model.js";
import { AttemptError, ModelError } from "../errors.js";
import type { CallContext } from "../types.js";
import { type Credentials, credentialsFor } from "./credentials.js";
import { type ServerKind, serverFromModelList, serverFromURL } from "./dialects.js";
import { jsonOfReply } from "./http-reply.js";
import type { ModelSettings } from "./options.js";
import { openTransport, type Transport } from "./transport.js";

/** The base of every route. Users often give that of chat completions in its place. */
export function addressOf(url: URL): string {
  return url.origin + url.pathname.replace(/(\/chat\/completions)?\/*$/, "");
}

/** One base URL, and what has been learnt of the server behind it. */
export class Endpoint {
  /** The address without its credentials and query, fit for messages. */
  readonly address: string;
  readonly refusedFields = new Set<string>();
  /** Undefined until the address, a reply or a probe has told. */
  server: ServerKind | undefined;
  private readonly url: URL;
  private readonly settings: ModelSettings;
  private readonly credentials: Credentials;
  /** The paths that have answered, with their full URLs. */
  private readonly routes = new Map<string, URL>();
  private readonly warners = new Map<string, (context: CallContext) => void>();
  private transport: Promise<Transport> | undefined;
  private asked = false;

  constructor(baseURL: string, settings: ModelSettings) {
    this.url = new URL(baseURL);
    this.address = addressOf(this.url);
    this.settings = settings;
    this.credentials = credentialsFor(this.url, settings);
    this.server = settings.server === "auto" ? serverFromURL(this.url) : settings.server;
  }

  /** One exchange: a POST, or a GET where `body` is undefined. Fails with an AttemptError. */
  async send(path: string, body: unknown, signal?: AbortSignal, read = jsonOfReply): Promise<unknown> {
    this.transport ??= openTransport(this.url, this.credentials.headers, this.settings);
    const known = this.routes.get(path);
    const url = known ?? this.resolve(path);
    const reply = await (await this.transport)(url, body, signal);
    try {
      const json = read({
        request: body,
        reply,
        model: this.settings.model,
        credentials: this.credentials,
      });
      if (!known) this.routes.set(path, url);
      return json;
    } catch (error) {
      // A route that has worked is not a wrong address: a gateway has lost the server behind it.
      if (!known || !(error instanceof AttemptError) || error.kind !== "setup") throw error;
      throw new AttemptError("server", error.message, { ...error.details, cure: undefined });
    }
  }

  /** Asks the server what it is, unless that is known. Fails with an AttemptError if it cannot be reached. */
  async identify(signal?: AbortSignal): Promise<ServerKind> {
    if (this.server || this.asked) return this.server ?? "generic";
    try {
      const listed = serverFromModelList(await this.send("models", undefined, signal));
      this.server ??= listed;
    } catch (error) {
      // A server need not have this route.
      const lacksRoute = error instanceof AttemptError && (!error.transient || error.kind === "bad-reply");
      if (!lacksRoute || error.kind === "auth") throw error;
    }
    this.asked = true;
    return this.server ?? "generic";
  }

  /** The error with which a call gives up. It has no `cause`, which could hold a key. */
  explain(error: AttemptError, attempts: number, kind = error.kind): ModelError {
    const tries = attempts > 1 ? ` after ${attempts} attempts` : "";
    const what = kind === "down" ? "is down" : `failed${tries}`;
    const unreachable = error.kind === "network" ? "Check that the server is running at that address." : "";
    const said = this.credentials.redact(error.message).replace(/\.$/, "");
    const cure = error.details.cure ?? unreachable;
    const message = `${this.settings.model} at ${this.address} ${what}: ${said}. ${cure}`.trim();
    return new ModelError(kind, message, { filtered: error.details.filtered });
  }

  warn(warning: Warning, context: CallContext): void {
    if (!this.warners.has(warning.message)) this.warners.set(warning.message, warner(warning));
    this.warners.get(warning.message)?.(context);
  }

  warnOfFailing(context: CallContext): void {
    const message = `${this.address} fails calls that another address answers, so it is rested and only tried now and then. Run rollgrade check on that address alone.`;
    this.warn({ code: "address-failing", message }, context);
  }

  /** The "./" keeps any path on this host, so that the key goes nowhere else. */
  private resolve(path: string): URL {
    return new URL(`./${path.replace(/^\/+/, "")}${this.url.search}`, `${this.address}/`);
  }
}
