import { sha256 } from "../../digest.js";
import { validate } from "../../validate.js";
import { type Call, Retrier } from "../resilience/retrier.js";
import type { CallContext, ChatModel, ChatReply, ChatRequest } from "../types.js";
import { attemptChat } from "./chat-attempt.js";
import type { ServerKind } from "./dialects.js";
import { Endpoint } from "./endpoint.js";
import { type ModelSettings, type OpenaiModelOptions, openaiModelOptionsSchema } from "./options.js";
import { usageIn } from "./parse-completion.js";
import { checkFits, likelyTokens } from "./truncation.js";

export interface OpenaiModel extends ChatModel {
  readonly id: string;
  chat(request: ChatRequest, context?: CallContext): Promise<ChatReply>;
  /** Posts JSON under the same retries and limits. `path` is relative to the base URL: "../completion" leaves /v1. */
  post(path: string, body: Record<string, unknown>, context?: CallContext): Promise<unknown>;
  /** What kind of server this is. Asks it, if neither its address nor a reply has told. */
  server(context?: Pick<CallContext, "signal" | "keyVariable">): Promise<ServerKind>;
}

/** A model behind any OpenAI-compatible server. */
export function openaiModel(options: OpenaiModelOptions): OpenaiModel {
  const settings = validate(openaiModelOptionsSchema, options, "");
  const clients = new Map<string, { endpoints: Endpoint[]; retrier: Retrier }>();
  const clientFor = ({ keyVariable }: CallContext) => {
    const apiKeyEnv = options.apiKeyEnv ?? keyVariable ?? settings.apiKeyEnv;
    let client = clients.get(apiKeyEnv);
    if (!client) {
      const endpoints = [settings.baseURL].flat().map((url) => new Endpoint(url, { ...settings, apiKeyEnv }));
      client = { endpoints, retrier: new Retrier(endpoints, settings) };
      clients.set(apiKeyEnv, client);
    }
    return client;
  };

  return {
    id: idOf(clientFor({}).endpoints, settings),
    takesSlots: true,

    async chat(request, context = {}) {
      if (settings.contextTokens) checkFits(request.messages, settings.contextTokens);
      const call: Call<ChatReply> = {
        expectedTokens: likelyTokens(request.messages) + (request.maxTokens ?? 0),
        send: (endpoint, charge) => attemptChat(endpoint, request, settings, context, charge),
        isUsable: context.failedAt && context.accept,
      };
      return clientFor(context).retrier.run(call, context);
    },

    post(path, body, context = {}) {
      const send: Call<unknown>["send"] = async (endpoint, charge) => {
        const json = await endpoint.send(path, body, context.signal);
        const usage = usageIn(json);
        if (usage) charge(usage);
        return json;
      };
      return clientFor(context).retrier.run({ expectedTokens: 0, send }, context);
    },

    async server(context = {}) {
      const { signal } = context;
      const { endpoints, retrier } = clientFor(context);
      const known = endpoints.find((endpoint) => endpoint.server)?.server;
      return known ?? retrier.run({ expectedTokens: 0, send: (at) => at.identify(signal) }, { signal });
    },
  };
}

/** The address counts, because many servers answer to any model name. */
function idOf(endpoints: Endpoint[], { id, model, server, extraBody, contextTokens }: ModelSettings): string {
  const addresses = endpoints.map((endpoint) => endpoint.address).sort();
  const rest = { server: server === "auto" ? undefined : server, extraBody, contextTokens };
  return (id ?? `${model} at ${addresses.join(", ")}`) + idSuffix(rest);
}

/** What these settings add to a model's id. They are hashed, since they may be secret. */
export function idSuffix(settings: Partial<ModelSettings>): string {
  const text = JSON.stringify(settings);
  return text === "{}" ? "" : ` #${sha256(text).slice(0, 12)}`;
}
