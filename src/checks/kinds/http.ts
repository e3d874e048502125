import { z } from "zod";
import { judgeOptionsShape } from "../../judge/judge-options.js";
import { failedVerdict } from "../../judge/verdicts.js";
import { withCache, withMerging } from "../../model/index.js";
import { openaiModelOptionsSchema } from "../../model/openai/options.js";
import { type EndpointScore, scoreEndpoint } from "../../model/score-endpoint.js";
import { rangeSchema } from "../../reward/check.js";
import { defineCheck, type Finding } from "../../reward/check-type.js";
import { asText } from "../../rollout/tool-calls.js";

const { timeoutMs, maxRetries, retryDelayMs, requestsPerMinute, headers, id } =
  openaiModelOptionsSchema.shape;
const URL_ADVICE = "needs an http(s) address, such as http://localhost:9000/score";

const options = {
  url: z
    .string(URL_ADVICE)
    .refine((text) => /^https?:\/\//i.test(text) && URL.canParse(text), URL_ADVICE)
    .describe("Where each rollout is posted. Nothing in it is filled in."),
  scale: z
    .union([rangeSchema, z.enum(["any", "logit"])], 'expected { min, max }, "any" or "logit"')
    .default({ min: 0, max: 1 })
    .describe(
      'The range of its numbers, "any" for no bounds, or "logit" to take them through the logistic function.',
    ),
  apiKeyEnv: z
    .string()
    .min(1)
    .default("ROLLGRADE_CHECK_API_KEY")
    .describe("The variable that holds its bearer token."),
  cache: z
    .union([z.literal(false), judgeOptionsShape.cache], "expected false, a folder or { get, set }")
    .optional()
    .describe("A folder for its replies, or false for none."),
  ...{ timeoutMs, maxRetries, retryDelayMs, requestsPerMinute, headers, id },
};

export const httpCheck = defineCheck({
  type: "http",
  description: "A number from your own endpoint.",
  options,
  onScale: true,
  setup(given) {
    const { name, url, scale, cache } = given;
    const { apiKeyEnv, timeoutMs, maxRetries, retryDelayMs, requestsPerMinute, headers, id } = given;
    const connection = { apiKeyEnv, timeoutMs, maxRetries, retryDelayMs, requestsPerMinute, headers, id };
    const endpoint = scoreEndpoint(
      url,
      openaiModelOptionsSchema.parse({ ...connection, baseURL: url, model: `The check "${name}"` }),
    );
    return {
      scale,
      isCached: Boolean(cache),
      model: withMerging(cache ? withCache(endpoint, cache) : endpoint),
    };
  },
  describe: ({ model, scale }) => ({ type: "http", endpoint: model.id, scale }),
  calls: (subjects) => subjects.map((about) => ({ about })),
  async score(subject, { model, scale, isCached }, context) {
    const { rollout, answer } = subject;
    const { exampleId, finishReason, ...info } = subject.info;
    // With the step, an answer that comes again would never be found in the cache.
    if (isCached) delete info.step;
    const { prompt, completion } = rollout;
    const body = asText({ exampleId: rollout.exampleId, prompt, completion, answer, finishReason, info });
    try {
      const request = { messages: [{ role: "user", content: body }], sample: context.sample || undefined };
      const { content, reused } = await model.chat(request, context.callContext(subject));
      const { value, reason } = JSON.parse(content ?? "") as EndpointScore;
      const score = scale === "logit" ? 1 / (1 + Math.exp(-value)) : value;
      return { score, value, ...(reason !== undefined && { rationale: reason }), ...(reused && { reused }) };
    } catch (error) {
      return failedVerdict(error, context.signal) as Finding;
    }
  },
});
