// The rows that other tools log, put in the usual columns.
import { isRecord } from "../json.js";
import { fieldError } from "./columns.js";
import { toTurns } from "./turns.js";

type Row = Record<string, unknown>;

/** A row of NeMo Gym, Inspect or lm-evaluation-harness in the usual columns. Any other row is left as it is. */
export function fromForeignRow(row: Row): Row {
  if (isRecord(row.responses_create_params)) return fromNemoGym(row, row.responses_create_params);
  if ("epoch" in row && Array.isArray(row.messages) && Array.isArray(Object(row.output).choices))
    return fromInspect(row);
  return isHarnessSample(row) ? fromHarness(row) : row;
}

function fromNemoGym(row: Row, request: Row): Row {
  const { responses_create_params, _ng_task_index: id, ...rest } = row;
  return {
    example_id: id,
    prompt: request.input,
    system: request.instructions,
    reference: row.expected_answer,
    ...rest,
  };
}

function fromInspect(row: Row): Row {
  const attached = (_: string, value: unknown): unknown =>
    typeof value === "string" && value.startsWith("attachment://")
      ? (Object(row.attachments)[value.slice(13)] ?? value)
      : value;
  const messages: Row[] = JSON.parse(JSON.stringify(row.messages), attached);
  const first = messages.findIndex(({ role, source }) => role === "assistant" && source !== "input");
  const { model, choices } = Object(row.output);
  const targets = [row.target].flat();
  // A tool's failure is a field of its own there.
  const withError = (each: Row): Row =>
    each.error && !each.content ? { ...each, content: Object(each.error).message } : each;
  return {
    example_id: row.id,
    epoch: row.epoch,
    model,
    prompt: first >= 0 ? messages.slice(0, first) : messages.length > 0 ? messages : row.input,
    completion: first < 0 ? [] : messages.slice(first).map(withError),
    info: row.metadata,
    reference: targets.length > 1 ? targets : targets[0],
    finish_reason: row.error ? "error" : choices[0]?.stop_reason,
    error: Object(row.error).message ?? (first < 0 ? "The sample has no reply." : undefined),
  };
}

function isHarnessSample(row: Row): row is Row & { resps: unknown[] } {
  return Array.isArray(row.resps) && "doc_id" in row && "arguments" in row;
}

function fromHarness({ arguments: requests, resps, ...rest }: Row & { resps: unknown[] }): Row {
  // Pairs of a prompt and its settings: `{ gen_args_0: { arg_0, arg_1 } }`, or lists in older logs.
  const [prompt, settings] = Object.values(Object(Object.values(Object(requests))[0]));
  const responses = resps.flat();
  if (!isRecord(settings))
    throw fieldError("resps", "holds log-likelihoods, not generated text. Log a generate_until task.");
  if (responses.length !== 1)
    throw fieldError("resps", `has ${responses.length} responses; make one rollout of each`);
  // For a chat API, the prompt is a list that holds its messages as JSON text.
  const asked = Array.isArray(prompt) && typeof prompt[0] === "string" ? prompt[0] : prompt;
  return {
    example_id: rest.doc_id,
    prompt: toTurns(asked, "arguments", true),
    completion: responses[0],
    reference: rest.target,
    ...rest,
  };
}

/**
 * Gives the rows that a file's row stands for. lm-evaluation-harness holds all of a prompt's responses in one row,
 * and logs that row again for each of the task's filters.
 */
export function createRowSplitter(): (row: Row) => Row[] {
  const filters = new Map<string, unknown>();
  return (row) => {
    if (!isHarnessSample(row)) return [row];
    const responses = row.resps.flat();
    if (responses.length === 0 || !responses.every((each) => typeof each === "string")) return [row];
    const sample = `${row.doc_id} ${row.prompt_hash}`;
    if (!filters.has(sample)) filters.set(sample, row.filter);
    const isRepeat = filters.get(sample) !== row.filter;
    return isRepeat ? [] : responses.map((response) => ({ ...row, resps: [[response]] }));
  };
}
