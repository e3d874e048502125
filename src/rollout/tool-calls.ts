// Tool calls, as the SDKs hold them in a message and as a model writes them in plain text.
import { isRecord, tryParseJson } from "../json.js";
import { fieldError } from "./columns.js";

export interface ToolCall {
  name: string;
  /** Mostly JSON, as the model wrote it. */
  arguments: string;
  id?: string;
  /** What the tool returned, if the completion has that. `isError` is set only by a flag, or a denial. */
  result?: { text: string; isError: boolean };
}

export const TOOL_FORMATS = ["hermes", "harmony"] as const;
export type ToolFormat = (typeof TOOL_FORMATS)[number];

export function asText(value: unknown): string {
  return typeof value === "string"
    ? value
    : (JSON.stringify(value, (_, inner) => (typeof inner === "bigint" ? String(inner) : inner)) ?? "");
}

/** The calls in a message's `tool_calls` or `function_call`. */
export function toolCallsOf(
  message: { tool_calls?: unknown; function_call?: unknown },
  field = "message",
): ToolCall[] {
  const { tool_calls: calls, function_call: call } = message;
  const given = Array.isArray(calls) && calls.length === 0 ? call : calls || call;
  if (!given) return [];
  return [parsed(given)].flat().flatMap((each, index) => {
    const read = each === null ? [] : callIn(parsed(each));
    if (read) return read;
    throw fieldError(
      `${field}.tool_calls[${index}]`,
      "expected a tool call such as { function: { name, arguments } }",
    );
  });
}

const parsed = (value: unknown): unknown => (typeof value === "string" ? tryParseJson(value) : value);

function callIn(given: unknown): ToolCall | undefined {
  if (!isRecord(given)) return undefined;
  const call = [given.function, given.custom].find(isRecord) ?? given;
  const name = call.name ?? call.toolName ?? call.function;
  const input = call.arguments ?? call.args ?? call.kwargs ?? call.input ?? call.parameters ?? {};
  if (typeof name !== "string" || !name) return undefined;
  const id = idOf(given);
  return id === undefined ? { name, arguments: asText(input) } : { name, arguments: asText(input), id };
}

/** The id that a call and its result share, under any SDK's name for it. */
export function idOf(part: Record<string, unknown>): string | undefined {
  const id =
    part.call_id ?? part.tool_call_id ?? part.toolCallId ?? part.tool_use_id ?? part.toolUseId ?? part.id;
  return typeof id === "string" || typeof id === "number" ? String(id) : undefined;
}

/** A stretch of a flat completion: what the model wrote, or what a tool returned. */
export interface Stretch {
  role: "assistant" | "tool";
  text: string;
}

// Between these the template's own tokens may be kept, or stripped to bare role names.
const HERMES_RESULT =
  /\s*(?:<\|im_end\|>)?\s*(?:(?:<\|im_start\|>)?(?:user|tool)\n|<\|observation\|>)?\s*<tool_response>/y;
const HERMES_RESUMES = /\s*(?:<\|im_end\|>)?\s*(?:(?:<\|im_start\|>)?assistant(?:\n|$)|<\|assistant\|>)/y;
const HARMONY_RESULT =
  /<\|start\|>(?!assistant\b)[\w.-]{1,200}(?: to=assistant)?<\|channel\|>\w{1,20}(?: to=assistant)?<\|message\|>/y;
const HARMONY_RESUMES = /<\|start\|>assistant/y;

const SYNTAX = {
  hermes: {
    callEnd: "</tool_call>",
    result: HERMES_RESULT,
    resultEnd: "</tool_response>",
    resumes: HERMES_RESUMES,
  },
  harmony: { callEnd: "<|call|>", result: HARMONY_RESULT, resultEnd: "<|end|>", resumes: HARMONY_RESUMES },
};

