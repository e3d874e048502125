// Reads a case for `testReward`: a preference pair in any of the usual layouts, or a rollout with bounds.
import { z } from "zod";
import { placed, type SourceRow } from "../data/files/lines.js";
import { InputError } from "../errors.js";
import { isRecord, tryParseJson } from "../json.js";
import type { Rubric } from "../reward/rubric.js";
import {
  CONVERSATION_COLUMNS,
  type ColumnNames,
  Columns,
  fieldError,
  isBlank,
  jsonCell,
  keywordCell,
  PROMPT_COLUMNS,
} from "../rollout/columns.js";
import { toMessages } from "../rollout/messages.js";
import { toRollout } from "../rollout/read-row.js";
import type { Rollout } from "../rollout/rollout.js";
import { validate } from "../validate.js";

export type Case = { where: string } & (
  | { rollouts: [chosen: Rollout, rejected: Rollout]; allowTie: boolean; wants?: undefined }
  | { rollouts: [Rollout]; wants: { min?: number; max?: number } }
);

const SIDES = [
  ["chosen", "chosenresponse", "preferredoutput"],
  ["rejected", "rejectedresponse", "nonpreferredoutput"],
] as const;

/** A bound may come as text, and with a decimal comma where that cannot mark thousands. */
const bound = z.preprocess((cell) => {
  if (isBlank(cell) && !Number.isNaN(cell)) return undefined;
  if (typeof cell !== "string") return cell;
  const text = cell.normalize("NFKC").trim();
  return Number(/^-?(?:0,\d+|\d+,\d\d?)$/.test(text) ? text.replace(",", ".") : text);
}, z.number("expected a number, such as 0.5").optional());
const wantsSchema = z
  .strictObject({ min: bound, max: bound })
  .refine(({ min, max }) => min !== undefined || max !== undefined, "give a min, a max or both")
  .refine(({ min = -Infinity, max = Infinity }) => min <= max, "its min is above its max");

export function toCase(source: SourceRow, rubric: Rubric, names: ColumnNames): Case {
  try {
    if (!isRecord(source.row)) throw new InputError("expected an object");
    const columns = new Columns(source.row);
    const read = (fields: object): Rollout =>
      rubric.read(
        toRollout({ ...source, row: { ...Object.fromEntries(columns.rest()), ...fields } }, names),
        "",
      );
    const wants = takeWants(columns);
    const allowTie = ["true", "1", "yes"].includes(keywordCell(columns.take(columns.find(["allowtie"]))));
    const sides = SIDES.map((keys) => columns.take(columns.find(keys)));
    const isPair = !sides.every(isBlank);
    if (wants && isPair)
      throw fieldError("wants", "cannot stand beside chosen and rejected. Make two cases of it.");
    if (wants) return { where: source.where, rollouts: [read({})], wants };
    if (!isPair || sides.some((side) => side == null))
      throw new InputError(
        `a case needs chosen and rejected, or a completion and wants: { min, max }. The row has: ${columns.list()}.`,
      );
    const hasPrompt =
      names.promptColumn !== undefined ||
      columns.findFilled([...PROMPT_COLUMNS, ...CONVERSATION_COLUMNS]) !== undefined;
    const [chosen, rejected] = exchangesOf(sides, hasPrompt, source.fromTable).map(read) as [
      Rollout,
      Rollout,
    ];
    return {
      where: source.where,
      rollouts: [chosen, { ...rejected, exampleId: chosen.exampleId }],
      allowTie,
    };
  } catch (error) {
    throw placed(error, source.where);
  }
}

/** From `wants`, or from a table's `wants.min` and `wants.max`. */
function takeWants(columns: Columns): z.output<typeof wantsSchema> | undefined {
  const whole = columns.take(columns.find(["wants"]));
  const flat = ["min", "max"].flatMap((end) => {
    const cell = columns.take(columns.find([`wants.${end}`, `wants${end}`]));
    return isBlank(cell) ? [] : [[end, cell]];
  });
  if (isBlank(whole) && flat.length === 0) return undefined;
  return validate(wantsSchema, isBlank(whole) ? Object.fromEntries(flat) : jsonCell(whole, "wants"), "wants");
}

const HH_TURN = /\n\n(Human|Assistant): ?/;

/** The columns that each side stands for. A side may hold the whole conversation, prompt and all. */
function exchangesOf(sides: unknown[], hasPrompt: boolean, fromTable?: boolean): object[] {
  return sides.map((cell, at) => {
    const parsed =
      fromTable &&
      typeof cell === "string" &&
      /^\[\s*\{\s*"(?:role|content)"/.test(cell) &&
      tryParseJson(cell);
    const side = parsed || cell;
    if (Array.isArray(side)) {
      const messages = toMessages(side, SIDES[at]?.[0] as string);
      const isWhole = messages.length > 0 && messages[0]?.role !== "assistant";
      return isWhole ? { messages, completion: null } : { completion: messages };
    }
    if (hasPrompt || typeof side !== "string") return { completion: side };
    const [opening, ...turns] = `\n\n${side.trimStart()}`.split(HH_TURN);
    if (opening === "") {
      const roles = turns.filter((_, place) => place % 2 === 0);
      return {
        messages: roles.map((role, place) => ({ role: role.toLowerCase(), content: turns[2 * place + 1] })),
      };
    }
    throw fieldError("prompt", "missing. Name its column prompt, or pass --prompt-column.");
  });
}
