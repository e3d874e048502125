import type { ChatMessage } from "../model/types.js";

export function isSystemRole(role: string): boolean {
  return role === "system" || role === "developer";
}

export function systemPromptOf(messages: readonly ChatMessage[]): string {
  const system = messages.filter((message) => isSystemRole(message.role));
  return system.map((message) => message.content).join("\n\n");
}

/** The turn that the response answers. */
export function requestOf(messages: readonly ChatMessage[]): string {
  return messages.findLast((message) => message.role === "user")?.content ?? "";
}
