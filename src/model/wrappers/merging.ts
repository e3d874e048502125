import { abortable } from "../abort.js";
import { callModel } from "../call-model.js";
import { ModelError } from "../errors.js";
import type { ChatModel, ChatReply, ChatRequest } from "../types.js";
import { requestKey } from "./stored-call.js";

interface Flight {
  request: ChatRequest;
  signal?: AbortSignal;
  key?: string;
  reply?: Promise<ChatReply>;
}

function keyOf(flight: Flight): string {
  flight.key ??= requestKey(flight.request);
  return flight.key;
}

/** Makes one call for identical requests that are in flight together. */
export function withMerging(model: ChatModel): ChatModel {
  // By their last message, so that a request is hashed whole only when another ends as it does.
  const flights = new Map<string | undefined, Set<Flight>>();
  function leaderOf(flight: Flight, end: string | undefined): Flight | undefined {
    for (const other of flights.get(end) ?? []) if (keyOf(other) === keyOf(flight)) return other;
    return undefined;
  }

  return {
    id: model.id,
    takesSlots: true,
    async chat(request, context = {}) {
      const flight: Flight = { request, signal: context.signal };
      const end = request.messages.at(-1)?.content;
      for (let leader = leaderOf(flight, end); leader?.reply; leader = leaderOf(flight, end)) {
        try {
          return { ...(await abortable(leader.reply, context.signal)), reused: true };
        } catch (error) {
          context.signal?.throwIfAborted();
          // The leader's abort or spent budget says nothing of this request, so another caller makes the call.
          const personal = leader.signal?.aborted || (error instanceof ModelError && error.kind === "budget");
          if (!personal) throw error;
        }
      }
      const alike = flights.get(end) ?? new Set();
      flight.reply = callModel(model, request, context).finally(() => {
        alike.delete(flight);
        if (alike.size === 0) flights.delete(end);
      });
      flights.set(end, alike.add(flight));
      return flight.reply;
    },
  };
}
