import { appendFileSync, closeSync, ftruncateSync, openSync, readSync } from "node:fs";
import type { Scratch } from "./scratch.js";

const CHARACTERS_IN_MEMORY = 4_000_000;

/** Holds texts that wait their turn, by row number: in memory while they are few, then in a temporary file. */
export class Shelf {
  readonly #held = new Map<number, string>();
  #heldLength = 0;
  #disk: { file: number; offsets: Float64Array; sizes: Uint32Array } | undefined;
  #end = 0;
  #onDisk = 0;

  constructor(
    private readonly rows: number,
    private readonly scratch: Scratch,
  ) {}

  put(index: number, text: string): void {
    if (this.#heldLength + text.length <= CHARACTERS_IN_MEMORY) {
      this.#held.set(index, text);
      this.#heldLength += text.length;
      return;
    }
    this.#disk ??= {
      file: openSync(this.scratch.newPath(), "ax+", 0o600),
      offsets: new Float64Array(this.rows),
      sizes: new Uint32Array(this.rows),
    };
    const bytes = Buffer.from(text);
    appendFileSync(this.#disk.file, bytes);
    this.#disk.offsets[index] = this.#end;
    this.#disk.sizes[index] = bytes.length;
    this.#end += bytes.length;
    this.#onDisk++;
  }

  take(index: number): string | undefined {
    const text = this.#held.get(index);
    if (text !== undefined) {
      this.#held.delete(index);
      this.#heldLength -= text.length;
      return text;
    }
    const size = this.#disk?.sizes[index];
    if (!this.#disk || !size) return undefined;
    const bytes = Buffer.allocUnsafe(size);
    readSync(this.#disk.file, bytes, 0, size, this.#disk.offsets[index] as number);
    this.#disk.sizes[index] = 0;
    if (--this.#onDisk === 0) {
      ftruncateSync(this.#disk.file);
      this.#end = 0;
    }
    return bytes.toString();
  }

  close(): void {
    if (this.#disk) closeSync(this.#disk.file);
  }
}
