// Preference pairs and best-of-n, in the layouts of TRL's DPOTrainer and SFTTrainer.
import { randomUUID } from "node:crypto";
import { splitReasoning } from "../../detect/index.js";
import { fingerprint } from "../../digest.js";
import { InputError } from "../../errors.js";
import { subjectOf } from "../../reward/subject.js";
import { groupKeyOf } from "../../rollout/rollout.js";
import { solves } from "../difficulty.js";
import type { ResultRow } from "../results.js";
import { CannotCarry, type Chat, type ChatTurn, chatOf, RawJson, type ReasoningPlace } from "./chat.js";
import { chosenColumns, type Rows } from "./survey.js";

export interface TrainingOptions {
  format: "dpo" | "sft";
  columns: readonly string[];
  minMargin?: number;
  minReward?: number;
  reasoningIn?: ReasoningPlace;
  onNotice(message: string): void;
}

interface Candidate {
  row: ResultRow;
  reward: number;
  chat: Chat;
  /** Of its group. A pair must answer one prompt, whatever the ids say. */
  key: string;
}

/** So that 0.9 − 0.7 reaches a margin of 0.2. */
const ROUNDING = 1e-9;
const TEMPLATE_COLUMNS = ["tools", "images", "chat_template_kwargs"] as const;

const REASONING_NOTICES = {
  content:
    "Reasoning is in each answer's text, as it came. If your model's template reads it only from reasoning_content, as Qwen3.8's does, add --reasoning-in field.",
  field:
    "Reasoning is in reasoning_content, as it came. If your model's template has no such field, as Qwen2.5's and OLMo 3's have not, add --reasoning-in content.",
};

/** At most one line for each group. */
export async function* trainingLines(read: () => Rows, options: TrainingOptions): AsyncIterable<string> {
  const { format, columns, minMargin = 0, minReward, reasoningIn, onNotice } = options;
  const sizes = new Map<string, number>();
  const leftOut = new Map<string, number>();
  const onLeftOut = (cause: string): unknown => leftOut.set(cause, (leftOut.get(cause) ?? 0) + 1);
  // A dataset's column has one type, so what one row needs is given to all.
  const used = new Set<(typeof TEMPLATE_COLUMNS)[number]>();
  let isChat = false;
  for await (const { row, chat, key } of candidatesOf(read(), reasoningIn, onLeftOut)) {
    sizes.set(key, (sizes.get(key) ?? 0) + 1);
    for (const name of TEMPLATE_COLUMNS) if (Object.keys(chat[name]).length > 0) used.add(name);
    isChat ||= used.size > 0 || !isPlainText(row);
  }
  for (const [cause, count] of leftOut)
    onNotice(`Rollouts left out, since a chat template cannot take ${cause}: ${count}.`);

  const turnsOf = (turns: ChatTurn[], images = 0): ChatTurn[] =>
    used.has("images") ? inParts(turns, images) : turns;
  const answerOf = ({ row, chat }: Candidate) => (isChat ? turnsOf(chat.answer) : row.completion);
  const places = new Set<ReasoningPlace>();
  let written = 0;
  for await (const { best, worst } of extremesOf(candidatesOf(read(), reasoningIn), new Map(sizes))) {
    if (!best) continue;
    const isGood =
      minReward === undefined ? format === "dpo" || solves(best.row) : best.reward >= minReward - ROUNDING;
    const [chosen, rejected, margin] = [answerOf(best), answerOf(worst), best.reward - worst.reward];
    const isPair =
      margin > ROUNDING &&
      margin >= minMargin - ROUNDING &&
      JSON.stringify(chosen) !== JSON.stringify(rejected);
    if (!isGood || (format === "dpo" && !isPair)) continue;
    const { row, chat } = best;
    if (isChat && !reasoningIn) for (const place of chat.answer.flatMap(placeOfReasoning)) places.add(place);
    written++;
    yield lineOf({
      ...chosenColumns(row, columns),
      prompt: isChat ? turnsOf(chat.prompt, chat.images.length) : row.prompt,
      ...(format === "dpo" ? { chosen, rejected } : { completion: chosen }),
      ...Object.fromEntries([...used].map((name) => [name, chat[name]])),
    });
  }
  for (const place of places) onNotice(REASONING_NOTICES[place]);
  if (written === 0) throw nothingToExport(format, sizes.size, leftOut.size > 0);
}

