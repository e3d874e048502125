// A rollout as messages that a trainer's chat template renders as what was sampled.
import { splitReasoning } from "../../detect/index.js";
import { openerAtEnd, withStrippedTokens } from "../../detect/reasoning/formats.js";
import { isRecord, tryParseJson } from "../../json.js";
import { Columns } from "../../rollout/columns.js";
import { IMAGE_COLUMNS, mediaOf, OTHER_MEDIA_COLUMNS } from "../../rollout/media.js";
import { type Message, requestOf, textOf } from "../../rollout/rollout.js";
import { readChatTemplate, withoutTrailingTokens } from "../../rollout/templates.js";
import { splitAtResults, type ToolCall, takeHarmonyCall, toolCallsOf } from "../../rollout/tool-calls.js";
import type { ResultRow } from "../results.js";

/** Some templates read reasoning only from the content, and some only from a field. */
export type ReasoningPlace = "content" | "field";

export interface ChatTurn {
  role: string;
  content: string | ({ type: "text"; text: string } | { type: "image" })[];
  reasoning_content?: string;
  /** The same, under the name that gpt-oss reads. */
  thinking?: string;
  tool_calls?: { id?: unknown; type: "function"; function: { name: string; arguments: RawJson } }[];
  tool_call_id?: unknown;
  name?: unknown;
}

/** With the columns that TRL passes to the template beside the messages. */
export interface Chat {
  prompt: ChatTurn[];
  answer: ChatTurn[];
  tools: unknown[];
  images: string[];
  chat_template_kwargs: Record<string, unknown>;
}

/** JSON that is written as it stands. Parsing would turn 2.0 into 2, and round a long id. */
export class RawJson {
  constructor(readonly text: string) {}
}

/** Its message names what the rollout has that no template could be given. */
export class CannotCarry extends Error {}

export function chatOf(row: ResultRow, place?: ReasoningPlace): Chat {
  const asked = messagesOf(row.prompt, "user");
  const prefix = prefixOf(row);
  // A prompt that ends in the assistant's words is continued, so they belong to the answer's turn.
  const last = asked.at(-1);
  const begun = last?.role === "assistant" && !last.tool_calls ? textOf(asked.pop() as Message) : undefined;
  const thinkingOff = EMPTY_REASONING.test(prefix);
  const opening = begun ?? (thinkingOff ? "" : prefix);

  const images: string[] = [];
  const prompt = asked.map((message) => turnOf(message, images, place));
  const answer = messagesOf(row.completion, "assistant")
    .map((message, at) => (at === 0 ? opened(message, opening) : message))
    .flatMap(splitFlatTurn)
    .map((message) => turnOf(message, undefined, place));
  const kwargs = columnOf(row, "chat_template_kwargs");
  return {
    prompt,
    answer,
    tools: [columnOf(row, "tools") ?? []].flat().flatMap(toolsIn),
    images: imagesOf(row, images),
    chat_template_kwargs: { ...(thinkingOff && { enable_thinking: false }), ...(isRecord(kwargs) && kwargs) },
  };
}

function messagesOf(turns: ResultRow["prompt"], role: string): Message[] {
  return typeof turns === "string" ? [{ role, content: turns }] : [...turns];
}

function columnOf(row: ResultRow, name: string): unknown {
  const value = row[name] ?? row.info?.[name];
  return typeof value === "string" ? (tryParseJson(value) ?? value) : value;
}

/** What a template writes to turn thinking off. */
const EMPTY_REASONING = /^\s*(?:(?:<think>)?\s*<\/think>|<\|channel>thought\s*<channel\|>)\s*$/;

/** The start of the answer's turn that was written for the policy. `responsePrefix` may also hold the prompt's end. */
function prefixOf({ responsePrefix, prompt, completion, answerSpan }: ResultRow): string {
  const given = responsePrefix ?? "";
  const prefix = readChatTemplate(given, true)?.responsePrefix ?? given;
  if (EMPTY_REASONING.test(prefix) || splitReasoning(prefix).reasoning?.trim()) return prefix;
  const request = requestOf(prompt).trimEnd();
  const repeatsPrompt = prefix.includes(request.slice(-12)) || request.endsWith(prefix.trimEnd());
  const opener = openerAtEnd(prefix, "auto") ?? "";
  const words = prefix.trimEnd().slice(0, prefix.trimEnd().length - opener.trimEnd().length);
  if (prefix && !repeatsPrompt && !/<[^<>\s]+>|^\s*assistant\s*$/.test(words)) return prefix;
  // Under a format that starts inside the reasoning, only the score shows that the template opened it.
  const text = textOf(messagesOf(completion, "assistant")[0] ?? { role: "assistant" });
  return opener || (answerSpan && text.includes("</think>") && !text.includes("<think>") ? "<think>\n" : "");
}

const reasoningOf = (message: Message): string =>
  message.reasoning_content || message.reasoning || message.thinking || "";

function opened(message: Message, opening: string): Message {
  const [text, reasoning] = [textOf(message), reasoningOf(message)];
  if (!opening.trim() || text.trimStart().startsWith(opening.trim())) return message;
  if (!reasoning) return { ...message, content: opening + text };
  const before = splitReasoning(opening);
  return {
    ...message,
    reasoning_content: (before.reasoning?.trimStart() ?? "") + reasoning,
    content: (before.content ?? "") + text,
  };
}

