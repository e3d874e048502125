import { createHash } from "node:crypto";

/** A short fingerprint of JSON values. Stored runs depend on it: never change it. */
export function digest(values: Iterable<unknown>): string {
  const hash = createHash("sha256");
  for (const value of values) hash.update(`${JSON.stringify(value)}\n`);
  return hash.digest("hex").slice(0, 16);
}

/** A seed of 31 bits, which every server takes, that differs for each list of values. */
export function deriveSeed(...values: unknown[]): number {
  return Number.parseInt(digest(values).slice(0, 8), 16) >>> 1;
}
