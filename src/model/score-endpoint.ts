// A user's own HTTP endpoint that gives a number. As a ChatModel it has a judge's retries, limits and cache.
import { fingerprint } from "../digest.js";
import { tryParseJson } from "../json.js";
import { clip } from "../text.js";
import { AttemptError } from "./errors.js";
import { Endpoint } from "./openai/endpoint.js";
import { type Exchange, jsonOfReply } from "./openai/http-reply.js";
import type { ModelSettings } from "./openai/options.js";
import { Retrier } from "./resilience/retrier.js";
import type { ChatModel } from "./types.js";

/** Its number, or why it has none: the input that the example lacks, or why the check does not apply. */
export type EndpointScore =
  { value: number | boolean; reason?: string } | { missing: string } | { skipped: string };

/** Names that can hold nothing but a key. `key` or `token` alone may choose an answer key or a tokenizer. */
const KEY_NAME =
  /^(?:(?:x-)?(?:api|access|auth|client)[-_]?(?:key|token|secret)|x-(?:key|token|secret)|(?:proxy-)?authorization|secret|password|cookie)$/i;

/** A query or a header may choose what is scored. They are hashed, and keys are left out so that a new one keeps the cache. */
export function endpointId(
  url: string,
  { id, headers }: Pick<ModelSettings, "id" | "headers">,
  leftOut = KEY_NAME,
): string {
  const { origin, pathname, searchParams } = new URL(url);
  const choices = [...searchParams, ...Object.entries(headers ?? {})].filter(([name]) => !leftOut.test(name));
  return id ?? origin + pathname + (choices.length > 0 ? ` #${fingerprint(choices)}` : "");
}

/** A request's one message is the JSON to post, and the reply's content is the JSON of an `EndpointScore`. */
export function scoreEndpoint(
  url: string,
  settings: ModelSettings,
  read: (exchange: Exchange) => EndpointScore = scoreIn,
): ChatModel {
  const { pathname } = new URL(url);
  const endpoint = new Endpoint(Object.assign(new URL(url), { pathname: "/" }).href, settings);
  const retrier = new Retrier([endpoint], settings);
  return {
    id: endpointId(url, settings),
    takesSlots: true,
    async chat({ messages }, context) {
      const body: unknown = JSON.parse(messages[0]?.content ?? "");
      const send = (at: Endpoint): Promise<unknown> => at.send(pathname, body, context.signal, read);
      return { content: JSON.stringify(await retrier.run({ expectedTokens: 0, send }, context)) };
    },
  };
}

function scoreIn(exchange: Exchange): EndpointScore {
  const { reply, credentials } = exchange;
  if (reply.status >= 300) refuse(exchange);
  const body = tryParseJson(reply.text);
  const { score, reward, reason, missing, skipped } = Object(body);
  const value: unknown = typeof body === "object" ? (score ?? reward) : body;
  const said = (text: string): string => clip(credentials.redact(text), 2000);
  if (value == null && typeof missing === "string") return { missing: said(missing) };
  if (value == null && typeof skipped === "string") return { skipped: said(skipped) };
  if (typeof value !== "boolean" && (typeof value !== "number" || !Number.isFinite(value))) {
    throw new AttemptError(
      "rejected",
      `its reply holds no number: ${JSON.stringify(clip(credentials.redact(reply.text), 200))}`,
      {
        cure: 'Reply with a number, or { "score": number, "reason": text }.',
      },
    );
  }
  return typeof reason === "string" ? { value, reason: said(reason) } : { value };
}

/** The status alone says whether the set-up is at fault: a sandbox's words may be the policy's own. */
function refuse(exchange: Exchange): void {
  const { status } = exchange.reply;
  try {
    jsonOfReply(exchange);
  } catch (error) {
    if (!(error instanceof AttemptError) || status === 401) throw error;
    const { message, details } = error;
    if (status < 400 || [403, 404, 405].includes(status)) {
      throw new AttemptError("setup", message, {
        cure: "Check the check's url. It must take a POST, and redirects are not followed.",
      });
    }
    const kind =
      status === 429
        ? "rate-limit"
        : status === 413
          ? "context-overflow"
          : status >= 500 || status === 408
            ? "server"
            : "rejected";
    throw new AttemptError(kind, message, {
      status,
      retryAfterMs: details.retryAfterMs,
      isCrash: status === 500,
    });
  }
}
