import { isRecord } from "../data/files/source-row.js";
import { InputError, messageOf } from "../errors.js";

/** Deeper JSON can be parsed, but not written out again to the log or the queue. */
const MAX_DEPTH = 200;

export function parseBody(bytes: Buffer): Record<string, unknown> {
  const fault = (message: string): InputError => new InputError(`body: ${message}`, { field: "body" });
  let body: unknown;
  try {
    body = JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
  } catch (error) {
    throw fault(`is not JSON in UTF-8 (${messageOf(error)})`);
  }
  if (!isRecord(body)) throw fault("expected a JSON object; /openapi.json shows its fields");
  if (nestsBeyond(body, MAX_DEPTH)) throw fault(`is nested more than ${MAX_DEPTH} deep; flatten it`);
  return body;
}

function nestsBeyond(value: unknown, depth: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return depth === 0 || Object.values(value).some((inner) => nestsBeyond(inner, depth - 1));
}
