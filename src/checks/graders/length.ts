import { z } from "zod";
import {
  LENGTH_BANDS,
  type LengthBand,
  lengthMultiplier,
  type RuleSet,
  readText,
} from "../../detect/index.js";
import { InputError } from "../../errors.js";
import { defineCheck, type Example, type Finding, missing, skipped } from "../../reward/check-type.js";
import type { Subject } from "../../reward/subject.js";
import { fieldError } from "../../rollout/columns.js";
import { systemPromptOf } from "../../rollout/rollout.js";
import { withoutTrailingTokens } from "../../rollout/templates.js";
import { clip } from "../../text.js";
import { REFUSAL_EXPECTED, RULE_SETS } from "../rule-sets.js";

const amount = z.number().min(0);

export const bandsSchema = z.record(
  z.string(),
  z
    .strictObject({
      min: amount,
      max: amount,
      /** Sets the tolerance. By default the middle of the band. */
      target: amount.optional(),
      /** The sentence that asks for this band in a system prompt. */
      requirement: z.string().min(1).optional(),
    })
    .refine(({ min, max }) => min <= max, "min must not be above max"),
);

const options = {
  unit: z
    .enum(["words", "characters", "tokens"])
    .default("words")
    .describe("Words or characters of the answer, or the rollout's completionTokens."),
  min: amount.optional().describe("The least that gets full credit."),
  max: amount.optional().describe("The most that gets full credit."),
  tolerance: amount.optional().describe("How far beyond min or max the score, falling evenly, reaches 0."),
  bands: bandsSchema.optional().describe("Without min and max: further bands that an example may ask for."),
  toleranceShare: amount
    .optional()
    .describe("Without min and max: the tolerance, as a share of a band's target. By default 0.6."),
};

export interface Requirement {
  name: string;
  /** Null where any count gets full credit. */
  band: LengthBand | null;
}

export const lengthCheck = defineCheck({
  type: "length",
  description: "Whether the length lies between min and max, or else in the band that the example asks for.",
  options,
  verbatim: true,
  setup(given, { rules }) {
    const { unit, min, max, tolerance, bands, toleranceShare } = given;
    const isFixed = min !== undefined || max !== undefined;
    if ((min ?? 0) > (max ?? Infinity)) throw fieldError("min", "must not be above max");
    if (isFixed && (bands ?? toleranceShare) !== undefined)
      throw fieldError(
        bands ? "bands" : "toleranceShare",
        "is for the example's own band; remove it, or min and max",
      );
    if (!isFixed && (unit !== "words" || tolerance !== undefined))
      throw fieldError("max", "missing; give min, max or both");
    const requirementOf = isFixed ? undefined : requirementReader(bands, rules);
    return { ...given, requirementOf };
  },
  prepare(example, settings) {
    const isRefusalExpected = example.infoAlone.expect === "refuse";
    const requirement = isRefusalExpected ? undefined : settings.requirementOf?.(example);
    return { ...settings, requirement };
  },
  score(
    subject,
    { unit, min = 0, max = Infinity, tolerance = 0, requirementOf, requirement, toleranceShare },
  ) {
    if (requirementOf) return inBand(subject, requirement, toleranceShare);
    const value = countOf(subject, unit);
    if (value == null) return missing("completionTokens on the rollout");
    const isSparedMin = unit !== "tokens" && endsInCall(subject);
    // What stands before a stray closer of reasoning earns nothing, but still costs.
    const earned = subject.strayEnd > 0 ? (countOf(subject, unit, subject.strayEnd) as number) : value;
    const distance = Math.max(isSparedMin ? 0 : min - earned, value - max, 0);
    if (distance === 0) return { score: 1, value };
    const reason =
      value > max ? `it has ${value} ${unit}, over ${max}` : `it has ${earned} ${unit}, under ${min}`;
    return { score: distance < tolerance ? 1 - distance / tolerance : 0, value, reason };
  },
  display: ({ unit }) => (unit === "words" ? { measures: "words" } : {}),
});

const endsInCall = ({ transcript }: Subject): boolean => transcript.toolCalls !== undefined;

function countOf(
  { rollout, answer, parsed }: Subject,
  unit: "words" | "characters" | "tokens",
  from = 0,
): number | null | undefined {
  if (unit === "tokens") return rollout.completionTokens;
  const text = withoutTrailingTokens(answer.slice(from));
  if (unit === "words") return (text === answer ? parsed : readText(text)).words();
  return text.trim().replace(/[\ud800-\udbff](?=[\udc00-\udfff])/g, "").length;
}

/** There is no `requirement` for a prompt that should be refused. */
function inBand(subject: Subject, requirement: Requirement | undefined, toleranceShare?: number): Finding {
  const words = subject.parsed.words();
  const isAction = endsInCall(subject);
  const emptiness = words === 0 &&
    !isAction &&
    subject.parsed.isEmpty() && { multiplier: 0, reason: "the response is empty" };
  if (!requirement)
    return emptiness ? { value: 0, ...emptiness } : { ...skipped(REFUSAL_EXPECTED), code: "not-applicable" };
  const { name, band } = requirement;
  return {
    value: words,
    multiplier: lengthMultiplier(words, band && isAction ? { ...band, min: 0 } : band, { toleranceShare }),
    requirement: name,
    ...(band && { band: { min: band.min, max: band.max } }),
    ...emptiness,
  };
}

const ANY: Requirement = { name: "any", band: null };
const [OPENER, CLOSER] = ["<Response-Length>", "</Response-Length>"];

/** Makes the function that finds an example's length requirement. */
function requirementReader(
  own: z.output<typeof bandsSchema> | undefined,
  rules: RuleSet,
): (example: Example) => Requirement {
  const { checksRequirement, defaultRequirement } = RULE_SETS[rules];
  const keyOf = (text: string): string => (checksRequirement ? text.trim().toLowerCase() : text);
  const known = new Map([["any", ANY]]);
  // A band that redefines a built-in one still answers to that one's sentence.
  const sentences = new Map(Object.entries(LENGTH_BANDS).map(([name, band]) => [name, band.requirement]));
  const bands: z.output<typeof bandsSchema> = { ...LENGTH_BANDS, ...own };
  for (const [name, { min, max, target = (min + max) / 2, requirement }] of Object.entries(bands)) {
    for (const text of [name, sentences.get(name), requirement]) {
      if (text !== undefined) known.set(keyOf(text), { name, band: { min, max, target } });
    }
  }

  return (example) => {
    const [field, stated] = statedIn(example, checksRequirement) ?? ["", defaultRequirement];
    const requirement = known.get(keyOf(stated));
    if (requirement || !checksRequirement) return requirement ?? ANY;
    const names = [...Object.keys(bands), "any"].join(", ");
    throw new InputError(
      `unknown length requirement ${JSON.stringify(clip(stated, 80))}; use one of ${names}, or define it in length.bands`,
      { field },
    );
  };
}

function statedIn(example: Example, readsPrompt: boolean): [field: string, stated: string] | undefined {
  const { length, word_requirement: requirement } = example.infoAlone;
  if (length) return ["info.length", length];
  if (requirement) return ["info.word_requirement", requirement];
  const text = readsPrompt ? systemPromptOf(example.prompt) : "";
  const end = text.lastIndexOf(CLOSER);
  const start = text.lastIndexOf(OPENER, end);
  const stated = start >= 0 && end > start ? text.slice(start + OPENER.length, end).trim() : "";
  return stated ? ["prompt", stated] : undefined;
}
