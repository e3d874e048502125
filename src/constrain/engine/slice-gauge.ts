import { type Automaton, DEAD } from "./automaton.js";
import { MAX_SLICE_LENGTH, type Slice } from "./token-index.js";

/** Past this many states for text of one length, a walk over the tokens is the cheaper way. */
const MAX_STATES = 16;

const TAIL = [0x80, 0xbf] as const;
/** Well-formed UTF-8: for each run of lead bytes, the range of each byte of the character. */
const SPELLINGS: (readonly [number, number])[][] = [
  [[0, 0x7f]],
  [[0xc2, 0xdf], TAIL],
  [[0xe0, 0xe0], [0xa0, 0xbf], TAIL],
  [[0xe1, 0xec], TAIL, TAIL],
  [[0xed, 0xed], [0x80, 0x9f], TAIL],
  [[0xee, 0xef], TAIL, TAIL],
  [[0xf0, 0xf0], [0x90, 0xbf], TAIL, TAIL],
  [[0xf1, 0xf3], TAIL, TAIL, TAIL],
  [[0xf4, 0xf4], [0x80, 0x8f], TAIL, TAIL],
];

/** Measures how much text of a slice's alphabet an automaton has room for. */
export class SliceGauge {
  readonly #afterCharacter = new Map<number, Set<number>>();
  /** SPELLINGS within the slice, with one byte standing for each class. */
  readonly #spellings: number[][][];

  constructor(
    readonly automaton: Automaton,
    readonly slice: Slice,
  ) {
    const samples = ([first, last]: readonly [number, number]): number[] => {
      const bytes = Array.from({ length: last - first + 1 }, (_, offset) => first + offset).filter(
        slice.hasByte,
      );
      return [...new Map(bytes.map((byte) => [automaton.classOf[byte], byte])).values()];
    };
    this.#spellings = SPELLINGS.map((ranges) => ranges.map(samples));
  }

  /** The length up to which all such text may follow and beyond which none may, if there is one. */
  room(from: number): number | undefined {
    let states = new Set([from]);
    for (let length = 0; length < MAX_SLICE_LENGTH; length++) {
      const next = new Set<number>();
      for (const state of states) for (const to of this.#successors(state)) next.add(to);
      if (next.has(DEAD)) return next.size === 1 ? length : undefined;
      if (next.size > MAX_STATES) return undefined;
      states = next;
    }
    return MAX_SLICE_LENGTH;
  }

  /** The states that one character can lead to; cut short once they hold both DEAD and another. */
  #successors(from: number): Set<number> {
    const known = this.#afterCharacter.get(from);
    if (known) return known;
    const reached = new Set<number>();
    for (const spelling of this.#spellings) {
      let states = [from];
      for (const bytes of spelling) {
        const next: number[] = [];
        for (const state of states) {
          for (const byte of bytes) {
            const to = state === DEAD ? DEAD : this.automaton.next(state, byte);
            if (!next.includes(to)) next.push(to);
          }
        }
        states = next;
      }
      for (const state of states) reached.add(state);
      if (reached.has(DEAD) && reached.size > 1) break;
    }
    this.#afterCharacter.set(from, reached);
    return reached;
  }
}
