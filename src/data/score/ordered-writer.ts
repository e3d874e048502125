import type { ResultRow } from "../result-row.js";
import type { ResultSink } from "./result-sink.js";
import type { Scratch } from "./scratch.js";
import { Shelf } from "./shelf.js";

const WRITE_SIZE = 1 << 18;

/** Takes results as they finish and writes them in input order. */
export class OrderedWriter {
  readonly #shelf: Shelf;
  #next = 0;

  constructor(
    private readonly rows: number,
    private readonly sink: ResultSink,
    scratch: Scratch,
  ) {
    this.#shelf = new Shelf(rows, scratch);
  }

  add(index: number, row: ResultRow): void {
    this.#shelf.put(index, `${JSON.stringify(row)}\n`);
  }

  /** Writes up to the first row that is not finished; with `skipGaps`, all that is finished. One call at a time. */
  async flush(skipGaps = false): Promise<void> {
    let lines = "";
    while (this.#next < this.rows) {
      const line = this.#shelf.take(this.#next);
      if (line === undefined && !skipGaps) break;
      this.#next++;
      lines += line ?? "";
      if (lines.length < WRITE_SIZE) continue;
      await this.sink.write(lines);
      lines = "";
    }
    if (lines) await this.sink.write(lines);
  }

  close(): void {
    this.#shelf.close();
  }
}
