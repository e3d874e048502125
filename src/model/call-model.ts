import type { CallContext, ChatModel, ChatReply, ChatRequest } from "./types.js";

/** Calls any model under the context's limit, whether or not the model knows about slots. */
export function callModel(
  model: ChatModel,
  request: ChatRequest,
  context: CallContext = {},
): Promise<ChatReply> {
  if (model.takesSlots) return model.chat(request, context);
  const attempt = async (): Promise<ChatReply> => {
    context.signal?.throwIfAborted();
    const reply = await model.chat(request, { signal: context.signal });
    if (reply.usage) context.onUsage?.(reply.usage);
    return reply;
  };
  return context.slot ? context.slot(attempt) : attempt();
}
