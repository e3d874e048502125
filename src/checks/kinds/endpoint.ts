// What the checks that post to a server share: a judge's retries, limits and cache.
import { z } from "zod";
import { judgeOptionsShape } from "../../judge/judge-options.js";
import { failedVerdict } from "../../judge/verdicts.js";
import { withCache, withMerging } from "../../model/index.js";
import type { Exchange } from "../../model/openai/http-reply.js";
import { openaiModelOptionsSchema } from "../../model/openai/options.js";
import { type EndpointScore, scoreEndpoint } from "../../model/score-endpoint.js";
import { type CheckContext, type Finding, missing, skipped } from "../../reward/check-type.js";
import type { Subject } from "../../reward/subject.js";
import { asText } from "../../rollout/tool-calls.js";

const { timeoutMs, maxRetries, retryDelayMs, requestsPerMinute, headers, id } =
  openaiModelOptionsSchema.shape;

export const connectionOptions = {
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
const connectionSchema = z.object(connectionOptions);

export function addressOption(example: string): z.ZodString {
  const advice = `needs an http(s) address, such as ${example}`;
  return z.string(advice).refine((text) => /^https?:\/\//i.test(text) && URL.canParse(text), advice);
}

export interface Poster {
  /** Names the endpoint, with no key. */
  id: string | undefined;
  /** What `findingOf` makes of the endpoint's number, or why there is none. */
  post(
    body: object,
    subject: Subject,
    context: CheckContext,
    findingOf: (value: number | boolean) => Finding,
  ): Promise<Finding>;
}

export function posterTo(
  url: string,
  options: z.output<typeof connectionSchema> & { name: string },
  read?: (exchange: Exchange) => EndpointScore,
): Poster {
  const { cache, ...connection } = connectionSchema.parse(options);
  const settings = { ...connection, baseURL: url, model: `The check "${options.name}"` };
  const endpoint = scoreEndpoint(url, openaiModelOptionsSchema.parse(settings), read);
  const model = withMerging(cache ? withCache(endpoint, cache) : endpoint);
  return {
    id: endpoint.id,
    async post(body, subject, context, findingOf) {
      try {
        const request = {
          messages: [{ role: "user", content: asText(body) }],
          sample: context.sample || undefined,
        };
        const { content, reused } = await model.chat(request, context.callContext(subject));
        const reply = JSON.parse(content ?? "") as EndpointScore;
        if ("missing" in reply) return missing(reply.missing);
        if ("skipped" in reply) return skipped(reply.skipped);
        const { value, reason } = reply;
        return {
          ...findingOf(value),
          ...(reason !== undefined && { rationale: reason }),
          ...(reused && { reused }),
        };
      } catch (error) {
        return failedVerdict(error, context.signal) as Finding;
      }
    },
  };
}
