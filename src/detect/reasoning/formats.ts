import { checkKeys, refuse } from "../check-options.js";
import { escapeRegExp } from "../scan.js";
import type { Part } from "./states.js";
import { type Body, body, type Gate, gate, type State } from "./states.js";

export interface ReasoningDelimiters {
  open: string;
  close: string;
  /** The chat template supplies `open`, so the text is reasoning from its first character. */
  startsInside?: boolean | undefined;
}

export type ReasoningFormat = (typeof REASONING_FORMATS)[number] | ReasoningDelimiters;

export interface ReasoningOptions {
  /** `"auto"` by default. */
  format?: ReasoningFormat | undefined;
}

/** A part that is empty is `null`. Nothing is trimmed. */
export interface ReasoningSplit {
  reasoning: string | null;
  content: string | null;
}

export type ReasoningDelta = { reasoning: string; content?: never } | { content: string; reasoning?: never };

export interface ReasoningStream {
  /** Gives all that is certain so far; what may be the start of a delimiter is held back. */
  push(chunk: string): ReasoningDelta[];
  /** Gives what was held back. */
  end(): ReasoningDelta[];
}

export const REASONING_FORMATS = [
  "auto",
  "none",
  "think",
  "deepseek-r1",
  "seed-oss",
  "mistral",
  "granite",
  "hunyuan",
  "gemma",
  "harmony",
  "minimax",
  "cohere",
  "inkling",
  "muse",
] as const;

const ANSWER = body("content");

/** An answer that may stand between two delimiters. Whatever follows them is part of it. */
function wrapped(open: string, close: string): Gate {
  const answer = body("content", { [`\n${close}`]: ANSWER, [close]: ANSWER });
  return gate({ [`${open}\n`]: answer, [open]: answer }, ANSWER);
}

function delimited({ open, close, startsInside }: ReasoningDelimiters, after: State = ANSWER): Gate {
  const inside = body("reasoning", { [close]: after });
  return gate({ [open.trimStart()]: inside }, startsInside ? inside : ANSWER);
}

function granite(): Gate {
  const inside = body("reasoning", { "Here is my response:": ANSWER, "Here's my response:": ANSWER });
  return gate({ "Here is my thought process:": inside, "Here's my thought process:": inside }, ANSWER);
}

function hunyuan(): Gate {
  const closed = wrapped("<answer>", "</answer>");
  const inside = body("reasoning", { "\n</think>": closed, "</think>": closed });
  return gate({ "<think>\n": inside, "<think>": inside }, ANSWER);
}

const FINAL_TYPES = [
  "",
  " json",
  ...[" ", ""].flatMap((gap) => [`${gap}<|constrain|>json`, `${gap}<|constrain|>JSON`]),
];

function harmony(): Gate {
  const between = gate({}, ANSWER);
  const ends = { "<|end|>": between, "<|return|>": between };
  const shown = body("content", ends, true);
  const analysis = body("reasoning", { ...ends, "<|channel|>final<|message|>": shown }, true);
  for (const [channel, state] of Object.entries({ analysis, commentary: shown, final: shown })) {
    for (const type of channel === "final" ? FINAL_TYPES : [""]) {
      const header = `<|channel|>${channel}${type}<|message|>`;
      between.exits.set(header, state).set(`<|start|>assistant${header}`, state);
    }
  }
  return between;
}

/** A format that writes reasoning and answer as messages, each with a header and an end. */
function inMessages(start: string, headers: Record<Part, string>, ends: string[]): Gate {
  const between = gate({}, ANSWER);
  for (const [part, header] of Object.entries(headers)) {
    const state = body(part as Part, Object.fromEntries(ends.map((end) => [end, between])), true);
    between.exits.set(header, state).set(start + header, state);
  }
  return between;
}

function cohere(): Gate {
  const answer = wrapped("<|START_RESPONSE|>", "<|END_RESPONSE|>");
  return gate(
    {
      ...Object.fromEntries(answer.exits),
      "<|START_THINKING|>": body("reasoning", { "<|END_THINKING|>": answer }),
    },
    ANSWER,
  );
}

const THINK = { open: "<think>", close: "</think>" };
/** ERNIE puts its answer in tags. */
const AFTER_THINK = wrapped("<response>", "</response>");

const TAGGED = {
  think: delimited(THINK, AFTER_THINK),
  "seed-oss": delimited({ open: "<seed:think>", close: "</seed:think>" }),
  mistral: delimited({ open: "[THINK]", close: "[/THINK]" }),
  gemma: delimited({ open: "<|channel>thought\n", close: "<channel|>" }),
  harmony: harmony(),
  minimax: delimited({ open: "<mm:think>", close: "</mm:think>" }),
  cohere: cohere(),
  inkling: inMessages(
    "<|message_model|>",
    { reasoning: "<|content_thinking|>", content: "<|content_text|>" },
    ["<|end_message|>"],
  ),
  muse: inMessages(
    "<|start|>assistant ",
    { reasoning: "to=self<|message|>", content: "to=user<|message|>" },
    ["<|eom|>", "<|eot|>"],
  ),
};
const UNAMBIGUOUS = [...Object.values(TAGGED), delimited({ open: "<thinking>", close: "</thinking>" })];

