import { InputError } from "../errors.js";

/** A grammar is malformed, too large, or uses something that is not supported. */
export class GrammarError extends InputError {
  override name = "GrammarError";
  /** Where the fault is: `regex, position 4`, `lark, line 2, column 7` or `jsonSchema #/items/not`. */
  readonly position: string;

  constructor(position: string, problem: string) {
    super(`${position}: ${problem}`, { field: /^\w+/.exec(position)?.[0] });
    this.position = position;
  }
}

export const noTokenFits = (): InputError =>
  new InputError(
    "No token can continue the match: the vocabulary cannot spell what must come next, or the logits rule it out. " +
      "Check that the vocabulary is this model's own.",
  );
