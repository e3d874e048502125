import { z } from "zod";
import { setBounded } from "../../collections.js";
import type { ParsedText } from "../../detect/detectors.js";
import { messageOf } from "../../errors.js";
import { MAX_NESTING } from "../../json.js";
import { defineCheck, type Finding, missing } from "../../reward/check-type.js";
import { jsonCell } from "../../rollout/columns.js";
import { isMissing, valueAt } from "../../rollout/example.js";
import { compileSchema, type SchemaCheck } from "./json-schema.js";
import { withinTimeLimit } from "./time-limit.js";

const options = {
  schema: z
    .union([z.record(z.string(), z.unknown()), z.boolean()])
    .optional()
    .describe("A JSON Schema that the answer must fit. Without one, any JSON earns 1."),
  from: z
    .string()
    .min(1)
    .optional()
    .describe("The column with the example's own schema, which takes its place."),
  fence: z
    .enum(["alone", "anywhere", "never"])
    .default("alone")
    .describe(
      "Whether the JSON may stand in one fenced block: with nothing else, among other text, or never.",
    ),
};
type FenceRule = z.output<typeof options.fence>;

const CACHED_SCHEMAS = 500;
/** Less work than this needs no time limit, which starts a thread and costs more than most checking. */
const SURELY_QUICK = 10_000_000;

/** The part of the answer that should be JSON, or why there is none. */
function jsonTextOf({ text, blocks }: ParsedText, rule: FenceRule): string | { reason: string } {
  const fences = blocks.filter((block) => "info" in block).filter(({ kind }) => kind === "fence");
  const [fence] = fences;
  if (!fence) return text;
  if (rule === "never") return { reason: "the answer has a code fence" };
  if (fences.length > 1) return { reason: `the answer has ${fences.length} fenced blocks, not one` };
  if (rule === "alone" && (text.slice(0, fence.start) + text.slice(fence.end)).trim() !== "") {
    return { reason: "the answer has text outside its fenced block" };
  }
  if (fence.bodyEnd === fence.end) return { reason: "the fenced block is not closed" };
  // The opening line could otherwise carry a message that no schema sees.
  if (!/^\S{0,20}$/.test(fence.info)) return { reason: "the fence's first line holds more than a language" };
  return text.slice(fence.bodyStart, fence.bodyEnd);
}

function nestsDeeper(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => nestsDeeper(inner, levels - 1));
}

function gradeText(text: string, fits: SchemaCheck | undefined): Finding {
  let value: unknown;
  try {
    value = JSON.parse(text.trim());
  } catch (error) {
    return { score: 0, reason: `the answer is not JSON: ${messageOf(error).replace(/\s+/g, " ")}` };
  }
  if (!fits) return { score: 1 };
  if (nestsDeeper(value, MAX_NESTING)) {
    return { score: 0, reason: `the JSON is nested over the limit of ${MAX_NESTING} levels` };
  }
  const grade = (): Finding => {
    const fault = fits.faultIn(value);
    return fault ? { score: 0, reason: `the JSON does not fit the schema: ${fault}` } : { score: 1 };
  };
  return fits.cost * text.length < SURELY_QUICK ? grade() : withinTimeLimit(grade);
}

export const jsonCheck = defineCheck({
  type: "json",
  description: "Whether the answer is JSON and fits a schema.",
  options,
  setup: ({ schema, from, fence }) => ({
    ...{ from, fence, compiled: new Map<string, SchemaCheck>() },
    shared: schema === undefined ? undefined : compileSchema(schema, "schema"),
  }),
  prepare({ info }, { from, fence, shared, compiled }) {
    const given = from === undefined ? undefined : valueAt(info, from);
    if (isMissing(given))
      return from === undefined || shared ? { fence, fits: shared } : missing(`info.${from}`);
    // Many examples share a schema, and compiling one is slow.
    const key = typeof given === "string" ? given : JSON.stringify(given);
    const fits = compiled.get(key) ?? compileSchema(jsonCell(given, `info.${from}`), `info.${from}`);
    // A map keeps its order of insertion, so the first key is the one used longest ago.
    compiled.delete(key);
    setBounded(compiled, key, fits, CACHED_SCHEMAS);
    return { fence, fits };
  },
  score({ parsed }, { fence, fits }) {
    const text = jsonTextOf(parsed, fence);
    return typeof text === "string" ? gradeText(text, fits) : { score: 0, ...text };
  },
});
