import { AttemptError } from "./attempt-error.js";
import type { Body } from "./dialects.js";
import type { Endpoint } from "./endpoint.js";

/**
 * Does a chat request's work on llama.cpp's own routes, and returns it as a chat completion.
 * The chat route gives no prompt ids, and leaves out the id of each token that ends inside a character.
 */
export async function llamaChatWithIds(endpoint: Endpoint, body: Body, signal?: AbortSignal): Promise<Body> {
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
