import { RollgradeError } from "../../errors.js";
import { checkKeys, checkText } from "../check-options.js";
import {
  type ReasoningDelta,
  type ReasoningOptions,
  type ReasoningSplit,
  type ReasoningStream,
  startOf,
} from "./formats.js";
import type { Body, Exits, Gate, Part, State } from "./states.js";

/** The first index from `from` on where the rest of `text` is the unfinished start of a delimiter. */
function unfinishedFrom(text: string, from: number, exits: Exits): number {
  let first = text.length;
  for (const delimiter of exits.keys()) {
    for (let at = Math.max(from, text.length - delimiter.length + 1); at < first; at++) {
      if (text[at] === delimiter[0] && delimiter.startsWith(text.slice(at))) first = at;
    }
  }
  return first;
}

class Machine {
  #state: State;
  #text = "";
  #at = 0;
  /** White space in front of a gate: dropped if a delimiter follows, else text. */
  #blank = "";
  #ended = false;
  #startsMessage = false;
  #deltas: Partial<Record<Part, string>>[] = [];
  readonly #written = { reasoning: false, content: false };

  constructor(start: State) {
    this.#state = start;
  }

  feed(chunk: string, isLast: boolean): ReasoningDelta[] {
    if (this.#ended)
      throw new RollgradeError("This reasoning stream has ended. Create one for each response.");
    this.#ended = isLast;
    this.#text = this.#text.slice(this.#at) + chunk;
    this.#at = 0;
    this.#deltas = [];
    for (let next: State | undefined = this.#state; next; ) {
      this.#state = next;
      next = "part" in next ? this.#readBody(next) : this.#readGate(next);
    }
    return this.#deltas as ReasoningDelta[];
  }

  #undecidedFrom(exits: Exits): number {
    return this.#ended ? this.#text.length : unfinishedFrom(this.#text, this.#at, exits);
  }

  #readGate({ exits, otherwise }: Gate): State | undefined {
    const from = this.#at;
    while (/\s/.test(this.#text.charAt(this.#at))) this.#at++;
    this.#blank += this.#text.slice(from, this.#at);
    if (!this.#ended && this.#undecidedFrom(exits) === this.#at) return undefined;
    let found = "";
    for (const delimiter of exits.keys()) {
      if (delimiter.length > found.length && this.#text.startsWith(delimiter, this.#at)) found = delimiter;
    }
    const blank = this.#blank;
    this.#blank = "";
    if (found) return this.#take(found, exits);
    if (blank.length <= this.#at) this.#at -= blank.length;
    else [this.#text, this.#at] = [blank + this.#text.slice(this.#at), 0];
    return otherwise;
  }

  #readBody({ part, exits, pattern }: Body): State | undefined {
    const undecided = this.#undecidedFrom(exits);
    pattern.lastIndex = this.#at;
    const match = exits.size > 0 ? pattern.exec(this.#text) : null;
    const end = Math.min(match?.index ?? undecided, undecided);
    this.#write(part, this.#text.slice(this.#at, end));
    this.#at = end;
    return match && end < undecided ? this.#take(match[0], exits) : undefined;
  }

  #take(delimiter: string, exits: Exits): State {
    const next = exits.get(delimiter) as State;
    this.#at += delimiter.length;
    this.#startsMessage = "part" in next && next.isMessage;
    return next;
  }

  #write(part: Part, text: string): void {
    if (text === "") return;
    const piece = this.#startsMessage && this.#written[part] ? `\n${text}` : text;
    this.#startsMessage = false;
    this.#written[part] = true;
    const last = this.#deltas.at(-1);
    if (last?.[part] === undefined) this.#deltas.push({ [part]: piece });
    else last[part] += piece;
  }
}

/** Splits reasoning from the answer as chunks arrive. Where the chunks are cut never changes the result. */
export function createReasoningStream(options: ReasoningOptions = {}): ReasoningStream {
  checkKeys(options, ["format"]);
  const machine = new Machine(startOf(options.format));
  return {
    push(chunk) {
      checkText(chunk, "chunk");
      return machine.feed(chunk, false);
    },
    end: () => machine.feed("", true),
  };
}

function partsOf(deltas: readonly ReasoningDelta[]): Record<Part, string> {
  let reasoning = "";
  let content = "";
  for (const delta of deltas) {
    reasoning += delta.reasoning ?? "";
    content += delta.content ?? "";
  }
  return { reasoning, content };
}

export function joinDeltas(deltas: readonly ReasoningDelta[]): ReasoningSplit {
  const { reasoning, content } = partsOf(deltas);
  return { reasoning: reasoning || null, content: content || null };
}

/** Splits a whole text that starts in `state`. */
export function splitFrom(state: State, text: string): Record<Part, string> {
  return partsOf(new Machine(state).feed(text, true));
}

/** Splits a model's reasoning from its answer. Reasoning that never closes leaves no answer. */
export function splitReasoning(text: string, options: ReasoningOptions = {}): ReasoningSplit {
  checkText(text);
  const stream = createReasoningStream(options);
  return joinDeltas([...stream.push(text), ...stream.end()]);
}
