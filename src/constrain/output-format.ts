import { z } from "zod";
import { InputError } from "../errors.js";
import { validate } from "../validate.js";
import { printGbnf } from "./gbnf/print-gbnf.js";
import { type Grammar, parseGrammar } from "./grammar.js";
import { FORMAT_SERVERS, type FormatServer, formatFields, type OutputFormat } from "./request-fields.js";

/** The grammar in GBNF, the notation of llama.cpp and xgrammar. */
export function toGbnf(grammar: Grammar): string {
  return printGbnf(parseGrammar(grammar).root);
}

/** The grammar in each notation that can say it, for the `format` of a chat request. */
export function toOutputFormat(grammar: Grammar): OutputFormat {
  const { root, native } = parseGrammar(grammar);
  return { ...native, gbnf: printGbnf(root) };
}

/** The fields to add to the body of a chat completion request, so that `server` keeps to the grammar. */
export function toRequestFields(grammar: Grammar, server: FormatServer): Record<string, unknown> {
  const fields = formatFields(toOutputFormat(grammar), validate(z.enum(FORMAT_SERVERS), server, "server"));
  if (!fields) throw new InputError(`server: ${server} takes only a JSON Schema`, { field: "server" });
  return fields;
}
