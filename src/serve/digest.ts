import { createHash } from "node:crypto";

/** A digest of JSON data that ignores the order of keys. */
export function digest(value: unknown): string {
  const text = JSON.stringify(value, (_key, inner: unknown) =>
    inner && typeof inner === "object" && !Array.isArray(inner)
      ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => (a < b ? -1 : 1)))
      : inner,
  );
  return createHash("sha256")
    .update(text ?? "")
    .digest("hex")
    .slice(0, 32);
}
