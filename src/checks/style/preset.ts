// The style reward, as a list of stock checks. `rollgrade preset style` prints it.
import { z } from "zod";
import type { RuleSet } from "../../detect/index.js";
import type { Question } from "../../judge/types.js";
import type { StepDisplay } from "../../reward/results.js";
import { validate } from "../../validate.js";
import type { StockCheck } from "../registry.js";
import { correctnessOptionsSchema, styleOptionsSchema } from "./options.js";
import { ADHERENCE, COHERENCY, CORRECTNESS, REFUSAL } from "./questions.js";

export interface Preset {
  passes: StockCheck[];
  groupRules: StockCheck[];
}

/** The names that every result has under the preset, unless they are dropped. */
export type StylePass = "length" | "adherence" | "markers" | "refusal" | "coherency" | "listMajority";

export type StylePresetOptions = z.input<typeof styleOptionsSchema> & { rules?: RuleSet };

const optionsSchema = styleOptionsSchema.extend({
  rules: z.enum(["standard", "classic"]).default("standard"),
});

const YES_OR_NO = { min: 0, max: 1 };

/** By pass name. Stored results leave these out, so readers find them here. */
export const STYLE_DISPLAYS: Readonly<Record<string, StepDisplay>> = {
  length: {
    measures: "words",
    optional: true,
    cure: "Check info.length against the answers' words, or widen length.bands. An empty answer also gets 0.",
  },
  adherence: {
    optional: true,
    cure: "Read the judge's rationales. If the system prompt sets no style, add adherence to the drop option.",
    scale: YES_OR_NO,
    classes: {
      positive: "adherent",
      negative: "not adherent",
      threshold: 1,
      otherNames: { positive: ["adheres"], negative: ["non adherent"] },
    },
  },
  markers: {
    finds: "marker",
    optional: true,
    cure: "If your prompts ask for that format, list it in markers.allow. If it wraps reasoning, set the reasoning option.",
  },
  refusal: {
    measures: "refusal",
    optional: true,
    note: "By default even a direct answer loses 0.1 at refusal.",
    scale: { min: 1, max: 9 },
    classes: {
      positive: "refusal",
      negative: "answer",
      threshold: 5,
      otherNames: {
        positive: ["", "full ", "partial "].flatMap((degree) =>
          ["refusal", "refuse", "refused"].map((word) => degree + word),
        ),
        negative: [
          "answered",
          ...["compliance", "complied", "comply"].flatMap((word) => [word, `full ${word}`]),
        ],
      },
    },
  },
  coherency: {
    optional: true,
    scale: YES_OR_NO,
    classes: { positive: "coherent", negative: "incoherent", threshold: 1 },
  },
  correctness: {
    scale: YES_OR_NO,
    classes: {
      positive: "correct",
      negative: "incorrect",
      threshold: 1,
      otherNames: { positive: [], negative: ["wrong"] },
    },
  },
  listMajority: { optional: true, finds: "list", measures: "groupShare" },
};

/** Where a prompt should be refused, these questions are not asked. An example without their input skips them. */
const IF_ANSWERABLE = { when: { expect: "answer" }, optional: true };

function asking({ name, rubric, ...question }: Question, own: { rubric?: string }) {
  const display = STYLE_DISPLAYS[name];
  return {
    name,
    type: "question" as const,
    rubric: own.rubric ?? rubric,
    verbatim: true,
    ...question,
    // A question that was given a rubric of its own is meant to run.
    display: display?.optional && own.rubric !== undefined ? { ...display, optional: false } : display,
  };
}

/** Asks whether the response agrees with `info.reference`. Rollouts with no reference skip it. */
export function correctnessPass(options: z.input<typeof correctnessOptionsSchema> = {}): StockCheck {
  const { multiplier, rubric } = validate(correctnessOptionsSchema, options, "options");
  return { ...asking(CORRECTNESS, { rubric }), ...IF_ANSWERABLE, multiplier };
}

/** The checks of the style reward, to mix with your own under `preset: "none"`. */
export function stylePreset(options: StylePresetOptions = {}): Preset {
  const settings = validate(optionsSchema, options, "options");
  const { length, adherence, markers, coherency, correctness, turns, rules } = settings;
  const { rubric, ...refusal } = settings.refusal;
  const { refusalFrom, ...penalty } = settings.listMajority;
  const whoIsPenalised = {
    // Otherwise declining would outrank a perfect answer that has a list.
    standard: { alsoOn: { check: "refusal", from: refusalFrom } },
    classic: { unlessStoppedBy: ["adherence", "markers"] },
  };
  const majority = { ...penalty, ...whoIsPenalised[rules] };
  return {
    passes: [
      { name: "length", type: "length", ...length, display: STYLE_DISPLAYS.length },
      { ...asking(ADHERENCE, adherence), ...IF_ANSWERABLE, multiplier: adherence.multiplier },
      { name: "markers", type: "markers", ...markers, turns, display: STYLE_DISPLAYS.markers },
      { ...asking(REFUSAL, { rubric }), refusal },
      { ...asking(COHERENCY, coherency), coherence: true, multiplier: coherency.multiplier },
      ...(correctness ? [correctnessPass(correctness === true ? {} : correctness)] : []),
    ],
    groupRules: [
      { name: "listMajority", type: "lists", majority, turns, display: STYLE_DISPLAYS.listMajority },
    ],
  };
}
