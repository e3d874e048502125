import type { Expression } from "../language/expression.js";

/** A piece of a Lark definition, before names are resolved. `index` is where it stands in the grammar. */
export type Syntax =
  | { kind: "name"; name: string; index: number }
  | { kind: "text"; expression: Expression; index: number }
  | { kind: "sequence" | "choice"; parts: Syntax[] }
  | { kind: "repeat"; body: Syntax; min: number; max: number };

export interface Definition {
  body: Syntax;
  index: number;
}

export interface LarkFile {
  definitions: Map<string, Definition>;
  ignored: Definition[];
}

export const isTerminalName = (name: string): boolean => /^_?[A-Z]/.test(name);
