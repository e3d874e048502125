import { z } from "zod";
import { fingerprint } from "../digest.js";
import { InputError } from "../errors.js";
import { isRecord } from "../json.js";
import type { ChatMessage } from "../model/types.js";
import {
  COMPLETION_COLUMNS,
  CONVERSATION_COLUMNS,
  Columns,
  columnKey,
  ID_COLUMNS,
  isBlank,
  PROMPT_COLUMNS,
  wholeNumberCell,
} from "../rollout/columns.js";
import { LabelCheck, takeInfo } from "../rollout/info.js";
import { isRewritten, toMessages } from "../rollout/messages.js";
import { type Reference, referenceInCell } from "../rollout/reference.js";
import { type ExampleId, type Message, type RolloutInfo, rolloutSchema, textOf } from "../rollout/rollout.js";
import { addSystem, type Turns, takePrompt } from "../rollout/turns.js";
import { validate } from "../validate.js";
import { type DatasetOptions, type DatasetSource, openDataset } from "./dataset-source.js";
import { placed, type Row, type SourceRow } from "./files/lines.js";

const name = z.string().min(1).optional();
export const datasetOptionsSchema = z.strictObject({
  promptColumn: name,
  keepTurns: z.boolean().optional(),
  encoding: name,
  split: name,
  config: name,
  revision: name,
  signal: z.instanceof(AbortSignal).optional(),
});

export interface DatasetExample {
  /** The row's own id if every row has a different one; otherwise the example's position, from 0. */
  id: ExampleId;
  /** The first user turn. */
  prompt: string;
  /** With `keepTurns`: the row's system prompt, and its turns up to the last one that asks for a response. */
  messages?: ChatMessage[];
  /** The row's `info`, and its other columns. */
  info: RolloutInfo;
}

export interface Dataset {
  examples: DatasetExample[];
  /** Rows with no user turn. */
  skipped: number;
  /** The commit that a Hub dataset was read at. */
  revision?: string;
}

/** Loads prompts from rows in memory, a file, a folder, the Hub, or the bundled `"sample"`. */
export async function loadDataset(source: DatasetSource, options: DatasetOptions = {}): Promise<Dataset> {
  const settings = validate(datasetOptionsSchema, options, "options");
  const { rows, name, revision } = await openDataset(source, settings);
  const examples: DatasetExample[] = [];
  const ownIds: (ExampleId | undefined)[] = [];
  const labels = new LabelCheck();
  let skipped = 0;
  let first: Row | undefined;
  let hasPromptColumn = false;
  for await (const each of rows) {
    settings.signal?.throwIfAborted();
    first ??= each.row;
    let example: ExampleRow;
    try {
      example = toExample(each, settings);
    } catch (error) {
      throw placed(error, each.where);
    }
    hasPromptColumn ||= example.prompt !== undefined;
    if (example.prompt?.trim()) {
      const { prompt, messages, info } = example;
      examples.push({ id: examples.length, prompt, ...(messages && { messages }), info });
      ownIds.push(example.id);
      labels.add(new Columns(each.row).get("label"), example.info);
    } else skipped++;
  }
  if (!first) throw new InputError(`${name} has no rows.`);
  if (!hasPromptColumn) {
    const wanted = settings.promptColumn ? `column "${settings.promptColumn}"` : "prompt column";
    const cure = "Name the right one with --prompt-column (promptColumn). A table needs a header row.";
    throw new InputError(`${name} has no ${wanted}. It has: ${new Columns(first).list()}. ${cure}`);
  }
  if (examples.length === 0) throw new InputError(`None of the ${skipped} rows of ${name} has a user turn.`);
  if (labels.fault) throw new InputError(`${name}: ${labels.fault}`, { field: "label" });
  // Examples that shared an id would be scored as one group.
  if (!ownIds.includes(undefined) && new Set(ownIds.map(String)).size === ownIds.length) {
    for (const [index, example] of examples.entries()) example.id = ownIds[index] as ExampleId;
  }
  return { examples, skipped, ...(revision && { revision }) };
}

/** What one row of a dataset gives. `prompt` is empty if it has no user turn, and absent if it has no such column. */
export interface ExampleRow {
  id?: ExampleId;
  prompt?: string;
  messages?: ChatMessage[];
  info: RolloutInfo;
}

const SOURCES = ["prompt", ...CONVERSATION_COLUMNS, ...PROMPT_COLUMNS.slice(1)];
// Columns that must not slip into `info`: their names mean something there, or they hold a whole answer.
const LEFT_OUT = new Set([
  "length",
  "wordrequirement",
  "expect",
  "allow",
  "reference",
  ...COMPLETION_COLUMNS,
]);

/** Not an image or other bytes, which no check reads and which would swell every row. */
function isJsonData(value: unknown): boolean {
  if (Array.isArray(value)) return value.every(isJsonData);
  if (!isRecord(value)) return typeof value !== "function" && typeof value !== "bigint";
  return (
    Object.getPrototypeOf(value) === Object.prototype &&
    !("bytes" in value) &&
    Object.values(value).every(isJsonData)
  );
}

