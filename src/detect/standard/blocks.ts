import { type HtmlEnd, htmlBlockEnd } from "./html.js";

/** The first line of a list item. It is `listed` once it has a sibling. */
export interface Item {
  type: "item";
  start: number;
  end: number;
  marker: number;
  listed: boolean;
}

/** Fenced or indented code. `bodyStart..bodyEnd` leaves out the fence's own lines. */
export interface Literal {
  type: "fence" | "indented";
  start: number;
  end: number;
  bodyStart: number;
  bodyEnd: number;
  info: string;
}

export type Block = Item | Literal;

/** Deeper markers are read as text, which keeps the work on each line bounded. */
const MAX_DEPTH = 64;
const QUOTE = -1;

const FENCE = /`{3}`*(?!`)(?![^`\n]*`)|~{3}~*/y;
const CLOSING_FENCE = /(`+|~+)[ \t]*(?:\n|$)/y;
const HEADING = /#{1,6}(?:[ \t\n]|$)/y;
const UNDERLINE = /(?:=+|-+)[ \t]*(?:\n|$)/y;
const RULE = /(?:-[ \t]*-[ \t]*-[- \t]*|\*[ \t]*\*[ \t]*\*[* \t]*|_[ \t]*_[ \t]*_[_ \t]*)(?:\n|$)/y;
const ITEM_MARKER = /(?:[-+*]|\d{1,9}[.)])(?![^ \t\n])/y;

/** CommonMark's block structure, as far as it decides what is code and what is a list. */
class BlockScanner {
  readonly blocks: Block[] = [];
  readonly #text: string;
  /** The open containers: `QUOTE`, or the indentation that continues an item. */
  readonly #widths: number[] = [];
  /** At each depth, the last item of the list that a new item there could join. */
  readonly #siblings: (Item | undefined)[] = [];
  #depth = 0;
  #innermostIsEmpty = false;
  #leaf: "none" | "paragraph" | "html" | Literal["type"] = "none";
  #fence = "";
  #htmlEnd: HtmlEnd = "blank";

  // The line being read: its next character and that one's column, and the column where its containers end.
  #at = 0;
  #end = 0;
  #column = 0;
  #margin = 0;

  constructor(text: string) {
    this.#text = text;
    for (let start = text.startsWith("\ufeff") ? 1 : 0; start < text.length; start = this.#end + 1) {
      const end = text.indexOf("\n", start);
      this.#end = end < 0 ? text.length : end;
      this.#at = start;
      this.#column = this.#margin = 0;
      this.#advance(0);
      const matched = this.#matchContainers();
      if (matched < this.#depth || !this.#continueLeaf()) this.#startBlocks(matched);
    }
  }

  /** Moves past `count` characters and the white space after them. */
  #advance(count: number): void {
    let at = this.#at + count;
    let column = this.#column + count;
    for (; at < this.#end; at++) {
      const code = this.#text.charCodeAt(at);
      if (code === 32) column++;
      else if (code === 9) column += 4 - (column & 3);
      else break;
    }
    this.#at = at;
    this.#column = column;
  }

  #sees(pattern: RegExp): boolean {
    pattern.lastIndex = this.#at;
    return pattern.test(this.#text);
  }

