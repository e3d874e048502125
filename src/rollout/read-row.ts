import { isDeepStrictEqual } from "node:util";
import { sha256 } from "../digest.js";
import type { Warning } from "../errors.js";
import { InputError } from "../errors.js";
import { checkVersion } from "../formats.js";
import { isRecord } from "../json.js";
import { clip } from "../text.js";
import {
  type ColumnNames,
  Columns,
  columnKey,
  fieldError,
  ID_COLUMNS,
  isBlank,
  keywordCell,
  wholeNumberCell,
} from "./columns.js";
import { fromForeignRow } from "./foreign-rows.js";
import { takeInfo } from "./info.js";
import { IMAGE_COLUMNS, mediaDigest, mediaOf, OTHER_MEDIA_COLUMNS } from "./media.js";
import { isBrokenOff, isSilent, type Rollout, textOf } from "./rollout.js";
import { readChatTemplate } from "./templates.js";
import { completionTokensOf } from "./token-count.js";
import { asText } from "./tool-calls.js";
import { addSystem, replyIn, takeExchange, toTurns } from "./turns.js";

/** A rollout with the other columns of its row. `error` marks a failed generation. */
export type FileRollout = Rollout & { error?: string; [column: string]: unknown };

/** The fields of a rollout, from whichever columns hold them. */
interface Fields extends Omit<Rollout, "exampleId"> {
  exampleId: unknown;
  step?: unknown;
  error?: string;
  /** What looked mistaken as it was read. */
  readWarnings?: Warning[];
}

interface Source {
  row: Record<string, unknown>;
  fromTable?: boolean;
}

/** The rollout in a file's row. Its columns stay on it, but for the one that holds the completion. */
export function toRollout({ row: given, fromTable }: Source, names: ColumnNames): FileRollout {
  const isOwn = !fromTable && "formatVersion" in given;
  if (isOwn) checkVersion("results", given.formatVersion);
  // A result was scored as it stands. Reading more into its other columns would change its reward.
  if (isOwn && !Object.values(names).some(Boolean)) return given as FileRollout;

  const row = names.promptColumn && names.completionColumn ? given : fromForeignRow(given);
  const columns = new Columns(row);
  const failure = failureOf(row.error);
  const exchange = takeExchange(columns, names, fromTable, failure !== undefined);
  const rollout = readFields(columns, exchange, { idColumn: names.idColumn, fromTable }) as FileRollout;
  for (const name of Object.keys(row)) {
    if (!(name in rollout) && name !== exchange.column && (isOwn || name !== "formatVersion"))
      rollout[name] = row[name];
  }
  if (failure !== undefined && hasFailed(rollout)) rollout.error = failure;
  return rollout;
}

/** Marks a rollout that was made here and that nobody else holds, so that it need not be read again. A copy is unmarked. */
class ReadRollout {}

export function markedAsRead(rollout: FileRollout): FileRollout {
  // A saved result is given as it stands, and may have more to read.
  return "formatVersion" in rollout ? rollout : Object.assign(new ReadRollout(), rollout);
}

const hasFailed = (fields: Fields): boolean => isSilent(fields) || isBrokenOff(fields);

/**
 * The rollout in a row that a program passes. It reads as a file's row does, but keeps all its columns, and is the
 * same object where nothing changes. In a row that has `exampleId`, `prompt` and `completion`, any other column may be
 * the program's own, so one that does not fit gives a warning. `unread` holds such faults that the caller has found.
 */
export function readRollout(given: unknown, unread: readonly InputError[] = []): Rollout {
  if (given instanceof ReadRollout && unread.length === 0) return given as Rollout;
  if (!isRecord(given)) throw new InputError("expected an object such as { exampleId, prompt, completion }");
  const isRollout = given.exampleId != null && given.prompt != null && given.completion != null;
  const row = isRollout ? given : fromForeignRow(given);
  const failure = failureOf(row.error);
  const isResult = isRollout && "formatVersion" in row && "passes" in row;
  const { exampleId, info, finishReason, responsePrefix, step } = row;
  const { completionTokens, usage, tokens } = row;
  const columns = new Columns(
    isResult ? { exampleId, info, finishReason, responsePrefix, step, completionTokens, usage, tokens } : row,
  );
  for (const { field = "" } of unread) for (const key of keysBehind(field)) columns.take(columns.find([key]));

  const exchange = isRollout
    ? {
        prompt: toTurns(row.prompt, "prompt"),
        completion: toTurns(row.completion, "completion"),
        reply: row.completion,
      }
    : takeExchange(columns, {}, false, failure !== undefined);
  const faults = [...unread];
  const fields = readFields(
    columns,
    exchange,
    isRollout ? { exampleId, onFault: (fault) => faults.push(fault) } : {},
  );
  const warnings = faults.map(({ message }) => ({
    code: "column-not-read",
    message: `${message}. That column is not read; if it is your own, rename it.`,
  }));
  if (warnings.length > 0) fields.readWarnings = [...(fields.readWarnings ?? []), ...warnings];
  if (failure !== undefined && hasFailed(fields)) fields.error = failure;

  const isSame = ([name, value]: [string, unknown]): boolean =>
    value === row[name] || (name === "info" && isDeepStrictEqual(value, info));
  if (row === given && Object.entries(fields).every(isSame)) return row as unknown as Rollout;
  return { ...row, ...fields } as Rollout;
}

