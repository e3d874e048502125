// Reads the messages of any SDK as OpenAI chat messages.

import { isRecord, tryParseJson } from "../json.js";
import { clip } from "../text.js";
import { fieldError, jsonCell, keywordCell } from "./columns.js";
import { mediaDigest } from "./media.js";
import type { Message } from "./rollout.js";
import { asText, idOf, toolCallsOf } from "./tool-calls.js";
import { denialIn, errorIn, isFlaggedAsError, outputOf } from "./tool-results.js";

type Fields = Record<string, unknown>;

const ROLES = new Map([
  ...["human", "prompter"].map((name) => [name, "user"] as const),
  ...["gpt", "chatgpt", "chatbot", "bot", "model", "ai"].map((name) => [name, "assistant"] as const),
  ...["observation", "function", "function_response", "ipython"].map((name) => [name, "tool"] as const),
]);
const CHAT_ROLES = new Set(["system", "developer", "user", "assistant", "tool"]);
/** A message with only these fields is empty. Any other field may hold text that would be missed. */
const BESIDE_CONTENT = new Set([
  "role",
  "from",
  "type",
  "name",
  "id",
  "reasoning",
  "reasoning_content",
  "thinking",
  "tool_calls",
]);

const TEXT_PART = /^(?:|text|input_text|output_text)$/;
const REASONING_PART = /^(?:(?:redacted[_-])?(?:thinking|reasoning)|reasoning_text|summary_text)$/;
const CALL_PART = /^(?:(?:\w+_)?tool_use|tool-call|tool_call|function_call)$/;
const RESULT_PART = /^(?:(?:\w+_)?tool_result|tool-result|tool-error|tool-output-denied)$/;
/** Parts of the AI SDK's messages that show nothing. */
const SILENT_PART = /^(?:source(?:-.*)?|data-.*|tool-approval-.*|custom|reasoning-file)$/;

/** The messages that `value` holds. It comes back as it is where it needs no change. */
export function toMessages(value: unknown, field: string): Message[] {
  const list = jsonCell(value, field);
  if (!Array.isArray(list))
    throw fieldError(field, "expected text or an array of { role, content } messages");
  if (list.every(isPlain)) return list;
  const conversation = new Conversation();
  for (const [index, item] of list.entries()) {
    // Arrow writes a column of mixed shapes as JSON text.
    const fields = typeof item === "string" ? tryParseJson(item) : item;
    conversation.read(isRecord(fields) ? fields : {}, `${field}[${index}]`);
  }
  const messages = conversation.finish();
  return messages.length === list.length && messages.every((message, at) => message === list[at])
    ? list
    : messages;
}

function isPlain(item: unknown): item is Message {
  const { role, content, tool_calls, function_call, parts, refusal } = Object(item);
  return (
    CHAT_ROLES.has(role) && typeof content === "string" && !(tool_calls ?? function_call ?? parts ?? refusal)
  );
}

const rewritten = new WeakSet<object>();

/** Whether a message was put together here from another SDK's parts or items. */
export const isRewritten = (message: Message): boolean => rewritten.has(message);

class Conversation {
  readonly #messages: Message[] = [];
  /** The message that further parts or items of the same turn are added to. */
  #open: { role: string; content: string; reasoning?: string; tool_calls?: unknown[] } | undefined;

  finish(): Message[] {
    return this.#messages;
  }

  read(item: Fields, field: string): void {
    const type = typeof item.type === "string" ? item.type : "";
    const named = keywordCell(
      item.role ?? item.from ?? (ROLES.has(type) || CHAT_ROLES.has(type) ? type : undefined),
    );
    if (!named && !Array.isArray(item.parts)) {
      this.#readItem(item, type, field);
      return;
    }
    if (named === "function_call") {
      // ShareGPT's turn for one call, or several.
      this.#open = undefined;
      for (const call of [jsonCell(item.value ?? item.content, field)].flat()) this.#addCall(call, field);
      this.#open = undefined;
      return;
    }
    // Gemini lets a user's turn go without a role.
    this.#readMessage(item, ROLES.get(named) ?? (named || "user"), field);
  }

