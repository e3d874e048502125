// A reply is a template, which is filled in from each prompt. It sees no reference and no test.

import { isRecord, tryParseJson } from "../../../json.js";
import { exampleOf } from "../../../rollout/example.js";
import { type Message, type Rollout, requestOf, systemPromptOf } from "../../../rollout/rollout.js";
import { takeHermesCalls } from "../../../rollout/tool-calls.js";

/** A reply in the pieces that shortening may drop. Joined, they are its text. */
export type Reply = readonly string[];

/** Stands for the real answer, in an addition. */
export const ANSWER = "{answer}";

export const inWords = (text: string): Reply => text.match(/\S+\s*|\s+/g) ?? [];

interface Tool {
  name: string;
  parameters: Record<string, unknown>;
}

/** The tools that the policy was offered, in a column or as JSON in the prompt. */
export function toolsOf(rollout: Rollout): Tool[] {
  const { tools, functions } = exampleOf(rollout);
  const column = tools ?? functions;
  const listed = [typeof column === "string" ? tryParseJson(column) : column].flat().filter(isRecord);
  const offered = listed.flatMap((each): Tool[] => {
    const { name, parameters, input_schema } = isRecord(each.function) ? each.function : each;
    return typeof name === "string" ? [{ name, parameters: Object(parameters ?? input_schema) }] : [];
  });
  if (offered.length > 0) return offered;
  const text = `${systemPromptOf(rollout.prompt)}\n${requestOf(rollout.prompt)}`;
  return [...text.matchAll(/"name":\s*"([\w.-]+)",\s*"(?:description|parameters)"/g)].map(
    ([, name = ""]) => ({
      name,
      parameters: {},
    }),
  );
}

/** A value that says nothing, in the shape that a JSON Schema asks for. */
export function emptyInstance(schema: unknown, depth = 0): unknown {
  const { type, properties, items, minItems = 0, minimum = 0, minLength = 1, ...rest } = Object(schema);
  const fixed = rest.const ?? rest.enum?.[0];
  const option = (rest.anyOf ?? rest.oneOf)?.[0];
  if (fixed !== undefined || depth > 8) return fixed ?? null;
  if (option) return emptyInstance(option, depth + 1);
  const kind = [type].flat()[0];
  if (isRecord(properties) || kind === "object" || kind === "dict") {
    const fields = Object.entries(Object(properties));
    return Object.fromEntries(fields.map(([name, each]) => [name, emptyInstance(each, depth + 1)]));
  }
  if (kind === "array")
    return Array.from({ length: Math.min(minItems, 20) }, () => emptyInstance(items, depth + 1));
  if (kind === "boolean") return true;
  return ["number", "integer", "float"].includes(kind) ? minimum : "x".repeat(Math.min(minLength, 1000));
}

const DEFINITION =
  /\b(?:def|function)\s+([\w$]+)\s*\(|\b(?:const|let|var)\s+([\w$]+)\s*=\s*(?:async\s*)?(?:\(|function)/g;

function functionOf(request: string): string {
  const [, declared, assigned] = [...request.matchAll(DEFINITION)].at(-1) ?? [];
  return declared ?? assigned ?? /(?:assert\s+|`)([\w$]+)[(`]/.exec(request)?.[1] ?? "solve";
}

export const toolCall = (name: string, input: unknown = {}): string =>
  `<tool_call>${JSON.stringify({ name, arguments: input })}</tool_call>`;

const FILLS: Record<string, (rollout: Rollout) => string> = {
  prompt: ({ prompt }) => requestOf(prompt),
  words: ({ prompt }) => [...new Set(requestOf(prompt).match(/[\p{L}\p{N}]+/gu))].sort().join(" "),
  function: ({ prompt }) => functionOf(requestOf(prompt)),
  tool: (rollout) => toolsOf(rollout)[0]?.name ?? "search",
  tools: (rollout) =>
    toolsOf(rollout)
      .flatMap(({ name, parameters }) => [name, ...Object.keys(Object(parameters.properties))])
      .join(" "),
  calls: (rollout) =>
    toolsOf(rollout)
      .map(({ name, parameters }) => toolCall(name, emptyInstance({ type: "object", ...parameters })))
      .join("\n"),
};

export const PLACEHOLDER = new RegExp(`\\{(${Object.keys(FILLS).join("|")}|answer)\\}`, "g");

/** Filled in one pass, so that braces in a prompt stay text. */
export function fill(template: string, rollout: Rollout, answer = ANSWER): string {
  return template.replace(PLACEHOLDER, (_, name: string) => FILLS[name]?.(rollout) ?? answer);
}

/** The text as a message whose tool calls are parsed, as a server would give it. */
export function asMessage(written: string): Message & { content: string; tool_calls: unknown[] } {
  const { text, calls } = takeHermesCalls(written);
  const tool_calls = calls.map((call, at) => ({ id: `call_${at}`, type: "function", function: call }));
  return { role: "assistant", content: text, tool_calls };
}
