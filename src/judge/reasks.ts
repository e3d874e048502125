import { callModel } from "../model/call-model.js";
import type { ChatModel, ChatRequest } from "../model/types.js";
import { reminderText } from "./prompt-text.js";

/** Warm enough for repeated asks to differ. */
export const SAMPLING_TEMPERATURE = 0.7;

/**
 * Asks again while `context.accept` turns the reply down. It sits inside the cache,
 * so the reply that was read at last is stored under the first request.
 */
export function withReasks(model: ChatModel, reasks: number): ChatModel {
  return {
    id: model.id,
    takesSlots: true,
    async chat(request, context) {
      let reply = await callModel(model, request, context);
      for (let attempt = 1; attempt <= reasks && context.accept?.(reply) === false; attempt++) {
        reply = await callModel(model, reworded(request, attempt), context);
      }
      return reply;
    },
  };
}

/** The same request would get the same reply at temperature 0. The reminder goes last, to keep the prefix. */
function reworded(request: ChatRequest, attempt: number): ChatRequest {
  const messages = request.messages.map((message, index, all) =>
    index === all.length - 1
      ? { ...message, content: `${message.content}\n\n${reminderText(attempt)}` }
      : message,
  );
  const temperature =
    attempt > 1 ? Math.max(request.temperature ?? 0, SAMPLING_TEMPERATURE) : request.temperature;
  return { ...request, messages, temperature };
}
