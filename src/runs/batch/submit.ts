// Has files of requests answered by OpenAI's Batch API.
import { createReadStream, existsSync } from "node:fs";
import { readFile, rm, stat } from "node:fs/promises";
import { OpenAI } from "openai";
import { messageOf, RollgradeError } from "../../errors.js";
import { openAtomicFile, writeAtomically } from "../../file-io.js";
import { checkVersion, FORMAT_VERSIONS } from "../../formats.js";
import { isRecord, tryParseJson } from "../../json.js";
import { sleep, withOwnSignal } from "../../model/abort.js";
import { ModelError } from "../../model/errors.js";
import { type Credentials, credentialsFor } from "../../model/openai/credentials.js";
import { addressOf } from "../../model/openai/endpoint.js";
import type { ModelSettings } from "../../model/openai/options.js";
import { fileOf, halve, noteOf } from "./folder.js";
import type { History } from "./history.js";

export interface Submission {
  dir: string;
  settings: ModelSettings;
  pollMs: number;
  signal?: AbortSignal;
  onNotice?: (message: string) => void;
}

const ENDED = ["completed", "expired", "cancelled", "failed"];

/** OpenAI fails such a batch, and Azure refuses to start it. Neither charges for it. */
const OVER_THE_QUEUE = /token_limit_exceeded|enqueued.tokens?/i;
const GO_ON = "Run the command again to go on; nothing is lost.";

/** The server has not run the batch, and will not. */
class NotRun extends Error {}

/**
 * Submits each file once the one before it has been read, so that the queue's limit holds, and nothing more is
 * paid for after a cancel or a fault.
 */
export async function submitInTurn(
  numbers: readonly number[],
  history: History,
  submission: Submission,
): Promise<void> {
  const { dir, onNotice } = submission;
  const isSubmitted = (number: number): boolean => existsSync(noteOf(dir, number));
  const queue = numbers.toSorted((a, b) => Number(isSubmitted(b)) - Number(isSubmitted(a)));
  let tooManyBytes = Infinity;
  for (let number = queue.shift(); number !== undefined; number = queue.shift()) {
    const file = fileOf(dir, "requests", number);
    const { size } = await stat(file);
    const half = size >= tooManyBytes && !isSubmitted(number) && (await halve(dir, number));
    if (half) {
      queue.unshift(number, half);
      continue;
    }
    const ending = await submit(number, submission);
    if (ending instanceof NotRun) {
      if (!OVER_THE_QUEUE.test(ending.message) || size >= tooManyBytes)
        throw new RollgradeError(`The batch for ${file} stopped: ${ending.message}. ${GO_ON}`);
      onNotice?.(`requests-${number}.jsonl is over the limit on enqueued tokens, so it is split.`);
      tooManyBytes = size;
      queue.unshift(number);
      continue;
    }
    if (ending === "cancelled")
      throw new RollgradeError(`The batch for ${file} was cancelled, so nothing more is submitted. ${GO_ON}`);

    const known = history.refusedFields.size;
    const fault = await history.read(number);
    if (fault) {
      const said = [
        `The batch for ${file} stopped: ${fault.message.replace(/\.$/, "")}.`,
        fault.details.cure,
        GO_ON,
      ];
      throw new ModelError(fault.kind, said.filter(Boolean).join(" "));
    }
    if (history.refusedFields.size > known) {
      // The next round writes them again, without the field.
      for (const rest of queue) if (!isSubmitted(rest)) await rm(fileOf(dir, "requests", rest));
      return;
    }
  }
}

/** Gives the status in which the batch ended, once its replies are saved. */
async function submit(number: number, submission: Submission): Promise<string | NotRun> {
  const url = new URL([submission.settings.baseURL].flat()[0] as string);
  const credentials = credentialsFor(url, submission.settings);
  const client = new OpenAI({
    baseURL: addressOf(url),
    defaultQuery: Object.fromEntries(url.searchParams),
    apiKey: "unused",
    maxRetries: submission.settings.maxRetries,
    logLevel: "off",
    // Only the judge's own headers are sent, so none from OPENAI_* variables can reach another host.
    fetch(input, init) {
      const type = new Headers(init?.headers).get("content-type");
      return (submission.settings.fetch ?? fetch)(String(input), {
        ...init,
        headers: { ...credentials.headers, ...(type && { "content-type": type }) },
        redirect: "manual",
      });
    },
  });
  try {
    return await withOwnSignal(submission.signal, (signal) =>
      seeThrough(client, credentials, number, { ...submission, signal }),
    );
  } catch (error) {
    submission.signal?.throwIfAborted();
    const cure = Object(error).status === 401 ? credentials.cure : GO_ON;
    const said = credentials.redact(messageOf(error)).replace(/\.$/, "");
    if (error instanceof NotRun) {
      await rm(noteOf(submission.dir, number));
      return new NotRun(said);
    }
    throw new RollgradeError(
      `The batch for ${fileOf(submission.dir, "requests", number)} stopped: ${said}. ${cure}`,
    );
  }
}