  #readMessage(item: Fields, role: string, field: string): void {
    const { from, value, parts, ...message } = item;
    const spoken = item.refusal ?? Object(item.audio).transcript;
    const content =
      (Array.isArray(parts) && parts.length > 0 ? parts : undefined) ??
      (item.content || undefined) ??
      value ??
      spoken ??
      item.text ??
      item.content;
    const hasCalls = toolCallsOf(item, field).length > 0;
    if (
      content === undefined &&
      !hasCalls &&
      Object.entries(item).some(([key, held]) => held != null && !BESIDE_CONTENT.has(key))
    ) {
      throw fieldError(`${field}.content`, `missing. The message has: ${Object.keys(item).join(", ")}`);
    }
    // Reasoning that came as an item of its own belongs to this message.
    const before =
      role === "assistant" && this.#open?.role === role && !this.#open.content && !this.#open.tool_calls
        ? this.#open
        : undefined;
    this.#open = before;

    const isText = content === undefined || content === null || typeof content === "string";
    const isSimple = isText || (Array.isArray(content) && isChatContent(content, role));
    if (isSimple && !before) {
      const isSame = role === item.role && content === item.content;
      this.#messages.push((isSame ? item : { ...message, role, content }) as unknown as Message);
      return;
    }
    if (role === "tool" && !Array.isArray(content)) {
      this.#addResult(content, item);
      return;
    }
    const pieces = isText ? [content ?? ""] : isRecord(content) ? [content] : content;
    if (!Array.isArray(pieces)) throw fieldError(`${field}.content`, "expected text or an array of parts");

    const start = this.#messages.length;
    const unread = pieces.filter((part, at) => !this.#readPart(part, role, `${field}.content[${at}]`));
    for (const call of [item.tool_calls, item.function_call].flat()) if (call) this.#addCall(call, field);
    const reasoning = item.reasoning ?? item.reasoning_content ?? item.thinking;
    if (typeof reasoning === "string") this.#addReasoning(reasoning);
    // The AI SDK's message of approvals alone is no turn.
    if (
      this.#messages.length === start &&
      !before &&
      (role !== "tool" || unread.length > 0 || pieces.length === 0)
    )
      this.#turn(role);
    const last = this.#messages.at(-1);
    if (last && role !== "assistant" && unread.length > 0)
      Object.assign(last, { mediaDigest: mediaDigest(unread) });
    if (
      role === "assistant" &&
      unread.length > 0 &&
      this.#open &&
      !this.#open.content &&
      !this.#open.tool_calls
    ) {
      const { type, ...rest } = Object(unread[0]);
      throw fieldError(
        `${field}.content`,
        `has no text or tool call, only a part of the kind ${clip(asText(type ?? Object.keys(rest)), 60)}`,
      );
    }
    this.#open = undefined;
  }

  /** False for a part that is neither text, reasoning, a tool call nor a result, such as an image. */
  #readPart(given: unknown, role: string, field: string): boolean {
    const part = typeof given === "string" ? { text: given } : given;
    if (!isRecord(part) || typeof (part.type ?? "") !== "string")
      throw fieldError(field, "expected text or a part such as { type, text }");
    const type = (part.type ?? "") as string;
    const call =
      part.functionCall ?? part.function_call ?? part.toolUse ?? (CALL_PART.test(type) ? part : undefined);
    const code = part.executableCode ?? part.executable_code;
    const result =
      part.functionResponse ??
      part.function_response ??
      part.codeExecutionResult ??
      part.code_execution_result ??
      part.toolResult ??
      (RESULT_PART.test(type) ? part : undefined);
    const text = type === "refusal" ? part.refusal : TEXT_PART.test(type) ? part.text : undefined;

