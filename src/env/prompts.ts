import type { DatasetExample } from "../data/dataset.js";
import { LENGTH_BANDS } from "../detect/length.js";
import type { ChatMessage } from "../model/types.js";
import { createRandom, shuffled } from "../random.js";
import type { Rubric } from "../reward/rubric.js";
import { fieldError } from "../rollout/columns.js";
import { isSystemRole } from "../rollout/rollout.js";
import type { Example } from "./types.js";

export const DEFAULT_STYLE = "You are a helpful assistant.";

export interface PromptOptions {
  styles: readonly string[];
  /** The sentences to cycle through. */
  requirements: readonly string[];
  seed: number;
}

/** Gives each row one style and one length requirement, where there are any. */
export function buildExamples(
  rows: readonly DatasetExample[],
  { styles, requirements, seed }: PromptOptions,
): Example[] {
  const random = createRandom(seed);
  const positions = [...styles.keys()];
  // Styles are dealt like a deck that is shuffled each time it runs out, so any first n rows are even too.
  let deck: number[] = [];
  return rows.map((row, position) => {
    if (deck.length === 0) deck = shuffled(positions, random);
    const styleIndex = deck.pop();
    const style = styleIndex === undefined ? undefined : styles[styleIndex];
    const requirement = requirements[position % requirements.length];
    // A requirement that the row brought from an earlier run is not the one in this prompt.
    const { word_requirement, ...info } = row.info;
    return {
      exampleId: row.id,
      prompt: withSystem(
        row.messages ?? [{ role: "user", content: row.prompt }],
        systemPrompt(style, requirement),
      ),
      info: {
        ...(requirement === undefined ? row.info : { ...info, length: requirement }),
        ...(style !== undefined && { style_index: styleIndex, style }),
      },
    };
  });
}

/** Adds to the conversation's own system prompt, since many chat templates take only one. */
function withSystem(messages: ChatMessage[], added: string): ChatMessage[] {
  const [first, ...rest] = messages;
  if (added === "") return messages;
  return first && isSystemRole(first.role)
    ? [{ ...first, content: `${first.content}\n\n${added}` }, ...rest]
    : [{ role: "system", content: added }, ...messages];
}

/** The sentence that asks for each of the rubric's bands that is named. */
export function requirementsFor(lengths: readonly string[], rubric: Rubric): string[] {
  type Bands = Record<string, { requirement?: string }>;
  const own = (rubric.describe().length as { bands?: Bands } | undefined)?.bands ?? {};
  const sentences = new Map([["any", "any"]]);
  for (const [name, band] of [...Object.entries(LENGTH_BANDS), ...Object.entries(own)]) {
    sentences.set(name, band.requirement ?? sentences.get(name) ?? name);
  }
  return lengths.map((length, position) => {
    const sentence = sentences.get(length) ?? [...sentences.values()].find((each) => each === length);
    if (sentence) return sentence;
    const field = `options.lengths[${position}]`;
    const names = [...sentences.keys()].join(", ");
    throw fieldError(field, `"${length}" is no band; use ${names}, or define it in length.bands`);
  });
}

function systemPrompt(style: string | undefined, requirement = "any"): string {
  const blocks = [
    style !== undefined && `<Response-Style>\n${style}\n</Response-Style>`,
    requirement !== "any" && `<Response-Length>\n${requirement}\n</Response-Length>`,
  ];
  return blocks.filter(Boolean).join("\n\n");
}
