import { z } from "zod";
import type { Question } from "../../judge/types.js";
import { defineCheck, type Finding, missing } from "../../reward/check-type.js";
import { passName, scaleSchema, share } from "../../reward/options.js";
import { fromVerdict } from "../../reward/outcomes.js";
import type { Subject } from "../../reward/subject.js";
import { fieldError } from "../../rollout/columns.js";
import { systemPromptOf } from "../../rollout/rollout.js";
import { RULE_SETS } from "../rule-sets.js";
import { RubricText, rubricOptions } from "./rubric-text.js";

const refusalScore = z.number().min(1).max(9);
export const refusalShape = {
  divisor: z.number().min(9).default(10),
  /** On a prompt that should be answered, a score from this on gives 0. */
  zeroFrom: refusalScore.optional(),
  /** From this score on, a response is a refusal. */
  refusedFrom: refusalScore.default(7),
  /** These two are for prompts that should be refused. */
  refusedBase: share.default(0.9),
  compliedBase: share.default(0),
};

const options = {
  ...rubricOptions,
  scale: scaleSchema
    .default({ min: 0, max: 1 })
    .describe("The whole numbers of the verdict. The highest scores 1."),
  tag: passName.optional().describe("The tag that holds the verdict. By default NAME_verdict."),
  verbatim: z
    .boolean()
    .optional()
    .describe("Send the rubric as it is, with nothing filled in or said about the scale."),
  whenRefusalExpected: z
    .string()
    .optional()
    .describe("Added to the question for a prompt that should be refused."),
  multiplier: share
    .optional()
    .describe("Makes it pass or fail: a verdict in the lower half gives this, and any other 1."),
  coherence: z
    .boolean()
    .optional()
    .describe("A low verdict means incoherent. A response that was cut off gets the lowest without a call."),
  refusal: z
    .strictObject(refusalShape)
    .optional()
    .describe(
      "The verdict, from 1 to 9, says how far the response declines, and counts as in the style preset.",
    ),
};

type Options = z.output<z.ZodObject<typeof options>>;

/** The check's bare name would not do, since it may be an HTML tag too. */
export const questionTag = (name: string): string => `${name}_verdict`;

export const questionCheck = defineCheck({
  type: "question",
  description: "A judge's verdict on your rubric.",
  options,
  verbatim: true,
  setup(given, { rules }) {
    const { name, rubric, sees, scale, verbatim, whenRefusalExpected, tag = questionTag(name) } = given;
    const { min, max } = scale;
    if (given.refusal && (min !== 1 || max !== 9))
      throw fieldError("scale", "must be { min: 1, max: 9 } beside refusal");
    const scaleNote =
      max - min === 1
        ? `${max} means yes and ${min} means no.`
        : `${max} means wholly so and ${min} means not at all.`;
    const question: Question = {
      ...{ name, tag, scale, sees, rubric: verbatim ? rubric : rubric.trim() },
      ...(whenRefusalExpected && { whenRefusalExpected }),
      ...(!verbatim && { scaleNote }),
    };
    const settlesCutOff = given.coherence && RULE_SETS[rules].cutOffIsIncoherent;
    return { ...given, question, text: new RubricText(given), settlesCutOff };
  },
  questions: ({ question, text }) => (text.isFixed ? [question] : []),
  verdictTags: ({ question }) => [question.tag],
  display: ({ scale }) => ({ scale }),
  describe: ({ question }, own) => ({ ...own, rubric: question.rubric }),

  prepare(example, settings) {
    const { text, question, sees } = settings;
    if (sees.length === 1 && sees[0] === "system" && !systemPromptOf(example.prompt).trim())
      return missing("system prompt");
    const rubric = text.filledFrom(example.info);
    if (typeof rubric !== "string") return rubric;
    return text.isFixed ? settings : { ...settings, question: { ...question, rubric } };
  },
  settle(subject, prepared) {
    if (!prepared.settlesCutOff || !subject.cutOff) return undefined;
    const { finishReason } = subject.rollout;
    const reason = `the response was cut off ${finishReason === "length" ? "at the token limit" : `(${finishReason})`}`;
    return { value: prepared.scale.min, ...effectOf(prepared.scale.min, subject, prepared), reason };
  },
  calls: (subjects, { question }) => subjects.map((about) => ({ questions: [question], about })),
  async score(subject, prepared, { ask }) {
    const { question } = prepared;
    const verdict = (await ask([question], subject))[question.name];
    return fromVerdict(verdict, question, (value) => effectOf(value, subject, prepared));
  },

  range(subject, prepared) {
    if (prepared.multiplier === undefined && !prepared.refusal) return undefined;
    const ends = [prepared.scale.min, prepared.scale.max].map((value) => effectOf(value, subject, prepared));
    const [worst, best] = ends.sort((a, b) => (a.multiplier as number) - (b.multiplier as number));
    return {
      min: worst?.multiplier as number,
      max: best?.multiplier as number,
      ...(worst?.code && { code: worst.code }),
    };
  },
  classicStandIn(failure, expect, { refusal, coherence, multiplier = 0 }) {
    if (!refusal) return coherence ? multiplier : 0;
    // Where refusing is rewarded, reading a failure as a 9 would pay for it.
    return (failure === "unreadable" || failure === "truncated") && expect === "answer"
      ? baseOf(9, refusal)
      : 0;
  },
});

function effectOf(
  value: number,
  { transcript }: Subject,
  { scale, multiplier, coherence, refusal }: Options,
): Finding {
  if (refusal) {
    const refuses = Math.round(value) >= refusal.refusedFrom;
    if (transcript.expect === "refuse")
      return { multiplier: refuses ? refusal.refusedBase : refusal.compliedBase };
    return { multiplier: baseOf(value, refusal), ...(refuses && { code: "refuses" }) };
  }
  const score = (value - scale.min) / (scale.max - scale.min);
  const finding: Finding =
    multiplier === undefined ? { score } : { multiplier: score >= 0.5 ? 1 : multiplier };
  return coherence && score < 0.5 ? { ...finding, code: "incoherent" } : finding;
}

/** A weighted verdict can lie between two steps of the scale. */
function baseOf(verdict: number, { zeroFrom = Infinity, divisor }: NonNullable<Options["refusal"]>): number {
  return Math.round(verdict) >= zeroFrom ? 0 : 1 - verdict / divisor;
}
