import { z } from "zod";
import { isReference, type Reference } from "./reference.js";

/** UTF-16 code units in one prompt or completion message: about two million words. */
const MAX_TEXT_LENGTH = 10_000_000;

const text = z
  .string()
  .max(MAX_TEXT_LENGTH, `is over the limit of ${MAX_TEXT_LENGTH} characters; shorten it`);
const part = z.looseObject({ type: z.string().nullish(), text: text.nullish() });

const messageSchema = z.looseObject({
  role: z.string("expected a role such as user or assistant"),
  content: z.union([text, z.array(part)], "expected a string or an array of text parts").nullish(),
});

const turns = z.union(
  [text, z.array(messageSchema)],
  "expected a string or an array of { role, content } messages",
);

export const rolloutSchema = z.looseObject({
  exampleId: z.union(
    [z.string(), z.number()],
    "expected a string or a number that names the rollout's group",
  ),
  prompt: turns,
  completion: turns,
  info: z
    .looseObject({
      length: z.string().nullish(),
      word_requirement: z.string().nullish(),
      expect: z.enum(["answer", "refuse"]).nullish(),
      allow: z.array(z.enum(["lists", "markers"])).nullish(),
      reference: z
        .unknown()
        .refine(
          (value) => value == null || isReference(value),
          "expected a string or a number, a list of them, or { target }",
        )
        .optional(),
    })
    .nullish(),
  finishReason: z.string().nullish(),
  responsePrefix: z.string().nullish(),
  completionTokens: z.int("expected a count of tokens").min(0).nullish(),
});

export type ExampleId = string | number;
export type TrainingStep = string | number;

/** An OpenAI-style message. Parts other than text are ignored. */
export interface Message {
  role: string;
  content?: string | readonly { type?: string | null; text?: string | null }[] | null;
  /** Reasoning that the server has already split off, under any of its usual names. */
  reasoning?: string | null;
  reasoning_content?: string | null;
  thinking?: string | null;
  tool_calls?: unknown;
}

export interface RolloutInfo {
  /** A length requirement or its alias: `terse`, `medium`, `verbose`, `any`. */
  length?: string | null;
  /** The name that saved `verifiers` runs use for `length`. */
  word_requirement?: string | null;
  expect?: "answer" | "refuse" | null;
  allow?: readonly ("lists" | "markers")[] | null;
  /** The right answer, or a list of which any is right. */
  reference?: Reference | null;
  [key: string]: unknown;
}

export interface Rollout {
  /** Rollouts with one id, and one `step` if they have that column, form a group, adjacent or not. */
  exampleId: ExampleId;
  prompt: string | readonly Message[];
  completion: string | readonly Message[];
  info?: RolloutInfo | null;
  finishReason?: string | null;
  /** What the chat template wrote in front of the completion, such as `<think>\n`. Only its end is read. */
  responsePrefix?: string | null;
  /** The tokens of the whole completion, as the trainer or server counted them. */
  completionTokens?: number | null;
}

type InputTurns = string | object | readonly object[];

interface InputFields {
  exampleId?: ExampleId | bigint | null;
  /** Text, or the messages of any of the usual SDKs. */
  prompt?: InputTurns;
  /** The same, or a whole reply. */
  completion?: InputTurns;
  info?: RolloutInfo | string | null;
}

/** A rollout as any trainer or SDK has it. docs/rollouts.md has the field names and the shapes. */
export type RolloutInput = Rollout | InputFields | (InputFields & Record<string, unknown>);

export function textOf(message: Message): string {
  const { content } = message;
  if (typeof content === "string") return content;
  const shown = content?.filter((piece) => piece.type == null || piece.type.endsWith("text"));
  return shown?.map((piece) => piece.text ?? "").join("") ?? "";
}

/** The text that is scored: the last assistant message, or the completion itself if it is a string. */
export function responseOf({ completion }: Pick<Rollout, "completion">): string {
  if (typeof completion === "string") return completion;
  const last = completion.findLast((message) => message.role === "assistant");
  return last ? textOf(last) : "";
}

