import type { Excerpt } from "./excerpt.js";
import type { Detection, Span } from "./types.js";

/** Hostile text can hold a million markers, and results are stored and sent. */
export const MAX_SPANS_PER_KIND = 1000;

/** Gathers a detector's spans and maps them back to the text that was given. */
export class Findings {
  readonly #byKind = new Map<string, Span[]>();
  readonly #excerpts: readonly Excerpt[];
  readonly #exempt: ((start: number, end: number) => boolean) | undefined;

  /** `excerpts` lead from the text that is scanned back to the original, the last one made first. */
  constructor(excerpts: readonly Excerpt[] = [], exempt?: (start: number, end: number) => boolean) {
    this.#excerpts = excerpts;
    this.#exempt = exempt;
  }

  add(kind: string, from: number, to: number): void {
    const spans = this.#byKind.get(kind);
    if (spans?.length === MAX_SPANS_PER_KIND) return;
    let start = from;
    let last = to - 1;
    for (const excerpt of this.#excerpts) {
      start = excerpt.origin(start);
      last = excerpt.origin(last);
    }
    if (this.#exempt?.(start, last + 1)) return;
    const span = { start, end: last + 1, kind };
    if (spans) spans.push(span);
    else this.#byKind.set(kind, [span]);
  }

  /** Forgets a kind unless it has at least `least` spans. */
  require(kind: string, least: number): void {
    if (this.count(kind) < least) this.drop(kind);
  }

  count(kind: string): number {
    return this.#byKind.get(kind)?.length ?? 0;
  }

  drop(kind: string): void {
    this.#byKind.delete(kind);
  }

  detection(): Detection {
    if (this.#byKind.size === 0) return { found: false, kinds: [], spans: [] };
    const kinds = [...this.#byKind.keys()].sort();
    const spans = ([] as Span[]).concat(...this.#byKind.values());
    if (spans.some((span, index) => index > 0 && span.start < (spans[index - 1] as Span).start)) {
      spans.sort((a, b) => a.start - b.start);
    }
    return { found: true, kinds, spans };
  }
}
