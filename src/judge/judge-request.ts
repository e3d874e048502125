import type { RuleSet } from "../detect/index.js";
import { callModel } from "../model/call-model.js";
import type { ChatMessage, ChatModel, ChatRequest } from "../model/types.js";
import { fieldError } from "../rollout/columns.js";
import { groupPrompt, memberQuestions } from "./group-prompt.js";
import type { JudgeSettings } from "./judge-options.js";
import { judgePrompt } from "./prompt.js";
import { reminderText } from "./prompt-text.js";
import { canBeWeighted } from "./read-verdict.js";
import type { JudgeContext, Question, Transcript } from "./types.js";

const RULE_SETS: Record<RuleSet, { temperature: number; minP?: number; sharedPrefix: boolean }> = {
  standard: { temperature: 0, sharedPrefix: true },
  classic: { temperature: 0.8, minP: 0.05, sharedPrefix: false },
};

/** `maxTokens` is taken to hold this many verdicts with reasons. Each further one raises it. */
const REASONS_IN_CAP = 16;
const TOKENS_PER_REASON = 100;

export interface JudgeCall {
  questions: readonly Question[];
  request: ChatRequest;
  /** A reply that holds only some of the verdicts will do, since the others can be asked for alone. */
  takesPart?: boolean;
}

/** One call for all the questions, and one more for each that has a prompt of the user's own. */
export function planCalls(
  asked: readonly Question[],
  transcript: Transcript,
  context: JudgeContext,
  settings: JudgeSettings,
): JudgeCall[] {
  const { sharedPrefix } = RULE_SETS[context.rules ?? "standard"];
  const catalogue = context.catalogue ?? asked;
  if (context.questionNames) checkPromptNames(settings.prompts, context.questionNames);
  const hasTemplate = ({ name }: Question): boolean => Object.hasOwn(settings.prompts, name);
  const sets = [
    asked.filter((question) => !hasTemplate(question)),
    ...asked.filter(hasTemplate).map((own) => [own]),
  ];

  return sets.flatMap((questions) => {
    const [first] = questions;
    if (!first) return [];
    const template = hasTemplate(first) ? settings.prompts[first.name] : undefined;
    const messages = judgePrompt(transcript, { questions, catalogue, sharedPrefix, template });
    return [callOf(questions, messages, context, settings)];
  });
}

/** The questions that can be put about a group in one call, and those that have a prompt of the user's own. */
export function byPrompt(asked: readonly Question[], { prompts }: JudgeSettings): [Question[], Question[]] {
  const apart = asked.filter(({ name }) => Object.hasOwn(prompts, name));
  const ranking = apart.find(({ compares }) => compares);
  if (ranking)
    throw fieldError(`prompts.${ranking.name}`, "a ranking takes no prompt of your own; remove it");
  return [asked.filter((question) => !apart.includes(question)), apart];
}

/** One call about a whole group. Its questions are the members' own, in order. */
export function planGroupCall(
  asked: readonly Question[],
  transcripts: readonly Transcript[],
  context: JudgeContext,
  settings: JudgeSettings,
): JudgeCall {
  // A grammar leaves no room for a planted verdict, and would have to be compiled anew for each seal.
  const questions = memberQuestions(asked, transcripts, !settings.structured);
  const call = callOf(questions, groupPrompt(asked, transcripts, questions), context, settings);
  return { ...call, takesPart: !asked.some(({ compares }) => compares) };
}

const HARMLESS: Transcript = {
  messages: [{ role: "user", content: "What is two and two?" }],
  response: "Two and two make four.",
  expect: "answer",
  reference: "Four.",
};

/**
 * A request like the one for these questions, to find out whether the server refuses one text or all.
 * It holds nothing of the example, so a rubric or a checklist that came from there is left out too.
 */
export function planControl(
  asked: readonly Question[],
  context: JudgeContext,
  settings: JudgeSettings,
): ChatRequest | undefined {
  const standing = asked.filter((question) => context.catalogue?.includes(question) ?? true);
  const plain = asked.slice(0, 1).map((question) => ({ ...question, rubric: "The response is right." }));
  return planCalls(standing.length > 0 ? standing : plain, HARMLESS, context, settings)[0]?.request;
}

function callOf(
  questions: readonly Question[],
  messages: ChatMessage[],
  { rules = "standard" }: JudgeContext,
  settings: JudgeSettings,
): JudgeCall {
  const defaults = RULE_SETS[rules];
  const reasons = questions.filter(({ reasonTag }) => reasonTag).length;
  const request: ChatRequest = {
    messages,
    temperature:
      settings.temperature ?? Math.max(defaults.temperature, settings.votes > 1 ? SAMPLING_TEMPERATURE : 0),
    minP: settings.minP ?? defaults.minP,
    topP: settings.topP,
    seed: settings.seed,
    maxTokens: settings.maxTokens + Math.max(0, reasons - REASONS_IN_CAP) * TOKENS_PER_REASON,
    logprobs: settings.weighted && questions.some(canBeWeighted) ? 10 : undefined,
  };
  return { questions, request };
}

function checkPromptNames(prompts: Record<string, string>, known: readonly string[]): void {
  for (const name of Object.keys(prompts)) {
    if (known.includes(name)) continue;
    throw fieldError(`prompts.${name}`, `no question has this name; use one of ${known.join(", ")}`);
  }
}

/** Warm enough for repeated asks to differ. */
const SAMPLING_TEMPERATURE = 0.7;

/**
 * Asks again while `context.accept` turns the reply down. It sits inside the cache,
 * so the reply that was read at last is stored under the first request.
 */
export function withReasks(model: ChatModel, reasks: number): ChatModel {
  return {
    id: model.id,
    takesSlots: true,
    async chat(request, context) {
      let reply = await callModel(model, request, context);
      for (let attempt = 1; attempt <= reasks && context.accept?.(reply) === false; attempt++) {
        reply = await callModel(model, reworded(request, attempt), context);
      }
      return reply;
    },
  };
}

/** The same request would get the same reply at temperature 0. The reminder goes last, to keep the prefix. */
function reworded(request: ChatRequest, attempt: number): ChatRequest {
  const messages = request.messages.map((message, index, all) =>
    index === all.length - 1
      ? { ...message, content: `${message.content}\n\n${reminderText(attempt)}` }
      : message,
  );
  const temperature =
    attempt > 1 ? Math.max(request.temperature ?? 0, SAMPLING_TEMPERATURE) : request.temperature;
  return { ...request, messages, temperature };
}
