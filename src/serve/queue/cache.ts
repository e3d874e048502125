import type { CacheStore } from "../../model/types.js";
import type { Link } from "./link.js";

export function redisCache({ redis, key, patiently }: Link, ttlMs: number): CacheStore {
  return {
    get: async (digest) => (await patiently(redis.get(key(`cache:${digest}`)))) ?? undefined,
    set: async (digest, value) =>
      void (await patiently(redis.set(key(`cache:${digest}`), value, "PX", ttlMs))),
  };
}