function nothingToExport(format: TrainingOptions["format"], groups: number, isLeftOut: boolean): InputError {
  if (groups === 0)
    return new InputError(
      `No row is scored${isLeftOut ? " that a chat template can take" : ""}, so there is nothing to export.`,
    );
  const [needed, flags] =
    format === "dpo"
      ? ["two answers whose rewards are far enough apart", "--min-margin or --min-reward"]
      : ["a finished answer whose reward is high enough", "--min-reward"];
  return new InputError(
    `None of the ${groups} groups has ${needed}. Lower ${flags}, or score more rollouts of each prompt.`,
  );
}

/** An unscored row is none: a number that was filled in says nothing of it. */
async function* candidatesOf(
  rows: Rows,
  place: ReasoningPlace | undefined,
  onLeftOut?: (cause: string) => void,
): AsyncIterable<Candidate> {
  for await (const row of rows) {
    if (row.status !== "scored" || row.reward === null) continue;
    try {
      const chat = chatOf(row, place);
      const { answer, ...asked } = chat;
      yield { row, reward: row.reward, chat, key: fingerprint([groupKeyOf(row), row.batch, asked]) };
    } catch (error) {
      if (!(error instanceof CannotCarry)) throw error;
      onLeftOut?.(error.message);
    }
  }
}

/** A prefix that the prompt does not end in was written by a chat template. */
function isPlainText({ prompt, completion, responsePrefix }: ResultRow): boolean {
  return (
    typeof prompt === "string" && typeof completion === "string" && prompt.endsWith(responsePrefix ?? "")
  );
}

/** Whether a model may be taught to write it. Rows that were stored without `unfinished` are read again. */
function canBeChosen(row: ResultRow): boolean {
  const hasFailed = Object.values(row.passes).some(
    ({ status, weight }) => status === "failed" && weight !== 0,
  );
  if (row.unfinished || hasFailed) return false;
  const { answer, turns, cutOff } = subjectOf(row, { rules: "standard" }).subject;
  const endsInCall = Boolean(turns.findLast(({ role }) => role === "assistant")?.toolCalls.length);
  const scoredAsEmpty = row.answerSpan && row.answerSpan.start === row.answerSpan.end;
  return !cutOff && (endsInCall || (answer.trim() !== "" && !scoredAsEmpty));
}

/** Gives each group's best and worst as soon as its last row has come. Rows that a growing run has gained are left out. */
async function* extremesOf(
  candidates: AsyncIterable<Candidate>,
  left: Map<string, number>,
): AsyncIterable<{ best?: Candidate; worst: Candidate }> {
  const open = new Map<string, { best?: Candidate; worst: Candidate }>();
  for await (const candidate of candidates) {
    const { key, reward, row } = candidate;
    const count = left.get(key);
    if (!count) continue;
    const group = open.get(key) ?? { worst: candidate };
    if (reward > (group.best?.reward ?? -Infinity) && canBeChosen(row)) group.best = candidate;
    if (reward < group.worst.reward) group.worst = candidate;
    left.set(key, count - 1);
    if (count > 1) open.set(key, group);
    else {
      open.delete(key);
      yield group;
    }
  }
}

function placeOfReasoning({ content, reasoning_content }: ChatTurn): ReasoningPlace[] {
  if (reasoning_content) return ["field"];
  return typeof content === "string" && splitReasoning(content).reasoning?.trim() ? ["content"] : [];
}

/** Every content as parts. Where no part says where the images stand, they open the first user turn, as in TRL. */
function inParts(turns: ChatTurn[], images: number): ChatTurn[] {
  const first = turns.some(({ content }) => typeof content !== "string")
    ? undefined
    : turns.find(({ role }) => role === "user");
  return turns.map((turn) => {
    if (typeof turn.content !== "string") return turn;
    const shown = Array.from({ length: turn === first ? images : 0 }, () => ({ type: "image" as const }));
    return { ...turn, content: [...shown, { type: "text", text: turn.content }] };
  });
}

function lineOf(row: object): string {
  const mark = randomUUID();
  const raw: string[] = [];
  const text = JSON.stringify(row, (_, value) =>
    value instanceof RawJson && raw.push(value.text) ? mark : value,
  );
  return `${text.replaceAll(`"${mark}"`, () => raw.shift() as string)}\n`;
}
