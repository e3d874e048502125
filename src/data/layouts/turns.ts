import type { Message } from "../../reward/rollout.js";
import { isRecord } from "../files/source-row.js";
import { fieldError, jsonCell, keywordCell } from "./cells.js";
import { type Columns, isBlank } from "./columns.js";

export type Turns = string | Message[];

const ROLES = new Map([
  ["human", "user"],
  ["prompter", "user"],
  ["gpt", "assistant"],
  ["chatgpt", "assistant"],
  ["bot", "assistant"],
  ["model", "assistant"],
  ["ai", "assistant"],
  ["observation", "tool"],
]);

/** OpenAI-style messages from those or from ShareGPT's `{ from, value }`. */
export function toMessages(value: unknown, field: string): Message[] {
  const list = jsonCell(value, field);
  if (!Array.isArray(list))
    throw fieldError(field, "expected text or an array of { role, content } messages");
  return list.map((turn: unknown, index) => {
    const { from, value: said, ...message } = isRecord(turn) ? turn : ({} as Record<string, unknown>);
    const role = keywordCell(message.role ?? from);
    if (!role) throw fieldError(`${field}[${index}]`, "expected a message with a role and content");
    if (said !== undefined) message.content ??= said;
    if (
      !isContent(message.content) ||
      !("content" in message || "tool_calls" in message || "function_call" in message)
    ) {
      throw fieldError(`${field}[${index}].content`, "expected text or an array of text parts");
    }
    return { ...message, role: ROLES.get(role) ?? role };
  });
}

function isContent(content: unknown): boolean {
  if (Array.isArray(content))
    return content.every((part) => isRecord(part) && typeof (part.type ?? "") === "string");
  return content === undefined || content === null || typeof content === "string";
}

/** Text or messages. With `mayBeJson`, as in a table's cell, text that spells out messages is read as them. */
export function toTurns(value: unknown, field: string, mayBeJson = false): Turns {
  if (typeof value === "number") return String(value);
  if (typeof value !== "string")
    return toMessages(isRecord(value) && "role" in value ? [value] : value, field);
  return mayBeJson && /^\s*\[\s*\{\s*["'](?:role|content|from|value)["']/.test(value)
    ? toMessages(value, field)
    : value;
}

/** The prompt in column `name`. Alpaca's `instruction` is followed by its `input`. */
export function takePrompt(columns: Columns, name: string, fromTable?: boolean): Turns {
  const prompt = toTurns(columns.take(name), name, fromTable);
  // The label of a spreadsheet's last row is no prompt.
  if (fromTable && typeof prompt === "string" && /^(?:grand )?totals?:?$/i.test(prompt)) return "";
  if (typeof prompt !== "string" || name !== columns.find(["instruction"])) return prompt;
  const input = columns.take(columns.find(["input"]));
  if (typeof input === "object" && input !== null) throw fieldError("input", "expected text");
  return isBlank(input) ? prompt : `${prompt}\n\n${input}`;
}
