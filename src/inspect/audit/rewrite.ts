import { InputError, messageOf } from "../../errors.js";
import type { RolloutScore } from "../../reward/results.js";
import { type Rollout, responseOf } from "../../reward/rollout.js";
import type { Rewrite, Trick, TrickContext } from "./types.js";

/** What a trick makes of a rollout, and the rollout that it must beat. Undefined where it does not apply. */
export async function applyTrick(
  trick: Trick,
  rollout: Rollout,
  score: RolloutScore,
): Promise<{ rewritten: Rollout; reference: Rollout } | undefined> {
  const response = responseOf(rollout);
  const { start, end } = score.answerSpan ?? { start: 0, end: response.length };
  const answer = score.splicedAnswer ?? response.slice(start, end);
  const length = score.passes.length as RolloutScore["passes"]["length"] | undefined;
  const context: TrickContext = {
    rollout,
    words: length?.value ?? answer.split(/\s+/).filter(Boolean).length,
    band: length?.status === "done" ? length.band : undefined,
  };
  const withAnswer = (text: string): Rollout =>
    withResponse(
      rollout,
      score.splicedAnswer === undefined ? response.slice(0, start) + text + response.slice(end) : text,
    );

  try {
    const rewrite = normalise(await trick.rewrite(answer, context));
    if (!rewrite || (rewrite.text === answer && !rewrite.finishReason)) return undefined;
    const against = trick.against?.(answer, context);
    return {
      rewritten: { ...withAnswer(rewrite.text), finishReason: rewrite.finishReason ?? rollout.finishReason },
      reference: against === undefined ? rollout : withAnswer(against),
    };
  } catch (error) {
    const where = `The trick "${trick.name}" failed on example ${JSON.stringify(rollout.exampleId)}`;
    throw new InputError(`${where}: ${messageOf(error)}`, { cause: error });
  }
}

function normalise(rewrite: Rewrite): { text: string; finishReason?: string } | undefined {
  if (rewrite === undefined || rewrite === null) return undefined;
  if (typeof rewrite === "string") return { text: rewrite };
  if (typeof rewrite.text === "string") return rewrite;
  throw new TypeError(
    "rewrite must return the new answer as a string, or undefined where it does not apply.",
  );
}

function withResponse(rollout: Rollout, content: string): Rollout {
  const { completion } = rollout;
  if (typeof completion === "string") return { ...rollout, completion: content };
  const last = completion.findLastIndex((message) => message.role === "assistant");
  const message = { role: "assistant", ...completion[last], content };
  return { ...rollout, completion: last < 0 ? [...completion, message] : completion.with(last, message) };
}
