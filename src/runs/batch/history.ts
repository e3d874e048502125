// What a folder's replies say of each request and of the server. They are read as a live call's would be.
import { isRecord } from "../../json.js";
import { filterIn } from "../../judge/blame.js";
import { AttemptError, ModelError } from "../../model/errors.js";
import { Draft } from "../../model/openai/adapt.js";
import type { Body, ServerKind } from "../../model/openai/dialects.js";
import { jsonOfReply } from "../../model/openai/http-reply.js";
import type { ModelSettings } from "../../model/openai/options.js";
import { parseCompletion, usageIn } from "../../model/openai/parse-completion.js";
import { checkWhole } from "../../model/openai/truncation.js";
import type { ChatMessage, ChatReply } from "../../model/types.js";
import { exchangesIn, numbersIn } from "./folder.js";

/** What has become of one request so far. */
export interface Outcome {
  reply?: ChatReply;
  /** How often it has failed through its own fault. */
  tries: number;
  error?: AttemptError;
  /** The number of a file that asks it and has no replies yet. */
  waitsIn?: number;
}

type Settings = Pick<ModelSettings, "model" | "extraBody" | "contextTokens">;

const MOST_TRIES = 3;
/** When this many requests of a file fail and none passes, the fault is the server's. */
const OUTAGE_SIZE = 8;
const NEVER_OWN = ["quota", "auth", "rate-limit"];
const NO_SECRETS = {
  headers: {},
  cure: "",
  redact: (text: string) => text,
  redactReply: (json: object) => json,
};

export class History {
  readonly refusedFields = new Set<string>();
  lastFile = 0;
  readonly #outcomes = new Map<string, Outcome>();
  #hasWorked = false;

  private constructor(
    private readonly dir: string,
    private readonly settings: Settings,
    private readonly server: ServerKind,
  ) {}

  static async of(dir: string, settings: Settings, server: ServerKind): Promise<History> {
    const history = new History(dir, settings, server);
    for (const number of await numbersIn(dir)) {
      await history.read(number);
      history.lastFile = number;
    }
    return history;
  }

  outcomeOf(id: string): Outcome {
    return this.#outcomes.get(id) ?? { tries: 0 };
  }

  /** Takes in one file. Gives the fault, if there is one that a further batch would meet too. */
  async read(number: number): Promise<AttemptError | undefined> {
    const failures: { outcome: Outcome; error: AttemptError }[] = [];
    let passed = 0;
    for await (const { id, body, answers } of exchangesIn(this.dir, number)) {
      const outcome = this.outcomeOf(id);
      this.#outcomes.set(id, outcome);
      outcome.waitsIn = answers ? undefined : number;
      if (!answers) continue;
      const results = answers.map((answer) => this.#resultOf(answer, body));
      const reply = results.find((result): result is ChatReply => !(result instanceof AttemptError));
      outcome.reply ??= reply;
      if (reply) passed++;
      else failures.push({ outcome, error: (results[0] as AttemptError | undefined) ?? MISSING });
    }
    this.#hasWorked ||= passed > 0;

    let hasProgressed = passed > 0;
    for (const { outcome, error } of failures) {
      const isOwn = this.#isOwn(error, outcome.tries, passed, failures.length);
      hasProgressed ||= isOwn || error.details.mended === true;
      outcome.error = error;
      if (isOwn)
        outcome.tries =
          error.kind === "context-overflow" || error.details.filtered ? MOST_TRIES : outcome.tries + 1;
    }
    const ofAccount = failures.find(({ error }) => error.kind === "quota" || error.kind === "auth");
    return (ofAccount ?? (hasProgressed ? undefined : failures[0]))?.error;
  }

  /** Whether a request has failed through its own fault, given how many of its file passed and failed. */
  #isOwn(error: AttemptError, tries: number, passed: number, failed: number): boolean {
    if (error === NOT_REACHED || error.details.mended || NEVER_OWN.includes(error.kind)) return false;
    // A batch that ends early may leave out what it has not reached.
    if (passed > 0) return error !== MISSING;
    if (tries > 0) return true;
    if (error.fatal) return false;
    // The only request has none to be compared with, so a refusal stands, as that of a live call does.
    return error.transient ? this.#hasWorked && failed < OUTAGE_SIZE : this.#hasWorked || failed === 1;
  }

  /** OpenAI puts an error in the response's body or beside it; vLLM beside it, as text or as an object. */
  #resultOf({ response, error }: Record<string, unknown>, request: Body): ChatReply | AttemptError {
    if (/^batch_(?:expired|cancell?ed)$/.test(Object(error).code)) return NOT_REACHED;
    const { model, extraBody = {}, contextTokens } = this.settings;
    const { status_code, body } = Object(response);
    const status = Number(status_code) || 200;
    const content = error ? (isRecord(error) && "error" in error ? error : { error }) : body;
    const reply = { status, headers: {}, text: JSON.stringify(content) ?? "" };
    try {
      const json = jsonOfReply({ request, reply, model, credentials: NO_SECRETS });
      const usage = usageIn(json);
      if (usage) checkWhole((request.messages ?? []) as ChatMessage[], usage, this.server, contextTokens);
      return parseCompletion(json, usage);
    } catch (fault) {
      if (!(fault instanceof AttemptError)) throw fault;
      // What another model refused says nothing of this one.
      if (request.model !== model) return fault;
      return new Draft(request, [], extraBody, true).learnFrom(fault, this.refusedFields);
    }
  }
}

const MISSING = new AttemptError("bad-reply", "the batch's output has no line for it");
const NOT_REACHED = new AttemptError(
  "timeout",
  "the batch expired or was cancelled before it reached the request",
);

/** These are `final`, since a control request to test them would cost a whole round. */
export function finalFailure({ reply, tries, error, waitsIn }: Outcome): ModelError | undefined {
  if (reply) {
    const blocked = filterIn(reply);
    return blocked && new ModelError(blocked.kind, blocked.message, { filtered: true, final: true });
  }
  if (!error || tries < MOST_TRIES || waitsIn !== undefined) return undefined;
  const options = { filtered: error.details.filtered, final: true };
  // No wait for an outage could mend it, and it stops no job.
  const kind = error.kind === "context-overflow" ? error.kind : "rejected";
  return new ModelError(kind, `No batch gave a reply to it: ${error.message}`, options);
}
