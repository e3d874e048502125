import type { Grammar } from "../constrain/grammar.js";
import { deriveSeed, fingerprint, fingerprintTexts } from "../digest.js";
import type { Warning } from "../errors.js";
import { callModel } from "../model/call-model.js";
import { ModelError } from "../model/errors.js";
import { openaiModel } from "../model/openai/openai-model.js";
import type { CallContext, ChatModel, ChatReply, ChatRequest, OutputFormat } from "../model/types.js";
import { generationFailure } from "../rollout/rollout.js";
import { validate } from "../validate.js";
import { policySettingsSchema, type RolloutOptions } from "./generate-options.js";
import type { Example, GeneratedRollout, RolloutTokens } from "./types.js";

export interface Policy {
  name: string;
  /** All that decides its samples, as JSON with no keys. Not its address: a restarted server may have another. */
  settings: Record<string, unknown>;
  generate(example: Example, rolloutIndex: number, context: CallContext): Promise<GeneratedRollout>;
  /** Makes a short call, to see whether the policy is up. */
  ping(context: CallContext): Promise<unknown>;
}

/** `turn` counts an environment's calls, so that no two of them make the same request. */
export async function createPolicy(options: RolloutOptions, turn: number): Promise<Policy> {
  const { model, servedName, extraBody } = resolveModel(options.policy);
  const name = options.policyName ?? servedName;
  const { sampling = {}, tokenIds = false } = options;
  const format = options.constraint && (await formatOf(options.constraint));
  const shared: Omit<ChatRequest, "messages"> = {
    ...sampling,
    ...(format && { format }),
    ...(tokenIds && { tokenIds, logprobs: 0 }),
  };
  // A cache round the model neither serves nor stores a reply that is not accepted.
  const call = (request: ChatRequest, context: CallContext): Promise<ChatReply> =>
    callModel(model, request, { ...context, accept: () => false, keyVariable: "ROLLGRADE_POLICY_API_KEY" });
  return {
    name,
    settings: {
      policy: { name, extraBody: fingerprintTexts(extraBody) },
      sampling: { ...sampling, extraBody: fingerprintTexts(sampling.extraBody) },
      constraint: format && fingerprint([format]),
      tokenIds,
    },
    async generate(example, rolloutIndex, context) {
      const request: ChatRequest = {
        ...shared,
        messages: example.prompt.map((message) => ({ ...message })),
        sample: deriveSeed(turn, example.exampleId, rolloutIndex),
      };
      if (sampling.seed !== undefined)
        request.seed = deriveSeed(sampling.seed, example.exampleId, rolloutIndex);
      const policyWarnings: Warning[] = [];
      const reply = await call(request, { ...context, onWarning: (warning) => policyWarnings.push(warning) });
      const rollout = { ...example, rolloutIndex, model: name, ...completionOf(reply, tokenIds) };
      const failure = generationFailure(rollout);
      if (failure) throw new ModelError("server", failure);
      return policyWarnings.length > 0 ? { ...rollout, policyWarnings } : rollout;
    },
    ping: (context) =>
      call({ messages: [{ role: "user", content: "Hello" }], maxTokens: 16 }, { ...context, onWarning() {} }),
  };
}

function resolveModel(policy: RolloutOptions["policy"]): {
  model: ChatModel;
  servedName: string;
  extraBody?: Record<string, unknown>;
} {
  if ("chat" in policy && typeof policy.chat === "function") {
    return { model: policy, servedName: policy.id ?? "policy" };
  }
  const settings = validate(policySettingsSchema, policy, "policy");
  return { model: openaiModel(settings), servedName: settings.model, extraBody: settings.extraBody };
}

async function formatOf(constraint: Grammar): Promise<OutputFormat> {
  const { toOutputFormat } = await import("../constrain/output-format.js");
  return toOutputFormat(constraint);
}

function completionOf(
  reply: ChatReply,
  keepTokens: boolean,
): Pick<GeneratedRollout, "completion" | "finishReason" | "completionTokens" | "usage" | "tokens"> {
  if (typeof reply?.content !== "string" && reply?.content !== null) {
    throw new ModelError("setup", "Its chat() must resolve to { content }, with a string or null.");
  }
  const { content, reasoning, finishReason, usage } = reply;
  const tokens = keepTokens ? tokensOf(reply) : undefined;
  // A server that counts nothing may still report 0.
  const completionTokens = usage?.completionTokens || reply.completionTokenIds?.length;
  return {
    completion: [{ role: "assistant", content: content ?? "", ...(reasoning && { reasoning }) }],
    ...(finishReason && { finishReason }),
    ...(completionTokens !== undefined && { completionTokens }),
    ...(usage && { usage }),
    ...(tokens && { tokens }),
  };
}

function tokensOf({ promptTokenIds, completionTokenIds, logprobs }: ChatReply): RolloutTokens | undefined {
  if (!promptTokenIds || !completionTokenIds) return undefined;
  const tokens = { promptIds: promptTokenIds, completionIds: completionTokenIds };
  // Logprobs that do not line up with the ids would train on the wrong tokens.
  const aligned =
    logprobs?.length === completionTokenIds.length &&
    logprobs.every(({ id }, position) => id === undefined || id === completionTokenIds[position]);
  return aligned ? { ...tokens, logprobs: logprobs.map((token) => token.logprob) } : tokens;
}
