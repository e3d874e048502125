import { LabelCheck } from "../layouts/label-check.js";
import { type FileRollout, promptText } from "../layouts/to-rollout.js";
import { hashOf, Tally } from "./tally.js";

/** Watches for files that can be scored, but probably not as their author means. */
export class Doubts {
  readonly #prompts = new Tally();
  readonly #groupPrompts = new Tally();
  readonly #idTypes = new Set<string>();
  readonly #stepTypes = new Set<string>();
  readonly #labels = new LabelCheck();
  #rollouts = 0;

  add({ exampleId, prompt, step, label, info }: FileRollout, groupHash: number): void {
    const promptHash = hashOf(promptText(prompt));
    this.#rollouts++;
    this.#prompts.add(promptHash);
    this.#groupPrompts.add(groupHash + promptHash);
    if (Number.isInteger(Number(exampleId))) this.#idTypes.add(typeof exampleId);
    this.#stepTypes.add(typeof (step ?? undefined));
    this.#labels.add(label, info);
  }

  warnings(groups: number): string[] {
    const cure = "or drop the id column to group by prompt.";
    return [
      groups === this.#rollouts &&
        this.#prompts.distinct < groups &&
        `Every group has one rollout, so every advantage is 0, yet some prompts repeat. Give the rollouts of one prompt the same id and step, ${cure}`,
      this.#groupPrompts.distinct > groups &&
        `Some rollouts share an id but not a prompt, and are scored as one group. If that is not meant, give each prompt its own id, ${cure}`,
      this.#idTypes.size > 1 &&
        'Some ids are numbers and some are numbers in quotes. 1 and "1" are different groups.',
      this.#stepTypes.size > 1 &&
        "The step column is a number in some rows, and empty or text in others. Rollouts form a group only within one step.",
      this.#labels.fault,
    ].filter((warning) => typeof warning === "string");
  }
}
