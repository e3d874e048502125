import { randomUUID } from "node:crypto";
import { mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import pLimit from "p-limit";
import { InputError, messageOf } from "../../errors.js";
import { checkVersion, FORMAT_VERSIONS } from "../../formats.js";
import { tryParseJson } from "../../json.js";
import { callModel, warner } from "../call-model.js";
import { ModelError } from "../errors.js";
import type { CacheStore, ChatModel, ChatReply } from "../types.js";
import { requestKey, storedReplySchema } from "./stored-call.js";

const NEEDS_AN_ID = {
  code: "cache-needs-id",
  message:
    "A model with no id has a cache, which cannot tell its replies from those of another model in an earlier run. Give the model an id that changes when the model does.",
};

/** The first model with no id on each cache, and the made-up ids of those that came after it. */
const firstOnCache = {
  paths: new Map<string, WeakRef<ChatModel>>(),
  stores: new WeakMap<CacheStore, WeakRef<ChatModel>>(),
};
const madeUpIds = new WeakMap<ChatModel, string>();

/** The id in a model's cache keys. Stored entries of a model with no id have an empty one, which only one model may use. */
function idInCache(model: ChatModel, cache: string | CacheStore): string {
  if (model.id) return model.id;
  const { paths, stores } = firstOnCache;
  const first =
    (typeof cache === "string" ? paths.get(resolve(cache)) : stores.get(cache)) ?? new WeakRef(model);
  if (typeof cache === "string") paths.set(resolve(cache), first);
  else stores.set(cache, first);
  if (first.deref() === model) return "";
  if (!madeUpIds.has(model)) madeUpIds.set(model, randomUUID());
  return madeUpIds.get(model) as string;
}

/** Keeps usable replies in a directory or a store, keyed on the model's `id` and the whole request. */
export function withCache(model: ChatModel, cache: string | CacheStore): ChatModel {
  return cachedAs(model, model, cache);
}

/** `withCache` for a `model` that wraps `owner`. The entries are keyed as `owner`'s. */
export function cachedAs(owner: ChatModel, model: ChatModel, cache: string | CacheStore): ChatModel {
  if (cache === "") throw new InputError("cache: needs the path of a directory", { field: "cache" });
  const store = typeof cache === "string" ? folderStore(cache) : cache;
  const id = idInCache(owner, cache);
  const askForId = owner.id ? undefined : warner(NEEDS_AN_ID);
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
      askForId?.(context);
      const key = requestKey(request, id);
      const kept = readEntry(await tolerantly(() => store.get(key)), key);
      context.signal?.throwIfAborted();
      if (kept && usable(kept)) return { ...kept, reused: true };

      const reply = await callModel(model, request, context);
      if (usable(reply)) {
        const entry = { version: FORMAT_VERSIONS.cache, key, reply: { ...reply, reused: undefined } };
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
  const entry = Object(tryParseJson(text));
  if (entry.key !== key) return undefined;
  try {
    if (typeof entry.version === "number") checkVersion("cache", entry.version, "An entry of the cache");
  } catch (error) {
    throw new ModelError("setup", messageOf(error));
  }
  return storedReplySchema.safeParse(entry.reply).data;
}

/** A batch looks up all its calls at once, which could use up the process's file descriptors. */
const OPEN_FILES = 16;

/** One file per entry, renamed into place whole: safe for several processes, and for a kill in mid-write. */
export function folderStore(directory: string): CacheStore {
  const root = resolve(directory);
  const pathOf = (key: string): string => join(root, key.slice(0, 2), `${key}.json`);
  const [reading, writing] = [pLimit(OPEN_FILES), pLimit(OPEN_FILES)];
  return {
    get: (key) =>
      reading(() => readFile(pathOf(key), "utf8")).catch((error: NodeJS.ErrnoException) => {
        if (error.code === "ENOENT") return undefined;
        if (error.code !== "ENOTDIR") throw error;
        throw new ModelError("setup", `The cache ${directory} is not a directory. Name a directory.`);
      }),

    set: (key, value) =>
      writing(async () => {
        const path = pathOf(key);
        const temporary = `${path}.${randomUUID()}.tmp`;
        await mkdir(dirname(path), { recursive: true });
        try {
          await writeFile(temporary, value);
          await rename(temporary, path);
        } catch (error) {
          await rm(temporary, { force: true });
          throw error;
        }
      }),
  };
}