/** An episode in one text holds its tools' results, which the policy did not write. */
function splitFlatTurn(message: Message): Message[] {
  const text = textOf(message);
  const isHarmony = text.includes("<|message|>");
  if (message.role !== "assistant" || message.tool_calls || !(isHarmony || text.includes("</tool_call>")))
    return [message];
  return splitAtResults(text, isHarmony ? "harmony" : "hermes").map((stretch, at) => {
    const turn = at === 0 ? message : { role: stretch.role };
    if (!isHarmony || stretch.role === "tool") return { ...turn, content: stretch.text };
    const { text: content, calls } = takeHarmonyCall(stretch.text);
    return { ...turn, content, tool_calls: calls };
  });
}

/** The images of the message are added to `images`. Only a prompt can have any. */
function turnOf(message: Message, images: string[] | undefined, place: ReasoningPlace | undefined): ChatTurn {
  const { role } = message;
  const { tool_call_id, name } = message as Partial<ChatTurn>;
  const media = mediaOf(message);
  if (media.length > 0) {
    if (!images || role !== "user" || "mediaDigest" in message) throw new CannotCarry(OTHER_MEDIA);
    return { role, content: partsOf(message, images) };
  }
  if (role !== "assistant")
    return {
      role,
      content: textOf(message),
      ...(tool_call_id != null && { tool_call_id }),
      ...(name != null && { name }),
    };

  const { reasoning, content } = placeReasoning(
    withoutTrailingTokens(textOf(message)),
    reasoningOf(message),
    place,
  );
  const calls = toolCallsOf(message).map(callOf);
  return {
    role,
    content,
    ...(reasoning && { reasoning_content: reasoning }),
    // gpt-oss refuses a call that has both.
    ...(reasoning && !(content && calls.length > 0) && { thinking: reasoning }),
    ...(calls.length > 0 && { tool_calls: calls }),
  };
}

const OTHER_MEDIA = "audio, video, a file, or an image that is not a plain part of a user's turn";

function partsOf(message: Message & { images?: unknown }, images: string[]): ChatTurn["content"] {
  // Ollama has them beside the text.
  const beside = [message.images ?? []].flat().map((image) => ({ type: "image", image }));
  const own = Array.isArray(message.content) ? message.content : [{ text: textOf(message) }];
  return [...beside, ...own].map((part) => {
    if (typeof part.text === "string") return { type: "text", text: part.text };
    if (!part.type?.includes("image")) throw new CannotCarry(OTHER_MEDIA);
    images.push(sourceOf(part));
    return { type: "image" };
  });
}

/** By default it stays where it came. But the templates that write it in channels take it only from a field. */
function placeReasoning(
  text: string,
  reasoning: string,
  place: ReasoningPlace | undefined,
): { reasoning: string; content: string } {
  if (reasoning) {
    return place === "content"
      ? { reasoning: "", content: `<think>\n${reasoning.trim()}\n</think>\n\n${text.trimStart()}` }
      : { reasoning, content: text };
  }
  const whole = withStrippedTokens(text, "auto");
  const inChannels = /^\s*(?:<\||to=)/.test(whole);
  const split = splitReasoning(whole);
  const moves = place === "field" || (place === undefined && inChannels);
  if (!moves || split.content === whole) return { reasoning: "", content: text };
  return { reasoning: split.reasoning?.trim() ?? "", content: split.content?.trimStart() ?? "" };
}

/** Given text, some templates raise an error and others encode it again. */
function callOf({ id, name, arguments: given }: ToolCall): NonNullable<ChatTurn["tool_calls"]>[number] {
  const text = given.trim() || "{}";
  if (!isRecord(tryParseJson(text))) throw new CannotCarry("a tool call whose arguments are no JSON object");
  const call = { name, arguments: new RawJson(text.replace(/[\r\n]/g, " ")) };
  return { ...(id != null && { id }), type: "function", function: call };
}

/** In the layout of OpenAI's chat API, which the templates read. Anthropic, Gemini and the Responses API have their own. */
function toolsIn(tool: unknown): unknown[] {
  if (!isRecord(tool)) return [];
  const declared = tool.functionDeclarations ?? tool.function_declarations;
  if (Array.isArray(declared)) return declared.flatMap(toolsIn);
  if (typeof tool.name !== "string") return [tool];
  const { name, description, parameters = tool.input_schema ?? tool.inputSchema } = tool;
  return [{ type: "function", function: { name, description, parameters } }];
}

/** An address, a path or a data URL. Empty for a placeholder, whose image is in a column. */
function sourceOf(image: unknown): string {
  if (!isRecord(image)) return typeof image === "string" ? image : "";
  if (typeof image.data === "string")
    return `data:${image.media_type ?? image.mimeType};base64,${image.data}`;
  return sourceOf(image.image_url ?? image.image ?? image.source ?? image.url ?? image.path);
}

/** In agents' datasets, a column named `image` holds the name of a container image and no picture. */
const PICTURE = /^(?:data:image|https?:)|\.(?:png|jpe?g|gif|webp|bmp|tiff?)$|^$/i;

function imagesOf(row: ResultRow, inMessages: string[]): string[] {
  const columns = new Columns({ ...row.info, ...row });
  const listIn = (...names: string[]): unknown[] => [columns.get(...names) ?? []].flat();
  if (listIn(...OTHER_MEDIA_COLUMNS).length > 0) throw new CannotCarry(OTHER_MEDIA);
  const column = listIn(...IMAGE_COLUMNS).map(sourceOf);
  const images =
    inMessages.length > 0
      ? inMessages.map((source) => source || (column.shift() ?? ""))
      : column.filter((source) => PICTURE.test(source));
  if (images.includes("")) throw new CannotCarry("an image with no address, path or data");
  return images;
}
