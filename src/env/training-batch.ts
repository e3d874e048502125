import { z } from "zod";
import { InputError } from "../errors.js";
import { isOwnFault } from "../judge/verdicts.js";
import { type AdvantageOptions, computeAdvantages } from "../reward/advantages.js";
import { describeGroup } from "../reward/group-summary.js";
import { isFailedGeneration } from "../reward/results.js";
import { fieldError } from "../rollout/columns.js";
import type { ExampleId } from "../rollout/rollout.js";
import { groupIndices, isCutOff } from "../rollout/rollout.js";
import type { ResultRow } from "../runs/results.js";
import { validate } from "../validate.js";
import { type BatchTokenizer, tokensOfRow } from "./row-tokens.js";
import type { RolloutTokens } from "./types.js";

/** `advantage` and `epsilon` matter only to `zeroTruncated`, which otherwise infers them from the rows. */
export interface TrainingBatchOptions extends AdvantageOptions {
  tokenizer?: BatchTokenizer;
  /** Prompt and completion tokens together. A longer completion is cut, and counts as truncated. */
  maxLength?: number;
  /** Give truncated completions a mask of zeros. */
  maskTruncated?: boolean;
  /** Give truncated completions reward 0, or the lowest of their group if that is less, and work their groups' advantages out again. */
  zeroTruncated?: boolean;
  /** Leave out the groups that teach nothing. Given a check's name, also those to which it gives one score throughout. */
  dropUninformative?: boolean | string;
}

/** Parallel arrays, one entry for each kept rollout, in input order. Nothing is padded. */
export interface TrainingBatch {
  /** Each entry's position among the rows that were given. */
  indices: number[];
  exampleIds: ExampleId[];
  promptIds: number[][];
  /** All zeros: no loss is taken on the prompt. */
  promptMask: number[][];
  completionIds: number[][];
  completionMask: number[][];
  /** Null where the server did not give one for every token. */
  completionLogprobs: (number[] | null)[];
  rewards: number[];
  advantages: number[];
  /** Cut by the policy's token limit or by `maxLength`. */
  truncated: boolean[];
  /** How many rows were left out, by cause. */
  dropped: { errors: number; unscored: number; promptTooLong: number; uninformative: number };
}

const isTokenizer = (value: unknown): boolean =>
  ["encodePrompt", "encodeCompletion"].every((method) => typeof Object(value)[method] === "function");

const optionsSchema = z.strictObject({
  tokenizer: z.custom<BatchTokenizer>(isTokenizer, "needs { encodePrompt, encodeCompletion }").optional(),
  maxLength: z.int().positive().optional(),
  maskTruncated: z.boolean().optional(),
  zeroTruncated: z.boolean().optional(),
  dropUninformative: z.union([z.boolean(), z.string().min(1)], "expected true, or a check's name").optional(),
  advantage: z
    .union([z.enum(["grpo", "dr-grpo", "rloo"]), z.strictObject({ passAtK: z.int().min(1) })])
    .optional(),
  epsilon: z.number().min(0).optional(),
});
const rowsSchema = z.array(
  z.object({ status: z.enum(["scored", "unscored"], "missing; score the rollouts first") }),
  "expected scored rows, or what generate returns",
);

interface Entry {
  index: number;
  row: ResultRow;
  tokens: RolloutTokens;
  truncated: boolean;
}

/** Turns scored rows into what a policy-gradient step needs. A row with no reward is left out, never given 0. */
export function toTrainingBatch(
  source: readonly ResultRow[] | { results: readonly ResultRow[] },
  options: TrainingBatchOptions = {},
): TrainingBatch {
  const settings = validate(optionsSchema, options, "options");
  const { tokenizer, maxLength = Number.POSITIVE_INFINITY, advantage, epsilon } = settings;
  const rows: readonly ResultRow[] = Object(source).results ?? source;
  validate(rowsSchema, rows, "rows");

  const entries = rows.flatMap((row, index): Entry[] => {
    if (isFailedGeneration(row)) return [];
    const tokens = tokensOfRow(row, tokenizer, `rows[${index}]`);
    const tooLong = tokens.promptIds.length + tokens.completionIds.length > maxLength;
    return [{ index, row, tokens, truncated: tooLong || isCutOff(row) }];
  });
  const groups = groupIndices(entries.map(({ row }) => row)).map((positions) =>
    positions.map((position) => entries[position] as Entry),
  );
  if (typeof settings.dropUninformative === "string")
    requireCheck(rowsOf(entries), settings.dropUninformative);
  if (settings.zeroTruncated) zeroTruncated(groups, { advantage, epsilon });

  const dropped = { errors: rows.length - entries.length, unscored: 0, promptTooLong: 0, uninformative: 0 };
  const kept = groups.flatMap((group) => {
    const uninformative = isUninformative(rowsOf(group), settings.dropUninformative);
    return group.filter(({ row, tokens }) => {
      if (row.reward === null) dropped.unscored++;
      else if (tokens.promptIds.length >= maxLength) dropped.promptTooLong++;
      else if (uninformative) dropped.uninformative++;
      else return true;
      return false;
    });
  });
  kept.sort((a, b) => a.index - b.index);

  const cut = (values: number[], { tokens }: Entry): number[] =>
    values.slice(0, maxLength - tokens.promptIds.length);
  return {
    indices: kept.map(({ index }) => index),
    exampleIds: kept.map(({ row }) => row.exampleId),
    promptIds: kept.map(({ tokens }) => [...tokens.promptIds]),
    promptMask: kept.map(({ tokens }) => tokens.promptIds.map(() => 0)),
    completionIds: kept.map((entry) => cut(entry.tokens.completionIds, entry)),
    completionMask: kept.map((entry) =>
      cut(entry.tokens.completionIds, entry).fill(settings.maskTruncated && entry.truncated ? 0 : 1),
    ),
    completionLogprobs: kept.map((entry) =>
      entry.tokens.logprobs ? cut(entry.tokens.logprobs, entry) : null,
    ),
    rewards: kept.map(({ row }) => row.reward as number),
    advantages: kept.map(({ row }) => row.advantage),
    truncated: kept.map(({ truncated }) => truncated),
    dropped,
  };
}

