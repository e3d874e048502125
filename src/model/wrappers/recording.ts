import { appendFileSync, mkdirSync, readFileSync, statSync, truncateSync } from "node:fs";
import { dirname } from "node:path";
import { z } from "zod";
import { InputError, messageOf } from "../../errors.js";
import { checkVersion, FORMAT_VERSIONS } from "../../formats.js";
import { tryParseJson } from "../../json.js";
import { excerpt, sharedEnds } from "../../text.js";
import { validate } from "../../validate.js";
import { callModel } from "../call-model.js";
import { ModelError } from "../errors.js";
import type { ChatModel, ChatReply, ChatRequest } from "../types.js";
import { requestKey, storedReplySchema } from "./stored-call.js";

/** Appends each of the model's exchanges to `file`, for `replayModel`. */
export function withRecording(model: ChatModel, file: string): ChatModel {
  prepare(file, model.id);
  const record = (exchange: object): void => appendFileSync(file, `${JSON.stringify(exchange)}\n`);
  return {
    id: model.id,
    takesSlots: true,
    async chat(request, context = {}) {
      let reply: ChatReply;
      try {
        reply = await callModel(model, request, context);
      } catch (error) {
        if (error instanceof ModelError && RECORDED_FAILURES.some((kind) => kind === error.kind)) {
          record({ request, error: { kind: error.kind, message: error.message, filtered: error.filtered } });
        }
        throw error;
      }
      record({ request, reply: { ...reply, content: reply.content ?? null, reused: undefined } });
      return reply;
    },
  };
}

/** Starts a recording, or checks that the file is one and makes it end with a whole line. */
function prepare(file: string, modelId: string | undefined): void {
  if (!statSync(file, { throwIfNoEntry: false })?.size) {
    mkdirSync(dirname(file), { recursive: true });
    appendFileSync(file, headerLine(modelId));
    return;
  }
  const { torn } = readRecording(file);
  const bytes = readFileSync(file);
  const wholeLines = bytes.lastIndexOf("\n") + 1;
  if (torn) truncateSync(file, wholeLines);
  else if (wholeLines < bytes.length) appendFileSync(file, "\n");
}

/** Answers from a recording, offline. A request that was recorded several times gets its replies in turn. */
export function replayModel(file: string): ChatModel {
  const { model, exchanges } = readRecording(file);
  const remaining = new Map<string, Exchange[]>();
  for (const exchange of exchanges) {
    const key = requestKey(exchange.request);
    const earlier = remaining.get(key) ?? [];
    // A failure that was later made good is not worth replaying.
    if (earlier.at(-1)?.error) earlier.pop();
    earlier.push(exchange);
    remaining.set(key, earlier);
  }

  return {
    id: model,
    takesSlots: true,
    async chat(request, context = {}) {
      context.signal?.throwIfAborted();
      const turns = remaining.get(requestKey(request)) ?? [];
      const exchange = turns.length > 1 ? turns.shift() : turns[0];
      if (!exchange) {
        const recorded = exchanges.map((each) => each.request);
        const message = `${file} has no recording of this request. ${describeMiss(request, recorded)}`;
        throw new ModelError("replay-miss", `${message}\nIf the change is meant, record again.`);
      }
      if (exchange.error) throw new ModelError(exchange.error.kind, exchange.error.message, exchange.error);
      return { ...(exchange.reply as ChatReply), reused: true };
    },
  };
}

const FORMAT = "rollgrade-recording";

/** Failures that belong to one request. Others stop a job, and have no place in a recording. */
const RECORDED_FAILURES = [
  "context-overflow",
  "rejected",
  "rate-limit",
  "timeout",
  "network",
  "server",
  "bad-reply",
  "down",
] as const;

const exchangeSchema = z
  .object({
    request: z.looseObject({ messages: z.array(z.looseObject({ role: z.string(), content: z.string() })) }),
    reply: storedReplySchema.optional(),
    error: z
      .object({ kind: z.enum(RECORDED_FAILURES), message: z.string(), filtered: z.boolean().optional() })
      .optional(),
  })
  .refine(({ reply, error }) => reply ?? error, "needs a reply or an error");
