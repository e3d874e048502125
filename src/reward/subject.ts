// A rollout as checks and judges see it: its turns, their reasoning, and its tool calls with their results.
import { type ParsedText, type ReasoningFormat, type RuleSet, readText } from "../detect/index.js";
import type { Transcript } from "../judge/types.js";
import type { ChatMessage } from "../model/types.js";
import { endOfStrayCloser, reasoningIn, templateOf, withoutGap } from "../rollout/reasoning.js";
import { referenceText } from "../rollout/reference.js";
import {
  isCutOff,
  type Message,
  type Rollout,
  type RolloutInfo,
  responseOf,
  textOf,
} from "../rollout/rollout.js";
import { withoutTrailingTokens } from "../rollout/templates.js";
import {
  asText,
  splitAtResults,
  type ToolCall,
  type ToolFormat,
  takeHarmonyCall,
  takeHermesCalls,
  toolCallsOf,
} from "../rollout/tool-calls.js";
import { isFlaggedAsError } from "../rollout/tool-results.js";
import type { RolloutScore } from "./results.js";

export interface Turn {
  role: string;
  /** Without its reasoning. */
  text: string;
  /** From tags or from a field. Empty if there is none. */
  reasoning?: string;
  toolCalls: ToolCall[];
  /** On a tool's turn: the id of the call that it answers. */
  callId?: string;
  /** On a tool's turn: the tool's name. */
  name?: string;
  /** On a tool's turn: the result is flagged as an error, or the call was denied. */
  isError?: boolean;
}

/** One rollout, made ready for checks to read. */
export interface Subject {
  rollout: Rollout;
  info: RolloutInfo;
  /** The text of the completion's last assistant turn, without its reasoning. */
  answer: string;
  /** The answer under the rubric's rules. All checks share its one parse. */
  parsed: ParsedText;
  /** The reasoning of all assistant turns, joined by blank lines. */
  reasoning: string;
  /**
   * The assistant's turns as they were sampled, joined by blank lines. An opener that the chat template supplied is
   * put back, and reasoning that came in a field is put in `<think>` tags.
   */
  raw: string;
  /** Every turn of the completion, tools' results included. */
  turns: Turn[];
  /** The calls of all those turns, in order. */
  toolCalls: ToolCall[];
  /** The completion was stopped by a token limit or a filter. */
  cutOff: boolean;
  /** Where the answer goes on after a closer of reasoning that had no opener. 0 if it has none. */
  strayEnd: number;
  transcript: Transcript;
}

export interface ReadingOptions {
  rules: RuleSet;
  reasoning?: ReasoningFormat;
  toolFormat?: ToolFormat;
}

export type AnswerPlace = Pick<RolloutScore, "answerSpan" | "splicedAnswer">;

/** What each rule set reads by default, and whether its judges see tool calls. */
const READS: Record<RuleSet, { reasoning: ReasoningFormat; showsCalls: boolean }> = {
  standard: { reasoning: "auto", showsCalls: true },
  classic: { reasoning: "none", showsCalls: false },
};

/** Reads a rollout's turns, and says where in its response the answer lies. */
export function subjectOf(
  rollout: Rollout,
  options: ReadingOptions,
): { subject: Subject; place: AnswerPlace } {
  const { rules, reasoning: format = READS[rules].reasoning, toolFormat } = options;
  const { turns, raw, reasoning, afterReasoning } = turnsOf(rollout, format, toolFormat);
  const last = turns.findLastIndex(({ role }) => role === "assistant");
  // Saved verdicts are matched by a digest of the transcript, so it keeps the gap after the reasoning.
  const transcript = transcriptOf(rollout, turns, last, READS[rules].showsCalls);
  for (const turn of afterReasoning) turn.text = withoutGap(turn.text);
  const answer = turns[last]?.text ?? "";
  const parsed = readText(answer, { rules });
  const subject: Subject = {
    rollout,
    info: rollout.info ?? {},
    answer,
    parsed,
    reasoning,
    raw,
    turns,
    toolCalls: pairedCalls(turns),
    cutOff: isCutOff(rollout),
    strayEnd: endOfStrayCloser(parsed, format),
    transcript,
  };
  return { subject, place: placeOf(answer, responseOf(rollout)) };
}

/**
 * The subject as a rule reads it. Its answer starts at `subject.strayEnd`, since what a reader would take for
 * reasoning must earn nothing, and lacks any end-of-turn token, which would spoil JSON or a last word.
 * `turns` stays whole, for checks that forbid something.
 */
export function withBareAnswer(subject: Subject, rules: RuleSet): Subject {
  const rest = subject.answer.slice(subject.strayEnd);
  const answer = withoutTrailingTokens(rest);
  if (answer === subject.answer) return subject;
  const raw = answer === rest ? subject.raw : withoutTrailingTokens(subject.raw);
  return { ...subject, answer, parsed: readText(answer, { rules }), raw, strayEnd: 0 };
}

export function plainTurn(message: Message): Turn {
  const turn: Turn = {
    role: message.role,
    text: textOf(message),
    reasoning: asText(message.reasoning || message.reasoning_content || message.thinking || ""),
    toolCalls: toolCallsOf(message),
  };
  if (turn.role !== "tool") return turn;
  const result: Record<string, unknown> = { ...message };
  if (result.tool_call_id != null) turn.callId = String(result.tool_call_id);
  if (typeof result.name === "string") turn.name = result.name;
  if (isFlaggedAsError(result)) turn.isError = true;
  return turn;
}

