const [QUOTE, BACKSLASH] = Buffer.from('"\\');

/**
 * Walks JSON that arrives in chunks, past what its strings hold. The streaming parsers build every value as they go,
 * so they can neither measure a body before it is built nor go on after a bad row.
 */
export class JsonScanner {
  #inString = false;
  #escaped = false;

  /** The place of the next byte, from `from` on, that is outside a string or is one of its quotes; else the chunk's length. */
  next(chunk: Buffer, from: number): number {
    const at = this.#inString ? this.#endOfString(chunk, from) : from;
    if (at < chunk.length && chunk[at] === QUOTE) this.#inString = !this.#inString;
    return at;
  }

  #endOfString(chunk: Buffer, from: number): number {
    let start = from;
    if (this.#escaped && start < chunk.length) [start, this.#escaped] = [start + 1, false];
    while (start < chunk.length) {
      const quote = chunk.indexOf(QUOTE as number, start);
      const end = quote < 0 ? chunk.length : quote;
      let run = 0;
      while (end - run > start && chunk[end - run - 1] === BACKSLASH) run++;
      if (quote < 0) this.#escaped = run % 2 === 1;
      else if (run % 2 === 0) return quote;
      start = end + 1;
    }
    return chunk.length;
  }
}
