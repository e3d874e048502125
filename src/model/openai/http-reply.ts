import { tryParseJson } from "../../json.js";
import type { ModelErrorKind } from "../errors.js";
import { AttemptError } from "../errors.js";
import { Complaint } from "./complaint.js";
import type { Credentials } from "./credentials.js";
import type { HttpReply } from "./transport.js";
import { OVERFLOW_ADVICE } from "./truncation.js";

export interface Exchange {
  request: unknown;
  reply: HttpReply;
  model: string;
  credentials: Credentials;
}

/** The JSON of a successful reply. Throws an AttemptError for anything else, errors under HTTP 200 included. */
export function jsonOfReply({ request, reply, model, credentials }: Exchange): unknown {
  const body = tryParseJson(reply.text);
  const succeeded = reply.status >= 200 && reply.status < 300;
  if (succeeded && typeof body === "object" && body && !faultIn(body))
    return credentials.redactReply(body, reply.text);

  const text = credentials.redact(reply.text);
  const redacted = tryParseJson(text);
  const fault = faultIn(redacted);
  const complaint = new Complaint(fault ?? redacted, text, request);
  const said = String(complaint);
  if (succeeded && !fault) throw new AttemptError("bad-reply", `the reply is not JSON: ${said || "(empty)"}`);
  const status = succeeded ? statusIn(fault) : reply.status;
  const isFull = complaint.says("overload");
  const kind = isFull
    ? "server"
    : reply.status >= 500
      ? classifyCrash(complaint)
      : classify(status, complaint);
  const cures: Partial<Record<ModelErrorKind, string>> = {
    auth: credentials.cure,
    quota: "The account's quota or budget is spent: add credit or raise its limit.",
    "unknown-model": `Check the model name "${model}" against the server's list at /models.`,
    setup: "Check the base URL: it usually ends in /v1, and redirects are not followed.",
    "context-overflow": OVERFLOW_ADVICE,
    "rate-limit": "Lower the concurrency, or set requestsPerMinute or tokensPerMinute.",
  };
  throw new AttemptError(kind, `HTTP ${reply.status}${said && `: ${said}`}`, {
    cure: isFull
      ? "The server's cache is full: lower the concurrency, or give it a larger context."
      : cures[kind],
    status,
    retryAfterMs: retryAfterMs(reply.headers),
    complaint,
    isFull,
    filtered: kind === "rejected" && complaint.says("filter"),
  });
}

/** A crash may be about other requests too, so its words never stop a job, and only plain ones blame the prompt. */
function classifyCrash(complaint: Complaint): ModelErrorKind {
  return complaint.says("overflow") ? "context-overflow" : "server";
}

function classify(status: number, complaint: Complaint): ModelErrorKind {
  if (status === 402 || complaint.says("quota")) return "quota";
  if (status === 429) return complaint.says("too-large") ? "context-overflow" : "rate-limit";
  if (status === 403 && complaint.says("filter")) return "rejected";
  if (status === 401 || status === 403 || status === 407 || complaint.says("bad-key")) return "auth";
  if (status === 413 || complaint.says("overflow")) return "context-overflow";
  if (complaint.says("unknown-model")) return "unknown-model";
  if (status < 400 || status === 404 || status === 405) return "setup";
  if (status === 408) return "timeout";
  if (status >= 500 || [409, 425, 499].includes(status)) return "server";
  return complaint.says("vague-overflow") ? "context-overflow" : "rejected";
}

/** Errors come nested, in an array (Gemini), flat (SGLang, older vLLM) or inside a choice (OpenRouter). */
function faultIn(body: unknown): unknown {
  const { error, object, choices } = Object(Array.isArray(body) ? body[0] : body);
  return error || (object === "error" ? body : choices?.[0]?.error) || undefined;
}

function statusIn(fault: unknown): number {
  const { code, type } = Object(fault);
  if (Number(code) >= 400 && Number(code) < 600) return Number(code);
  return /rate_limit/.test(`${code} ${type}`) ? 429 : 500;
}

function retryAfterMs(headers: HttpReply["headers"]): number | undefined {
  const after = String(headers["retry-after"] || "none");
  const readings = [Number(headers["retry-after-ms"] || "none"), Number(after) * 1000];
  return [...readings, Date.parse(after) - Date.now()].find((ms) => ms >= 0);
}
