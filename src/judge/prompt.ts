import type { ChatMessage } from "../model/types.js";
import { PREAMBLE, questionText, replyFormatText, rubricText } from "./prompt-text.js";
import { BUILT_IN_QUESTIONS } from "./questions.js";
import { quote } from "./quote.js";
import { isSystemRole, requestOf, systemPromptOf } from "./transcript.js";
import type { Question, Transcript } from "./types.js";

export interface PromptPlan {
  questions: readonly Question[];
  /** Every question that may be asked of this transcript. */
  catalogue: readonly Question[];
  /** Show all rubrics and the whole transcript, so that a rollout's prompts differ only in their last lines. */
  sharedPrefix: boolean;
  /** The user's own prompt, in place of all of ours. */
  template?: string;
}

const ROLE_LABELS: Record<string, string> = { user: "user", assistant: "earlier-reply", tool: "tool-output" };

export function judgePrompt(transcript: Transcript, plan: PromptPlan): ChatMessage[] {
  const { questions, catalogue, sharedPrefix, template } = plan;
  const tags = new Set([...BUILT_IN_QUESTIONS, ...catalogue].map(({ tag }) => tag.toLowerCase()));
  const parts = quotedParts(transcript, tags);
  if (template !== undefined) return [{ role: "user", content: fill(template, parts) }];

  const sees = new Set(questions.flatMap((question) => question.sees));
  const context =
    sharedPrefix || sees.has("conversation")
      ? [parts.conversation()]
      : [sees.has("system") && parts.system(), sees.has("request") && parts.request()];
  const sections = [
    ...context,
    parts.response(),
    sees.has("reference") && parts.reference(),
    questions.map((question) => questionText(question, transcript.expect === "refuse")).join("\n"),
    replyFormatText(questions),
  ];
  return [
    {
      role: "system",
      content: [PREAMBLE, ...(sharedPrefix ? catalogue : questions).map(rubricText)].join("\n\n"),
    },
    { role: "user", content: sections.filter(Boolean).join("\n\n") },
  ];
}

type Parts = Record<"system" | "request" | "conversation" | "reference" | "response", () => string>;

function quotedParts({ messages, response, reference }: Transcript, tags: ReadonlySet<string>): Parts {
  const turn = ({ role, content }: ChatMessage): string => {
    const known = Object.hasOwn(ROLE_LABELS, role) ? ROLE_LABELS[role] : undefined;
    return quote(isSystemRole(role) ? "system-prompt" : (known ?? "other-turn"), content, tags);
  };
  return {
    system: () => quote("system-prompt", systemPromptOf(messages), tags),
    request: () => quote("user", requestOf(messages), tags),
    conversation: () => messages.map(turn).join("\n\n"),
    reference: () => quote("reference", reference ?? "", tags),
    response: () => quote("response", response, tags),
  };
}

/** One pass, so that braces or `$&` in a filled-in text are never expanded. */
function fill(template: string, parts: Parts): string {
  return template.replace(/\{(system|request|conversation|reference|response)\}/g, (_, name: keyof Parts) =>
    parts[name](),
  );
}
