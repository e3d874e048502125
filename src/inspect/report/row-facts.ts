import { countWords } from "../../detect/index.js";
import { InputError } from "../../errors.js";
import { WEIGHTED } from "../../reward/formula.js";
import type { PassResult, RolloutResult, StepDisplay } from "../../reward/results.js";
import { valueAt } from "../../rollout/example.js";
import { readRollout } from "../../rollout/read-row.js";
import { type Rollout, type RolloutInfo, responseOf } from "../../rollout/rollout.js";
import { type DisplayedPass, withDisplays } from "../../runs/displays.js";
import { clip } from "../../text.js";

/** A rollout with its result, as in a results file. */
export interface ReportRow extends Rollout, Omit<RolloutResult, "step"> {
  model?: unknown;
  step?: unknown;
  /** Set on a row whose generation failed. */
  error?: string;
  /** In a log, what differs from the reward that scored the batch before. */
  rewardChange?: string;
}

/** A row with its prompt and completion as they were scored, and a display on every pass. */
export interface ReadRow extends ReportRow {
  passes: Record<string, DisplayedPass>;
}

export function readRow(given: ReportRow, place: number): ReadRow {
  let row = given;
  try {
    row = { ...given, ...readRollout(given), exampleId: given.exampleId };
  } catch (error) {
    // An earlier release may have scored what this one refuses. It is shown as it stands.
    if (!(error instanceof InputError)) throw error;
  }
  if (row?.passes && row.prompt !== undefined && row.completion !== undefined)
    return { ...row, passes: withDisplays(row.passes) };
  throw new InputError(`row ${place} is not a rollout with its result. Give { ...rollout, ...result }.`);
}

/** The few things about a row that statistics need. A fact is undefined where no pass established it. */
export interface RowFacts {
  reward: number | undefined;
  /** As a check of length counted them, or as it would have. */
  words: number | undefined;
  /** Of a prompt that should be answered. */
  refuses: boolean | undefined;
  /** By the noun that a pass's display gives, whether that pass found it. */
  found: Record<string, boolean>;
  /** What each check gave. A weighted one is on its own scale. */
  checks: Map<string, number>;
}

export function factsOf(row: ReadRow): RowFacts {
  const reward = row.status === "scored" ? (row.reward ?? undefined) : undefined;
  const facts: RowFacts = { reward, words: wordsOf(row), refuses: undefined, found: {}, checks: new Map() };
  for (const [name, pass] of Object.entries(row.passes)) {
    const { finds, measures, classes } = pass.display;
    const score = name === WEIGHTED ? undefined : scoreOf(pass);
    if (score !== undefined)
      facts.checks.set(name, pass.weight === undefined ? score : (pass.scaled ?? score));
    if (finds && pass.found !== undefined) facts.found[finds] ||= pass.found;
    if (measures === "refusal" && classes && typeof pass.value === "number" && row.expect !== "refuse") {
      facts.refuses = pass.value >= classes.threshold;
    }
  }
  return facts;
}

/** What a check gave, from 0 to 1. One that failed by the response's own fault counted at its worst. */
export function scoreOf({ status, code, score, multiplier }: PassResult): number | undefined {
  const given = status === "done" || code === "own-fault" ? (score ?? multiplier) : undefined;
  return Number.isFinite(given) ? (given as number) : undefined;
}

export function passMeasuring(what: StepDisplay["measures"], { passes }: ReadRow): DisplayedPass | undefined {
  return Object.values(passes).find(({ display }) => display.measures === what);
}

/** The text that was scored, and where the spans of its passes take it to start. */
export function answerOf(row: ReportRow): { answer: string; offset: number } {
  if (row.splicedAnswer !== undefined) return { answer: row.splicedAnswer, offset: 0 };
  const { start = 0, end } = row.answerSpan ?? {};
  return { answer: responseOf(row).slice(start, end), offset: start };
}

export const failedToGenerate = ({ status, error }: ReportRow): boolean =>
  status === "unscored" && Boolean(error);

/** A result that was saved without its rollout. */
export const isTextless = ({ prompt, completion }: ReportRow): boolean => prompt === "" && completion === "";

function wordsOf(row: ReadRow): number | undefined {
  if (failedToGenerate(row)) return undefined;
  const measured = passMeasuring("words", row)?.value;
  return measured ?? (isTextless(row) ? undefined : countWords(answerOf(row).answer));
}

/** The columns that say what kind of example a row is. Others may be private, so they are read only when named. */
export const KIND_COLUMNS =
  "task task_type data_source source dataset env ability category subject topic domain type level difficulty language".split(
    " ",
  );

/** A column's value as a short text. The column may be a path such as `meta.task`. */
export function labelOf(example: RolloutInfo, column: string): string | undefined {
  const value = valueAt(example, column);
  if (!["string", "number", "boolean"].includes(typeof value)) return undefined;
  return clip(String(value).trim(), 400) || undefined;
}

export const modelOf = ({ model, info }: ReportRow): string | undefined =>
  labelOf({ model: model ?? info?.model }, "model");
