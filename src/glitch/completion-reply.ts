import { z } from "zod";
import { ModelError } from "../model/errors.js";

/** One of the likeliest tokens at a position. Servers name it by id, by text, or both. */
export interface Candidate {
  id?: number;
  text?: string;
  probability: number;
}

// JSON has no -Infinity, so a probability of 0 may come as null.
const logprob = z.number().nullable();
const entry = z.object({ id: z.int().optional(), token: z.string(), logprob });

const replySchema = z.object({
  choices: z.tuple([
    z.object({
      text: z.string().nullish(),
      logprobs: z
        .object({
          /** llama.cpp's layout. */
          content: z.array(z.object({ top_logprobs: z.array(entry) })).nullish(),
          /** OpenAI's layout, which vLLM and SGLang follow. */
          top_logprobs: z.array(z.record(z.string(), logprob).nullable()).nullish(),
        })
        .nullish(),
    }),
  ]),
});

/** Reads a reply of `/completions`: its text, and the candidates at each position that has any. */
export function readCompletion(body: unknown): { text: string; positions: Candidate[][] } {
  const parsed = replySchema.safeParse(body);
  if (!parsed.success) throw new ModelError("bad-reply", "The server's reply is not a text completion.");
  const [{ text, logprobs }] = parsed.data.choices;
  const entries =
    logprobs?.content?.map((position) => position.top_logprobs) ??
    logprobs?.top_logprobs?.map((position) =>
      Object.entries(position ?? {}).map(([token, logprob]) => ({ token, logprob })),
    );
  const positions = (entries ?? []).filter((listed) => listed.length > 0);
  return { text: text ?? "", positions: positions.map((listed) => listed.map(toCandidate)) };
}

function toCandidate({ id, token, logprob }: z.infer<typeof entry>): Candidate {
  const probability = logprob === null ? 0 : Math.exp(logprob);
  const idAsText = /^token_id:(\d+)$/.exec(token)?.[1];
  return idAsText ? { id: Number(idAsText), probability } : { id, text: token, probability };
}