/** An example as stored runs have fingerprinted it. They resume only while this stays the same. */
interface StoredForm {
  messages?: ChatMessage[];
  /** Its `info`, without the columns that hold arrays and objects. */
  plain: RolloutInfo;
  whole: RolloutInfo;
}

const storedForms = new WeakMap<RolloutInfo, StoredForm>();

const storedFormOf = ({ info, messages }: DatasetExample): StoredForm =>
  storedForms.get(info) ?? { messages, plain: info, whole: info };

/** Names a dataset's content in a run's metadata. */
export function datasetFingerprint(examples: readonly DatasetExample[]): string {
  return fingerprint(
    examples.map((example) => {
      const { messages, plain } = storedFormOf(example);
      return { ...example, messages, info: plain };
    }),
  );
}

/** Names the columns that `datasetFingerprint` leaves out, such as a checklist's criteria. Undefined if there are none. */
export function nestedColumnsFingerprint(examples: readonly DatasetExample[]): string | undefined {
  const forms = examples.map(storedFormOf);
  const hasNested = forms.some(({ plain, whole }) => JSON.stringify(plain) !== JSON.stringify(whole));
  return hasNested ? fingerprint(forms.map(({ whole }) => whole)) : undefined;
}

function toExample({ row, fromTable }: SourceRow, { promptColumn, keepTurns }: DatasetOptions): ExampleRow {
  const columns = new Columns(row);
  const named = promptColumn && columns.findNamed(promptColumn);
  const keys = promptColumn ? [] : columns.find(SOURCES) ? SOURCES : ["text"];
  // Alpaca's `input` is no prompt without its `instruction`.
  const name =
    named || columns.findFilled(columns.find(["instruction"]) ? keys.filter((key) => key !== "input") : keys);
  if (name === undefined || isBlank(columns.take(name)))
    return { prompt: (name ?? columns.find(keys)) && "", info: {} };

  const turns = CONVERSATION_COLUMNS.includes(columnKey(name))
    ? toMessages(columns.take(name), name)
    : takePrompt(columns, name, fromTable);
  const asked = typeof turns === "string" ? [turns] : turns.filter(({ role }) => role === "user").map(textOf);
  const history = keepTurns ? turnsToAnswer(addSystem(turns, columns)) : undefined;
  const given = columns.take(columns.findFilled(ID_COLUMNS));
  const id = fromTable ? wholeNumberCell(given) : given;
  const info = takeInfo(columns, {});
  const { reference } = info;
  // Stored runs fingerprint a list, a boolean or verl's `gts` under its own column, and not as the reference.
  const isDerived =
    reference !== undefined &&
    !["reference", "info"].some((key) => columns.findFilled([key])) &&
    (!["string", "number"].includes(typeof reference) ||
      !columns.findFilled(["groundtruth", "answer", "rewardmodel", "info.reference"]));
  if (isDerived) delete info.reference;
  const nested: Record<string, unknown> = {};
  const extra = columns.get("extrainfo");
  for (const [key, value] of [...columns.rest(), ...Object.entries(isRecord(extra) ? extra : {})]) {
    if (isBlank(value) || LEFT_OUT.has(columnKey(key))) continue;
    if (["string", "number", "boolean"].includes(typeof value)) info[key] ??= value;
    else if (isJsonData(value) && value !== extra && !CONVERSATION_COLUMNS.includes(columnKey(key)))
      nested[key] ??= value;
  }
  const plain = { ...info };
  for (const key in nested) info[key] ??= nested[key];
  storedForms.set(info, { messages: history?.map(storedMessageOf), plain, whole: { ...info } });
  if (isDerived) info.reference = reference;
  if (fromTable && info.reference) info.reference = referenceInCell(info.reference) as Reference;
  validate(rolloutSchema.shape.info, info, "info");
  return {
    id: typeof id === "string" || typeof id === "number" ? id : undefined,
    prompt: asked[0] ?? "",
    messages: history?.map(chatMessageOf),
    info,
  };
}

/** A conversation without the answers that it ends in. */
function turnsToAnswer(turns: Turns): readonly Message[] {
  if (typeof turns === "string") return [{ role: "user", content: turns }];
  return turns.slice(0, turns.findLastIndex(({ role }) => role !== "assistant") + 1);
}

function chatMessageOf(message: Message & { tool_call_id?: unknown }): ChatMessage {
  const { role, tool_calls, tool_call_id } = message;
  return {
    role,
    content: textOf(message),
    ...(Array.isArray(tool_calls) && { tool_calls }),
    ...(tool_call_id != null && { tool_call_id }),
  };
}

/** Stored runs fingerprint the calls and results of other SDKs without their ids. */
function storedMessageOf(message: Message): ChatMessage {
  if (!isRewritten(message)) return chatMessageOf(message);
  const { role, content, tool_calls } = message;
  const calls = Array.isArray(tool_calls) ? tool_calls.map(({ id, ...call }) => call) : undefined;
  return chatMessageOf({ role, content, tool_calls: calls });
}
