// The calls that an example expects and those that a rollout made, in one shape.
import { isRecord, parseJson, tryParseJson } from "../../../json.js";
import type { Turn } from "../../../reward/subject.js";
import { fieldError, jsonCell } from "../../../rollout/columns.js";
import { type ToolCall, takeHermesCalls } from "../../../rollout/tool-calls.js";

export interface Call {
  name: string;
  /** An object, unless the tool takes free text or the model wrote something else. */
  arguments: unknown;
}

/** A value from between a model's tags, which do not say whether it is text or JSON. */
export class Untyped {
  readonly text: string;

  constructor(text: string) {
    this.text = text.trim();
  }

  toJSON(): unknown {
    return tryParseJson(this.text.replace(/^(?:True|False)$/, (word) => word.toLowerCase())) ?? this.text;
  }
}

const ARGUMENT_KEYS = ["arguments", "kwargs", "parameters", "params", "args", "input"];
/** Qwen3-Coder's and GLM's ways to write an argument. */
const TAGGED = /^(?:<parameter=([^>]*)>|<arg_key>([^<]*)<\/arg_key>\s*<arg_value>)(.*)$/s;

function argumentsIn(text: string): unknown {
  if (text.trim() === "") return {};
  if (tryParseJson(text) !== undefined) {
    try {
      // This keeps every digit of a 64-bit id.
      return parseJson(text);
    } catch {
      return text;
    }
  }
  const pieces = text.split(/<\/parameter>|<\/arg_value>/).map((piece) => piece.trim());
  const tagged = pieces.slice(0, -1).map((piece) => TAGGED.exec(piece));
  if (pieces.at(-1) !== "" || !tagged.every((match) => match !== null)) return text;
  return Object.fromEntries(tagged.map(([, coder, glm, value = ""]) => [coder ?? glm, new Untyped(value)]));
}

function expectedCall(given: unknown, field: string): Call {
  const held = jsonCell(given, field);
  const call = isRecord(held) && isRecord(held.function) ? held.function : held;
  if (isRecord(call)) {
    const { name = call.tool_name ?? call.toolName ?? call.tool ?? call.function, ...rest } = call;
    const input = ARGUMENT_KEYS.map((key) => rest[key]).find((value) => value != null);
    // An object under another key is most likely its arguments, which must not be passed over.
    if (typeof name === "string" && name && (input !== undefined || !Object.values(rest).some(isRecord))) {
      return { name, arguments: typeof input === "string" ? argumentsIn(input) : (input ?? {}) };
    }
    // BFCL's own files have the name as the only key.
    const [only, ...more] = Object.entries(call);
    if (only && more.length === 0 && isRecord(only[1])) return { name: only[0], arguments: only[1] };
  }
  throw fieldError(field, "expected a call such as { name, arguments }");
}

/** Takes a list, one call, the JSON text of either, or a model reply in ToolRL's tags. */
export function expectedCalls(given: unknown, field: string): Call[] {
  const isReply = typeof given === "string" && /^\s*<(?:think|tool_call|response)>/.test(given);
  if (!isReply)
    return [jsonCell(given, field)].flat().map((each, at) => expectedCall(each, `${field}[${at}]`));
  const { text, calls } = takeHermesCalls(given.slice(given.indexOf("</think>") + 1));
  if (text.includes("<tool_call>"))
    throw fieldError(field, "a <tool_call> block holds no { name, arguments }");
  return calls.map((call) => expectedCall(call, field));
}

const hasFailed = ({ result }: ToolCall): boolean =>
  result !== undefined && (result.isError || /^\s*error\b/i.test(result.text));

/** A `<tool_call>` that cannot be read is a call without a name, or it would pass for no call. */
export function madeCalls(turns: readonly Turn[], withFailed: boolean): Call[] {
  return turns.flatMap(({ role, text, toolCalls }): Call[] => {
    if (role !== "assistant") return [];
    if (toolCalls.length === 0) return text.includes("<tool_call>") ? [{ name: "", arguments: text }] : [];
    return toolCalls
      .filter((call) => withFailed || !hasFailed(call))
      .map((call) => ({ name: call.name, arguments: argumentsIn(call.arguments) }));
  });
}
