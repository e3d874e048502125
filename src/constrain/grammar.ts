import { z } from "zod";
import { InputError } from "../errors.js";
import { validate } from "../validate.js";
import { GrammarError } from "./errors.js";
import { type Analysis, analyze } from "./language/analysis.js";
import type { Expression } from "./language/expression.js";
import { parseRegex } from "./regex/parse-regex.js";
import type { OutputFormat } from "./request-fields.js";
//IMPORTS

/** A format for the whole of a model's output. */
export type Grammar =
  | { regex: string | RegExp }
  | {
      /** A JSON Schema, or a zod schema. */
      jsonSchema: object | boolean;
      /** The most white space between two JSON tokens, in characters. 0 gives compact JSON. Default 64. */
      maxWhitespace?: number;
    }
  | {
      lark: string;
      /** The rule that the output must match. Default `start`. */
      start?: string;
    };

export interface ParsedGrammar {
  root: Expression;
  analysis: Analysis;
  /** The grammar as it was given, if a server can take it so. */
  native: OutputFormat;
}

const regexSchema = z.strictObject({
  regex: z.union([z.string(), z.instanceof(RegExp)], "expected a string or a RegExp"),
});
//SCHEMAS

const READERS: Record<string, (grammar: unknown) => Omit<ParsedGrammar, "analysis">> = {
  regex(grammar) {
    const { regex } = validate(regexSchema, grammar, "grammar");
    const { source, flags } = typeof regex === "string" ? { source: regex, flags: "" } : regex;
    const root = parseRegex(source, { flags, use: "whole", locate: (index) => `regex, position ${index}` });
    // A request has no field for flags.
    return { root, native: /[is]/.test(flags) || /^\(\?[a-z]/.test(source) ? {} : { regex: source } };
  },
//READERS
};

export function parseGrammar(grammar: Grammar): ParsedGrammar {
  const given = Object.entries(READERS).filter(([notation]) => notation in Object(grammar));
  const [notation, read] = (given.length === 1 && given[0]) || [];
  if (!notation || !read) {
    throw new InputError("grammar: give exactly one of regex, jsonSchema and lark", { field: "grammar" });
  }
  const { root, native } = read(grammar);
  const analysis = analyze([root]);
  if (!analysis.productive.has(root)) {
    throw new GrammarError(notation, "nothing can match it; look for bounds that conflict, or recursion with no way out");
  }
  return { root, analysis, native };
}