type Exchange = z.infer<typeof exchangeSchema>;

interface Recording {
  model?: string;
  exchanges: Exchange[];
  /** The last line, where a kill has left it unfinished. */
  torn?: string;
}

function headerLine(model: string | undefined): string {
  return `${JSON.stringify({ format: FORMAT, version: FORMAT_VERSIONS.recording, model })}\n`;
}

function readRecording(file: string): Recording {
  const lines = readText(file).split("\n");
  const { format, version, model } = Object(tryParseJson(lines[0]?.trim() ?? ""));
  if (format !== FORMAT) throw new InputError(`${file} is not a recording made by withRecording.`);
  checkVersion("recording", version, file);
  const recording: Recording = { model: typeof model === "string" ? model : undefined, exchanges: [] };
  for (const [index, line] of lines.entries()) {
    if (index === 0 || !line.trim()) continue;
    const exchange = tryParseJson(line);
    const where = `${file}, line ${index + 1}`;
    if (exchange !== undefined) {
      validate(exchangeSchema, exchange, `${where}: exchange`);
      // The validated copy has its fields in another order, and order inside a request is part of its key.
      recording.exchanges.push(exchange as Exchange);
    } else if (index === lines.length - 1) recording.torn = line;
    else throw new InputError(`${where}: not valid JSON. Remove the line, or record again.`);
  }
  return recording;
}

function readText(file: string): string {
  try {
    return readFileSync(file, "utf8");
  } catch (cause) {
    throw new InputError(`Cannot read the recording ${file}: ${messageOf(cause)}`, { cause });
  }
}

const CONTEXT_CHARS = 30;
const SHOWN_CHARS = 120;
const SHOWN_CHANGES = 5;

interface Change {
  field: string;
  was: string | undefined;
  now: string | undefined;
  /** Where the two begin to differ, and how many characters do. */
  start: number;
  size: number;
}

/** Says how `request` differs from the recorded request that is most like it. */
function describeMiss(request: ChatRequest, recorded: readonly ChatRequest[]): string {
  if (recorded.length === 0) return "The recording is empty.";
  const fields = flatten(request);
  const distance = (changes: Change[]): number => changes.reduce((sum, change) => sum + change.size, 0);
  const nearest = recorded
    .map((each) => changesBetween(flatten(each), fields))
    .reduce((best, next) => (distance(next) < distance(best) ? next : best));
  const lines = nearest
    .slice(0, SHOWN_CHANGES)
    .map(
      ({ field, was, now, start }) =>
        `  ${field}\n    recorded: ${shownAt(was, start)}\n    now:      ${shownAt(now, start)}`,
    );
  return ["It differs from the nearest one in:", ...lines].join("\n");
}

function flatten({ messages, ...rest }: ChatRequest): Map<string, string | undefined> {
  const fields = new Map(Object.entries(rest).map(([name, value]) => [name, JSON.stringify(value)]));
  for (const [index, message] of messages.entries()) {
    for (const [name, value] of Object.entries(message)) {
      fields.set(`messages[${index}].${name}`, JSON.stringify(value));
    }
  }
  return fields;
}

function changesBetween(old: Map<string, string | undefined>, fresh: typeof old): Change[] {
  return [...new Set([...old.keys(), ...fresh.keys()])].flatMap((field) => {
    const [was, now] = [old.get(field), fresh.get(field)];
    return was === now ? [] : { field, was, now, ...differingPart(was ?? "", now ?? "") };
  });
}

function differingPart(was: string, now: string): { start: number; size: number } {
  const { start, tail } = sharedEnds(was, now);
  return { start, size: Math.max(was.length, now.length) - start - tail };
}

function shownAt(text: string | undefined, start: number): string {
  return text === undefined ? "(absent)" : excerpt(text, Math.max(0, start - CONTEXT_CHARS), SHOWN_CHARS);
}
