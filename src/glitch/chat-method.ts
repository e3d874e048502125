import { callModel } from "../model/call-model.js";
import type { ChatModel, ChatReply, ChatRequest } from "../model/types.js";
import { leftover, noLogprobs, type ScanMethod, UnmeasurableError } from "./method.js";
import type { ChatMeasures } from "./token-row.js";

export interface ChatSettings {
  systemPrompt: string;
  temperature: number;
  repeats: number;
}

const LISTED = 5;
const CHAT_TEMPLATE_TOKENS = 12;
const THINKING_OPENER = /^\s*(<think(ing)?>|\[THINK\]|<\|channel\|>)/i;

/** AnomaLLMy's method: ask the model to repeat the token, and see how sure its first token is. */
export function chatMethod(
  model: ChatModel,
  { systemPrompt, temperature, repeats }: ChatSettings,
): ScanMethod {
  const ask = (text: string): ChatRequest => ({
    messages: [
      { role: "system", content: systemPrompt },
      { role: "user", content: text },
    ],
    maxTokens: 1,
  });
  const size = {
    promptTokens: Math.ceil(systemPrompt.length / 4) + CHAT_TEMPLATE_TOKENS + 1,
    completionTokens: 1,
  };
  return {
    async advance(row, context) {
      if (row.reply !== null) {
        const request = { ...ask(row.text), temperature, sample: row.replies.length };
        const { content } = await callModel(model, request, context);
        return { ...row, replies: [...row.replies, content ?? ""] };
      }
      const reply = await callModel(model, { ...ask(row.text), temperature: 0, logprobs: LISTED }, context);
      return { ...row, reply: reply.content ?? "", measures: measureReply(reply, row.text) };
    },
    estimate: () => Array.from({ length: 1 + repeats }, () => size),
  };
}

function measureReply({ content, reasoning, logprobs }: ChatReply, text: string): ChatMeasures | null {
  const first = logprobs?.[0];
  // Without this, a thinking model's whole vocabulary would be classed as major.
  if (reasoning || (THINKING_OPENER.test(first?.token ?? content ?? "") && !THINKING_OPENER.test(text))) {
    throw new UnmeasurableError(
      "The model spends its one token on thinking. Turn that off, for instance with the extra body " +
        '{"chat_template_kwargs":{"enable_thinking":false}}, or use the copy method.',
    );
  }
  if (first?.top?.length) return measure(first.top.map(({ logprob }) => Math.exp(logprob)));
  if (!content) return null;
  throw noLogprobs(content);
}

function measure(probabilities: readonly number[]): ChatMeasures {
  const listed = probabilities.toSorted((a, b) => b - a).slice(0, LISTED);
  const [top = 0, second = 0] = listed;
  const tail = leftover(listed);
  const entropy = [...listed, tail].reduce((sum, p) => (p > 0 ? sum - p * Math.log(p) : sum), 0);
  return { top, gap: top - second, tail, entropy };
}
