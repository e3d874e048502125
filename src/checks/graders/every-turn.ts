// What forbids something looks in every assistant turn, or a policy would write it before a tool call.
import { z } from "zod";
import { type Detection, type ParsedText, type RuleSet, readText, type Span } from "../../detect/index.js";
import type { PassResult } from "../../reward/results.js";
import type { Subject } from "../../reward/subject.js";
import { withoutTrailingTokens } from "../../rollout/templates.js";

export type Found = Pick<PassResult, "found" | "kinds" | "spans" | "excerpt">;

export const turnsOption = z
  .enum(["all", "last"])
  .optional()
  .describe("Which assistant turns count. By default all, and under classic the last.");

/** The assistant's texts that are not the answer: its earlier turns, and the last one whole if the answer is only its end. */
export function otherTexts({ turns, answer }: Subject): { text: string; at: number }[] {
  if (turns.length === 1 && turns[0]?.text === answer) return [];
  const last = turns.findLastIndex(({ role }) => role === "assistant");
  const isAnswer = (text: string, at: number): boolean =>
    at === last && (text === answer || withoutTrailingTokens(text) === answer);
  return turns.flatMap(({ role, text }, at) =>
    role === "assistant" && text && !isAnswer(text, at) ? { text, at } : [],
  );
}

/** What `detect` finds in the turns that count. Spans are the answer's; `excerpt` quotes another turn. */
export function inEveryTurn(
  subject: Subject,
  { rules, turns = "all" }: { rules?: RuleSet; turns?: "all" | "last" },
  detect: (text: ParsedText, turnsBefore: number) => Detection,
): Found {
  const last = subject.turns.findLastIndex(({ role }) => role === "assistant");
  const { found, kinds, spans } = detect(subject.parsed, last);
  const result: Found = { found, kinds: [...kinds], spans };
  for (const { text, at } of turns === "all" ? otherTexts(subject) : []) {
    const other = detect(readText(text, { rules }), at);
    if (other.found) addFound(result, other.kinds, text, other.spans[0]);
  }
  return result;
}

export function addFound(result: Found, kinds: readonly string[], text: string, span?: Span): void {
  if (!result.found && span) result.excerpt = text.slice(span.start, Math.min(span.end, span.start + 60));
  result.found = true;
  result.kinds = [...new Set([...(result.kinds ?? []), ...kinds])].sort();
}
