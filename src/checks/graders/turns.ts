import type { Subject } from "../../reward/subject.js";

/** The text of every assistant turn, with the answer last. */
export function assistantTexts({ turns, answer }: Subject): string[] {
  const own = turns.filter(({ role }) => role === "assistant");
  return [...own.slice(0, -1).map(({ text }) => text), answer];
}
