// A judge that is asked through files, in rounds.
import { z } from "zod";
import { jsonDigest } from "../../digest.js";
import { RollgradeError } from "../../errors.js";
import { modelJudge, type OpenaiJudgeOptions, splitJudgeOptions } from "../../judge/model-judge.js";
import type { Judge } from "../../judge/types.js";
import { ModelError } from "../../model/errors.js";
import { Draft, noticeOf } from "../../model/openai/adapt.js";
import { type ServerKind, serverFromURL } from "../../model/openai/dialects.js";
import { idSuffix } from "../../model/openai/openai-model.js";
import { type ModelSettings, openaiModelOptionsSchema } from "../../model/openai/options.js";
import type { ChatModel, ChatRequest } from "../../model/types.js";
import { BatchError } from "../../reward/ledger.js";
import { callable, validate } from "../../validate.js";
import { fileOf, OPENAI_LIMITS, RequestWriter } from "./folder.js";
import { finalFailure, History, type Outcome } from "./history.js";

const ownSchema = z.object({
  /** Where the files of requests and replies are kept. */
  dir: z.string().min(1),
  /** The most requests and bytes in one file. By default those of OpenAI's Batch API. */
  maxFileRequests: z.int().positive().default(OPENAI_LIMITS.requests),
  maxFileBytes: z.int().positive().default(OPENAI_LIMITS.bytes),
  /** The longest wait between two looks at a submitted batch. */
  pollMs: z.number().positive().default(30_000),
  onNotice: callable<(message: string) => void>().optional(),
});
const modelSchema = openaiModelOptionsSchema.partial({ baseURL: true });

/** Those of `openaiJudge` too. With a `baseURL`, the files are submitted there. */
export type BatchJudgeOptions = z.input<typeof ownSchema> &
  Omit<OpenaiJudgeOptions, "baseURL"> & { baseURL?: string | string[] };

export interface BatchJudge extends Judge {
  /**
   * Runs `work`, which asks this judge, until it needs no reply that is missing, and gives what its last run gave.
   * With no address it runs once, and throws a RepliesNeededError if requests are open.
   */
  run<T>(work: () => Promise<T>, options?: { signal?: AbortSignal }): Promise<T>;
}

/** Requests have been written, and the work can go on once they are answered. */
export class RepliesNeededError extends RollgradeError {
  override name = "RepliesNeededError";

  constructor(
    readonly files: { requests: string; replies: string }[],
    count: number,
    failure?: string,
  ) {
    const lines = files.map(({ requests, replies }) => `  ${requests} → ${replies}`);
    const again = failure ? [`Some are asked again after an error, such as: ${failure}`] : [];
    const head = `Requests that wait for the judge: ${count}. Have each file answered as a batch, save its output under the second name, and run this again.`;
    super([head, ...lines, ...again].join("\n"));
  }
}

interface Round {
  history: History;
  writer: RequestWriter;
  /** The requests that were asked in this round and have no reply. */
  open: Map<string, Outcome>;
}

export function batchJudge(options: BatchJudgeOptions): BatchJudge {
  const { dir, maxFileRequests, maxFileBytes, pollMs, onNotice } = validate(ownSchema, options, "options");
  const rest = Object.entries(options).filter(([name]) => !Object.hasOwn(ownSchema.shape, name));
  const [judgeOptions, modelOptions] = splitJudgeOptions(Object.fromEntries(rest) as OpenaiJudgeOptions);
  const settings = validate(modelSchema, modelOptions, "");
  const server = serverOf(settings);
  let round: Round | undefined;

  const model: ChatModel = {
    id: (settings.id ?? `${settings.model} in a batch`) + idSuffix({ extraBody: settings.extraBody }),
    async chat(request, context) {
      if (!round) throw new ModelError("setup", "A batch judge can only be asked inside its run().");
      const { history, open, writer } = round;
      const { body, changes } = Draft.of(request, settings, server, history.refusedFields, context);
      for (const change of changes) context.onWarning?.(noticeOf(settings.model, change));
      const id = requestId(settings, request);
      const outcome = history.outcomeOf(id);
      const failure = finalFailure(outcome);
      if (failure) throw failure;
      if (outcome.reply) return outcome.reply;
      const isNew = outcome.waitsIn === undefined && !open.has(id);
      open.set(id, outcome);
      if (isNew)
        await writer.add(
          `${JSON.stringify({ custom_id: id, method: "POST", url: "/v1/chat/completions", body })}\n`,
        );
      throw new ModelError("pending", "Its request waits in a batch file.");
    },
  };

  async function run<T>(work: () => Promise<T>, { signal }: { signal?: AbortSignal } = {}): Promise<T> {
    if (round) throw new RollgradeError("This batch judge is running already.");
    for (;;) {
      const history = await History.of(dir, settings, server);
      const writer = new RequestWriter(dir, history.lastFile, {
        requests: maxFileRequests,
        bytes: maxFileBytes,
      });
      const open = new Map<string, Outcome>();
      round = { history, writer, open };
      try {
        const [ending] = await Promise.allSettled([work()]);
        signal?.throwIfAborted();
        // Open requests leave rollouts unscored, which may well have stopped the work.
        const isMistaken = ending.status === "rejected" && (open.size === 0 || !isLimit(ending.reason));
        if (isMistaken) throw ending.reason;
        if (ending.status === "fulfilled" && open.size === 0) return ending.value;
        round = undefined;
        await writer.commit();
      } finally {
        round = undefined;
        await writer.discard();
      }

      const waiting = [...open.values()];
      const numbers = [
        ...new Set([...waiting.flatMap(({ waitsIn }) => waitsIn ?? []), ...writer.numbers]),
      ].sort((a, b) => a - b);
      if (settings.baseURL === undefined) {
        const files = numbers.map((number) => ({
          requests: fileOf(dir, "requests", number),
          replies: fileOf(dir, "replies", number),
        }));
        throw new RepliesNeededError(
          files,
          open.size,
          waiting.find(({ error }) => error?.details.status)?.error?.message,
        );
      }
      const { submitInTurn } = await import("./submit.js");
      await submitInTurn(numbers, history, {
        dir,
        settings: settings as ModelSettings,
        pollMs,
        signal,
        onNotice,
      });
    }
  }

  return { ...modelJudge(model, judgeOptions), run };
}

const isLimit = (error: unknown): boolean =>
  error instanceof BatchError || Object(error).cause instanceof BatchError;

/** Not of the body that is sent, so that replies still count after a change of the server's kind or address. */
export function requestId(
  { model, extraBody }: Pick<ModelSettings, "model" | "extraBody">,
  request: ChatRequest,
): string {
  return jsonDigest([model, extraBody, request]);
}

/** With no address to go by, the model's name tells OpenAI's own from those that vLLM serves. */
function serverOf({ server, baseURL, model }: z.output<typeof modelSchema>): ServerKind {
  if (server !== "auto") return server;
  const [url] = [baseURL ?? []].flat();
  return (
    (url && serverFromURL(new URL(url))) ||
    (/^(?:ft:)?(?:gpt-\d|o\d|chatgpt)/.test(model) ? "openai" : "generic")
  );
}