    if (part.thought === true || REASONING_PART.test(type))
      this.#addReasoning(asText(part.thinking ?? part.reasoning ?? part.text ?? ""));
    else if (call) this.#addCall(call, field);
    else if (code) this.#addCall({ name: "code_execution", arguments: code }, field);
    else if (result) this.#addResult(outputOf(result), Object(result));
    else if (type === "step-start") this.#open = undefined;
    else if (SILENT_PART.test(type)) return true;
    else if (type.startsWith("tool-") || type === "dynamic-tool") {
      // A Vercel UI message holds a call and its result in one part.
      const used = Object(part.toolInvocation ?? part);
      const name = used.toolName ?? type.slice(5);
      this.#addCall({ name, input: used.input ?? used.args ?? used.rawInput, id: idOf(used) }, field);
      const output = denialIn(used) ?? used.output ?? used.result ?? errorIn(used);
      if (output != null) this.#addResult(output, used);
    } else if (typeof text === "string") this.#turn(role).content += text;
    else if (text != null) throw fieldError(`${field}.text`, "expected text");
    else return false;
    return true;
  }

  /** An item of the Responses API that is no message. */
  #readItem(item: Fields, type: string, field: string): void {
    if (type === "reasoning") {
      if (this.#open?.content || this.#open?.tool_calls) this.#open = undefined;
      this.#addReasoning(textIn([item.summary ?? [], item.content ?? []].flat()));
    } else if (type.endsWith("_output")) this.#addResult(item.output, item);
    else if (type.endsWith("_call")) {
      const input =
        item.arguments ?? item.input ?? item.action ?? item.operation ?? item.code ?? item.queries;
      this.#addCall({ name: item.name ?? type.slice(0, -5), arguments: input, id: idOf(item) }, field);
      const output = item.output ?? item.outputs ?? item.results ?? item.error;
      if (output != null) this.#addResult(output, item);
    } else if (!/^(?:mcp_list_tools|mcp_approval_\w+|compaction)$/.test(type)) {
      throw fieldError(field, "expected a message with a role and content");
    }
  }

  #turn(role: string) {
    if (this.#open?.role !== role) {
      this.#open = { role, content: "" };
      this.#addRewritten(this.#open);
    }
    return this.#open;
  }

  #addRewritten<Made extends Message>(message: Made): void {
    rewritten.add(message);
    this.#messages.push(message);
  }

  #addReasoning(text: string): void {
    const turn = this.#turn("assistant");
    turn.reasoning = [turn.reasoning, text].filter(Boolean).join("\n");
  }

  #addCall(given: unknown, field: string): void {
    const calls = toolCallsOf({ tool_calls: [given] }, field).map(({ id, ...call }) => ({
      ...(id !== undefined && { id }),
      type: "function",
      function: call,
    }));
    const turn = this.#turn("assistant");
    turn.tool_calls ??= [];
    turn.tool_calls.push(...calls);
  }

  #addResult(output: unknown, result: Fields): void {
    const [id, name] = [idOf(result), result.toolName ?? result.name];
    const parts: Fields[] | undefined = Array.isArray(output) && output.every(isPart) ? output : undefined;
    const media = parts?.filter(({ text }) => text == null) ?? [];
    this.#open = undefined;
    this.#addRewritten({
      role: "tool",
      content: parts ? textIn(parts) : asText(output ?? ""),
      ...(id !== undefined && { tool_call_id: id }),
      ...(typeof name === "string" && { name }),
      ...(media.length > 0 && { mediaDigest: mediaDigest(media) }),
      ...(isFlaggedAsError(result) && { is_error: true }),
    });
  }
}

/** Text and media alone, which `textOf` reads as they are. An assistant must have said something. */
function isChatContent(parts: readonly unknown[], role: string): boolean {
  const isText = (part: Fields): boolean =>
    TEXT_PART.test(String(part.type ?? "")) && typeof part.text === "string" && !part.thought;
  const isMedia = (part: Fields): boolean => /image|audio|video|file|document/.test(String(part.type));
  if (!parts.every((part) => isRecord(part) && (isText(part) || isMedia(part)))) return false;
  return role !== "assistant" || parts.length === 0 || (parts as Fields[]).some(isText);
}

const isPart = (value: unknown): boolean =>
  isRecord(value) && (typeof value.text === "string" || /image|file/.test(String(value.type)));

function textIn(parts: readonly unknown[]): string {
  return parts.map((part) => Object(part).text ?? `(${Object(part).type})`).join("\n");
}
