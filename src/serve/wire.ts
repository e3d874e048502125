import { z } from "zod";
import type { RolloutResult, ScoreOutput } from "../reward/results.js";
import { rolloutSchema } from "../rollout/rollout.js";

const MAX_GROUP_SIZE = 1024;

const id = z.union([z.string(), z.number()], "expected a string or a number");

export const pieceSchema = z.object({
  groupId: id.nullish().describe("Names a group whose members arrive in several requests."),
  groupSize: z.int().min(1).max(MAX_GROUP_SIZE).nullish().describe("How many members that group has."),
  memberIndex: z.int().min(0).nullish().describe("From 0. With it, a retry is always recognised."),
});

const scoreRequestFields = {
  groupRules: z.boolean().default(true).describe("False leaves out the list step: the siblings are unknown."),
  requireNumbers: z
    .boolean()
    .default(false)
    .describe("An unscored rollout gets its scored siblings' mean. With none, the reply is 503."),
};

/** The rollouts themselves are checked by the rubric, which knows more than a schema does. */
export const scoreEnvelopeSchema = z.strictObject({
  rollouts: z.array(z.unknown(), "expected an array of rollouts"),
  ...scoreRequestFields,
});

export const scoreRequestSchema = z.strictObject({
  rollouts: z.array(rolloutSchema.extend(pieceSchema.shape)),
  ...scoreRequestFields,
});

export interface ServedResult extends RolloutResult {
  /** For a member of a group in pieces: the group was closed before all of its members were scored. */
  incomplete?: boolean;
  /** This member was one of those that the group did not wait for. */
  late?: boolean;
}

export interface ScoreReply extends ScoreOutput {
  results: ServedResult[];
}

const nullableNumber = z.number().nullable();

export const scoreReplySchema = z.object({
  rewards: z.array(nullableNumber),
  advantages: z.array(z.number()),
  results: z.array(
    z.looseObject({
      exampleId: id,
      status: z.enum(["scored", "unscored"]),
      reward: nullableNumber,
      advantage: z.number(),
      reason: z.string().optional(),
      unfinished: z.enum(["empty", "cut-off"]).optional(),
      parts: z
        .record(z.string(), z.number())
        .optional()
        .describe("Each weighted check's share of the reward."),
      incomplete: z.boolean().optional(),
      late: z.boolean().optional(),
      passes: z.record(
        z.string(),
        z.looseObject({
          status: z.enum(["done", "skipped", "failed"]),
          value: nullableNumber,
          multiplier: nullableNumber,
        }),
      ),
    }),
  ),
  groups: z.array(
    z.looseObject({
      exampleId: id,
      indices: z.array(z.int()),
      size: z.int(),
      scored: z.int(),
      listShare: nullableNumber,
      penalised: z.boolean(),
      teachesNothing: z.boolean(),
      meanReward: nullableNumber,
    }),
  ),
  summary: z.looseObject({
    rollouts: z.int(),
    scored: z.int(),
    unscored: z.int(),
    meanReward: nullableNumber,
  }),
  warnings: z.array(z.object({ code: z.string(), message: z.string() })),
  metrics: z.record(z.string(), z.number()),
});

export const errorReplySchema = z.object({
  error: z.object({ message: z.string(), field: z.string().optional() }),
});