const STARTS: Record<(typeof REASONING_FORMATS)[number], State> = {
  ...TAGGED,
  auto: { exits: new Map(UNAMBIGUOUS.flatMap(({ exits }) => [...exits])), otherwise: ANSWER },
  none: ANSWER,
  "deepseek-r1": delimited({ ...THINK, startsInside: true }, AFTER_THINK),
  granite: granite(),
  hunyuan: hunyuan(),
};

/** The state in which a format's text starts. */
export function startOf(format: ReasoningFormat = "auto"): State {
  if (typeof format === "string" && Object.hasOwn(STARTS, format)) return STARTS[format];
  if (typeof format !== "object" || format === null) {
    refuse("format", `one of ${REASONING_FORMATS.join(", ")}, or { open, close }`, format);
  }
  checkKeys(format, ["open", "close", "startsInside"], "format");
  const { open, close, startsInside = false } = format;
  if (typeof open !== "string" || open.trim() === "")
    refuse("format.open", "a string that is not blank", open);
  if (typeof close !== "string" || close === "") refuse("format.close", "a string that is not empty", close);
  if (typeof startsInside !== "boolean") refuse("format.startsInside", "true or false", startsInside);
  return delimited(format);
}

/** The delimiter that a prompt ends with, if that opens reasoning in this format. */
export function openerAtEnd(prompt: string, format: ReasoningFormat): string | undefined {
  const end = prompt.trimEnd();
  const { exits } = startOf(format);
  for (const delimiter of exits.keys()) {
    if (end.endsWith(delimiter.trimEnd()) && (exits.get(delimiter) as Body).part === "reasoning")
      return delimiter;
  }
  return undefined;
}

/** What ends the reasoning that `opener` begins, or else the format's first kind of reasoning. */
export function closerOf(format: ReasoningFormat, opener?: string): string {
  const { exits } = startOf(format);
  const inside = (opener && exits.get(opener)) || exits.values().next().value;
  return inside?.exits.keys().next().value?.trim() || THINK.close;
}

/** The opener that a format takes the chat template to have written. */
export function impliedOpenerOf(format: ReasoningFormat): string | undefined {
  if (typeof format === "object") return format.startsInside ? format.open : undefined;
  return format === "deepseek-r1" ? THINK.open : undefined;
}

const CLOSING_TAG = /<\/(?:seed:|mm:)?think>|<\/thinking>|\[\/THINK\]|<channel\|>|<\|END_THINKING\|>/g;

/** Matches the tags that end reasoning, if the format reads any. */
export function closersOf(format: ReasoningFormat): RegExp | undefined {
  if (typeof format === "string") return format === "none" ? undefined : CLOSING_TAG;
  // A closer such as a blank line or `Answer:` may well come again in an answer.
  return /^\s*[^\s\w].*[^\s\w]\s*$/.test(format.close)
    ? new RegExp(escapeRegExp(format.close), "g")
    : undefined;
}

const CHANNEL = /^(?:analysis|final)[\p{Lu}\p{Lo}\d{]/u;
/** How gpt-oss opens its reasoning. Any other word after `analysis` makes a name, such as `analysisResult`. */
const OPENS_ANALYSIS =
  /^analysis(?:We|I|The|They|This|There|That|It|An?|User|Need|Let|Ok(?:ay)?|Hm+|So|First|Alright|Now|To|Given|(?:Plan|Task|Question|Problem|Goal)(?=:))\b(?! ?=|[(.]\w)/;
/** Not a word that a script without spaces goes on from, as in `final是…`, nor a name, as in `finalScore = 3`. */
const OPENS_FINAL =
  /^final(?!(?:Result|Score|Answer|Value|Output|Text|State|Price|Data|Count)s? [a-z])(?:[\d{]|\p{Lu}(?!\w+(?: ?=|\(|\.[a-z]{2})))/u;

/**
 * Puts back the special tokens that a decoder has stripped, where the plain words between them show their places:
 * `analysisHm.assistantfinalYes.`
 */
export function withStrippedTokens(text: string, format: ReasoningFormat): string {
  const isHarmony =
    (format === "harmony" ? CHANNEL.test(text) : OPENS_ANALYSIS.test(text) || OPENS_FINAL.test(text)) ||
    (text.startsWith("analysis") && text.includes("assistantfinal"));
  if (isHarmony && (format === "auto" || format === "harmony")) {
    const restored = text.replace(/^(?:analysis|final)/, "<|channel|>$&<|message|>");
    return text.startsWith("final")
      ? restored
      : restored.replace("assistantfinal", "<|end|><|channel|>final<|message|>");
  }
  if (/^ ?to=(?:self|user)(?!<)/.test(text) && (format === "auto" || format === "muse")) {
    return text
      .replace(/to=(?:self|user)/, "$&<|message|>")
      .replace("assistant to=user", "<|eom|>to=user<|message|>");
  }
  return text;
}
