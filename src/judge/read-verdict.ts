import { stripInvisible } from "../detect/invisible.js";
import { startOf } from "../detect/reasoning/formats.js";
import { splitFrom } from "../detect/reasoning/stream.js";
import type { ChatReply, ChatRequest, TokenLogprob } from "../model/types.js";
import type { JudgeSettings } from "./judge-options.js";
import type { Question, Verdict, VerdictEvidence } from "./types.js";

/** The verdict on one question that a reply gives, with its evidence, or why it gives none. */
export function verdictIn(
  reply: ChatReply,
  request: ChatRequest,
  question: Question,
  settings: JudgeSettings,
): Verdict {
  const evidence: VerdictEvidence = {};
  if (reply.content !== null) evidence.raw = reply.content;
  if (reply.usage) evidence.usage = reply.usage;
  if (reply.reused) evidence.reused = true;

  const isCut = reply.finishReason === "length" || reply.finishReason === "model_length";
  if (!isCut && reply.reasoning && !reply.content?.trim()) {
    const reason =
      "The judge's whole reply came as reasoning (reasoning_content), which is never read for a verdict. Check that the server's reasoning parser fits the model, or turn it off.";
    return { status: "failed", failure: "unreadable", reason, ...evidence };
  }
  if (isCut || reply.content === null) {
    const reason = `The judge's reply was truncated before its verdict, with a token cap of ${request.maxTokens}. Raise maxTokens, or turn the judge's thinking down.`;
    return { status: "failed", failure: "truncated", reason, ...evidence };
  }

  const { value, rationale } = readVerdict(reply.content, request, question, settings.structured);
  if (value === undefined) {
    const { tag, scale } = question;
    const reason = `The judge's reply was unreadable: it did not end in <${tag}> with a whole number from ${scale.min} to ${scale.max}. Turn on structured output, or use a stronger judge.`;
    return { status: "failed", failure: "unreadable", reason, ...evidence };
  }

  if (rationale) evidence.rationale = rationale;
  const { logprobs } = reply;
  const weighted = settings.weighted && logprobs && canBeWeighted(question);
  return { status: "done", value: weighted ? weighVerdict(value, question, logprobs) : value, ...evidence };
}

export interface ReadVerdict {
  /** Absent when the reply holds no valid verdict. */
  value?: number;
  rationale?: string;
}

// Where the chat template supplies the opener, the closer is the only sign of thinking.
const THINKING_CLOSER = /<\/(?:seed:)?think(?:ing)?>|\[\/THINK\]|<channel\|>/g;

/** Reads strictly: the last verdict tag counts, whole, and an earlier one is no fallback. */
function readVerdict(reply: string, request: ChatRequest, question: Question, json: boolean): ReadVerdict {
  const text = withoutThinking(stripInvisible(reply));
  const bare = json ? text.trim().replace(/^```(?:json)?\s*|```$/gi, "") : "";
  if (bare.startsWith("{")) return readJson(bare, question);

  if (question.reasonTag) {
    // A reason may quote a response, so no verdict is read from inside any.
    const verdict = lastElement(withoutReasons(text, question), question.tag, request);
    return {
      value: verdict && numberIn(verdict.inside, question),
      rationale: lastElement(text, question.reasonTag, request)?.inside,
    };
  }
  const verdict = lastElement(withoutReasons(text, question), question.tag, request);
  const rationale = lastElement(text, "rationale", request);
  const merelyQuoted = verdict && rationale && verdict.start > rationale.start && verdict.end < rationale.end;
  return {
    value: verdict && !merelyQuoted ? numberIn(verdict.inside, question) : undefined,
    rationale: rationale?.inside ?? text.slice(0, verdict?.start).trim(),
  };
}

/** Blanks out each element that gives the reason for one verdict. Positions stay as they were. */
function withoutReasons(text: string, { tag }: Question): string {
  return text.replace(/<([\w-]+_why)>[\s\S]*?<\/\1>/g, (whole, name) =>
    name === tag ? whole : " ".repeat(whole.length),
  );
}

