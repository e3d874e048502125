// What the watcher keeps of a row, and of a group.

import { exampleOf } from "../../rollout/example.js";
import { promptText } from "../../rollout/read-row.js";
import { isCutOff, requestOf, type TrainingStep } from "../../rollout/rollout.js";
import { hashOf } from "../../runs/score-file/hash-counts.js";
import { excerpt } from "../../text.js";
import {
  answerOf,
  KIND_COLUMNS,
  labelOf,
  passMeasuring,
  type ReadRow,
  type RowFacts,
} from "../report/row-facts.js";
import type { Origin } from "./rise.js";
import type { Span } from "./tokens.js";
import type { AlarmRollout } from "./types.js";

export interface Member extends Omit<AlarmRollout, "excerpt"> {
  /** The answer, without reasoning. A long one has lost its middle. */
  text: string;
  cutOff: boolean;
  refuses: boolean | undefined;
  /** Its length, where the band's least is 0 and its most is 1. */
  inBand: number | undefined;
  checks: RowFacts["checks"];
}

export interface Group extends Origin {
  request: string;
  members: Member[];
}

/** By check, in the order that they were met. A factor has none. */
export type Weights = ReadonlyMap<string, number | undefined>;

export type OpenGroup = Pick<Group, "prompt" | "asked" | "request" | "members">;

const LONGEST_ANSWER = 8000;
const LONGEST_REQUEST = 2000;
const EXCERPT = 240;
const SHOWN = 5;

/** The start and the end of a text, in a copy: a slice would keep the whole of its source in memory. */
export function endsOf(text: string, most: number): string {
  return structuredClone(text.length > most ? `${text.slice(0, most / 2)}\n${text.slice(-most / 2)}` : text);
}

export function emptyGroupOf(row: ReadRow): OpenGroup {
  const [text, example] = [promptText(row.prompt), exampleOf(row)];
  // A curriculum may show only in a column. Its values are spelt in letters, since numbers in prompts are passed over.
  const kinds = KIND_COLUMNS.flatMap((column) => labelOf(example, column) ?? []).map((label) =>
    String(hashOf(label)).replace(/\d/g, (digit) => "abcdefghij".charAt(Number(digit))),
  );
  return {
    prompt: hashOf(text),
    asked: [endsOf(text, LONGEST_REQUEST), ...kinds].join(" "),
    request: endsOf(requestOf(row.prompt), LONGEST_REQUEST),
    members: [],
  };
}

export function memberOf(
  row: ReadRow,
  { reward, refuses, words, checks }: RowFacts,
  place: { step: TrainingStep; index: number; row: number },
): Member {
  const band = passMeasuring("words", row)?.band;
  return {
    exampleId: row.exampleId,
    step: place.step,
    index: place.index,
    row: place.row,
    reward: reward ?? null,
    advantage: row.advantage,
    text: endsOf(answerOf(row).answer, LONGEST_ANSWER),
    cutOff: isCutOff(row),
    refuses,
    inBand:
      band && words !== undefined && band.max > band.min
        ? (words - band.min) / (band.max - band.min)
        : undefined,
    checks,
  };
}

/** A few of the members, the latest first, and from as many groups as can be. */
export function examplesOf(
  members: readonly Member[],
  focus?: (text: string) => Span | undefined,
): AlarmRollout[] {
  const seen = new Map<unknown, number>();
  return members
    .toReversed()
    .map((member) => {
      const turn = seen.get(member.exampleId) ?? 0;
      seen.set(member.exampleId, turn + 1);
      return { member, turn };
    })
    .sort((a, b) => a.turn - b.turn)
    .slice(0, SHOWN)
    .map(({ member: { exampleId, step, index, row, reward, advantage, text } }) => {
      return { exampleId, step, index, row, reward, advantage, excerpt: excerptOf(text, focus?.(text)) };
    });
}

function excerptOf(text: string, { start, end }: Span = { start: 0, end: 0 }): string {
  const from = Math.max(0, Math.min(Math.round((start + end - EXCERPT) / 2), text.length - EXCERPT));
  return excerpt(text, from, EXCERPT);
}