const rowsOf = (group: readonly Entry[]): ResultRow[] => group.map(({ row }) => row);

function requireCheck(rows: readonly ResultRow[], name: string): void {
  const names = new Set(rows.flatMap(({ passes }) => Object.keys(passes)));
  if (names.size === 0 || names.has(name)) return;
  throw fieldError(
    "options.dropUninformative",
    `no check is named "${name}". Use one of ${[...names].join(", ")}.`,
  );
}

function isUninformative(group: ResultRow[], by: boolean | string = false): boolean {
  if (by === false) return false;
  if (describeGroup(group, [], {})?.teachesNothing) return true;
  if (by === true) return false;
  const scores = new Set(group.flatMap((row) => (row.reward === null ? [] : (scoreBy(row, by) ?? []))));
  // A group to which the check does not apply is kept for the sake of the other checks.
  return scores.size === 1;
}

/** Undefined where the check does not apply. An answer that was cut off is wrong, whatever the check made of it. */
function scoreBy({ passes, unfinished }: ResultRow, name: string): number | undefined {
  const { status, code, score, multiplier, weight = 0 } = passes[name] ?? {};
  if (status !== "done" && code !== "own-fault" && code !== "not-needed") return undefined;
  return unfinished || status !== "done" ? Number(weight < 0) : (score ?? multiplier ?? undefined);
}

function zeroTruncated(groups: readonly Entry[][], given: AdvantageOptions): void {
  const estimator = estimatorOf(groups.map(rowsOf), given);
  for (const group of groups) {
    const chosen = group.map(({ truncated }) => truncated);
    if (!chosen.includes(true)) continue;
    const rows = zeroRewards(rowsOf(group), chosen, estimator);
    for (const [position, entry] of group.entries()) entry.row = rows[position] as ResultRow;
  }
}

const ESTIMATORS = ["grpo", "dr-grpo", "rloo"] as const;

/** An unscored rollout takes part where it is known to be better or worse than its siblings. */
const takesPart = ({ status, advantage, failure }: ResultRow): boolean =>
  status === "scored" || (advantage !== 0 && !isOwnFault(failure));

const scoredRewards = (group: readonly ResultRow[]): (number | null)[] =>
  group.map((row) => (takesPart(row) ? row.reward : null));

/** The settings that give these groups the advantages that they have, so that new ones are on the same scale. */
function estimatorOf(groups: readonly ResultRow[][], given: AdvantageOptions): AdvantageOptions {
  const reproduces = (options: AdvantageOptions): boolean =>
    groups.every((group) => {
      const advantages = computeAdvantages(scoredRewards(group), options);
      return group.every(
        (row, position) =>
          row.status !== "scored" || Math.abs(row.advantage - (advantages[position] ?? 0)) < 1e-9,
      );
    });
  const candidates = (given.advantage ? [given.advantage] : ESTIMATORS).map((advantage) => ({
    ...given,
    advantage,
  }));
  const found = candidates.find(reproduces);
  if (found) return found;
  throw new InputError(
    "zeroTruncated works the advantages out again, and cannot reproduce these. Pass whole groups from one batch, and the rubric's advantage and epsilon. It cannot redo gdpo, where the rubric's cutOff serves in its place.",
  );
}

/** A copy of the group in which the chosen rows rank last, with advantages to match. */
function zeroRewards(
  group: readonly ResultRow[],
  chosen: readonly boolean[],
  estimator: AdvantageOptions,
): ResultRow[] {
  // Where rewards go below 0, a 0 would pay for being cut.
  const reward = group.reduce((lowest, row) => Math.min(lowest, row.reward ?? 0), 0);
  const zeroed = group.map((row, position): ResultRow => {
    return chosen[position] ? { ...row, status: "scored", reward } : row;
  });
  const advantages = computeAdvantages(scoredRewards(zeroed), estimator);
  return zeroed.map((row, position) => {
    // A response that the judge could not read still ranks last.
    const wasSpared = row.failure === "content-filter" && row.reward === null;
    const ranksLast = row.status === "unscored" && isOwnFault(row.failure) && !wasSpared;
    if (ranksLast) return { ...row, reward, advantage: Math.min(...advantages) };
    return { ...row, advantage: advantages[position] as number };
  });
}
