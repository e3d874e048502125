import { InputError, messageOf } from "./errors.js";

export type Json =
  string | number | boolean | null | readonly Json[] | { readonly [key: string]: Json | undefined };

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Undefined where `text` is not JSON. */
export function tryParseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Levels of arrays and objects in one row. */
export const MAX_NESTING = 200;
export const TOO_DEEP = `the row is nested over the limit of ${MAX_NESTING} levels. Flatten it.`;

/** JSON as people save it: Python's NaN and Infinity read as null, and a trailing comma is let pass. */
export function parseJson(text: string): unknown {
  const value = parseLeniently(text);
  return hasLostDigits(value, 0) ? JSON.parse(mended(text)) : value;
}

function parseLeniently(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (cause) {
    const value = tryParseJson(mended(text));
    if (value !== undefined) return value;
    const cure = /^\s*(?:\[\s*)?\{\s*'/.test(text)
      ? " It looks like Python's repr: write it with json.dumps."
      : "";
    throw new InputError(`not valid JSON (${messageOf(cause)}).${cure}`, { cause });
  }
}

/** Two 64-bit ids can round to one number, which would merge their groups. Throws for a value that is too deep. */
function hasLostDigits(value: unknown, depth: number): boolean {
  if (typeof value !== "object" || value === null) return depth <= 3 && lostDigits(value);
  if (depth === MAX_NESTING) throw new InputError(TOO_DEEP);
  let found = false;
  for (const inner of Array.isArray(value) ? value : Object.values(value))
    if (typeof inner !== "string" && hasLostDigits(inner, depth + 1)) found = true;
  return found;
}

function lostDigits(value: unknown): boolean {
  return Number.isInteger(value) && !Number.isSafeInteger(value);
}

const MENDABLE = /"[^"\\]*(?:\\.[^"\\]*)*"?|-?\d[\d.eE+-]*|NaN|-?Infinity|,\s*(?=[\]}]|$)/g;

function mended(text: string): string {
  return text.replace(MENDABLE, (token) => {
    if (token.startsWith('"')) return token;
    if (token.startsWith(",")) return "";
    if (token === "NaN" || token.endsWith("Infinity")) return "null";
    return /^-?\d+$/.test(token) && lostDigits(Number(token)) ? `"${token}"` : token;
  });
}
