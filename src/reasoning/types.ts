import type { REASONING_FORMATS } from "./formats.js";

export interface ReasoningDelimiters {
  open: string;
  close: string;
  /** The chat template supplies `open`, so the text is reasoning from its first character. */
  startsInside?: boolean | undefined;
}

export type ReasoningFormat = (typeof REASONING_FORMATS)[number] | ReasoningDelimiters;

export interface ReasoningOptions {
  /** `"auto"` by default. */
  format?: ReasoningFormat | undefined;
}

/** A part that is empty is `null`. Nothing is trimmed. */
export interface ReasoningSplit {
  reasoning: string | null;
  content: string | null;
}

export type ReasoningDelta = { reasoning: string; content?: never } | { content: string; reasoning?: never };

export interface ReasoningStream {
  /** Gives all that is certain so far; what may be the start of a delimiter is held back. */
  push(chunk: string): ReasoningDelta[];
  /** Gives what was held back. */
  end(): ReasoningDelta[];
}
