import { z } from "zod";
import type { ChatReply } from "./types.js";

const candidate = z.object({ token: z.string(), logprob: z.number(), id: z.number().optional() });

/** A reply as caches and recordings hold it. */
export const storedReplySchema: z.ZodType<ChatReply> = z.object({
  content: z.string().nullable(),
  reasoning: z.string().optional(),
  finishReason: z.string().optional(),
  usage: z
    .object({
      promptTokens: z.number(),
      completionTokens: z.number(),
      cachedPromptTokens: z.number().optional(),
    })
    .optional(),
  logprobs: z.array(candidate.extend({ top: z.array(candidate).optional() })).optional(),
  promptTokenIds: z.array(z.number()).optional(),
  completionTokenIds: z.array(z.number()).optional(),
});
