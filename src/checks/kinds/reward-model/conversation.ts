// A rollout as a reward model reads it: as messages, or as the text that its chat template makes of them.
import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import type { Template } from "@huggingface/jinja";
import { messageOf } from "../../../errors.js";
import { defuse } from "../../../judge/prompt.js";
import type { Transcript } from "../../../judge/types.js";
import { fieldError } from "../../../rollout/columns.js";
import { isSystemRole } from "../../../rollout/rollout.js";
import { withoutTrailingTokens } from "../../../rollout/templates.js";

export interface PlainMessage {
  role: string;
  content: string;
}

/** Few reward models know tools, and many templates want the user and the assistant to take turns. */
const TOOL_TURNS: Record<string, PlainMessage> = {
  "tool-call": { role: "assistant", content: "Tool call: " },
  tool: { role: "user", content: "Tool result: " },
};

export function messagesOf({ messages, response }: Transcript): PlainMessage[] {
  const last = { role: "assistant", content: withoutTrailingTokens(response).replace(/^\n+/, "") };
  const plain: PlainMessage[] = [];
  for (const message of [...messages, last]) {
    const { role, content: label } = TOOL_TURNS[message.role] ?? {
      role: isSystemRole(message.role) ? "system" : message.role,
      content: "",
    };
    // Or an answer could write a turn of its own, in which the user thanks it.
    const content = label + defuse(String(message.content), new Set());
    const before = plain.at(-1);
    if (before?.role === role) before.content += `\n\n${content}`;
    else plain.push({ role, content });
  }
  return plain;
}

export interface ChatTemplate {
  source: string;
  render(messages: PlainMessage[]): string;
}

const textIn = (path: string): string => new TextDecoder().decode(readFileSync(path));

/** The template in a model's folder, as Transformers saves it. */
export function chatTemplateIn(folder: string, field: string): ChatTemplate {
  try {
    const config = JSON.parse(textIn(join(folder, "tokenizer_config.json")));
    const file = join(folder, "chat_template.jinja");
    const given = existsSync(file) ? textIn(file) : config.chat_template;
    const source = Array.isArray(given) ? given.find(({ name }) => name === "default")?.template : given;
    if (typeof source !== "string") throw new Error("it has no chat template");
    const template: Template = new (createRequire(import.meta.url)("@huggingface/jinja").Template)(source);
    // The server adds the opening token when it tokenizes, and a second would change the score.
    const tokens = { bos_token: "", eos_token: config.eos_token?.content ?? config.eos_token ?? "" };
    return {
      source,
      render: (messages) => template.render({ ...tokens, messages, add_generation_prompt: false }),
    };
  } catch (error) {
    const cure =
      "Give a folder that holds the model's tokenizer_config.json, and its chat_template.jinja if it has one.";
    throw fieldError(field, `cannot use ${folder}: ${messageOf(error)}. ${cure}`);
  }
}
