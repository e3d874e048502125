import type { Analysis } from "../language/analysis.js";
import type { Expression } from "../language/expression.js";
import { type Position, positionKey, Recognizer } from "./recognizer.js";
import { byteClasses } from "./utf8.js";

/** The state after bytes that no match starts with. */
export const DEAD = -1;
/** A transition that has not been worked out yet. No state has this number. */
export const UNKNOWN = 0;
export const START = 1;

/** A byte automaton whose states are the recognizer's positions, found as they are reached. */
export class Automaton {
  readonly classOf: Uint8Array;
  readonly classCount: number;
  /** The state after each state and class of byte. Replaced by a longer array as states are added. */
  table: Int32Array;
  readonly #firstBytes: number[];
  readonly #recognizer: Recognizer;
  readonly #positions: Position[] = [{ readers: [], complete: false }];
  readonly #states = new Map<string, number>();
  #readerCount = 0;

  constructor(root: Expression, analysis: Analysis) {
    this.classOf = byteClasses(
      [...analysis.parents.keys()].flatMap((part) => (part.kind === "chars" ? [part.set] : [])),
    );
    this.classCount = (this.classOf[255] as number) + 1;
    this.#firstBytes = Array.from({ length: this.classCount }, (_, index) => this.classOf.indexOf(index));
    this.table = new Int32Array(64 * this.classCount);
    this.#recognizer = new Recognizer(root, analysis);
    this.#stateOf(this.#recognizer.start());
  }

  /** A rough count of the bytes of memory in use. */
  get memory(): number {
    const objects = 300 * this.#positions.length + 150 * this.#recognizer.frameCount;
    return objects + 16 * this.#readerCount + this.table.byteLength;
  }

  isComplete(state: number): boolean {
    return this.#positions[state]?.complete ?? false;
  }

  next(state: number, byte: number): number {
    const known = this.table[state * this.classCount + (this.classOf[byte] as number)] as number;
    return known === UNKNOWN ? this.#discover(state, byte) : known;
  }

  /** Works out one transition, and gives it also to the following classes that every reader treats alike. */
  #discover(state: number, byte: number): number {
    const from = this.#positions[state] as Position;
    const to = this.#recognizer.advance(from, byte);
    const found = to ? this.#stateOf(to) : DEAD;
    const first = this.classOf[byte] as number;
    const alike = (other: number): boolean =>
      from.readers.every(({ item }) => item.after(other) === item.after(byte));
    let end = first + 1;
    while (end < this.classCount && alike(this.#firstBytes[end] as number)) end++;
    this.table.fill(found, state * this.classCount + first, state * this.classCount + end);
    return found;
  }

  run(from: number, bytes: Iterable<number>): number {
    let state = from;
    for (const byte of bytes) {
      state = this.next(state, byte);
      if (state === DEAD) break;
    }
    return state;
  }

  #stateOf(position: Position): number {
    const key = positionKey(position);
    const known = this.#states.get(key);
    if (known) return known;
    const state = this.#positions.push(position) - 1;
    this.#states.set(key, state);
    this.#readerCount += position.readers.length;
    if ((state + 1) * this.classCount > this.table.length) {
      const longer = new Int32Array(this.table.length * 2);
      longer.set(this.table);
      this.table = longer;
    }
    return state;
  }
}