function turnsOf(rollout: Rollout, format: ReasoningFormat, toolFormat?: ToolFormat) {
  const { completion } = rollout;
  const messages = typeof completion === "string" ? [{ role: "assistant", content: completion }] : completion;
  const template = templateOf(rollout, format);
  const turns: Turn[] = [];
  const afterReasoning: Turn[] = [];
  let [raw, reasoning] = ["", ""];
  for (const message of messages) {
    const plain = plainTurn(message);
    if (plain.role !== "assistant") {
      turns.push(plain);
      continue;
    }
    const whole = rollout.responsePrefix == null ? plain.text : withoutTrailingTokens(plain.text);
    let inField = plain.reasoning ?? "";
    for (const { role, text } of toolFormat
      ? splitAtResults(whole, toolFormat)
      : [{ ...plain, text: whole }]) {
      if (role === "tool") {
        turns.push({ role, text, reasoning: "", toolCalls: [] });
        continue;
      }
      const before = toolFormat === "harmony" ? takeHarmonyCall(text) : { text, calls: [] };
      const split = plain.reasoning
        ? { front: inField && `<think>${inField}</think>`, reasoning: inField, content: before.text }
        : reasoningIn(before.text, message, format, turns.length ? { ...template, isSure: false } : template);
      const after =
        toolFormat === "hermes" ? takeHermesCalls(split.content) : { text: split.content, calls: [] };
      const toolCalls = [...before.calls, ...after.calls];
      const turn = { role, text: after.text, reasoning: split.reasoning, toolCalls };
      turns.push(turn);
      if (format !== "none" && (inField || split.content.length < before.text.length))
        afterReasoning.push(turn);
      raw = joined(raw, split.front + text);
      reasoning = joined(reasoning, split.reasoning);
      inField = "";
    }
    turns.findLast(({ role }) => role === "assistant")?.toolCalls.push(...plain.toolCalls);
  }
  return { turns, raw, reasoning, afterReasoning };
}

// Unlike `join`, adding strings copies no text until somebody reads it.
const joined = (first: string, second: string): string =>
  first && second ? `${first}\n\n${second}` : first + second;

/** Gives each call its result: the one with its id, or else the next with its name, or else the next. */
function pairedCalls(turns: readonly Turn[]): ToolCall[] {
  const calls: ToolCall[] = [];
  let waiting: ToolCall[] = [];
  let isAnswering = false;
  for (const turn of turns) {
    if (turn.toolCalls.length > 0) {
      // A call that got no result in its round must not take a later call's.
      if (isAnswering) waiting = waiting.filter(({ id }) => id !== undefined);
      isAnswering = false;
      for (const call of turn.toolCalls) for (const list of [calls, waiting]) list.push(call);
    }
    if (turn.role !== "tool") continue;
    isAnswering = true;
    const { callId, name, text, isError = false } = turn;
    const fits = (call: ToolCall): boolean => call.id === undefined || callId === undefined;
    const call =
      (callId && waiting.find(({ id }) => id === callId)) ||
      (name && waiting.find((each) => fits(each) && each.name === name)) ||
      waiting.find(fits);
    if (!call) continue;
    waiting.splice(waiting.indexOf(call), 1);
    call.result = { text, isError };
    turn.name ??= call.name;
  }
  return calls;
}

function transcriptOf(rollout: Rollout, turns: Turn[], last: number, showsCalls: boolean): Transcript {
  const { prompt, info } = rollout;
  const messages: ChatMessage[] = typeof prompt === "string" ? [{ role: "user", content: prompt }] : [];
  const asked = typeof prompt === "string" ? [] : prompt.map(plainTurn);
  for (const { role, text, toolCalls } of last > 0 ? asked.concat(turns.slice(0, last)) : asked) {
    const calls = showsCalls ? toolCalls : [];
    if (text || calls.length === 0) messages.push({ role, content: text });
    for (const call of calls) messages.push({ role: "tool-call", content: callText(call) });
  }
  const { text: response = "", toolCalls = [] } = turns[last] ?? {};
  const expect = info?.expect ?? "answer";
  const transcript: Transcript = { messages, response, expect, reference: referenceText(info?.reference) };
  if (showsCalls && toolCalls.length > 0) {
    transcript.response = toolCalls.reduce(
      (all, call) => joined(all, `Tool call: ${callText(call)}`),
      response,
    );
    transcript.toolCalls = toolCalls.map(({ name, arguments: input }) => ({ name, arguments: input }));
    transcript.toolResults = turns.slice(last + 1).flatMap(({ role, text }) => (role === "tool" ? text : []));
  }
  return transcript;
}

const callText = ({ name, arguments: input }: ToolCall): string => `${name} ${input}`;

function placeOf(answer: string, response: string): AnswerPlace {
  if (answer.length === response.length) return {};
  // Most formats end with the answer; the rest add a short closer. Looking no further keeps this linear.
  const latest = response.length - answer.length;
  for (let start = latest; start >= Math.max(0, latest - 64); start--) {
    if (response.startsWith(answer, start)) return { answerSpan: { start, end: start + answer.length } };
  }
  return { splicedAnswer: answer };
}
