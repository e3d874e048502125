import type { Body } from "./dialects.js";

const REFUSAL =
  /unsupported|not (yet |currently )?(support|permitted|allowed|compatible)|unrecogni[sz]ed|unknown (param|field|arg|name)|unexpected (keyword|field|param)|extra[_ ](inputs|fields|forbidden)/i;

/** Fields without which a reply still means the same. */
const OPTIONAL = ["min_p", "top_k", "top_p", "temperature", "seed", "logprobs", "top_logprobs"];

/** The fields of `body` that a server's error message names as ones that it does not take. */
export function refusedFields(message: string, body: Body): string[] {
  if (!REFUSAL.test(message)) return [];
  const words = new Set(message.split(/\W+/));
  return Object.keys(body).filter(
    (field) => body[field] !== undefined && field !== "model" && field !== "messages" && words.has(field),
  );
}

export function canDoWithout(field: string): boolean {
  return field === "max_tokens" || field === "return_token_ids" || OPTIONAL.includes(field);
}

/** Drops or renames, in place, the fields that a server has refused. */
export function avoidFields(body: Body, refused: ReadonlySet<string>): void {
  for (const field of refused) {
    if (field === "max_tokens") body.max_completion_tokens ??= body.max_tokens;
    if (field === "logprobs") body.top_logprobs = undefined;
    body[field] = undefined;
  }
}
