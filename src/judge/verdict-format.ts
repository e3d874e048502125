import type { OutputFormat } from "../model/types.js";
import type { Question } from "./types.js";

const MAX_RATIONALE = 400;

/** The reply as tags for servers that take a grammar or regex, and as JSON for the rest. */
export async function verdictFormat(questions: readonly Question[]): Promise<OutputFormat> {
  const { toOutputFormat } = await import("../constrain/output-format.js");
  const tags = questions.map(
    (question) => `\\n<${question.tag}>(${valuesOf(question).join("|")})</${question.tag}>`,
  );
  const regex = `<rationale>[^<]{1,${MAX_RATIONALE}}</rationale>${tags.join("")}`;
  const properties = {
    rationale: { type: "string" },
    ...Object.fromEntries(
      questions.map((question) => [question.tag, { type: "integer", enum: valuesOf(question) }]),
    ),
  };
  const jsonSchema = {
    type: "object",
    properties,
    required: Object.keys(properties),
    additionalProperties: false,
  };
  return { ...(await toOutputFormat({ regex })), jsonSchema };
}

export function valuesOf({ scale }: Question): number[] {
  return Array.from({ length: scale.max - scale.min + 1 }, (_, step) => scale.min + step);
}
