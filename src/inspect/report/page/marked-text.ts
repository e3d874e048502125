import type { Span } from "../../../detect/index.js";
import { findHabit } from "../../watch/tokens.js";
import type { Habit } from "../../watch/types.js";
import { type Child, h } from "./dom.js";

const MOST_MATCHES = 100;
const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/;
const CODE =
  /^[ \t]*(`{3,}|~{3,})[\s\S]*?(?:\n[ \t]*\1[`~]*[ \t]*(?:\r?\n|(?![\s\S]))|(?![\s\S]))|`[^`\n]+`/gm;

export function matchesIn(text: string, search: RegExp | undefined): Span[] {
  const spans: Span[] = [];
  for (const { index, 0: found } of search ? text.matchAll(new RegExp(search, "gi")) : []) {
    if (spans.push({ start: index, end: index + found.length, kind: "match" }) === MOST_MATCHES) break;
  }
  return spans;
}

export function habitIn(text: string, habit: Habit | undefined): Span[] {
  const span = habit && findHabit(text, habit);
  return span ? [{ ...span, kind: "match" }] : [];
}

/** `text` with what `search` finds in it highlighted. */
export const searched = (text: string, search: RegExp | undefined): Child =>
  markedText(text, matchesIn(text, search));

/** `text` with its spans highlighted, each in the class that its `kind` names and titled by its check. Spans may overlap or be empty. */
export function markedText(text: string, spans: (Span & { check?: string })[]): Child {
  const cuts = [...new Set(spans.flatMap(({ start, end }) => [start, end]))].sort((a, b) => a - b);
  const caretsAt = (place: number): Child =>
    spans.map(({ start, end, kind }) => start === place && end === place && h("mark", `${kind} caret`));

  function stretch(from: number, to: number): Child {
    const starts = from < to ? [from, ...cuts.filter((cut) => from < cut && cut < to)] : [];
    return starts.map((start, at) => {
      const end = starts[at + 1] ?? to;
      const here = spans.filter((span) => span.start <= start && end <= span.end);
      const [kinds, checks] = [here.map(({ kind }) => kind), here.flatMap(({ check }) => check ?? [])];
      const attributes = { class: [...new Set(kinds)].join(" "), title: [...new Set(checks)].join(", ") };
      const piece = text.slice(start, end);
      return [caretsAt(start), here.length ? h("mark", attributes, piece) : piece];
    });
  }

  // Among right-to-left words, code would have its brackets and operators put out of order.
  let done = 0;
  const pieces = [...(RIGHT_TO_LEFT.test(text) ? text.matchAll(CODE) : [])].map(
    ({ index, 0: code, 1: fence }) => {
      const before = stretch(done, index);
      done = index + code.length;
      return [before, h("code", { class: fence && "fence", dir: "ltr" }, stretch(index, done))];
    },
  );
  return [pieces, stretch(done, text.length), caretsAt(text.length)];
}

/** A box of text that scrolls when long, by keyboard too. */
export function textBox(label: string, content: Child): HTMLElement {
  return h("div", { class: "text", dir: "auto", role: "group", "aria-label": label, tabindex: 0 }, content);
}