async function seeThrough(
  client: OpenAI,
  credentials: Credentials,
  number: number,
  { dir, pollMs, signal, onNotice }: Submission,
): Promise<string> {
  const path = noteOf(dir, number);
  const note = (fields: object): Promise<void> =>
    writeAtomically(path, `${JSON.stringify({ formatVersion: FORMAT_VERSIONS.batch, ...fields })}\n`);
  const saved = Object(tryParseJson(await readFile(path, "utf8").catch(() => "")));
  if (saved.formatVersion) checkVersion("batch", saved.formatVersion, path);
  // The client never removes its listener from a signal, so each call has its own.
  const call = <T>(send: (options: { signal: AbortSignal }) => Promise<T>): Promise<T> =>
    withOwnSignal(signal, (own) => send({ signal: own }));

  let { fileId, batchId } = saved as { fileId?: string; batchId?: string };
  // A kill may have come between starting the batch and noting it.
  if (fileId && !batchId) {
    const { data } = await call((options) => client.batches.list({ limit: 100 }, options));
    batchId = data.find((batch) => batch.input_file_id === fileId)?.id;
  }
  if (!fileId) {
    const file = createReadStream(fileOf(dir, "requests", number));
    fileId = (await call((options) => client.files.create({ file, purpose: "batch" }, options))).id;
    await note({ fileId });
  }
  const request = {
    input_file_id: fileId,
    endpoint: "/v1/chat/completions",
    completion_window: "24h",
  } as const;
  // A retry could start it twice.
  batchId ??= (
    await call((options) => client.batches.create(request, { ...options, maxRetries: 0 })).catch(ifRefused)
  ).id;
  await note({ fileId, batchId });
  onNotice?.(
    `Waiting for the batch ${batchId}, which answers requests-${number}.jsonl. It goes on if you stop this command.`,
  );

  const look = () => call((options) => client.batches.retrieve(batchId, options));
  let batch = await look();
  for (let wait = pollMs / 64; !ENDED.includes(batch.status); wait = Math.min(2 * wait, pollMs)) {
    await sleep(wait, signal);
    batch = await look();
  }
  if (batch.status === "failed") {
    const { code, message = "the server gave no reason" } = batch.errors?.data?.[0] ?? {};
    throw new NotRun(code ? `[${code}] ${message}` : message);
  }
  if (batch.status !== "completed" && !batch.output_file_id && !batch.error_file_id)
    throw new NotRun(
      `it ${batch.status === "expired" ? "expired" : "was cancelled"} before any request was answered`,
    );
  const replies = await openAtomicFile(fileOf(dir, "replies", number));
  try {
    for (const id of [batch.output_file_id, batch.error_file_id]) {
      const text = id && (await call(async (options) => (await client.files.content(id, options)).text()));
      const lines = text?.split("\n").filter(Boolean) ?? [];
      await replies.write(lines.map((line) => `${withoutKeys(line, credentials)}\n`).join(""));
    }
    await replies.commit();
  } finally {
    await replies.discard();
  }
  return batch.status;
}

/** After any other error the batch may have started, so its note must stay. */
function ifRefused(error: unknown): never {
  const { status, code } = Object(error);
  throw [400, 404, 429].includes(status)
    ? new NotRun(`${code ? `[${code}] ` : ""}${messageOf(error)}`)
    : error;
}

function withoutKeys(line: string, credentials: Credentials): string {
  const row = tryParseJson(line);
  return isRecord(row) ? JSON.stringify(credentials.redactReply(row, line)) : credentials.redact(line);
}
