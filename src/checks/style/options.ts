import { z } from "zod";
import { share } from "../../reward/options.js";
import { turnsOption } from "../graders/every-turn.js";
import { bandsSchema } from "../graders/length.js";
import { allowSchema } from "../graders/markers.js";
import { refusalShape } from "../kinds/question.js";

/** Replaces the text that tells the judge what to look for. */
const rubric = z.string().min(1).optional();

export const correctnessOptionsSchema = z.strictObject({ multiplier: share.default(0), rubric });

export const styleOptionsSchema = z.strictObject({
  length: z
    .strictObject({ bands: bandsSchema.default({}), toleranceShare: z.number().min(0).default(0.6) })
    .prefault({}),
  adherence: z.strictObject({ multiplier: share.default(0), rubric }).prefault({}),
  markers: z.strictObject({ multiplier: share.default(0), allow: allowSchema.default([]) }).prefault({}),
  refusal: z.strictObject({ ...refusalShape, rubric }).prefault({}),
  coherency: z.strictObject({ multiplier: share.default(0.1), rubric }).prefault({}),
  listMajority: z
    .strictObject({
      threshold: share.default(0.5),
      multiplier: share.default(0.1),
      refusalFrom: z.number().min(1).max(9).default(5),
    })
    .prefault({}),
  turns: turnsOption,
  correctness: z.union([z.boolean(), correctnessOptionsSchema]).default(false),
});
