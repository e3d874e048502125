import { createHash } from "node:crypto";
import type { ChatRequest } from "./types.js";

export function digest(text: string): string {
  return createHash("sha256").update(text).digest("hex");
}

/** Equal for requests that differ only in the order of their fields. Stored caches depend on it: never change it. */
export function requestKey(request: ChatRequest, modelId = ""): string {
  const fields = Object.entries(request)
    .filter(([, value]) => value !== undefined)
    .sort(([a], [b]) => (a < b ? -1 : 1));
  return digest(JSON.stringify([modelId, fields]));
}
