// Decides whose fault a refused call is, from what happens to other calls and not from the server's words alone.

import { EventEmitter } from "node:events";
import { abortable, sleep } from "../model/abort.js";
import { callModel } from "../model/call-model.js";
import { ModelError } from "../model/errors.js";
import type { CallContext, ChatModel, ChatReply, ChatRequest } from "../model/types.js";
import { withMerging } from "../model/wrappers/merging.js";
import { clip } from "../text.js";

/** What a judge adds to the context of its calls. */
export interface BlameContext extends CallContext {
  /** The same request about a short and harmless text. Undefined while no other rollout has been asked about. */
  control?(): ChatRequest | undefined;
}

/** How often a call must be refused, with others passing in between, before the fault is its own. */
const REFUSALS = { charged: 3, other: 2 };
/** How often the control must be refused before the job stops. A server that has worked gets more chances. */
const CONTROLS = { neverWorked: 2, hasWorked: 8 };
const CONTROL_PAUSE_MS = 20;
/** How long to wait for a call in flight to show that the server works, before paying for a control. */
const PATIENCE_MS = 10_000;

/**
 * Wraps a judge's model. An error that no retry mends is passed on as the request's own only if it repeats
 * while other calls pass, and as fatal only if a control request fails too. A filtered reply becomes an error.
 */
export function withBlame(model: ChatModel): ChatModel {
  const others = new OtherCalls(model);
  return {
    id: model.id,
    takesSlots: true,
    async chat(request, context: BlameContext) {
      const refusals: ModelError[] = [];
      for (;;) {
        const outcome = await others.watch(() => callModel(model, request, context));
        if (!(outcome instanceof ModelError)) return outcome;
        const control = context.control?.();
        if (!control || !(await others.pass(outcome, control, context))) throw outcome;

        refusals.push(outcome);
        const isCharged = outcome.kind === "context-overflow" || outcome.filtered;
        const alike = refusals.filter(
          (each) => each.kind === outcome.kind && each.filtered === outcome.filtered,
        );
        if (alike.length < REFUSALS[isCharged ? "charged" : "other"]) continue;
        throw outcome.fatal
          ? new ModelError("rejected", `Other calls pass, but not this one. ${outcome.message}`)
          : outcome;
      }
    },
  };
}

/** What has become of a model's calls. */
class OtherCalls {
  readonly #controls: ChatModel;
  readonly #events = new EventEmitter().setMaxListeners(0);
  #started = 0;
  #inFlight = 0;
  /** The number of the latest call that passed. One that began before a refusal says nothing of the time since. */
  #latestPass = 0;

  constructor(model: ChatModel) {
    this.#controls = withMerging(model);
  }

  /** Gives the call's reply, or the refusal that no retry has mended. Other errors are thrown. */
  async watch(call: () => Promise<ChatReply>): Promise<ChatReply | ModelError> {
    const number = ++this.#started;
    this.#inFlight++;
    try {
      const reply = await call();
      const filtered = filterIn(reply);
      if (!filtered && !reply.reused) this.#latestPass = Math.max(this.#latestPass, number);
      return filtered ?? reply;
    } catch (error) {
      if (isRefusal(error)) return error;
      throw error;
    } finally {
      this.#inFlight--;
      this.#events.emit("change");
    }
  }

  /** True once a call has passed since `refusal`. Throws if none does. False if that cannot be found out. */
  async pass(refusal: ModelError, control: ChatRequest, context: CallContext): Promise<boolean> {
    const since = this.#started;
    const hasPassed = (): boolean => this.#latestPass > since;
    if (this.#latestPass > 0) await this.#until(() => hasPassed() || this.#inFlight === 0, context.signal);

    // A cache of the user's own must not answer for the server.
    const fresh = { ...context, failedAt: undefined, accept: () => false };
    for (let tries = 1; !hasPassed(); tries++) {
      let outcome: ChatReply | ModelError;
      try {
        outcome = await this.watch(() => callModel(this.#controls, control, fresh));
      } catch (error) {
        if (error instanceof ModelError && error.kind === "replay-miss") return false;
        if (hasPassed()) break;
        throw error;
      }
      if (!(outcome instanceof ModelError) || hasPassed()) break;
      if (tries >= CONTROLS[this.#latestPass > 0 ? "hasWorked" : "neverWorked"])
        throw everyCall(outcome, refusal);
      await sleep(tries * CONTROL_PAUSE_MS, context.signal);
    }
    return true;
  }

  #until(holds: () => boolean, signal: AbortSignal | undefined): Promise<void> {
    let end = (): void => {};
    const look = (): unknown => holds() && end();
    const waiting = new Promise<void>((resolve) => {
      const timer = setTimeout(() => end(), PATIENCE_MS);
      end = () => {
        clearTimeout(timer);
        this.#events.off("change", look);
        resolve();
      };
    });
    this.#events.on("change", look);
    look();
    return abortable(waiting, signal, end);
  }
}

function isRefusal(error: unknown): error is ModelError {
  if (!(error instanceof ModelError) || error.kind === "replay-miss" || error.final) return false;
  return error.fatal || error.kind === "rejected" || error.kind === "context-overflow";
}

/** The error for a reply that was blocked or refused. Gemini adds its reason: "content_filter: PROHIBITED_CONTENT". */
export function filterIn({ finishReason = "", refusal, content }: ChatReply): ModelError | undefined {
  const cure = "Use a judge that will read such texts.";
  const options = { filtered: true };
  if (/^content_filter/.test(finishReason)) {
    return new ModelError(
      "rejected",
      `The judge's content filter blocked its reply (${finishReason}). ${cure}`,
      options,
    );
  }
  if (finishReason !== "refusal" && !(refusal && !content?.trim())) return undefined;
  const words = refusal ? `: ${JSON.stringify(clip(refusal, 200))}` : "";
  return new ModelError(
    "rejected",
    `The judge gave a refusal in place of a verdict${words}. ${cure}`,
    options,
  );
}

function everyCall(control: ModelError, refusal: ModelError): ModelError {
  if (control.fatal) return refusal.kind === control.kind ? refusal : control;
  const cure =
    control.kind === "context-overflow"
      ? "Lower maxTokens, or give the server a larger context."
      : "Check the judge's options against what the server says.";
  return new ModelError(
    "setup",
    `The judge refuses every call, even about a short text. ${control.message} ${cure}`,
  );
}
