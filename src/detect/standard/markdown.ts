import type { Span } from "../findings.js";
import { type Blocks, type CodeBlock, scanBlocks } from "./blocks.js";
import { type Reading, readingOf } from "./fences.js";
import { inlineCode } from "./inline-code.js";
import { ScannedText } from "./scanned-text.js";
import { type Visible, visibleOf } from "./visible.js";

/** A text with the parse that the standard detectors share. Each part is worked out once, on first need. */
export class Markdown {
  readonly source: ScannedText;
  #blocks: Blocks | undefined;
  #readings: Reading[] | undefined;
  #visibleText: Visible | undefined;

  constructor(text: string) {
    this.source = new ScannedText(text);
  }

  get blocks(): Blocks {
    this.#blocks ??= scanBlocks(this.source);
    return this.#blocks;
  }

  get visible(): Visible {
    this.#visibleText ??= visibleOf(this.source);
    return this.#visibleText;
  }

  /** How the code block at `index` of `blocks.code` reads. */
  reading(index: number): Reading {
    const { code } = this.blocks;
    this.#readings ??= new Array(code.length);
    this.#readings[index] ??= readingOf(this.source, code[index] as CodeBlock);
    return this.#readings[index];
  }

  /** The code blocks, whatever they hold, and the inline code outside them. */
  code(): Span[] {
    const { text } = this.source;
    const blocks = this.blocks.code.map(({ start, end, kind }) => ({ start, end, kind }));
    return [...blocks, ...inlineSpans(blanked(text, blocks))].sort((a, b) => a.start - b.start);
  }

  prose(): string {
    const code = this.blocks.code.flatMap(({ start, bodyStart, bodyEnd, end }, index) =>
      this.reading(index) === "prose"
        ? [
            { start, end: bodyStart },
            { start: bodyEnd, end },
          ]
        : [{ start, end }],
    );
    const text = blanked(this.source.text, code);
    return blanked(text, inlineSpans(text));
  }
}

function inlineSpans(text: string): Span[] {
  const ranges = inlineCode(text.replaceAll("\r", "\n"));
  return Array.from({ length: ranges.length / 2 }, (_, index) => ({
    start: ranges[index * 2] as number,
    end: ranges[index * 2 + 1] as number,
    kind: "inline",
  }));
}

const spacesFor = (line: string): string => " ".repeat(line.length);

/** The text with spaces in place of the parts, which are in order. Line endings stay. */
function blanked(text: string, parts: readonly { start: number; end: number }[]): string {
  const pieces: string[] = [];
  let kept = 0;
  for (const { start, end } of parts) {
    pieces.push(text.slice(kept, start), text.slice(start, end).replace(/[^\r\n]+/g, spacesFor));
    kept = end;
  }
  return pieces.join("") + text.slice(kept);
}
