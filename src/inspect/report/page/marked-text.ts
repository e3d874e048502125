import type { Span } from "../../../detect/index.js";
import { type Child, h } from "./dom.js";

// Characters that draw as nothing or reorder their neighbours. Joiners and variation selectors are left
// alone: emoji and many scripts need them.
const INVISIBLE =
  /((?:(?![\t\n\u200c\u200d]|\r\n|\p{Variation_Selector})[\p{Cc}\p{Default_Ignorable_Code_Point}\u2028\u2029\u2800])+)/u;
const MOST_BADGES = 300;

/** `text` as text, with each invisible character named. */
export function revealed(text: string): Child {
  const pieces = text.split(INVISIBLE);
  const shown = pieces.slice(0, 2 * MOST_BADGES).map((piece, index) => (index % 2 ? badge(piece) : piece));
  return [
    shown,
    pieces
      .slice(2 * MOST_BADGES)
      .map((piece, index) => (index % 2 ? "␣" : piece))
      .join(""),
  ];
}

function badge(run: string): Child {
  const [first = "", ...rest] = run;
  const code = first.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0");
  const name = h(
    "span",
    { class: "invisible", title: "Invisible" },
    `U+${code}${rest.length ? ` +${rest.length}` : ""}`,
  );
  return [name, /[\r\u2028\u2029]/.test(run) && "\n"];
}

/** `text` with its spans highlighted, each in the class that its `kind` names. Spans may overlap. */
export function markedText(text: string, spans: Span[]): Child {
  const cuts = [...new Set([0, text.length, ...spans.flatMap(({ start, end }) => [start, end])])].sort(
    (a, b) => a - b,
  );
  return cuts.slice(1).map((end, index) => {
    const start = cuts[index] ?? 0;
    const kinds = new Set(
      spans.filter((span) => span.start <= start && end <= span.end).map(({ kind }) => kind),
    );
    const piece = revealed(text.slice(start, end));
    return kinds.size ? h("mark", [...kinds].join(" "), piece) : piece;
  });
}

/** A box of text that scrolls when long, by keyboard too. */
export function textBox(label: string, content: Child): HTMLElement {
  return h("div", { class: "text", dir: "auto", role: "group", "aria-label": label, tabindex: 0 }, content);
}
