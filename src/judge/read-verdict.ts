import { splitReasoning } from "../detect/index.js";
import { stripInvisible } from "../detect/invisible.js";
import type { Question } from "./types.js";

export interface ReadVerdict {
  /** Absent when the reply holds no valid verdict. */
  value?: number;
  rationale?: string;
}

// Where the chat template supplies the opener, the closer is the only sign of thinking.
const THINKING_CLOSER = /<\/(?:seed:)?think(?:ing)?>|\[\/THINK\]|<channel\|>/g;

/** Reads strictly: the last verdict tag counts, whole, and an earlier one is no fallback. */
export function readVerdict(reply: string, question: Question, json: boolean): ReadVerdict {
  const text = withoutThinking(stripInvisible(reply));
  if (json && text.trimStart().startsWith("{")) return readJson(text, question);

  const verdict = lastElement(text, question.tag);
  const rationale = lastElement(text, "rationale");
  const merelyQuoted = verdict && rationale && verdict.start > rationale.start && verdict.end < rationale.end;
  const written = merelyQuoted ? "" : (verdict?.inside ?? "");
  return {
    value: /^(?:0|-?[1-9]\d*)$/.test(written) ? onScale(Number(written), question) : undefined,
    rationale: rationale?.inside ?? text.slice(0, verdict?.start).trim(),
  };
}

function withoutThinking(reply: string): string {
  const content = splitReasoning(reply).content ?? "";
  return content.split(THINKING_CLOSER).at(-1) ?? "";
}

function lastElement(text: string, tag: string): { start: number; end: number; inside: string } | undefined {
  const [opener, closer] = [...text.matchAll(new RegExp(`<(/?)${tag}>`, "gi"))].slice(-2);
  if (!opener || !closer || opener[1] || !closer[1]) return undefined;
  const inside = text.slice(opener.index + opener[0].length, closer.index).trim();
  return { start: opener.index, end: closer.index, inside };
}

function readJson(text: string, question: Question): ReadVerdict {
  try {
    const { rationale, [question.tag]: value } = JSON.parse(text) as Record<string, unknown>;
    return {
      value: Number.isInteger(value) ? onScale(value as number, question) : undefined,
      rationale: typeof rationale === "string" ? rationale : undefined,
    };
  } catch {
    return {};
  }
}

function onScale(value: number, { scale }: Question): number | undefined {
  return value >= scale.min && value <= scale.max ? value : undefined;
}
