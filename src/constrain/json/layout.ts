import { charsIn } from "../language/char-set.js";
import {
  chars,
  choice,
  EMPTY,
  type Expression,
  literal,
  NOTHING,
  optional,
  repeat,
  rule,
  sequence,
} from "../language/expression.js";

export interface Member {
  entry: Expression;
  required: boolean;
}

/** JSON's punctuation and the white space around it. */
export class Layout {
  readonly #space: Expression;
  readonly #comma: Expression;
  readonly #colon: Expression;

  constructor(maxWhitespace: number) {
    this.#space = repeat(chars(charsIn(" ", "\t\n", "\r")), 0, maxWhitespace);
    this.#comma = sequence([this.#space, literal(","), this.#space]);
    this.#colon = sequence([this.#space, literal(":"), this.#space]);
  }

  /** One value, with its scalars spelt as `JSON.stringify` does. */
  constant(value: unknown): Expression {
    if (typeof value !== "object" || value === null) return literal(JSON.stringify(value));
    if (Array.isArray(value)) {
      return this.array(
        value.map((item) => this.constant(item)),
        NOTHING,
        value.length,
        value.length,
      );
    }
    const entries = Object.entries(value).map(([name, item]) =>
      this.entry(this.constant(name), this.constant(item)),
    );
    return this.object(
      entries.map((entry) => ({ entry, required: true })),
      NOTHING,
    );
  }

  entry(name: Expression, value: Expression): Expression {
    return sequence([name, this.#colon, value]);
  }

  /** The members in order, then any number of `extra` entries. */
  object(members: readonly Member[], extra: Expression): Expression {
    // Built from the end: `later` is what can follow an entry, and `first` what can open the object.
    let later = repeat(sequence([this.#comma, extra]));
    let first = [sequence([extra, later])];
    for (const { entry, required } of members.toReversed()) {
      first = [sequence([entry, later]), ...(required ? [] : first)];
      const next = sequence([this.#comma, entry]);
      later = rule("members", sequence([required ? next : optional(next), later]));
    }
    return this.#enclose(
      "{}",
      choice(first),
      members.every(({ required }) => !required),
    );
  }

  /** From `min` to `max` items: those of `prefix` in order, then `rest`. */
  array(prefix: readonly Expression[], rest: Expression, min: number, max: number): Expression {
    if (min > max) return NOTHING;
    const [first = NOTHING, ...others] = (prefix.length > 0 ? prefix : [rest]).slice(0, max);
    const listed = others.length + 1;
    let later =
      max > listed ? repeat(sequence([this.#comma, rest]), Math.max(min - listed, 0), max - listed) : EMPTY;
    for (const [index, item] of [...others.entries()].reverse()) {
      const next = sequence([this.#comma, item, later]);
      later = rule("items", index + 1 < min ? next : optional(next));
    }
    return this.#enclose("[]", sequence([first, later]), min === 0);
  }

  #enclose([open = "", close = ""]: string, content: Expression, mayBeEmpty: boolean): Expression {
    const inside = sequence([content, this.#space]);
    return sequence([literal(open), this.#space, mayBeEmpty ? optional(inside) : inside, literal(close)]);
  }
}