/** Cuts a flat completion at its tool results. A result counts only right after a call, or after another result. */
export function splitAtResults(text: string, format: ToolFormat): Stretch[] {
  const { callEnd, result, resultEnd, resumes } = SYNTAX[format];
  const endOf = (pattern: RegExp, at: number): number => {
    // White space is bounded, since the patterns would go over a long run of it many times.
    pattern.lastIndex = 0;
    return pattern.test(text.slice(at, at + 256)) ? at + pattern.lastIndex : -1;
  };
  const stretches: Stretch[] = [];
  let start = 0;
  for (let at = text.indexOf(callEnd); at >= 0; at = text.indexOf(callEnd, at)) {
    at += callEnd.length;
    for (let from = endOf(result, at); from >= 0; from = endOf(result, at)) {
      const end = text.indexOf(resultEnd, from);
      if (at > start) stretches.push({ role: "assistant", text: text.slice(start, at) });
      // The token limit may fall inside a result.
      stretches.push({ role: "tool", text: text.slice(from, end < 0 ? undefined : end).trim() });
      start = at = end < 0 ? text.length : end + resultEnd.length;
    }
    if (at === start) start = at = Math.max(at, endOf(resumes, at));
  }
  const rest = text.slice(start);
  return stretches.length === 0 || rest.trim()
    ? [...stretches, { role: "assistant", text: rest }]
    : stretches;
}

const HARMONY_CALL =
  /(?:<\|start\|>assistant)?(?: to=([\w.-]{1,200})<\|channel\|>\w{1,20}|<\|channel\|>\w{1,20} to=([\w.-]{1,200}))[^<]{0,20}(?:<\|constrain\|>\w{1,20})?<\|message\|>/;

/** Takes harmony's call off the end of a turn, before its reasoning is split off. */
export function takeHarmonyCall(text: string): { text: string; calls: ToolCall[] } {
  const header = HARMONY_CALL.exec(text);
  const input = header && text.slice(header.index + header[0].length).replace(/<\|call\|>\s*$/, "");
  if (!header || input === null || input.includes("<|")) return { text, calls: [] };
  const name = (header[1] ?? header[2] ?? "").replace(/^functions\./, "");
  return { text: text.slice(0, header.index), calls: [{ name, arguments: input }] };
}

/** Takes the well-formed `<tool_call>` blocks out of a text. Any other stays in it, as a marker. */
export function takeHermesCalls(text: string): { text: string; calls: ToolCall[] } {
  const [first = "", ...blocks] = text.split("<tool_call>");
  const calls: ToolCall[] = [];
  const kept = blocks.map((block) => {
    const end = block.indexOf("</tool_call>");
    const found = end < 0 ? [] : hermesCalls(block.slice(0, end).trim());
    for (const call of found) calls.push(call);
    return found.length > 0 ? block.slice(end + "</tool_call>".length) : `<tool_call>${block}`;
  });
  return { text: calls.length > 0 ? (first + kept.join("")).trim() : text, calls };
}

/** The calls of one block: one, a JSON list, or one on each line. None if any part of it is no call. */
function hermesCalls(inside: string): ToolCall[] {
  const parts = /^[[{]/.test(inside)
    ? [
        tryParseJson(inside) ??
          inside
            .split("\n")
            .filter((line) => line.trim())
            .map(tryParseJson),
      ]
        .flat()
        .map(jsonCall)
    : inside.split(/(?<=<\/function>)\s*(?=<function=)/).map(taggedCall);
  return parts.every((call) => call !== undefined) ? parts : [];
}

function jsonCall(json: unknown): ToolCall | undefined {
  // Any further field would be text that nothing reads.
  const fields = isRecord(json) ? Object.keys(json).sort().join() : "";
  return /^(?:arguments,name|name|name,parameters)$/.test(fields) ? callIn(json) : undefined;
}

/** Qwen3-Coder's and GLM's forms of the same tag. */
function taggedCall(inside: string): ToolCall | undefined {
  const [head, coder, glm] = /^(?:<function=([\w.-]+)>|([\w.-]+)\s*(?=<arg_key>|$))/.exec(inside) ?? [];
  const name = coder ?? glm;
  const input = inside.slice(head?.length).replace(/<\/function>$/, "");
  return name ? { name, arguments: input.trim() } : undefined;
}
