import type { Message } from "../../reward/rollout.js";
import { fieldError } from "./cells.js";
import {
  COMPLETION_COLUMNS,
  CONVERSATION_COLUMNS,
  type ColumnNames,
  type Columns,
  columnKey,
  isBlank,
  PROMPT_COLUMNS,
  SYSTEM_COLUMNS,
} from "./columns.js";
import { type Turns, takePrompt, toMessages, toTurns } from "./turns.js";

/** A row's prompt and completion, from two columns or from one conversation. */
export function takeExchange(
  columns: Columns,
  { promptColumn, completionColumn }: ColumnNames,
  fromTable: boolean | undefined,
  mayHaveFailed: boolean,
): { prompt: Turns; completion: Turns } {
  const answerName = completionColumn ? columns.require(completionColumn) : columns.find(COMPLETION_COLUMNS);
  const talkName = columns.findFilled(CONVERSATION_COLUMNS);
  const answer = columns.take(answerName);
  if (talkName && (answer === undefined || answer === null)) {
    columns.take(columns.find(["prompt"]));
    return splitConversation(toMessages(columns.take(talkName), talkName), talkName);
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
  };
}

/** The completion is all that follows the last user turn to be answered. */
function splitConversation(messages: Message[], field: string): { prompt: Turns; completion: Turns } {
  const answer = messages.findLastIndex((message) => message.role === "assistant");
  if (answer < 0) throw fieldError(field, "there is no assistant message to score");
  const start = messages.findLastIndex((message, at) => at < answer && message.role === "user") + 1 || answer;
  return { prompt: messages.slice(0, start), completion: messages.slice(start) };
}

/** Puts the row's system column before a prompt that has no system message. */
export function addSystem(prompt: Turns, columns: Columns): Turns {
  const name = columns.findFilled(SYSTEM_COLUMNS);
  const messages = typeof prompt === "string" ? [{ role: "user", content: prompt }] : prompt;
  if (!name || typeof columns.get(columnKey(name)) !== "string") return prompt;
  if (messages.some(({ role }) => role === "system" || role === "developer")) return prompt;
  return [{ role: "system", content: columns.take(name) as string }, ...messages];
}
