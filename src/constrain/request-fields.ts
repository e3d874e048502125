/** One output format in each notation that can say it. */
export interface OutputFormat {
  regex?: string;
  gbnf?: string;
  jsonSchema?: Record<string, unknown>;
}

export const FORMAT_SERVERS = ["vllm", "sglang", "llamacpp", "ollama", "openai"] as const;
export type FormatServer = (typeof FORMAT_SERVERS)[number];

/** The chat request's body fields that hold `server` to `format`; undefined if it takes none of the notations. */
export function formatFields(
  { regex, gbnf, jsonSchema }: OutputFormat,
  server: FormatServer,
): Record<string, unknown> | undefined {
  const bySchema = jsonSchema && {
    response_format: { type: "json_schema", json_schema: { name: "output", schema: jsonSchema } },
  };
  switch (server) {
    case "vllm":
      if (regex !== undefined) return { structured_outputs: { regex } };
      if (jsonSchema) return { structured_outputs: { json: jsonSchema } };
      return gbnf === undefined ? undefined : { structured_outputs: { grammar: gbnf } };
    case "sglang":
      if (regex !== undefined) return { regex };
      return bySchema ?? (gbnf === undefined ? undefined : { ebnf: gbnf });
    case "llamacpp":
      // Its own schema converter skips keywords that it does not know, so the grammar comes first.
      return gbnf === undefined ? jsonSchema && { json_schema: jsonSchema } : { grammar: gbnf };
    default:
      return bySchema;
  }
}
