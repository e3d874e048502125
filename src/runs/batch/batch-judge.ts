// A judge that is asked through files, in rounds.
import { z } from "zod";
import { jsonDigest } from "../../digest.js";
import { RollgradeError } from "../../errors.js";
import { filterIn } from "../../judge/blame.js";
import { modelJudge, type OpenaiJudgeOptions, splitJudgeOptions } from "../../judge/model-judge.js";
import type { Judge } from "../../judge/types.js";
import { ModelError } from "../../model/errors.js";
import { Draft } from "../../model/openai/adapt.js";
import { type ServerKind, serverFromURL } from "../../model/openai/dialects.js";
import { idSuffix } from "../../model/openai/openai-model.js";
import { type ModelSettings, openaiModelOptionsSchema } from "../../model/openai/options.js";
import type { ChatModel, ChatRequest } from "../../model/types.js";
import { BatchError } from "../../reward/ledger.js";
import { callable, validate } from "../../validate.js";
import { fileOf, OPENAI_LIMITS, type Outcome, RequestWriter, readFolder } from "./folder.js";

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

/** A request that has failed or gone missing in this many files is given up. */
const MOST_TRIES = 3;

interface Round {
  outcomes: Map<string, Outcome>;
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
    async chat(request: ChatRequest) {
      if (!round) throw new ModelError("setup", "A batch judge can only be asked inside its run().");
      const { outcomes, open, writer } = round;
      const { body } = new Draft(request, settings, server, [], { canDropFormat: true });
      const id = requestId(settings, request);
      const outcome = outcomes.get(id) ?? { tries: 0 };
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
      const { outcomes, last } = await readFolder(dir);
      const writer = new RequestWriter(dir, last, { requests: maxFileRequests, bytes: maxFileBytes });
      const open = new Map<string, Outcome>();
      round = { outcomes, writer, open };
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
        throw new RepliesNeededError(files, open.size, waiting.find(({ error }) => error)?.error?.message);
      }
      const { submit } = await import("./submit.js");
      const all = await Promise.allSettled(
        numbers.map((number) =>
          submit({ dir, number, settings: settings as ModelSettings, pollMs, signal, onNotice }),
        ),
      );
      for (const each of all) if (each.status === "rejected") throw each.reason;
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

/** These are `final`, since a control request to test them would cost a whole round. */
function finalFailure({ reply, tries, error, waitsIn }: Outcome): ModelError | undefined {
  if (reply) {
    const blocked = filterIn(reply);
    return blocked && new ModelError(blocked.kind, blocked.message, { filtered: true, final: true });
  }
  const { filtered } = error?.details ?? {};
  if (error && (error.kind === "context-overflow" || filtered))
    return new ModelError(error.kind, error.message, { filtered, final: true });
  if (tries < MOST_TRIES || waitsIn !== undefined) return undefined;
  return new ModelError(
    "rejected",
    `${tries} batches gave no reply to it${error ? `: ${error.message}` : ""}.`,
    { final: true },
  );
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
