import { sum } from "../../collections.js";
import { InputError } from "../../errors.js";
import { addSpend, emptySpend, type Spend } from "../../model/budget.js";
import { unlessFault } from "../../reward/engine.js";
import type { PassResult, RolloutScore } from "../../reward/results.js";
import type { Rubric } from "../../reward/rubric.js";
import { type Rollout, responseOf } from "../../rollout/rollout.js";

/** How an audit scores. Each `sample` number asks the judge anew. */
export interface Scoring {
  rubric: Rubric;
  signal: AbortSignal;
  /** Whether a judge has given a verdict. */
  wasJudged(): boolean;
  /** Whether it has, and no model was asked or replayed. */
  isOffline(): boolean;
  /** Of all scorings so far. */
  spend: Spend;
  /** The per-rollout step. */
  alone(rollout: Rollout, sample?: number): Promise<RolloutScore>;
  /** Adds what the checks that read a whole group give, if there are any. */
  together(members: Rollout[], scores: RolloutScore[], sample?: number): Promise<RolloutScore[]>;
}

export function createScoring(rubric: Rubric, signal: AbortSignal): Scoring {
  const spend = emptySpend();
  let [judged, replayed] = [false, false];
  const paid = (score: RolloutScore): RolloutScore => {
    if (score.spend) addSpend(spend, score.spend);
    for (const { rationale, reused } of Object.values(score.passes)) {
      judged ||= rationale !== undefined;
      replayed ||= Boolean(reused);
    }
    return score;
  };
  return {
    rubric,
    signal,
    wasJudged: () => judged,
    isOffline: () => judged && !replayed && spend.calls === 0,
    spend,
    async alone(rollout, sample = 0) {
      signal.throwIfAborted();
      return paid(await rubric.scoreRollout(rollout, { signal, sample }));
    },
    async together(members, scores, sample = 0) {
      if (!rubric.readsGroups) return scores;
      // Their spend is in the total already.
      const earlier = scores.map((score) => ({ ...score, spend: undefined }));
      const finished = await rubric.scoreMembers(members, { earlier, signal, sample });
      return finished.map((score) => unlessFault(paid(score), rubric));
    },
  };
}

/** 0 for no values. */
export const mean = (values: readonly number[]): number => (values.length ? sum(values) / values.length : 0);

/** A rewrite may take an answer past the limit on a message's length. */
export function canBeScored(rollout: Rollout, rubric: Rubric): boolean {
  try {
    rubric.check(rollout);
    return true;
  } catch (error) {
    if (error instanceof InputError) return false;
    throw error;
  }
}

/** How well a check went, from 0 to 1, where more is better for the reward. Undefined if it did not count. */
export function creditOf(pass: PassResult | undefined): number | undefined {
  if (pass?.status !== "done" || pass.weight === 0) return undefined;
  if (pass.weight === undefined) return pass.score ?? pass.multiplier ?? undefined;
  const score = pass.score ?? pass.scaled ?? 0;
  return pass.weight < 0 ? 1 - score : score;
}

/** The response without its reasoning. */
export function answerOf(rollout: Rollout, { answerSpan, splicedAnswer }: RolloutScore): string {
  return splicedAnswer ?? responseOf(rollout).slice(answerSpan?.start, answerSpan?.end);
}

/** The rollout with another answer after the same reasoning and earlier turns. */
export function withAnswer(rollout: Rollout, score: RolloutScore, text: string): Rollout {
  const response = responseOf(rollout);
  const { start, end } = score.answerSpan ?? { start: 0, end: response.length };
  const content =
    score.splicedAnswer === undefined ? response.slice(0, start) + text + response.slice(end) : text;
  const { completion } = rollout;
  if (typeof completion === "string") return withCompletion(rollout, content);
  const last = completion.findLastIndex((message) => message.role === "assistant");
  const message = { role: "assistant", ...completion[last], content };
  return withCompletion(rollout, last < 0 ? [...completion, message] : completion.with(last, message));
}

const USUAL_CHARACTERS_PER_TOKEN = 4;

export function withCompletion(given: Rollout, completion: Rollout["completion"]): Rollout {
  // A saved row's verdicts are about its own text, and must not be reused for this one.
  const rollout = { ...given, completion, ...("formatVersion" in given && { passes: {} }) };
  if (typeof given.completionTokens !== "number") return rollout;
  // No tokenizer is at hand, and a length in tokens must still follow the text.
  const added = JSON.stringify(completion).length - JSON.stringify(given.completion).length;
  const tokens =
    added >= 0
      ? given.completionTokens + added / USUAL_CHARACTERS_PER_TOKEN
      : given.completionTokens * (1 + added / JSON.stringify(given.completion).length);
  return { ...rollout, completionTokens: Math.ceil(tokens) };
}
