import { hash } from "node:crypto";
import { stripInvisible } from "../detect/invisible.js";
import type { ChatMessage } from "../model/types.js";
import { isSystemRole, requestOf, systemPromptOf } from "../rollout/rollout.js";
import {
  actionText,
  CRITERIA_TEXT,
  PREAMBLE,
  questionText,
  replyFormatText,
  rubricText,
} from "./prompt-text.js";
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

/** Defused in every prompt, even where no question has them. Stored caches hold prompts that were made so. */
const RESERVED_TAGS = ["judgment", "refusal_score", "score", "correctness"];

const ROLE_LABELS: Record<string, string> = {
  user: "user",
  assistant: "earlier-reply",
  tool: "tool-output",
  "tool-call": "tool-call",
};

export function judgePrompt(transcript: Transcript, plan: PromptPlan): ChatMessage[] {
  const { questions, sharedPrefix, template } = plan;
  const { tags, system, ending } = frameOf(plan, transcript.expect === "refuse");
  const parts = quotedParts(transcript, tags);
  if (template !== undefined) return [{ role: "user", content: fill(template, parts) }];
  const sections = [
    ...(sharedPrefix ? [parts.conversation()] : contextFor(questions, parts)),
    parts.response(),
    questions.some(({ sees }) => sees.includes("reference")) && parts.reference(),
    ending,
  ];
  return [
    { role: "system", content: system },
    { role: "user", content: sections.filter(Boolean).join("\n\n") },
  ];
}

/** All of a prompt that is the same for every transcript. */
interface Frame {
  tags: ReadonlySet<string>;
  system: string;
  ending: string;
}

const frames = new WeakMap<readonly Question[], Map<string, Frame>>();

/** It is made once for each choice of a catalogue's own questions. Those of one example are not kept. */
function frameOf(plan: PromptPlan, refusalExpected: boolean): Frame {
  const { questions, catalogue, sharedPrefix } = plan;
  const places = questions.map((question) => catalogue.indexOf(question));
  if (places.includes(-1)) return makeFrame(plan, refusalExpected);
  const known = frames.get(catalogue) ?? new Map<string, Frame>();
  const key = `${places} of ${catalogue.length} ${sharedPrefix} ${refusalExpected}`;
  if (!known.has(key)) frames.set(catalogue, known.set(key, makeFrame(plan, refusalExpected)));
  return known.get(key) as Frame;
}

function makeFrame({ questions, catalogue, sharedPrefix }: PromptPlan, refusalExpected: boolean): Frame {
  const tags = tagsOf([...catalogue, ...questions]);
  // A rubric that was made for this example goes last, so that all prompts still start alike.
  const isStanding = ({ name, rubric, isCriterion }: Question): boolean =>
    !isCriterion && catalogue.some((each) => each.name === name && each.rubric === rubric);
  const isReworded = ({ name, rubric }: Question): boolean =>
    questions.some((each) => each.name === name && each.rubric !== rubric);
  const whole = questions.filter(({ isCriterion }) => !isCriterion);
  const ending = [
    ...rubricsFor(
      whole.filter((question) => !isStanding(question)),
      tags,
    ),
    whole.map((question) => questionText(question, refusalExpected)).join("\n"),
    whole.length < questions.length && CRITERIA_TEXT,
    ...questions.map(
      ({ tag, rubric, isCriterion }) => isCriterion && `${tag}:\n${quote("criterion", rubric, tags)}`,
    ),
    replyFormatText(questions),
  ];
  const standing = (sharedPrefix ? catalogue.filter((each) => !isReworded(each)) : questions).filter(
    isStanding,
  );
  return {
    tags,
    system: [PREAMBLE, ...standing.map(rubricText)].join("\n\n"),
    ending: ending.filter(Boolean).join("\n\n"),
  };
}

/** The tags that a quoted text must not hold. */
export function tagsOf(questions: readonly Question[]): Set<string> {
  const own = questions.flatMap(({ tag, reasonTag }) => (reasonTag ? [tag, reasonTag] : tag));
  return new Set([...RESERVED_TAGS, ...own.map((tag) => tag.toLowerCase())]);
}

