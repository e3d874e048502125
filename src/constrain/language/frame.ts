/**
 * What is left to match, as a stack: `item`, with `progress` parts or rounds of it done, and then `rest`.
 * Equal stacks are the same object, so a set of them can be compared by ids.
 */
export interface Frame<Item> {
  readonly id: number;
  readonly item: Item;
  readonly progress: number;
  readonly rest: Frame<Item> | undefined;
}

export class FramePool<Item> {
  size = 0;
  readonly #frames = new Map<Item, Map<number, Frame<Item>>>();

  push<Top extends Item>(item: Top, rest?: Frame<Item>, progress = 0): Frame<Item> & { item: Top } {
    let frames = this.#frames.get(item);
    if (!frames) {
      frames = new Map();
      this.#frames.set(item, frames);
    }
    const key = progress * 2 ** 30 + (rest?.id ?? 0);
    let frame = frames.get(key);
    if (!frame) {
      frame = { id: ++this.size, item, progress, rest };
      frames.set(key, frame);
    }
    return frame as Frame<Item> & { item: Top };
  }
}

export const keyOf = (frames: readonly { id: number }[]): string => frames.map((frame) => frame.id).join();
