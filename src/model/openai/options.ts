import { z } from "zod";
import { callable } from "../../validate.js";
import { looksLikeKey } from "../secrets.js";
import { SERVER_KINDS } from "./dialects.js";

const URL_ADVICE = "needs the server's http(s) address, such as http://localhost:8000/v1";
const address = z
  .string({ error: URL_ADVICE })
  .trim()
  .refine((text) => /^https?:\/\//i.test(text) && URL.canParse(text), URL_ADVICE);

/** The longest delay that a timer can hold. */
const MAX_TIMER_MS = 2 ** 31 - 1;
const milliseconds = z.number().nonnegative().max(MAX_TIMER_MS);

export const openaiModelOptionsSchema = z.strictObject({
  /** The address up to and including `/v1`. Several addresses share the load and fail over. */
  baseURL: z.union([address, z.array(address).min(1, URL_ADVICE)], { error: URL_ADVICE }),
  model: z
    .string({ error: "needs the name under which the model is served" })
    .min(1)
    .refine(
      (name) => !looksLikeKey(name),
      "looks like an API key; give the model's name here, and put the key in the environment",
    ),
  apiKey: z.string().optional(),
  /** The environment variable that holds the key. */
  apiKeyEnv: z.string().min(1).default("ROLLGRADE_JUDGE_API_KEY"),
  server: z.enum(["auto", ...SERVER_KINDS]).default("auto"),
  /** The deadline of one attempt, up to the last byte of the reply. */
  timeoutMs: milliseconds.positive().default(1_200_000),
  maxRetries: z.number().int().nonnegative().default(5),
  /** The longest wait before the first retry. It doubles with each further one. */
  retryDelayMs: milliseconds.default(200),
  /** Caps every wait between attempts, also one that the server asks for. */
  maxRetryDelayMs: milliseconds.default(60_000),
  requestsPerMinute: z.number().positive().optional(),
  tokensPerMinute: z.number().positive().optional(),
  /** The context size of a server that would otherwise cut a long prompt without saying so. */
  contextTokens: z.number().int().positive().optional(),
  headers: z.record(z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/), z.string().regex(/^[\t -~]*$/)).optional(),
  /** Top-level body fields for every chat request. `null` removes a field. */
  extraBody: z.record(z.string(), z.unknown()).optional(),
  /** Names the model in caches in place of its address and name, for a server whose address changes. */
  id: z.string().min(1).optional(),
  /** Replaces the built-in HTTP transport. */
  fetch: callable<(url: string, init: RequestInit) => Promise<Response>>().optional(),
});

export type OpenaiModelOptions = z.input<typeof openaiModelOptionsSchema>;
export type ModelSettings = z.output<typeof openaiModelOptionsSchema>;
