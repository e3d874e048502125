import { InputError } from "../errors.js";
import type { ChatMessage } from "../model/types.js";
import { fieldError } from "../rollout/columns.js";
import { isCutOff, responseOf, textOf } from "../rollout/rollout.js";
import type { ResultRow } from "../runs/results.js";
import type { RolloutTokens } from "./types.js";

/** Stands in where the server gave no token ids. It must be the policy's own tokenizer. */
export interface BatchTokenizer {
  /** Applies the chat template, generation prompt included. */
  encodePrompt(messages: ChatMessage[]): number[];
  /** Adds no special tokens. */
  encodeCompletion(text: string): number[];
  /** Ends each completion that the model ended itself, so that it also learns to stop. */
  eosId?: number;
  /** Writes reasoning that the server split off back in front of the answer, as the model wrote it. */
  joinReasoning?(reasoning: string, content: string): string;
}

/** The server's ids where the row has them: encoding the text again need not give the tokens that were sampled. */
export function tokensOfRow(
  row: ResultRow,
  tokenizer: BatchTokenizer | undefined,
  field: string,
): RolloutTokens {
  const own = row.tokens as Partial<RolloutTokens> | null | undefined;
  if (Array.isArray(own?.promptIds) && Array.isArray(own.completionIds)) return own as RolloutTokens;
  if (!tokenizer) {
    throw new InputError(
      `${field} has no token ids. Generate with tokenIds: true (--token-ids) on vLLM, SGLang or llama.cpp, or pass a tokenizer.`,
      { field },
    );
  }
  const messages =
    typeof row.prompt === "string"
      ? [{ role: "user", content: row.prompt }]
      : row.prompt.map((message) => ({ role: message.role, content: textOf(message) }));
  const completionIds = idsFrom(
    "encodeCompletion",
    tokenizer.encodeCompletion(writtenText(row, tokenizer, field)),
  );
  const ends = tokenizer.eosId !== undefined && !isCutOff(row);
  return {
    promptIds: idsFrom("encodePrompt", tokenizer.encodePrompt(messages)),
    completionIds: ends ? [...completionIds, tokenizer.eosId as number] : completionIds,
  };
}

function writtenText(row: ResultRow, tokenizer: BatchTokenizer, field: string): string {
  if (typeof row.completion === "string") return row.completion;
  if (row.completion.length > 1) {
    throw new InputError(`${field} has several turns. A training batch takes single-turn rollouts.`, {
      field,
    });
  }
  const reasoning = row.completion[0]?.reasoning || row.completion[0]?.reasoning_content;
  if (!reasoning) return responseOf(row);
  if (tokenizer.joinReasoning) return tokenizer.joinReasoning(reasoning, responseOf(row));
  throw new InputError(
    `${field} has reasoning that the server split off. Give tokenizer.joinReasoning, or the batch would teach the model to skip it.`,
    { field },
  );
}

function idsFrom(method: string, ids: unknown): number[] {
  if (Array.isArray(ids) && ids.every(Number.isInteger)) return ids;
  throw fieldError(`options.tokenizer.${method}`, "must return a plain array of token ids");
}
