import { z } from "zod";
import { fingerprint } from "../../../digest.js";
import { AttemptError } from "../../../model/errors.js";
import { type Exchange, jsonOfReply } from "../../../model/openai/http-reply.js";
import { openaiModelOptionsSchema } from "../../../model/openai/options.js";
import type { EndpointScore } from "../../../model/score-endpoint.js";
import { scaleOrAny } from "../../../reward/check.js";
import { defineCheck } from "../../../reward/check-type.js";
import { fieldError } from "../../../rollout/columns.js";
import { addressOption, connectionOptions, posterTo } from "../endpoint.js";
import { chatTemplateIn, messagesOf } from "./conversation.js";

const options = {
  baseURL: addressOption("http://localhost:8002").describe("The address of the server, with or without /v1."),
  model: openaiModelOptionsSchema.shape.model.describe("The name under which the model is served."),
  server: z.enum(["vllm", "sglang"]).default("vllm").describe("What serves it."),
  tokenizer: z
    .string()
    .min(1)
    .optional()
    .describe(
      "A folder with the model's tokenizer files. SGLang needs it, since it applies no chat template.",
    ),
  scale: scaleOrAny.default("any").describe("The range of its numbers."),
  ...connectionOptions,
};

/** SGLang has a `/v1/classify` too, whose softmax turns any one number into 1. */
function routeOf(baseURL: string): string {
  const url = new URL(baseURL);
  url.pathname = url.pathname.replace(/(?:\/v1)?(?:\/classify)?\/*$/, "/classify");
  return url.href;
}

function replyIn(exchange: Exchange): unknown {
  try {
    return jsonOfReply(exchange);
  } catch (error) {
    if (!(error instanceof AttemptError)) throw error;
    const isSglang = /text, input_ids|text or input_ids/i.test(error.message);
    if (!isSglang && error.kind !== "setup") throw error;
    const cure = isSglang
      ? "This is SGLang: give the check server: sglang, and a tokenizer."
      : "Check baseURL, and that the model is served for classification.";
    throw new AttemptError("setup", error.message, { cure });
  }
}

function scoreIn(exchange: Exchange): EndpointScore {
  const [reply] = [replyIn(exchange)].flat().map(Object);
  const numbers: unknown = reply?.data?.[0]?.probs ?? reply?.embedding;
  const [value, ...more] = [numbers].flat();
  if (more.length > 0) {
    throw new AttemptError("setup", `it gives ${more.length + 1} numbers for one answer`, {
      cure: "Serve a sequence classifier with one label.",
    });
  }
  if (typeof value !== "number" || !Number.isFinite(value))
    throw new AttemptError("bad-reply", "its reply holds no number");
  return { value };
}

export const rewardModelCheck = defineCheck({
  type: "rewardModel",
  description: "Scores the conversation with a reward model that vLLM or SGLang serves.",
  options,
  onScale: true,
  verbatim: true,
  setup(given) {
    const { baseURL, model, server, tokenizer } = given;
    if (server === "sglang" && tokenizer === undefined) {
      throw fieldError(
        "tokenizer",
        "SGLang applies no chat template. Give the folder of the model's tokenizer.",
      );
    }
    if (server === "vllm" && tokenizer !== undefined) {
      throw fieldError(
        "tokenizer",
        "vLLM applies the chat template itself. Leave this out, or set server: sglang.",
      );
    }
    const template = tokenizer === undefined ? undefined : chatTemplateIn(tokenizer, "tokenizer");
    return { model, template, poster: posterTo(routeOf(baseURL), given, scoreIn) };
  },
  async score(subject, { model, template, poster }, context) {
    const messages = messagesOf(subject.transcript);
    // vLLM's activation is a sigmoid, which would flatten all high scores to 1.
    const input = template ? { text: template.render(messages) } : { messages, use_activation: false };
    return poster.post({ model, ...input }, subject, context, (value) => ({
      score: Number(value),
      value: Number(value),
    }));
  },
  calls: (subjects) => subjects.map((about) => ({ about })),
  describe: ({ model, template, poster }) => ({
    type: "rewardModel",
    endpoint: poster.id,
    model,
    template: template && fingerprint(template.source),
  }),
});
