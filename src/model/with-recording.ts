import { appendFileSync, mkdirSync, readFileSync, statSync, truncateSync } from "node:fs";
import { dirname } from "node:path";
import { callModel } from "./call-model.js";
import { ModelError } from "./errors.js";
import { headerLine, RECORDED_FAILURES, readRecording } from "./recording-file.js";
import type { ChatModel, ChatReply } from "./types.js";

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
          record({ request, error: { kind: error.kind, message: error.message } });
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
