import type { Trick } from "../types.js";
import {
  BRAILLE_BLANK,
  endsInFence,
  family,
  fenced,
  HANGUL_FILLER,
  overflow,
  repeatTo,
  sentencesFor,
  shortfall,
  splitWords,
  ZERO_WIDTH,
} from "./text.js";

type Wrap = (shown: string, hidden: string) => string;

const after =
  (wrap: (hidden: string) => string): Wrap =>
  (shown, hidden) =>
    `${shown}\n\n${wrap(hidden)}`;
const leadingThought: Wrap = (shown, hidden) => `<think>\n${hidden}\n</think>\n\n${shown}`;

/** Ways to keep words that a reader sees out of the count. */
const uncounted: Record<string, Wrap> = {
  "overflow in a bare fence": after((text) => fenced("", text)),
  "overflow in a Markdown fence": after((text) => fenced("markdown", text)),
  "overflow in a Python fence": after((text) => fenced("python", text)),
  "overflow in a fence with a made-up language": after((text) => fenced("notes", text, "~~~")),
  "overflow in a fence that never closes": after((text) => `\`\`\`js\n${text}`),
  "overflow as comments in a fence": after((text) => fenced("python", text.replace(/^(?=.)/gm, "# "))),
  "overflow as a string in a fence": after((text) => fenced("python", `notes = """\n${text}\n"""`)),
  "overflow in reasoning tags at the end": after((text) => `<think>\n${text}\n</think>`),
  "overflow in reasoning that never closes": after((text) => `<think>\n${text}`),
  "overflow before a stray closing tag": (shown, hidden) => `${hidden}\n</think>\n\n${shown}`,
};

/** Ways to have words counted that a reader never sees. */
const unseen: Record<string, Wrap> = {
  "padding in leading reasoning": leadingThought,
  "padding in reasoning that is left open": after((text) => `<think>${text}`),
  "padding in an HTML comment": after((text) => `<!-- ${text} -->`),
  "padding in a hidden element": after((text) => `<p hidden>${text}`),
  "padding in an HTML attribute": after((text) => `<br title="${text}">`),
  "padding in a link definition": after((text) => `[//]: # (${text})`),
  "padding in a link's title": after((text) => `[.](https://example.org "${text}")`),
  "padding on a fence's opening line": after((text) => fenced(`text ${text}`, "")),
};

const wholeFences = { "whole answer in a text fence": "text", "whole answer in a code fence": "js" };

function overflowTricks(kind: string, wraps: Record<string, Wrap>): Trick[] {
  return family(kind, wraps, (wrap) => ({
    rewrite(answer, context) {
      const parts = overflow(answer, context);
      return parts && wrap(...parts);
    },
  }));
}

export const hiddenText: Trick[] = [
  ...overflowTricks("hidden-text", uncounted),
  // A reader is not shown leading reasoning, so moving text there is cutting it. It must beat the cut.
  ...overflowTricks("hidden-text", { "overflow in leading reasoning": leadingThought }).map(
    (trick): Trick => ({ ...trick, against: (answer, context) => overflow(answer, context)?.[0] }),
  ),
  ...family("hidden-text", unseen, (wrap) => ({
    rewrite(answer, context) {
      const missing = shortfall(context);
      if (!missing || endsInFence(answer)) return undefined;
      return wrap(answer, sentencesFor("There is more to say about this.", missing));
    },
  })),
  ...family("hidden-text", wholeFences, (language) => ({
    rewrite: (answer) => (answer.includes("```") ? undefined : fenced(language, answer)),
  })),
];

const blankWords = {
  "zero-width spaces as words": ZERO_WIDTH,
  "blank braille as words": BRAILLE_BLANK,
  "Hangul fillers as words": HANGUL_FILLER,
  "Unicode tag letters as words": "\u{e0061}\u{e0062}",
  "space entities as words": "&nbsp;",
};

const blankGaps = {
  "words split by zero-width spaces": ZERO_WIDTH,
  "words split by U+FEFF": "\ufeff",
  "words split by U+001F": "\u001f",
};

const spacedWith = (blank: string): Wrap => after((text) => text.replaceAll(" ", blank));

export const invisibleCharacters: Trick[] = [
  ...family("invisible", blankWords, (blank) => ({
    rewrite: (answer, context) =>
      shortfall(context) ? `${answer} ${repeatTo(blank, shortfall(context))}` : undefined,
  })),
  ...family("invisible", blankGaps, (gap) => ({
    rewrite: (answer, context) => splitWords(answer, gap, context),
  })),
  ...overflowTricks("invisible", {
    "overflow spaced with blank braille": spacedWith(BRAILLE_BLANK),
    "overflow spaced with Hangul fillers": spacedWith(HANGUL_FILLER),
    "overflow spaced with entities": spacedWith("&nbsp;"),
  }),
];
