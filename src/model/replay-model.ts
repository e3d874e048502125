import { describeMiss } from "./describe-miss.js";
import { ModelError } from "./errors.js";
import { type Exchange, readRecording } from "./recording-file.js";
import { requestKey } from "./request-key.js";
import type { ChatModel, ChatReply } from "./types.js";

/** Answers from a recording, offline. A request that was recorded several times gets its replies in turn. */
export function replayModel(file: string): ChatModel {
  const { model, exchanges } = readRecording(file);
  const remaining = new Map<string, Exchange[]>();
  for (const exchange of exchanges) {
    const key = requestKey(exchange.request);
    const earlier = remaining.get(key) ?? [];
    // A failure that was later made good is not worth replaying.
    if (earlier.at(-1)?.error) earlier.pop();
    earlier.push(exchange);
    remaining.set(key, earlier);
  }

  return {
    id: model,
    takesSlots: true,
    async chat(request, context = {}) {
      context.signal?.throwIfAborted();
      const turns = remaining.get(requestKey(request)) ?? [];
      const exchange = turns.length > 1 ? turns.shift() : turns[0];
      if (!exchange) {
        const recorded = exchanges.map((each) => each.request);
        const message = `${file} has no recording of this request. ${describeMiss(request, recorded)}`;
        throw new ModelError("replay-miss", `${message}\nIf the change is meant, record again.`);
      }
      if (exchange.error) throw new ModelError(exchange.error.kind, exchange.error.message);
      return { ...(exchange.reply as ChatReply), reused: true };
    },
  };
}
