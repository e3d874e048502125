/** A text with parts cut out, which still knows where each of its characters came from. */
export class Excerpt {
  readonly #source: string;
  readonly #starts: number[] = [0];
  readonly #shifts: number[] = [0];
  #kept = "";
  #next = 0;

  constructor(source: string) {
    this.#source = source;
  }

  /** Cuts are made from left to right. */
  cut(start: number, end: number): void {
    if (start > this.#next) {
      this.#kept += this.#source.slice(this.#next, start);
      this.#starts.push(this.#kept.length);
      this.#shifts.push(0);
    }
    this.#shifts[this.#shifts.length - 1] = end - this.#kept.length;
    this.#next = end;
  }

  text(): string {
    return this.#next === 0 ? this.#source : this.#kept + this.#source.slice(this.#next);
  }

  /** The index in the source of the character at `index` of the excerpt. */
  origin(index: number): number {
    let low = 0;
    for (let high = this.#starts.length - 1; low < high; ) {
      const middle = (low + high + 1) >> 1;
      if ((this.#starts[middle] as number) <= index) low = middle;
      else high = middle - 1;
    }
    return index + (this.#shifts[low] as number);
  }
}
