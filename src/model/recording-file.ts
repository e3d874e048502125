import { readFileSync } from "node:fs";
import { z } from "zod";
import { InputError, messageOf } from "../errors.js";
import { validate } from "../validate.js";
import { parseJson } from "./parse-json.js";
import { storedReplySchema } from "./stored-reply.js";

const FORMAT = "rollgrade-recording";
const VERSION = 1;

/** Failures that belong to one request. Others stop a job, and have no place in a recording. */
export const RECORDED_FAILURES = [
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
    error: z.object({ kind: z.enum(RECORDED_FAILURES), message: z.string() }).optional(),
  })
  .refine(({ reply, error }) => reply ?? error, "needs a reply or an error");
export type Exchange = z.infer<typeof exchangeSchema>;

export interface Recording {
  model?: string;
  exchanges: Exchange[];
  /** The last line, where a kill has left it unfinished. */
  torn?: string;
}

export function headerLine(model: string | undefined): string {
  return `${JSON.stringify({ format: FORMAT, version: VERSION, model })}\n`;
}

export function readRecording(file: string): Recording {
  const lines = readText(file).split("\n");
  const { format, version, model } = Object(parseJson(lines[0]?.trim() ?? ""));
  if (format !== FORMAT) throw new InputError(`${file} is not a recording made by withRecording.`);
  if (version !== VERSION) {
    throw new InputError(
      `${file} is a recording of version ${version}, and this rollgrade reads version ${VERSION}. Upgrade rollgrade.`,
    );
  }
  const recording: Recording = { model: typeof model === "string" ? model : undefined, exchanges: [] };
  for (const [index, line] of lines.entries()) {
    if (index === 0 || !line.trim()) continue;
    const exchange = parseJson(line);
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
