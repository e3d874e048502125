import type { Subject } from "../../reward/subject.js";
import { withoutTrailingTokens } from "../../rollout/templates.js";

/** The whole text of every assistant turn that has any. A check that forbids something reads these. */
export function assistantTexts({ turns }: Subject): string[] {
  return turns.flatMap(({ role, text }) => (role === "assistant" && withoutTrailingTokens(text)) || []);
}
