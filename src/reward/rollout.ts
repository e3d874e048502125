import { z } from "zod";

/** UTF-16 code units in one prompt or completion message: about two million words. */
const MAX_TEXT_LENGTH = 10_000_000;

const text = z
  .string()
  .max(MAX_TEXT_LENGTH, `is over the limit of ${MAX_TEXT_LENGTH} characters; shorten it`);
const part = z.looseObject({ type: z.string().optional(), text: text.optional() });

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
      reference: z.union([z.string(), z.number()], "expected a string or a number").nullish(),
    })
    .nullish(),
  finishReason: z.string().nullish(),
});

export type ExampleId = string | number;

/** An OpenAI-style message. Parts other than text are ignored. */
export interface Message {
  role: string;
  content?: string | readonly { type?: string; text?: string }[] | null;
  /** Reasoning that the server has already split off, under either of its usual names. */
  reasoning?: string | null;
  reasoning_content?: string | null;
  tool_calls?: unknown;
}

export interface RolloutInfo {
  /** A length requirement or its alias: `terse`, `medium`, `verbose`, `any`. */
  length?: string | null;
  /** The name that saved `verifiers` runs use for `length`. */
  word_requirement?: string | null;
  expect?: "answer" | "refuse" | null;
  allow?: readonly ("lists" | "markers")[] | null;
  reference?: string | number | null;
  [key: string]: unknown;
}

export interface Rollout {
  /** Rollouts with one id form a group, adjacent or not. */
  exampleId: ExampleId;
  prompt: string | readonly Message[];
  completion: string | readonly Message[];
  info?: RolloutInfo | null;
  finishReason?: string | null;
}

export function textOf(message: Message): string {
  const { content } = message;
  if (typeof content === "string") return content;
  const shown = content?.filter((piece) => piece.type === undefined || piece.type.endsWith("text"));
  return shown?.map((piece) => piece.text ?? "").join("") ?? "";
}

/** The text that is scored: the last assistant message, or the completion itself if it is a string. */
export function responseOf({ completion }: Pick<Rollout, "completion">): string {
  if (typeof completion === "string") return completion;
  const last = completion.findLast((message) => message.role === "assistant");
  return last ? textOf(last) : "";
}
