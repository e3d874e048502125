import type { RuleSet } from "../detect/index.js";
import { InputError } from "../errors.js";
import type { ChatRequest } from "../model/types.js";
import type { JudgeSettings } from "./judge-options.js";
import { judgePrompt } from "./prompt.js";
import { BUILT_IN_QUESTIONS } from "./questions.js";
import { SAMPLING_TEMPERATURE } from "./reasks.js";
import type { JudgeContext, Question, Transcript } from "./types.js";
import { canBeWeighted } from "./weigh-verdict.js";

const RULE_SETS: Record<RuleSet, { temperature: number; minP?: number; sharedPrefix: boolean }> = {
  standard: { temperature: 0, sharedPrefix: true },
  classic: { temperature: 0.8, minP: 0.05, sharedPrefix: false },
};

export interface JudgeCall {
  questions: readonly Question[];
  request: ChatRequest;
}

/** One call for all the questions, and one more for each that has a prompt of the user's own. */
export function planCalls(
  asked: readonly Question[],
  transcript: Transcript,
  context: JudgeContext,
  settings: JudgeSettings,
): JudgeCall[] {
  const defaults = RULE_SETS[context.rules ?? "standard"];
  const catalogue = context.catalogue ?? asked;
  checkPromptNames(settings.prompts, catalogue);
  const hasTemplate = ({ name }: Question): boolean => Object.hasOwn(settings.prompts, name);
  const batches = [
    asked.filter((question) => !hasTemplate(question)),
    ...asked.filter(hasTemplate).map((own) => [own]),
  ];

  return batches.flatMap((questions) => {
    const [first] = questions;
    if (!first) return [];
    const template = hasTemplate(first) ? settings.prompts[first.name] : undefined;
    const request: ChatRequest = {
      messages: judgePrompt(transcript, {
        questions,
        catalogue,
        sharedPrefix: defaults.sharedPrefix,
        template,
      }),
      temperature:
        settings.temperature ?? Math.max(defaults.temperature, settings.votes > 1 ? SAMPLING_TEMPERATURE : 0),
      minP: settings.minP ?? defaults.minP,
      topP: settings.topP,
      seed: settings.seed,
      maxTokens: settings.maxTokens,
      logprobs: settings.weighted && questions.some(canBeWeighted) ? 10 : undefined,
    };
    return [{ questions, request }];
  });
}

function checkPromptNames(prompts: Record<string, string>, catalogue: readonly Question[]): void {
  for (const name of Object.keys(prompts)) {
    const known = new Set([...BUILT_IN_QUESTIONS, ...catalogue].map((question) => question.name));
    if (known.has(name)) continue;
    const field = `prompts.${name}`;
    throw new InputError(`${field}: no question has this name; use one of ${[...known].join(", ")}`, {
      field,
    });
  }
}