const DECORATED =
  /^(?:[\s*_`"'“”‘’([{$]|\\[a-z]*(?=[{([])){0,16}(-?\p{Nd}{1,4})(?:[\s*_`"'“”‘’)\]}$.。]|\\(?=[)\]])){0,16}$/u;

/** A whole number, in any script's digits, with nothing round it but emphasis, quotes or brackets. */
function numberIn(written: string, question: Question): number | undefined {
  const digits = DECORATED.exec(written)?.[1]?.replace(/[^-\d]/gu, asciiDigit) ?? "";
  return /^(?:0|-?[1-9]\d*)$/.test(digits) ? onScale(Number(digits), question) : undefined;
}

/** Unicode keeps each set of digits in one run of ten, from zero. */
function asciiDigit(digit: string): string {
  const code = digit.codePointAt(0) as number;
  let first = code;
  while (/\p{Nd}/u.test(String.fromCodePoint(first - 1))) first--;
  return String((code - first) % 10);
}

function withoutThinking(reply: string): string {
  const content = splitFrom(startOf("auto"), reply).content;
  return content.split(THINKING_CLOSER).at(-1) ?? "";
}

/**
 * A tag that is escaped or spaced counts only in a reply with no plain one, and only if the prompt does not hold it:
 * the prompt defuses plain tags alone, so the judge may be quoting one that the response has planted.
 */
function lastElement(
  text: string,
  tag: string,
  { messages }: ChatRequest,
): { start: number; end: number; inside: string } | undefined {
  const plain = plainTags(text, tag);
  const [opener, closer] = plain.length === 2 ? plain : [...text.matchAll(looseTag(tag))].slice(-2);
  if (!opener || !closer || opener[1] || !closer[1]) return undefined;
  const whole = text.slice(opener.index, closer.index + closer[0].length);
  if (plain.length < 2 && messages.some(({ content }) => content.includes(whole))) return undefined;
  const inside = text.slice(opener.index + opener[0].length, closer.index).trim();
  return { start: opener.index, end: closer.index, inside };
}

const PLAIN_TAG = /<(\/?)([^<>/]+)>/g;

/** The last two that have this name, in any letter case. */
function plainTags(text: string, tag: string): RegExpExecArray[] {
  const name = tag.toLowerCase();
  const found: RegExpExecArray[] = [];
  for (let match = PLAIN_TAG.exec(text); match; match = PLAIN_TAG.exec(text)) {
    if (match[2]?.length === name.length && match[2].toLowerCase() === name) found.push(match);
  }
  return found.slice(-2);
}

function looseTag(tag: string): RegExp {
  const name = tag.replace(/[_-]/g, "\\\\?[_ -]");
  return new RegExp(`(?:\\\\?<|＜|&lt;) ?(?:\\\\?([/／]) ?)?${name} ?(?:\\\\?>|＞|&gt;)`, "gi");
}

function readJson(text: string, question: Question): ReadVerdict {
  try {
    const why = question.reasonTag ?? "rationale";
    const { [why]: rationale, [question.tag]: value } = JSON.parse(text) as Record<string, unknown>;
    return {
      value:
        typeof value === "number" || typeof value === "string"
          ? numberIn(String(value), question)
          : undefined,
      rationale: typeof rationale === "string" ? rationale : undefined,
    };
  } catch {
    return {};
  }
}

function onScale(value: number, { scale }: Question): number | undefined {
  return value >= scale.min && value <= scale.max ? value : undefined;
}

/** Only a graded scale of single digits has one token whose alternatives are the other verdicts. */
export function canBeWeighted({ scale }: Question): boolean {
  return scale.min >= 0 && scale.max <= 9 && scale.max - scale.min > 1;
}

/** The mean of the scale under the judge's own odds at the verdict's token, or `written` if they are unknown. */
function weighVerdict(written: number, question: Question, tokens: readonly TokenLogprob[]): number {
  const text = tokens.map(({ token }) => token).join("");
  const match = [
    ...text.matchAll(new RegExp(`(?:<${question.tag}>|"${question.tag}"\\s*:)\\s*\\d`, "gi")),
  ].at(-1);
  if (!match?.[0].endsWith(String(written))) return written;

  let left = match.index + match[0].length;
  const verdictToken = tokens.find(({ token }) => {
    left -= token.length;
    return left <= 0;
  });

  let mass = 0;
  let sum = 0;
  let holdsWritten = false;
  for (const { token, logprob } of verdictToken?.top ?? []) {
    const value = Number(/^[\s>:]*(\d)[\s<,}/]*$/.exec(token)?.[1]);
    if (!(value >= question.scale.min && value <= question.scale.max)) continue;
    holdsWritten ||= value === written;
    mass += Math.exp(logprob);
    sum += Math.exp(logprob) * value;
  }
  // Odds off the scale are left out: such a reply would have been forbidden or asked for again.
  return holdsWritten && mass > 0
    ? Math.min(question.scale.max, Math.max(question.scale.min, sum / mass))
    : written;
}
