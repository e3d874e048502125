import type { ResultRow } from "../data/result-row.js";
import type { ChatMessage, Usage } from "../model/types.js";
import type { GroupResult, ScoreOutput, Summary } from "../reward/results.js";
import type { ExampleId, Message, Rollout, RolloutInfo } from "../reward/rollout.js";

/** A prompt that is ready for the policy. Inputs with one `exampleId` form a group. */
export interface Example {
  exampleId: ExampleId;
  prompt: ChatMessage[];
  info?: RolloutInfo;
}

/** The server's own tokens for one rollout. */
export interface RolloutTokens {
  promptIds: number[];
  completionIds: number[];
  /** One for each completion id. */
  logprobs?: number[];
}

export interface GeneratedRollout extends Rollout {
  /** Its position in its group, from 0. */
  rolloutIndex: number;
  /** The policy's name. */
  model: string;
  prompt: ChatMessage[];
  /** One assistant message; none if generation failed. */
  completion: Message[];
  usage?: Usage;
  tokens?: RolloutTokens;
}

export interface FailedRollout extends GeneratedRollout {
  error: string;
}

/** A generated rollout with its result, or an error row. */
export type EvalRow = GeneratedRollout & ResultRow;

export interface ScoredGroup {
  exampleId: ExampleId;
  /** In `rolloutIndex` order, error rows included. */
  results: EvalRow[];
  /** Statistics without the error rows; its `indices` point into `results`. Null if every generation failed. */
  group: GroupResult | null;
}

/** What `rubric.score` returns, with each rollout on its result. `groups` and `summary` leave error rows out. */
export interface GenerateOutput extends ScoreOutput {
  results: EvalRow[];
  /** How many generations failed. */
  errors: number;
}

/** Failures are kept apart so that they cannot be scored as empty responses. */
export interface UnscoredOutput {
  rollouts: GeneratedRollout[];
  failures: FailedRollout[];
}

/** Counted in rollouts, and reported as each group finishes. */
export interface EvalProgress {
  done: number;
  total: number;
  unscored: number;
  errors: number;
  /** Over the scored rollouts so far. */
  meanReward: number | null;
}

/** The whole run as it now stands on disk. */
export interface RunOutput {
  summary: Summary;
  errors: number;
  /** The reason of the first row that is unscored or failed. */
  firstFailure?: string;
  /** Rows that were already finished when this call began. */
  resumed: number;
}
