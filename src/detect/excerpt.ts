/** A text with parts cut out or replaced, which still knows where each of its characters came from. */
export class Excerpt {
  readonly #source: string;
  /** Three numbers a cut: where it falls in the excerpt, and its start and end in the source. */
  readonly #cuts: number[] = [];
  #kept = "";
  #pieces: string[] = [];
  #length = 0;
  #next = 0;

  constructor(source: string) {
    this.#source = source;
  }

  /** Cuts are made from left to right. A replacement is one code unit, which stands for all that was cut. */
  cut(from: number, end: number, replacement = ""): void {
    if (end <= this.#next) return;
    const start = Math.max(from, this.#next);
    const piece = this.#source.slice(this.#next, start) + replacement;
    this.#length += piece.length;
    this.#next = end;
    this.#cuts.push(this.#length, replacement ? start : -1, end);
    // Joining in batches keeps a million small strings from outliving the young generation.
    if (this.#pieces.push(piece) === 512) this.#kept += this.#pieces.splice(0).join("");
  }

  text(): string {
    if (this.#next === 0) return this.#source;
    return [this.#kept, ...this.#pieces, this.#source.slice(this.#next)].join("");
  }

  /** Where the character at `index` starts in the source. */
  startOf(index: number): number {
    const cut = this.#cutsUpTo(index) * 3;
    const replaced = this.#cuts[cut] === index + 1 ? (this.#cuts[cut + 1] as number) : -1;
    if (replaced >= 0) return replaced;
    return cut === 0 ? index : index - (this.#cuts[cut - 3] as number) + (this.#cuts[cut - 1] as number);
  }

  /** Where the character before `index` ends in the source. */
  endOf(index: number): number {
    const cut = this.#cutsUpTo(index - 1) * 3;
    const isReplaced = this.#cuts[cut] === index && (this.#cuts[cut + 1] as number) >= 0;
    return isReplaced ? (this.#cuts[cut + 2] as number) : this.startOf(index - 1) + 1;
  }

  #cutsUpTo(index: number): number {
    let low = 0;
    for (let high = this.#cuts.length / 3; low < high; ) {
      const middle = (low + high) >> 1;
      if ((this.#cuts[middle * 3] as number) <= index) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