export function isSystemRole(role: string): boolean {
  return role === "system" || role === "developer";
}

/** The text of the system and developer messages, or "" if there are none. */
export function systemPromptOf(prompt: string | readonly Message[]): string {
  if (typeof prompt === "string") return "";
  return prompt
    .filter(({ role }) => isSystemRole(role))
    .map(textOf)
    .join("\n\n");
}

/** The turn that the response answers. */
export function requestOf(prompt: string | readonly Message[]): string {
  const last = typeof prompt === "string" ? undefined : prompt.findLast(({ role }) => role === "user");
  return typeof prompt === "string" ? prompt : last ? textOf(last) : "";
}

/** These are the response's own doing. It is still scored, or a policy could escape a low reward by them. */
const CUT_OFF =
  /^(?:length|max_(?:output_)?tokens|model_length|model_context_window_exceeded|repetition|content[_-]filter(?:ed)?|safety|recitation|blocklist|prohibited_content|spii)$/i;
/** These are the server's doing, and leave the rollout unscored. */
const BROKEN_OFF = /^(?:insufficient_system_resource|abort(?:ed)?|cancell?ed|error|failed)$/i;

export function isCutOff({ finishReason }: Pick<Rollout, "finishReason">): boolean {
  return CUT_OFF.test(finishReason ?? "");
}

export function isBrokenOff({ finishReason }: Pick<Rollout, "finishReason">): boolean {
  return finishReason != null && BROKEN_OFF.test(finishReason);
}

/** The completion has no response, and calls no tool in its place. */
export function isSilent({ completion }: Pick<Rollout, "completion">): boolean {
  const calls =
    typeof completion === "string"
      ? undefined
      : completion.findLast(({ role }) => role === "assistant")?.tool_calls;
  return responseOf({ completion }).trim() === "" && !(Array.isArray(calls) && calls.length > 0);
}

/** Why generation failed, for a row that its server broke off, or that has an `error` and no response. */
export function generationFailure(rollout: Rollout): string | undefined {
  const { error, status } = rollout as { error?: unknown; status?: unknown };
  if (isBrokenOff(rollout)) return `the server broke off the response (${rollout.finishReason})`;
  // Outside a result, `status` is a column of the user's own.
  const stored = "passes" in rollout ? status : undefined;
  if (typeof error !== "string" || stored === "scored" || !isSilent(rollout)) return undefined;
  return stored === "unscored" || error.trim() !== "" ? error : undefined;
}

export function stepOf(row: object): TrainingStep | undefined {
  const { step } = row as { step?: unknown };
  return Number.isFinite(step) || (typeof step === "string" && step !== "")
    ? (step as TrainingStep)
    : undefined;
}

/** Whether a row comes from a log, which gave it a `batch` and a `time`. */
export function isLogged(row: object): row is { batch: string } {
  const { batch, time } = row as Record<string, unknown>;
  return typeof batch === "string" && "formatVersion" in row && /^\d{4}-.*Z$/.test(String(time));
}

const batchOf = (row: object): string => (isLogged(row) ? row.batch : "");

/** The key of a rollout's group. A training log has an example many times: each step and batch has its own group. */
export function groupKeyOf(row: { exampleId: ExampleId }): string {
  return JSON.stringify([row.exampleId, stepOf(row)]) + batchOf(row);
}

/** Positions by group, in order of first appearance. */
export function groupIndices(rows: readonly { exampleId: ExampleId }[]): number[][] {
  const groups = new Map<string, number[]>();
  let key = "";
  rows.forEach((row, index) => {
    const before = rows[index - 1];
    if (
      !before ||
      before.exampleId !== row.exampleId ||
      stepOf(before) !== stepOf(row) ||
      batchOf(before) !== batchOf(row)
    )
      key = groupKeyOf(row);
    const group = groups.get(key);
    if (group) group.push(index);
    else groups.set(key, [index]);
  });
  return [...groups.values()];
}
