import { InputError, messageOf } from "../errors.js";
import { callModel } from "./call-model.js";
import { diskStore } from "./disk-store.js";
import { ModelError } from "./errors.js";
import { parseJson } from "./parse-json.js";
import { requestKey } from "./request-key.js";
import { storedReplySchema } from "./stored-reply.js";
import type { CacheStore, ChatModel, ChatReply } from "./types.js";

const VERSION = 1;

/** Keeps usable replies in a directory or a store, keyed on the model's `id` and the whole request. */
export function withCache(model: ChatModel, cache: string | CacheStore): ChatModel {
  if (cache === "") throw new InputError("cache: needs the path of a directory", { field: "cache" });
  const store = typeof cache === "string" ? diskStore(cache) : cache;
  let warned = false;
  /** A failing cache costs calls, never rewards. */
  const tolerantly = async <T>(use: () => Promise<T>): Promise<T | undefined> => {
    try {
      return await use();
    } catch (error) {
      if (error instanceof ModelError) throw error;
      if (!warned)
        process.emitWarning(`The reply cache is failing, so calls may repeat: ${messageOf(error)}`);
      warned = true;
      return undefined;
    }
  };

  return {
    id: model.id,
    takesSlots: true,
    async chat(request, context = {}) {
      const usable = (reply: ChatReply): boolean => isWhole(reply) && (context.accept?.(reply) ?? true);
      const key = requestKey(request, model.id);
      const kept = readEntry(await tolerantly(() => store.get(key)), key);
      context.signal?.throwIfAborted();
      if (kept && usable(kept)) return { ...kept, reused: true };

      const reply = await callModel(model, request, context);
      if (usable(reply)) {
        const entry = { version: VERSION, key, reply: { ...reply, reused: undefined } };
        await tolerantly(() => store.set(key, JSON.stringify(entry)));
      }
      return reply;
    },
  };
}

function isWhole({ content, finishReason }: ChatReply): boolean {
  return Boolean(content?.trim()) && finishReason !== "length" && finishReason !== "content_filter";
}

/** A damaged entry is a miss. */
function readEntry(text: string | undefined, key: string): ChatReply | undefined {
  if (!text) return undefined;
  const entry = Object(parseJson(text));
  if (entry.key !== key) return undefined;
  if (entry.version > VERSION) {
    throw new ModelError(
      "setup",
      `The cache holds an entry of version ${entry.version}, and this rollgrade reads version ${VERSION}. Upgrade rollgrade, or use another cache.`,
    );
  }
  return storedReplySchema.safeParse(entry.reply).data;
}
