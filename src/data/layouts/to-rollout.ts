import { createHash } from "node:crypto";
import { type Message, type Rollout, responseOf, textOf } from "../../reward/rollout.js";
import type { Row, SourceRow } from "../files/source-row.js";
import { checkResultVersion } from "../result-version.js";
import { fieldError, keywordCell, wholeNumberCell } from "./cells.js";
import {
  COMPLETION_COLUMNS,
  CONVERSATION_COLUMNS,
  Columns,
  columnKey,
  ID_COLUMNS,
  isBlank,
  PROMPT_COLUMNS,
  SYSTEM_COLUMNS,
} from "./columns.js";
import { takeInfo } from "./row-info.js";
import { type Turns, takePrompt, toMessages, toTurns } from "./turns.js";

/** Names for columns that go by none of the usual ones. */
export interface ColumnNames {
  idColumn?: string;
  promptColumn?: string;
  completionColumn?: string;
}

/** A rollout with the other columns of its row. `error` marks a failed generation. */
export type FileRollout = Rollout & { error?: string; [column: string]: unknown };

// A result has fields of these names, so a file's own are kept as `sourceReward` and so on.
const RESULT_FIELDS = new Set([
  "reward",
  "advantage",
  "status",
  "reason",
  "failure",
  "passes",
  "spend",
  "error",
]);

export function toRollout({ row, fromTable }: SourceRow, names: ColumnNames): FileRollout {
  const isOwn = !fromTable && "formatVersion" in row;
  if (isOwn) checkResultVersion(row.formatVersion);
  // A result was scored as it stands. Reading more into its other columns would change its reward.
  if (isOwn && !Object.values(names).some(Boolean)) return row as FileRollout;

  const columns = new Columns(row);
  const failure = failureOf(row.error);
  const { prompt, completion } = takeExchange(columns, names, fromTable, failure !== undefined);
  const withSystem = addSystem(prompt, columns);
  const id = columns.take(names.idColumn ? named(columns, names.idColumn) : columns.findFilled(ID_COLUMNS));
  const info = takeInfo(columns);
  const finishReason = takeFinishReason(columns);
  const step = columns.take(columns.findFilled(["step", "globalstep"]));
  const failed = failure !== undefined && responseOf({ completion }).trim() === "";
  if (failed || failure === undefined) columns.take("error");

  const rollout: Row = {
    exampleId: isBlank(id) ? `prompt-${promptHash(withSystem)}` : fromTable ? wholeNumberCell(id) : id,
    prompt: withSystem,
    completion,
  };
  if (Object.keys(info).length > 0) rollout.info = info;
  if (finishReason !== undefined) rollout.finishReason = finishReason;
  if (step !== undefined) rollout.step = stepOf(step);
  if (failed) rollout.error = failure;
  for (const [name, value] of columns.rest()) {
    const kept = RESULT_FIELDS.has(name) && !isOwn ? `source${name[0]?.toUpperCase()}${name.slice(1)}` : name;
    if (!(kept in rollout) && kept !== "formatVersion") rollout[kept] = value;
  }
  return rollout as FileRollout;
}

function named(columns: Columns, wanted: string): string {
  const name = columns.find([columnKey(wanted)]);
  if (name === undefined) throw fieldError(wanted, `no such column. The row has: ${columns.list()}.`);
  return name;
}

function takeExchange(
  columns: Columns,
  { promptColumn, completionColumn }: ColumnNames,
  fromTable: boolean | undefined,
  mayHaveFailed: boolean,
): { prompt: Turns; completion: Turns } {
  const answerName = completionColumn ? named(columns, completionColumn) : columns.find(COMPLETION_COLUMNS);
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
    ? named(columns, promptColumn)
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

function addSystem(prompt: Turns, columns: Columns): Turns {
  const name = columns.findFilled(SYSTEM_COLUMNS);
  const messages = typeof prompt === "string" ? [{ role: "user", content: prompt }] : prompt;
  if (!name || typeof columns.get(columnKey(name)) !== "string") return prompt;
  if (messages.some(({ role }) => role === "system" || role === "developer")) return prompt;
  return [{ role: "system", content: columns.take(name) as string }, ...messages];
}

function takeFinishReason(columns: Columns): unknown {
  const given = columns.take(columns.find(["finishreason"]));
  if (["true", "1"].includes(keywordCell(columns.get("istruncated")))) return "length";
  if (isBlank(given)) return undefined;
  return typeof given === "string" ? keywordCell(given) : given;
}

function stepOf(step: unknown): unknown {
  const number = typeof step === "string" ? Number(step.normalize("NFKC")) : Number.NaN;
  return Number.isFinite(number) ? number : step;
}

function failureOf(error: unknown): string | undefined {
  if (!error || isBlank(error)) return undefined;
  return typeof error === "string" ? error : JSON.stringify(error);
}

/** The same for a prompt as text and as one user message. */
export function promptText(prompt: Rollout["prompt"]): string {
  if (typeof prompt === "string") return `user\0${prompt}`;
  return prompt.map((message) => `${message.role}\0${textOf(message)}`).join("\0");
}

function promptHash(prompt: Turns): string {
  return createHash("sha256").update(promptText(prompt).normalize()).digest("hex").slice(0, 16);
}
