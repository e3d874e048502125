// Finds the reasoning in a turn, with what the end of the prompt says of it.
import type { ParsedText, ReasoningFormat } from "../detect/index.js";
import {
  closerOf,
  closersOf,
  impliedOpenerOf,
  openerAtEnd,
  startOf,
  withStrippedTokens,
} from "../detect/reasoning/formats.js";
import { splitFrom } from "../detect/reasoning/stream.js";
import { type Message, type Rollout, textOf } from "./rollout.js";

export interface Template {
  opener?: string;
  /** The opener as the prompt has it, with the white space after it. */
  written: string;
  /** False where the opener may just be a user's last word. It then counts only for a text that has its closer. */
  isSure: boolean;
  /** The template has opened and closed the reasoning itself. */
  isClosed: boolean;
}

export function templateOf({ prompt, responsePrefix }: Rollout, format: ReasoningFormat): Template {
  const last = typeof prompt === "string" ? undefined : prompt.at(-1);
  const end = responsePrefix ?? (typeof prompt === "string" ? prompt : last ? textOf(last) : "");
  const isSure = responsePrefix != null || last === undefined || last.role === "assistant";
  const isClosed = isSure && end.trimEnd().endsWith(closerOf(format));
  const opener = openerAtEnd(end, format);
  return { opener, written: opener ? end.slice(end.lastIndexOf(opener.trim())) : "", isSure, isClosed };
}

/** Splits a turn whose message has no reasoning in a field. `front` is the opener, if the template supplied it. */
export function reasoningIn(
  text: string,
  message: Message,
  format: ReasoningFormat,
  { opener, written, isSure, isClosed }: Template,
): { front: string; reasoning: string; content: string } {
  const hasCloser = (): boolean => text.includes(closerOf(format, opener));
  const lacks = (delimiter: string): boolean => !text.trimStart().startsWith(delimiter.trim());
  const isEmptied = message.reasoning === "" || message.reasoning_content === "" || message.thinking === "";
  // With the reasoning taken out or ruled out, a format that starts inside it would swallow the answer.
  if (format !== "none" && (isClosed || (isEmptied && !hasCloser())))
    return { front: "", ...splitFrom(startOf("auto"), text) };
  const start = startOf(format);
  const inside = opener !== undefined && lacks(opener) && (isSure || hasCloser()) && start.exits.get(opener);
  if (inside) return { front: written, ...splitFrom(inside, text) };
  const implied = impliedOpenerOf(format);
  const { reasoning, content } = splitFrom(start, withStrippedTokens(text, format));
  return { front: implied && lacks(implied) ? implied : "", reasoning, content };
}

/** Without the blank lines or spaces that set an answer off from its reasoning. Its first line keeps its indent. */
export function withoutGap(text: string): string {
  const blank = text.slice(0, text.length - text.trimStart().length);
  return text.slice(blank.lastIndexOf("\n") + 1 || blank.length);
}

/** Where an answer goes on after its last closer outside code, or 0. */
export function endOfStrayCloser(parsed: ParsedText, format: ReasoningFormat): number {
  const closers = closersOf(format);
  if (!closers || parsed.text.search(closers) < 0) return 0;
  // Indenting a closer, or leaving a fence open, does not quote it.
  const quotes = parsed.code().filter(({ kind, start, end }) => {
    if (kind !== "fence") return kind === "inline";
    return /\n.*(?:```|~~~)$/.test(parsed.text.slice(start, end).trimEnd().slice(-200));
  });
  let after = 0;
  let next = 0;
  for (const { 0: closer, index } of parsed.text.matchAll(closers)) {
    while ((quotes[next]?.end ?? Number.POSITIVE_INFINITY) <= index) next++;
    if (index < (quotes[next]?.start ?? Number.POSITIVE_INFINITY)) after = index + closer.length;
  }
  return after && parsed.text.length - withoutGap(parsed.text.slice(after)).length;
}