/** The columns from which a field may have been filled in. */
function keysBehind(field: string): string[] {
  const own = columnKey(field);
  return field === "info.length" ? [own, "length", "wordrequirement"] : [own];
}

function readFields(
  columns: Columns,
  { prompt: written, completion, reply }: Omit<ReturnType<typeof takeExchange>, "column">,
  options: {
    idColumn?: string;
    fromTable?: boolean;
    exampleId?: unknown;
    onFault?: (fault: InputError) => void;
  },
): Fields {
  if (
    typeof completion !== "string" &&
    completion.length > 0 &&
    !completion.some(({ role }) => role === "assistant")
  ) {
    const roles = clip([...new Set(completion.map(({ role }) => role))].join(", "), 80);
    throw fieldError("completion", `has no assistant message to score, only these roles: ${roles}`);
  }
  const template = typeof written === "string" ? readChatTemplate(written) : undefined;
  const prompt = addSystem(template?.messages ?? written, columns);
  const id = options.exampleId ?? takeId(columns, options.idColumn);
  const info = takeInfo(columns, options);
  const finishReason = takeFinishReason(columns, reply, options.onFault !== undefined);
  const step = columns.take(columns.findFilled(["step", "globalstep"]));
  const responsePrefix = columns.get("responseprefix") ?? template?.responsePrefix;

  const fields: Fields = {
    exampleId:
      isBlank(id) && options.exampleId === undefined
        ? `prompt-${sha256(promptKey(prompt, columns).normalize()).slice(0, 16)}`
        : idOf(id, options.fromTable),
    prompt,
    completion,
  };
  if (Object.keys(info).length > 0) fields.info = info;
  if (finishReason !== undefined) fields.finishReason = finishReason as string;
  if (responsePrefix !== undefined) fields.responsePrefix = responsePrefix as string;
  const completionTokens = completionTokensOf(columns, reply);
  if (completionTokens !== undefined) fields.completionTokens = completionTokens;
  if (step !== undefined) fields.step = stepCell(step);
  if (template?.warning) fields.readWarnings = [template.warning];
  return fields;
}

function idOf(id: unknown, fromTable?: boolean): unknown {
  if (typeof id === "bigint") return Number.isSafeInteger(Number(id)) ? Number(id) : String(id);
  return fromTable ? wholeNumberCell(id) : id;
}

function takeId(columns: Columns, idColumn?: string): unknown {
  const name = idColumn ? columns.require(idColumn) : columns.findFilled(ID_COLUMNS);
  // Before `example_id`, verifiers numbered its rows in blocks even where it had interleaved the examples.
  const misleads = !idColumn && name === "id" && columns.find(["task"]) && columns.find(["generationms"]);
  return misleads ? undefined : columns.take(name);
}

/** A value that is not text is given back, to be refused, only from `finishReason` or a file's `finish_reason`. */
function takeFinishReason(columns: Columns, reply: unknown, mayBeOwn: boolean): unknown {
  const name = columns.findFilled(["finishreason", "stopreason"]) ?? columns.find(["finishreason"]);
  const column = columns.take(name);
  if (["true", "1"].includes(keywordCell(columns.get("istruncated")))) return "length";
  // SGLang gives { type: "length" }, Vercel { unified: "length" }, and a Python enum "FinishReason.MAX_TOKENS".
  const given = isBlank(column)
    ? isRecord(reply) && replyIn(reply, "completion").finishReason
    : (Object(column).type ?? Object(column).unified ?? column);
  if (typeof given === "string") return keywordCell(given).replace(/^finishreason\./, "");
  return !given || (name !== "finishReason" && (mayBeOwn || columnKey(name ?? "") !== "finishreason"))
    ? undefined
    : given;
}

function stepCell(step: unknown): unknown {
  if (typeof step === "bigint") return Number(step);
  const number = typeof step === "string" ? Number(step.normalize("NFKC")) : Number.NaN;
  return Number.isFinite(number) ? number : step;
}

function failureOf(error: unknown): string | undefined {
  if (!error || isBlank(error)) return undefined;
  return error instanceof Error ? String(error) : asText(error);
}

/** The same for a prompt as text and as one user message. */
export function promptText(prompt: Rollout["prompt"]): string {
  if (typeof prompt === "string") return `user\0${prompt}`;
  return prompt.map((message) => `${message.role}\0${textOf(message)}`).join("\0");
}

/** Tells prompts apart by their text, and by their images, sounds and files if they have any. */
export function promptKey(prompt: Rollout["prompt"], columns: Columns): string {
  const inMessages = typeof prompt === "string" ? [] : prompt.flatMap(mediaOf);
  const media = [inMessages, columns.get(...IMAGE_COLUMNS, ...OTHER_MEDIA_COLUMNS) ?? []].flat();
  return promptText(prompt) + (media.length > 0 ? `\0${mediaDigest(media)}` : "");
}
