import { isRecord } from "../json.js";
import {
  COMPLETION_COLUMNS,
  CONVERSATION_COLUMNS,
  type ColumnNames,
  type Columns,
  columnKey,
  fieldError,
  isBlank,
  PROMPT_COLUMNS,
  SYSTEM_COLUMNS,
} from "./columns.js";
import { toMessages } from "./messages.js";
import type { Message } from "./rollout.js";
import { isSystemRole } from "./rollout.js";

export type Turns = string | Message[];

/** Text or messages. With `mayBeJson`, as in a table's cell, text that spells out messages is read as them. */
export function toTurns(value: unknown, field: string, mayBeJson = false): Turns {
  if (typeof value === "number" && !Number.isNaN(value)) return String(value);
  if (typeof value !== "string")
    return toMessages(isRecord(value) ? replyIn(value, field).messages : value, field);
  return mayBeJson && /^\s*\[\s*\{\s*["'](?:role|content|from|value|parts|type)["']/.test(value)
    ? toMessages(value, field)
    : value;
}

/** The messages of one message, or of a whole reply from OpenAI, Anthropic or Gemini, and why it ended. */
export function replyIn(
  reply: Record<string, unknown>,
  field: string,
): { messages: unknown[]; finishReason?: unknown } {
  const choices = reply.choices ?? reply.candidates;
  if (Array.isArray(choices) && choices.length !== 1)
    throw fieldError(field, `has ${choices.length} choices; make one rollout of each`);
  const one: Record<string, unknown> = Array.isArray(choices) ? Object(choices[0]) : reply;
  const ended =
    one.status === "failed" || one.status === "cancelled"
      ? one.status
      : Object(one.incomplete_details).reason;
  const finishReason = one.finish_reason ?? one.finishReason ?? one.stop_reason ?? one.done_reason ?? ended;
  const inner = one.role ? undefined : [one.message, one.content].find(isRecord);
  const many = one.role || one.type ? undefined : [one.output, one.messages].find(Array.isArray);
  const written =
    Array.isArray(choices) && typeof one.text === "string"
      ? { role: "assistant", content: one.text }
      : undefined;
  return { messages: many ?? [inner ?? written ?? one], finishReason };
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

/** A row's prompt and completion, from two columns or from one conversation. `column` holds the completion. */
export function takeExchange(
  columns: Columns,
  { promptColumn, completionColumn }: ColumnNames,
  fromTable: boolean | undefined,
  mayHaveFailed: boolean,
): { prompt: Turns; completion: Turns; reply?: unknown; column: string } {
  const answerName = completionColumn ? columns.require(completionColumn) : columns.find(COMPLETION_COLUMNS);
  const talkName = columns.findFilled(CONVERSATION_COLUMNS) ?? geminiContents(columns);
  const answer = columns.take(answerName);
  if (talkName && (answer === undefined || answer === null)) {
    columns.take(columns.find(["prompt"]));
    return { ...splitConversation(toMessages(columns.take(talkName), talkName), talkName), column: talkName };
  }
  const missing = (field: string, usual: string[]): Error =>
    fieldError(
      field,
      `missing. The row has: ${columns.list()}. Name the column ${usual.join(", ")} or messages, or pass --${field}-column.`,
    );
  if (answerName === undefined && !mayHaveFailed) throw missing("completion", COMPLETION_COLUMNS);
  const promptName = promptColumn
    ? columns.require(promptColumn)
    : (columns.find(["prompt"]) ?? talkName ?? columns.find(PROMPT_COLUMNS));
  if (promptName === undefined) throw missing("prompt", PROMPT_COLUMNS.slice(0, 3));
  let prompt = takePrompt(columns, promptName, fromTable);
  if (fromTable && isBlank(prompt)) {
    throw fieldError(
      promptName,
      "the cell holds no prompt. Fill it in, or remove the row if it holds totals or notes.",
    );
  }
  if (promptName === talkName && typeof prompt !== "string" && prompt.at(-1)?.role === "assistant") {
    prompt = prompt.slice(0, -1);
  }
  // A policy can write what looks like messages, so a cell counts as messages only beside a prompt that does.
  const mayBeJson = fromTable && typeof prompt !== "string";
  return {
    prompt,
    completion: toTurns(mayHaveFailed ? (answer ?? "") : answer, answerName ?? "", mayBeJson),
    reply: answer,
    column: answerName ?? "",
  };
}

function geminiContents(columns: Columns): string | undefined {
  return Array.isArray(columns.get("contents")) ? columns.find(["contents"]) : undefined;
}

/** The completion is all that follows the last user turn to be answered. */
function splitConversation(messages: Message[], field: string): { prompt: Turns; completion: Turns } {
  const answer = messages.findLastIndex((message) => message.role === "assistant");
  if (answer < 0) throw fieldError(field, "there is no assistant message to score");
  const start = messages.findLastIndex((message, at) => at < answer && message.role === "user") + 1 || answer;
  return { prompt: messages.slice(0, start), completion: messages.slice(start) };
}

/** Puts the row's system column before a prompt that has no system message. Anthropic and Gemini give it in parts. */
export function addSystem(prompt: Turns, columns: Columns): Turns {
  const name = columns.findFilled(SYSTEM_COLUMNS);
  const given = name && columns.get(columnKey(name));
  const parts: unknown = typeof given === "string" ? [{ text: given }] : (Object(given).parts ?? given);
  if (
    !Array.isArray(parts) ||
    parts.length === 0 ||
    !parts.every((part) => typeof Object(part).text === "string")
  )
    return prompt;
  const messages = typeof prompt === "string" ? [{ role: "user", content: prompt }] : prompt;
  if (messages.some(({ role }) => isSystemRole(role))) return prompt;
  columns.take(name);
  return [{ role: "system", content: parts.map(({ text }) => text).join("\n\n") }, ...messages];
}
