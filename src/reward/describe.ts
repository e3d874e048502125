import { judgePrompt } from "../judge/prompt.js";
import { digest } from "../model/request-key.js";
import { isJudgePass, type Pipeline } from "./pipeline.js";

/** The settings that decide rewards. Those that only decide speed or cost are left out. */
export function describePipeline({ settings, passes, groupRules }: Pipeline): Record<string, unknown> {
  const { judge, concurrency, limiter, budget, prices, maxUnscoredShare, drop, ...deciding } = settings;
  const questions = passes.filter(isJudgePass).map(({ question }) => question);
  const blank = { messages: [], response: "", expect: "refuse" } as const;
  const promptHashes = questions.map((question) => {
    const plan = { questions: [question], catalogue: questions, sharedPrefix: false };
    const prompt = JSON.stringify(judgePrompt({ ...blank, messages: [] }, plan));
    return [question.name, digest(prompt).slice(0, 16)];
  });
  const description = {
    ...deciding,
    judge: judge ? (judge.id ?? "custom") : null,
    passes: passes.map(({ name }) => name),
    groupRules: groupRules.map(({ name }) => name),
    promptHashes: Object.fromEntries(promptHashes),
  };
  return JSON.parse(
    JSON.stringify(description, (_, value) => (value instanceof RegExp ? String(value) : value)),
  );
}
