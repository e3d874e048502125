import type { ChatReply } from "../model/types.js";
import type { JudgeSettings } from "./judge-options.js";
import { readVerdict } from "./read-verdict.js";
import type { Question, Verdict, VerdictEvidence } from "./types.js";
import { canBeWeighted, weighVerdict } from "./weigh-verdict.js";

/** The verdict on one question that a reply gives, with its evidence, or why it gives none. */
export function readReply(reply: ChatReply, question: Question, settings: JudgeSettings): Verdict {
  const evidence: VerdictEvidence = {};
  if (reply.content !== null) evidence.raw = reply.content;
  if (reply.usage) evidence.usage = reply.usage;
  if (reply.reused) evidence.reused = true;

  if (reply.finishReason === "length" || reply.content === null) {
    const reason = `The judge's reply was truncated before its verdict, with a token cap of ${settings.maxTokens}. Raise maxTokens, or turn the judge's thinking down.`;
    return { status: "failed", failure: "truncated", reason, ...evidence };
  }

  const { value, rationale } = readVerdict(reply.content, question, settings.structured);
  if (value === undefined) {
    const { tag, scale } = question;
    const reason = `The judge's reply was unreadable: it did not end in <${tag}> with a whole number from ${scale.min} to ${scale.max}. Turn on structured output, or use a stronger judge.`;
    return { status: "failed", failure: "unreadable", reason, ...evidence };
  }

  if (rationale) evidence.rationale = rationale;
  const { logprobs } = reply;
  const weighted = settings.weighted && logprobs && canBeWeighted(question);
  return { status: "done", value: weighted ? weighVerdict(value, question, logprobs) : value, ...evidence };
}
