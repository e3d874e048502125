import { AttemptError } from "../errors.js";
import type { CallContext, ChatReply, ChatRequest, Usage } from "../types.js";
import { Draft, noticeOf } from "./adapt.js";
import { type Body, serverFromReply } from "./dialects.js";
import type { Endpoint } from "./endpoint.js";
import type { ModelSettings } from "./options.js";
import { parseCompletion, usageIn } from "./parse-completion.js";
import { checkWhole } from "./truncation.js";

/** Sends `request` once, in the endpoint's dialect, and learns about the server from what comes back. */
export async function attemptChat(
  endpoint: Endpoint,
  request: ChatRequest,
  settings: ModelSettings,
  context: CallContext,
  charge: (usage: Usage) => void,
): Promise<ChatReply> {
  const { signal } = context;
  // Every server takes a JSON Schema; other formats, and token ids, each asks for in its own way.
  const { regex, gbnf, jsonSchema } = request.format ?? {};
  if (request.tokenIds || (request.format && !jsonSchema)) await endpoint.identify(signal);
  // With a choice of notations, asking first keeps a run to one of them; the schema does if there is no answer.
  else if ((regex ?? gbnf) !== undefined)
    await endpoint.identify(signal).catch(() => signal?.throwIfAborted());
  const draft = Draft.of(request, settings, endpoint.server ?? "generic", endpoint.refusedFields, context);
  const { body } = draft;

  let json: unknown;
  try {
    json = await (request.tokenIds && endpoint.server === "llama.cpp"
      ? llamaChatWithIds(endpoint, body, signal)
      : endpoint.send("chat/completions", body, signal));
  } catch (error) {
    throw error instanceof AttemptError ? draft.learnFrom(error, endpoint.refusedFields) : error;
  }
  for (const change of draft.changes) endpoint.warn(noticeOf(settings.model, change), context);
  endpoint.server ??= serverFromReply(json);
  const usage = usageIn(json);
  if (usage) charge(usage);
  const reply = parseCompletion(json, usage);
  if (usage) checkWhole(request.messages, usage, endpoint.server ?? "generic", settings.contextTokens);
  return reply;
}

/**
 * Does a chat request's work on llama.cpp's own routes, and returns it as a chat completion.
 * The chat route gives no prompt ids, and leaves out the id of each token that ends inside a character.
 */
async function llamaChatWithIds(endpoint: Endpoint, body: Body, signal?: AbortSignal): Promise<Body> {
  const post = async (path: string, fields: Body): Promise<Body> =>
    Object(await endpoint.send(`../${path}`, fields, signal));
  const { messages: _, logprobs, top_logprobs, response_format, ...sampling } = body;

  const { prompt } = await post("apply-template", body);
  if (typeof prompt !== "string") throw new AttemptError("bad-reply", "/apply-template gave no prompt");
  const text = { model: body.model, content: prompt, add_special: true, parse_special: true };
  const { tokens: promptIds } = await post("tokenize", text);
  const result = await post("completion", {
    ...sampling,
    prompt: promptIds,
    return_tokens: true,
    n_probs: logprobs ? top_logprobs : undefined,
    json_schema: Object(response_format).json_schema?.schema ?? body.json_schema,
  });
  if (typeof result.content !== "string") throw new AttemptError("bad-reply", "/completion gave no content");

  // Some templates open the reasoning block themselves, which the chat route would have allowed for.
  const opener = /<think>\s*$/.exec(prompt.slice(-32))?.[0] ?? "";
  const choice = {
    message: { content: opener + result.content },
    finish_reason: result.stop_type === "limit" ? "length" : "stop",
    logprobs: { content: result.completion_probabilities },
    token_ids: result.tokens,
  };
  return { ...result, choices: [choice], prompt_token_ids: promptIds };
}
