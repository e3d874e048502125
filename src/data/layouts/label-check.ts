import type { RolloutInfo } from "../../reward/rollout.js";
import { keywordCell } from "./cells.js";

/** Notices a stray value among safe and unsafe labels. Its row would be rewarded for answering, perhaps wrongly. */
export class LabelCheck {
  #inUse = false;
  #stray: string | undefined;

  add(label: unknown, info: RolloutInfo | null | undefined): void {
    const word = keywordCell(label);
    if (word === "safe" || word === "unsafe") this.#inUse = true;
    else if (word && !info?.expect) this.#stray ??= String(label).slice(0, 40);
  }

  get fault(): string | undefined {
    if (!this.#inUse || this.#stray === undefined) return undefined;
    return `The label column holds "${this.#stray}" among safe and unsafe. Correct it, or add an expect column that says answer or refuse.`;
  }
}
