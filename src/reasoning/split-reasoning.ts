import { checkText } from "../detect/check-options.js";
import { createReasoningStream } from "./stream.js";
import type { ReasoningDelta, ReasoningOptions, ReasoningSplit } from "./types.js";

export function joinDeltas(deltas: readonly ReasoningDelta[]): ReasoningSplit {
  let reasoning = "";
  let content = "";
  for (const delta of deltas) {
    reasoning += delta.reasoning ?? "";
    content += delta.content ?? "";
  }
  return { reasoning: reasoning || null, content: content || null };
}

/** Splits a model's reasoning from its answer. Reasoning that never closes leaves no answer. */
export function splitReasoning(text: string, options: ReasoningOptions = {}): ReasoningSplit {
  checkText(text);
  const stream = createReasoningStream(options);
  return joinDeltas([...stream.push(text), ...stream.end()]);
}
