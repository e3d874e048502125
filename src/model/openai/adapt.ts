// Changes a request in the one way that its server has asked for, and says what was really sent.
import type { Warning } from "../../errors.js";
import { isSystemRole } from "../../rollout/rollout.js";
import { AttemptError } from "../errors.js";
import type { CallContext, ChatMessage, ChatRequest } from "../types.js";
import { type Body, chatBody, fieldsNotTaken, type ServerKind } from "./dialects.js";
import type { ModelSettings } from "./options.js";

/** Stands among the refused fields for the system message. */
const SYSTEM_ROLE = "a system message";

/** Fields without which a reply still means the same. `max_tokens` goes under its other name. */
const OPTIONAL = "min_p top_k top_p temperature seed logprobs top_logprobs max_tokens return_token_ids".split(
  " ",
);
/** Fields that hold the reply to a format. Only a caller who checks the reply can do without them. */
const FORMAT = ["response_format", "provider", "structured_outputs", "regex", "ebnf", "grammar"];

/** One attempt's body, as it is made fit for one server. */
export class Draft {
  readonly body: Body;
  /** What differs from the request, in words. */
  readonly changes: string[];
  private readonly extra: Body;
  private readonly canDropFormat: boolean;
  private readonly hadSystemMessage: boolean;

  /** `extra` holds the user's own fields, which are never changed. */
  constructor(wanted: Body, avoided: Iterable<string>, extra: Body, canDropFormat: boolean) {
    this.body = { ...wanted };
    this.extra = extra;
    this.hadSystemMessage = hasSystemMessage(wanted.messages);
    this.canDropFormat = canDropFormat;
    this.changes = [...avoided].flatMap((field) => this.avoid(field) ?? []);
    for (const [field, value] of Object.entries(extra)) {
      if (value !== undefined) this.body[field] = value ?? undefined;
    }
  }

  /** The draft of a request for a server that has turned down the fields in `refused`. */
  static of(
    request: ChatRequest,
    { model, extraBody }: Pick<ModelSettings, "model" | "extraBody">,
    server: ServerKind,
    refused: Iterable<string>,
    { canDropFormat = false, canDropThinking = false }: CallContext,
  ): Draft {
    const avoided = [...fieldsNotTaken(model, server), ...refused];
    const draft = new Draft(
      chatBody(model, request, server),
      avoided,
      { ...extraBody, ...request.extraBody },
      canDropFormat,
    );
    if (server === "deepseek") draft.allowForThinking(model, canDropThinking);
    return draft;
  }

  /**
   * Adds to `refused` what the server has turned down, if the next attempt can do without it.
   * Returns the error to throw.
   */
  learnFrom(error: AttemptError, refused: Set<string>): AttemptError {
    const field = this.refusedIn(error);
    if (field === undefined) return error;
    if (this.canDoWithout(field)) {
      refused.add(field);
      return new AttemptError("rejected", error.message, { mended: true });
    }
    if ((error.details.status ?? 0) >= 500) return error;
    const cure =
      field === "provider"
        ? "No provider of this model takes all of the request's fields: leave out the output format or some sampling options, or choose another model."
        : `The server does not take ${field}: leave out the option that sends it.`;
    return new AttemptError("setup", error.message, { cure });
  }

  private refusedIn({
    kind,
    details: { complaint, status = 0, filtered },
  }: AttemptError): string | undefined {
    // Some servers raise a template's or a parser's objection as a crash.
    const mayBeRefusal = [400, 403, 404, 422, 500, 501].includes(status);
    if (!complaint || !mayBeRefusal || filtered || kind === "context-overflow" || kind === "quota")
      return undefined;
    const { model, messages, ...rest } = this.body;
    const sent = Object.keys(rest).filter((field) => rest[field] !== undefined);
    // A template says the same of turns that are out of order, which is one prompt's fault.
    if (this.hadSystemMessage && takesTurns(messages) && complaint.says("no-system-role")) return SYSTEM_ROLE;
    if (sent.includes("provider") && complaint.says("no-provider")) return "provider";
    const clash = complaint.fieldThatIs("conflict", sent);
    // The temperature decides far more of a reply than the field that it clashes with.
    const other = clash === "temperature" && sent.filter((field) => field !== clash);
    if (other) return complaint.fieldThatIs("conflict", other);
    return clash ?? complaint.fieldThatIs("unsupported", sent);
  }

  private canDoWithout(field: string): boolean {
    if (field === SYSTEM_ROLE) return hasSystemMessage(this.body.messages) && !this.extra.messages;
    const isOptional = OPTIONAL.includes(field) || (this.canDropFormat && FORMAT.includes(field));
    return isOptional && this.extra[field] === undefined;
  }

  /** DeepSeek thinks unless it is told not to, and then ignores the temperature with no error. */
  private allowForThinking(model: string, canDropThinking: boolean): void {
    const { thinking, reasoning_effort: effort } = this.extra;
    const isOff = thinking
      ? Object(thinking).type === "disabled"
      : model === "deepseek-chat" || effort === "none";
    if (isOff) return;
    const isChosen = thinking !== undefined || effort !== undefined || model === "deepseek-reasoner";
    if (canDropThinking && !isChosen) {
      this.body.thinking = { type: "disabled" };
      this.changes.push(
        "thinks by default, which ignores the temperature and can use up maxTokens, so thinking is turned off. To keep it, set thinking in extraBody",
      );
    } else if (this.body.temperature !== undefined) {
      this.changes.push("ignores the temperature while it thinks, and counts its thinking toward maxTokens");
    }
  }

  /** Says what it changed, if anything. */
  private avoid(field: string): string | undefined {
    const { body } = this;
    if (field === SYSTEM_ROLE) {
      if (!hasSystemMessage(body.messages)) return undefined;
      body.messages = withoutSystemRole(body.messages as ChatMessage[]);
      return "does not take a system message, so its text is sent at the start of the user's";
    }
    const value = body[field];
    if (value === undefined || this.extra[field] !== undefined) return undefined;
    if (FORMAT.includes(field) && !this.canDropFormat) return undefined;
    body[field] = undefined;
    if (field === "max_tokens") {
      body.max_completion_tokens = value;
      return "does not take max_tokens, so it is sent as max_completion_tokens";
    }
    if (field === "logprobs") body.top_logprobs = undefined;
    if (field === "response_format") body.provider = undefined;
    const effect = FORMAT.includes(field) ? ", and replies may not keep to the format" : "";
    return `does not take ${field}, so requests are sent without it${effect}`;
  }
}

export function noticeOf(model: string, change: string): Warning {
  return { code: "request-changed", message: `The server of ${model} ${change}.` };
}

function hasSystemMessage(messages: unknown): boolean {
  return Array.isArray(messages) && messages.some(({ role }) => isSystemRole(role));
}

function takesTurns(messages: unknown): boolean {
  const turns = (messages as ChatMessage[]).filter(({ role }) => !isSystemRole(role));
  return turns.every(({ role }, at) => role === (at % 2 ? "assistant" : "user"));
}

function withoutSystemRole(messages: readonly ChatMessage[]): ChatMessage[] {
  const system = messages.filter(({ role }) => isSystemRole(role)).map(({ content }) => content);
  const rest = messages.filter(({ role }) => !isSystemRole(role));
  const opening = rest[0]?.role === "user" ? rest.splice(0, 1).map(({ content }) => content) : [];
  return [{ role: "user", content: [...system, ...opening].join("\n\n") }, ...rest];
}