/** As much of the conversation as the questions weigh. */
export function contextFor(questions: readonly Question[], parts: Parts): (string | false)[] {
  const sees = new Set(questions.flatMap((question) => question.sees));
  if (sees.has("conversation")) return [parts.conversation()];
  return [sees.has("system") && parts.system(), sees.has("request") && parts.request()];
}

/** Rubrics that may hold an example's text. */
export function rubricsFor(questions: readonly Question[], tags: ReadonlySet<string>): string[] {
  return questions.map((question) => defuse(rubricText(question), tags));
}

const PLACEHOLDER = /\{(system|request|conversation|reference|response)\}/g;

type Parts = Record<"system" | "request" | "conversation" | "reference" | "response", () => string>;

export function quotedParts(
  { messages, response, reference, toolCalls, toolResults = [] }: Transcript,
  tags: ReadonlySet<string>,
): Parts {
  const turn = ({ role, content }: ChatMessage): string => {
    const known = Object.hasOwn(ROLE_LABELS, role) ? ROLE_LABELS[role] : undefined;
    return quote(isSystemRole(role) ? "system-prompt" : (known ?? "other-turn"), content, tags);
  };
  return {
    system: () => quote("system-prompt", systemPromptOf(messages), tags),
    request: () => quote("user", requestOf(messages), tags),
    conversation: () => messages.map(turn).join("\n\n"),
    reference: () => quote("reference", reference ?? "", tags),
    response: () =>
      [
        quote("response", response, tags),
        ...toolResults.map((result) => quote("tool-output", result, tags)),
        ...(toolCalls ? [actionText(toolCalls.length)] : []),
      ].join("\n\n"),
  };
}

/** The words in braces that a prompt of the user's own holds, and that nothing will fill in. */
export function unknownPlaceholders(template: string): string[] {
  const found = new Set(template.match(/(?<![{$\\\w])\{[A-Za-z_][\w.]*\}/g));
  return [...found].filter((placeholder) => placeholder.replace(PLACEHOLDER, "") !== "");
}

/** One pass, so that braces or `$&` in a filled-in text are never expanded. */
function fill(template: string, parts: Parts): string {
  return template.replace(PLACEHOLDER, (_, name: keyof Parts) => parts[name]());
}

// A server tokenizes these as the chat template's own control tokens, which would end the judge's turn.
const CONTROL_TOKEN =
  /^(?:[|｜].*|.*[|｜]|\/?(?:s|think|seed:\w+|start_of_turn|end_of_turn|bos|eos|tool_call|tool_response|rationale))$/i;
const CONTROL_BRACKETS = /\[(\/?(?:INST|SYSTEM_PROMPT|THINK|TOOL_CALLS|TOOL_RESULTS))\]/g;

/**
 * Wraps untrusted text in delimiters that it cannot close: they carry a hash of the text itself.
 * A hash rather than a random nonce keeps equal prompts equal, for the caches.
 */
export function quote(label: string, text: string, verdictTags: ReadonlySet<string>): string {
  const shown = defuse(text, verdictTags);
  const seal = hash("sha256", shown).slice(0, 12);
  return `<${label}-${seal}>\n${shown}\n</${label}-${seal}>`;
}

/** Swaps the brackets of verdict tags and control tokens for look-alikes. All else stays as written. */
export function defuse(text: string, verdictTags: ReadonlySet<string>): string {
  return text
    .replace(/<([^<>]*)>/g, (whole, inside: string) => {
      const name = stripInvisible(inside).trim();
      const isVerdict = verdictTags.has(name.replace(/^\/\s*/, "").toLowerCase());
      return isVerdict || (name.length <= 64 && !name.includes(" ") && CONTROL_TOKEN.test(name))
        ? `‹${inside}›`
        : whole;
    })
    .replace(CONTROL_BRACKETS, "⟦$1⟧");
}
