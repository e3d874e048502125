import { refuse } from "./check-options.js";
import type { Exemption } from "./findings.js";

type Pattern = string | RegExp;

/** For each index of the text, the furthest end of an allowed occurrence that starts there or before. */
function reachOf(text: string, allow: readonly Pattern[]): Int32Array {
  const reach = new Int32Array(text.length + 1);
  const note = (start: number, length: number): void => {
    reach[start] = Math.max(reach[start] as number, start + length);
  };
  for (const pattern of allow) {
    if (typeof pattern !== "string") {
      for (const match of text.matchAll(pattern)) note(match.index, match[0].length);
      continue;
    }
    for (let at = text.indexOf(pattern); at >= 0; at = text.indexOf(pattern, at + 1))
      note(at, pattern.length);
  }
  for (let index = 1; index < reach.length; index++) note(index, (reach[index - 1] as number) - index);
  return reach;
}

const isPattern = (item: unknown): boolean =>
  item instanceof RegExp || (typeof item === "string" && item !== "");

/** Says whether the user's `allow` patterns exempt the marker at `start..end`. */
export function exemptionFor(text: string, allow: readonly Pattern[] = []): Exemption | undefined {
  if (!Array.isArray(allow) || !allow.every(isPattern)) {
    refuse("allow", "an array of regular expressions and strings that are not empty", allow);
  }
  if (allow.length === 0) return undefined;
  let patterns: Pattern[] | undefined;
  let reach: Int32Array | undefined;
  return (start, end) => {
    // Copies, so that the caller's `lastIndex` neither matters nor moves.
    patterns ??= allow.map((item: Pattern) =>
      typeof item === "string" ? item : new RegExp(item, `${item.flags.replace(/[gy]/g, "")}g`),
    );
    reach ??= reachOf(text, patterns);
    if ((reach[start] as number) >= end) return true;
    const marker = text.slice(start, end);
    return patterns.some((item) =>
      typeof item === "string" ? item === marker.slice(1, -1) : marker.search(item) >= 0,
    );
  };
}
