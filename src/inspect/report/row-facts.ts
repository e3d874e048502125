import type { ResultRow } from "../../data/result-row.js";
import type { PassResult } from "../../reward/results.js";
import { textOf } from "../../reward/rollout.js";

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

export function passOf(row: Pick<ResultRow, "passes">, name: string): PassResult | undefined {
  return row.passes[name];
}

export function factsOf(row: ResultRow): RowFacts {
  const refusal = passOf(row, "refusal")?.value;
  return {
    reward: row.status === "scored" ? (row.reward ?? undefined) : undefined,
    words: passOf(row, "length")?.value ?? undefined,
    hasList: passOf(row, "listMajority")?.found,
    refuses: typeof refusal === "number" && row.expect !== "refuse" ? refusal >= REFUSING : undefined,
  };
}

export function modelOf(row: ResultRow): string | undefined {
  return labelOf(row.model ?? row.info?.model);
}

export function styleOf({ info, prompt }: ResultRow): string | undefined {
  const system = typeof prompt === "string" ? undefined : prompt.find(({ role }) => role === "system");
  const [, opened] = (system ? textOf(system) : "").split("<Response-Style>", 2);
  return labelOf(info?.style) ?? labelOf(opened?.split("</Response-Style>", 1)[0]);
}

function labelOf(value: unknown): string | undefined {
  if (typeof value !== "string" && typeof value !== "number") return undefined;
  return String(value).trim().slice(0, 400) || undefined;
}
