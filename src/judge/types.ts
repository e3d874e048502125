import type { RuleSet } from "../detect/index.js";
import type { ModelErrorKind } from "../model/errors.js";
import type { CallContext, ChatMessage, Usage } from "../model/types.js";
import type { ToolCall } from "../rollout/tool-calls.js";

/** What a judge may be shown of one rollout. Reasoning is already split off. */
export interface Transcript {
  /** Every turn before the response, system prompt included. A tool call is a turn with the role `tool-call`. */
  messages: ChatMessage[];
  /** With a line for each tool call that it ends in. */
  response: string;
  /** Present if the response ends in tool calls: those calls, and what came back if the rollout holds that. */
  toolCalls?: ToolCall[];
  toolResults?: string[];
  expect: "answer" | "refuse";
  reference?: string;
}

export type TranscriptPart = "system" | "request" | "conversation" | "reference";

/** Something to ask about a response, answered with a whole number on a scale. */
export interface Question {
  name: string;
  /** The verdict is read from `<tag>…</tag>`. */
  tag: string;
  scale: { min: number; max: number };
  /** What to judge and what each value means. */
  rubric: string;
  /** What the judge weighs besides the response. */
  sees: TranscriptPart[];
  /** Added to the question for prompts that should be refused. */
  whenRefusalExpected?: string;
  /** What the values mean, for a rubric that may not say. */
  scaleNote?: string;
  /** The rubric is one criterion of a checklist: a statement that is true of the response (1) or not (0). */
  isCriterion?: boolean;
  /** Its reason is read from this tag, which ends in `_why`, and not from the reply's one rationale. */
  reasonTag?: string;
  /** For `askGroup`: the members are to be graded against each other, and not each on its own. */
  compares?: boolean;
}

export type FailureKind =
  | ModelErrorKind
  | "unreadable"
  | "truncated"
  | "error"
  | "threw"
  | "nothing-applies"
  | "content-filter"
  | "cut-off"
  | "missing-input";

export interface VerdictEvidence {
  rationale?: string;
  /** The judge's reply as it came. */
  raw?: string;
  usage?: Usage;
  /** Each vote, where there were several. */
  votes?: number[];
  /** No call was paid for: the reply came from a cache, a recording or an identical call. */
  reused?: boolean;
  /** A digest of the texts, the question and the judge. A saved verdict is reused only under the same one. */
  asked?: string;
}

export type Verdict = VerdictEvidence &
  (
    | { status?: "done"; value: number }
    | { status: "skipped"; reason?: string }
    | { status: "failed"; failure?: FailureKind; reason: string }
  );

export interface JudgeContext extends CallContext {
  rules?: RuleSet;
  /** Every question that this rubric may ask, so that all its prompts can share one preamble. */
  catalogue?: readonly Question[];
  /** The names of all the questions that the rubric knows, dropped ones too. A prompt for any other is a mistake. */
  questionNames?: readonly string[];
  /** Above 0, asks afresh what has been asked before, past any cache. */
  sample?: number;
}

export interface CallEstimate {
  calls: number;
  promptTokens: number;
  completionTokens: number;
}

/** Questions about one rollout in, verdicts out, keyed by each question's name. */
export interface Judge {
  /** Names the judge and all that decides its verdicts. Never holds a key. */
  readonly id?: string;
  /** Set by a judge that takes `context.slot` itself for each attempt, or that needs none. */
  readonly takesSlots?: boolean;
  ask(
    questions: readonly Question[],
    transcript: Transcript,
    context: JudgeContext,
  ): Promise<Record<string, Verdict>>;
  /** What of `id` decides its verdicts on this question, for `reuse`. Null accepts the verdicts of any judge. */
  verdictId?(question: Question): string | null;
  /** Shows the judge the members of a group in one call. Gives the verdicts on each transcript, in order. */
  askGroup?(
    questions: readonly Question[],
    transcripts: readonly Transcript[],
    context: JudgeContext,
  ): Promise<Record<string, Verdict>[]>;
  /** The same as `estimate`, for `askGroup`. */
  estimateGroup?(
    questions: readonly Question[],
    transcripts: readonly Transcript[],
    context: JudgeContext,
  ): CallEstimate;
  /** What kind of server it asks, for `check`. */
  serverKind?(context?: Pick<CallContext, "signal" | "keyVariable">): Promise<string>;
  /** The most that `ask` needs if no call fails. */
  estimate?(questions: readonly Question[], transcript: Transcript, context: JudgeContext): CallEstimate;
}
