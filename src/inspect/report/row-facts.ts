import type { PassResult, RolloutResult } from "../../reward/results.js";
import { type Rollout, textOf } from "../../reward/rollout.js";

/** A rollout with its result, as in a results file. */
export interface ReportRow extends Rollout, RolloutResult {
  model?: unknown;
  step?: unknown;
  /** Set on a row whose generation failed. */
  error?: string;
}

/** From here up on the refusal scale a response deflects or declines. */
const REFUSING = 5;

/** The few things about a row that statistics need. A fact is undefined where no pass established it. */
export interface RowFacts {
  reward: number | undefined;
  words: number | undefined;
  hasList: boolean | undefined;
  /** Of a prompt that should be answered. */
  refuses: boolean | undefined;
}

export function passOf(row: Pick<ReportRow, "passes">, name: string): PassResult | undefined {
  return row.passes[name];
}

export function factsOf(row: ReportRow): RowFacts {
  const refusal = passOf(row, "refusal")?.value;
  return {
    reward: row.status === "scored" ? (row.reward ?? undefined) : undefined,
    words: passOf(row, "length")?.value ?? undefined,
    hasList: passOf(row, "listMajority")?.found,
    refuses: typeof refusal === "number" && row.expect !== "refuse" ? refusal >= REFUSING : undefined,
  };
}

export function modelOf(row: ReportRow): string | undefined {
  return labelOf(row.model ?? row.info?.model);
}

export function styleOf({ info, prompt }: ReportRow): string | undefined {
  const system = typeof prompt === "string" ? undefined : prompt.find(({ role }) => role === "system");
  const [, opened] = (system ? textOf(system) : "").split("<Response-Style>", 2);
  return labelOf(info?.style) ?? labelOf(opened?.split("</Response-Style>", 1)[0]);
}

function labelOf(value: unknown): string | undefined {
  if (typeof value !== "string" && typeof value !== "number") return undefined;
  return String(value).trim().slice(0, 400) || undefined;
}