  #enterQuote(): void {
    const margin = this.#column + 1;
    this.#advance(1);
    this.#margin = Math.min(this.#column, margin + 1);
  }

  #matchContainers(): number {
    for (let depth = 0; depth < this.#depth; depth++) {
      const width = this.#widths[depth] as number;
      const indent = this.#column - this.#margin;
      if (width === QUOTE) {
        if (indent > 3 || this.#text[this.#at] !== ">") return depth;
        this.#enterQuote();
      } else if (this.#at === this.#end) {
        if (this.#innermostIsEmpty && depth === this.#depth - 1) return depth;
      } else if (indent >= width) this.#margin += width;
      else return depth;
    }
    return this.#depth;
  }

  #continueLeaf(): boolean {
    const leaf = this.#leaf;
    if (leaf === "none" || leaf === "paragraph") return false;
    const isBlank = this.#at === this.#end;
    const isIndented = this.#column - this.#margin > 3;
    if (leaf === "html") return this.#continueHtml(isBlank);
    if (leaf === "indented" && (isBlank || !isIndented)) return isBlank;
    const literal = this.blocks[this.blocks.length - 1] as Literal;
    literal.end = this.#end;
    if (leaf === "fence" && !isIndented && this.#closesFence()) this.#leaf = "none";
    else literal.bodyEnd = this.#end;
    return true;
  }

  #closesFence(): boolean {
    const code = this.#text.charCodeAt(this.#at);
    return code === this.#fence.charCodeAt(0) && this.#text.startsWith(this.#fence, this.#at) && this.#sees(CLOSING_FENCE);
  }

  #continueHtml(isBlank: boolean): true {
    const end = this.#htmlEnd;
    if (end === "blank" ? isBlank : end.test(this.#text.slice(this.#at, this.#end))) this.#leaf = "none";
    return true;
  }

  /** Closes whatever lies deeper than `depth`, and any list at it. */
  #open(depth: number, leaf: "none" | "paragraph" | "html" | Literal["type"]): void {
    this.#depth = depth;
    this.#siblings[depth] = undefined;
    this.#innermostIsEmpty = false;
    this.#leaf = leaf;
  }

  #openContainer(depth: number, width: number, item?: Item): void {
    this.#open(depth + 1, "none");
    this.#widths[depth] = width;
    this.#siblings[depth] = item;
  }

  #startBlocks(matched: number): void {
    let depth = matched;
    for (; this.#at < this.#end; depth++) {
      const code = this.#text.charCodeAt(this.#at);
      const inParagraph = this.#leaf === "paragraph";
      if (this.#column - this.#margin > 3) {
        if (!inParagraph) this.#openLiteral(depth, "indented", this.#at, "");
        return;
      }
      // Letters, which start most lines, start nothing but a paragraph.
      if (depth < MAX_DEPTH && (code < 63 || code === 95 || code === 96 || code === 126)) {
        const interrupts = inParagraph && depth === this.#depth;
        if (code === 62) {
          this.#enterQuote();
          this.#openContainer(depth, QUOTE);
          continue;
        }
        if (this.#startLeaf(depth, interrupts)) return;
        if (this.#startItem(depth, interrupts)) continue;
      }
      // A paragraph goes on even where its containers do not.
      if (!inParagraph) this.#open(depth, "paragraph");
      return;
    }
    if (depth < this.#depth) this.#innermostIsEmpty = false;
    this.#depth = depth;
    this.#leaf = "none";
  }

  #openLiteral(depth: number, type: Literal["type"], bodyStart: number, info: string): void {
    this.#open(depth, type);
    this.blocks.push({ type, start: this.#at, end: this.#end, bodyStart, bodyEnd: this.#end, info });
  }

  #startLeaf(depth: number, interrupts: boolean): boolean {
    const first = this.#text[this.#at];
    if (first === "`" || first === "~") {
      if (!this.#sees(FENCE)) return false;
      this.#fence = this.#text.slice(this.#at, FENCE.lastIndex);
      this.#openLiteral(depth, "fence", this.#end, this.#text.slice(FENCE.lastIndex, this.#end));
      return true;
    }
    if (first === "<") {
      const end = htmlBlockEnd(this.#text.slice(this.#at, this.#end), this.#leaf === "paragraph");
      if (!end) return false;
      this.#open(depth, "html");
      this.#htmlEnd = end;
      return this.#continueHtml(false);
    }
    const isOneLine =
      first === "#"
        ? this.#sees(HEADING)
        : (interrupts && (first === "=" || first === "-") && this.#sees(UNDERLINE)) ||
          ((first === "-" || first === "*" || first === "_") && this.#sees(RULE));
    if (isOneLine) this.#open(depth, "none");
    return isOneLine;
  }

  #startItem(depth: number, interrupts: boolean): boolean {
    if (!this.#sees(ITEM_MARKER)) return false;
    const start = this.#at;
    const length = ITEM_MARKER.lastIndex - start;
    if (interrupts && length > 1 && Number.parseInt(this.#text.slice(start, start + length), 10) !== 1) return false;
    const markerEnd = this.#column + length;
    this.#advance(length);
    const isEmpty = this.#at === this.#end;
    if (interrupts && isEmpty) return false;

    const marker = this.#text.charCodeAt(start + length - 1);
    const item: Item = { type: "item", start, end: this.#end, marker, listed: false };
    const sibling = this.#siblings[depth];
    if (sibling?.marker === marker) item.listed = sibling.listed = true;
    this.blocks.push(item);

    const margin = isEmpty || this.#column - markerEnd > 4 ? markerEnd + 1 : this.#column;
    this.#openContainer(depth, margin - this.#margin, item);
    this.#margin = margin;
    this.#innermostIsEmpty = isEmpty;
    return true;
  }
}

/** The list items and code blocks of a text, in order. */
export function scanBlocks(text: string): Block[] {
  // Every replacement keeps the length, so that offsets hold.
  return new BlockScanner(text.includes("\r") ? text.replaceAll("\r\n", " \n").replaceAll("\r", "\n") : text).blocks;
}
