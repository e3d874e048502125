import { z } from "zod";
import { SECRET_NAME } from "../../model/openai/credentials.js";
import { endpointId } from "../../model/score-endpoint.js";
import { rangeSchema } from "../../reward/check.js";
import { defineCheck, type Finding } from "../../reward/check-type.js";
import { addressOption, connectionOptions, posterTo } from "./endpoint.js";

const options = {
  url: addressOption("http://localhost:9000/score").describe(
    "Where each rollout is posted. Nothing in it is filled in.",
  ),
  scale: z
    .union([rangeSchema, z.enum(["any", "logit"])], 'expected { min, max }, "any" or "logit"')
    .default({ min: 0, max: 1 })
    .describe(
      'The range of its numbers, "any" for no bounds, or "logit" to take them through the logistic function.',
    ),
  ...connectionOptions,
};

/** True and false are the ends of the scale. */
function findingOf(given: number | boolean, scale: z.output<typeof options.scale>): Finding {
  if (typeof given === "number")
    return { score: scale === "logit" ? 1 / (1 + Math.exp(-given)) : given, value: given };
  const value = typeof scale === "object" ? scale[given ? "max" : "min"] : Number(given);
  return { score: value, value };
}

export const httpCheck = defineCheck({
  type: "http",
  description: "A number from your own endpoint.",
  options,
  onScale: true,
  setup: (given) => ({
    scale: given.scale,
    isCached: Boolean(given.cache),
    poster: posterTo(given.url, given),
    // Stored runs name an endpoint without any parameter that could be a key.
    endpoint: endpointId(given.url, given, SECRET_NAME),
  }),
  describe: ({ poster, endpoint, scale }) => ({
    type: "http",
    endpoint,
    wholeEndpoint: poster.id === endpoint ? undefined : poster.id,
    scale,
  }),
  calls: (subjects) => subjects.map((about) => ({ about })),
  async score(subject, { poster, scale, isCached }, context) {
    const { rollout, answer } = subject;
    const { exampleId, finishReason, ...info } = subject.info;
    // With the step, an answer that comes again would never be found in the cache.
    if (isCached) delete info.step;
    const { prompt, completion } = rollout;
    const body = { exampleId: rollout.exampleId, prompt, completion, answer, finishReason, info };
    return poster.post(body, subject, context, (value) => findingOf(value, scale));
  },
});
