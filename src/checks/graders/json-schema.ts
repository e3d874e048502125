import { createRequire } from "node:module";
import type { _, Ajv, AnySchema, CodeKeywordDefinition, CodeOptions, ErrorObject, Options } from "ajv";
import { messageOf } from "../../errors.js";
import { isRecord } from "../../json.js";
import { fieldError } from "../../rollout/columns.js";
import { clip } from "../../text.js";
import { Pattern } from "./pattern.js";

export interface SchemaCheck {
  /** Says how a value first departs from the schema, if it does. */
  faultIn(value: unknown): string | undefined;
  /** The most work for each character of a value. It is infinite where a hostile value can make it grow. */
  cost: number;
}

/** Unions that refer to themselves, patterns, formats and `uniqueItems` can all be slow. */
const UNBOUNDED = /"(?:\$ref|\$dynamicRef|\$recursiveRef|pattern|patternProperties|format|uniqueItems)":/;

const DRAFTS = {
  "2020-12": "ajv/dist/2020.js",
  "2019-09": "ajv/dist/2019.js",
  "07": "ajv",
  "04": "ajv-draft-04",
};
type Draft = keyof typeof DRAFTS;

const regExp: NonNullable<CodeOptions["regExp"]> = Object.assign(
  (source: string) => new Pattern(source, "", "ascii"),
  { code: "Pattern" },
);
const OPTIONS: Options = {
  // Real schemas carry keywords and formats of their own, which the standard says to ignore.
  strict: false,
  logger: false,
  strictNumbers: true,
  ownProperties: true,
  validateSchema: false,
  code: { regExp },
};

/** Ajv divides and compares exactly, by which 19.99 is no multiple of 0.01. */
function isMultiple(step: number, value: number): boolean {
  const times = value / step;
  if (Number.isInteger(step)) return value % step === 0;
  return Math.abs(times - Math.round(times)) <= 4 * Number.EPSILON * Math.abs(times);
}

/** In a loop, Ajv lets an empty array take the verdict that `contains` gave the array before it. */
function mendContains(ajv: Ajv, code: typeof _): void {
  const contains = ajv.getKeyword("contains") as CodeKeywordDefinition;
  ajv.removeKeyword("contains").addKeyword({
    ...contains,
    code(context) {
      const min = (context.it.opts.next ? context.parentSchema.minContains : undefined) ?? 1;
      context.setParams({ min });
      if (min > 0) context.fail(code`${context.data}.length === 0`);
      contains.code(context);
    },
  });
}

function createAjv(draft: Draft): Ajv {
  // Loaded here and not imported, so that only a rubric with a schema pays for it, and can be refused at once.
  const load = createRequire(import.meta.url);
  const ajv: Ajv = new (load(DRAFTS[draft]).default)(OPTIONS);
  load("ajv-formats").default(ajv, { keywords: false });
  if (draft !== "04") mendContains(ajv.removeKeyword("id"), load("ajv")._);
  return ajv.removeKeyword("multipleOf").addKeyword({
    keyword: "multipleOf",
    type: "number",
    validate: isMultiple,
    errors: false,
    error: { message: ({ schema }) => `must be a multiple of ${schema}` },
  });
}

/** A draft's own schema is slow to compile, so one instance of each checks all schemas. */
const inspectors = new Map<Draft, Ajv>();

function compileAs(draft: Draft, schema: AnySchema): SchemaCheck {
  const inspector = inspectors.get(draft) ?? createAjv(draft);
  inspectors.set(draft, inspector);
  if (!inspector.validateSchema(schema)) throw new Error(faultOf(inspector.errors, "it"));
  const keys = Object.keys(schema);
  if (keys.length > 0 && !keys.some((key) => inspector.RULES.all[key] || /^(?:\$|title$)/.test(key))) {
    throw new Error(`none of its keys (${keys.slice(0, 5).join(", ")}) is a rule, so any value would fit`);
  }
  // A fresh instance, because the schemas of two examples may have the same `$id`.
  const validate = createAjv(draft).compile(schema);
  const source = JSON.stringify(schema);
  return {
    faultIn: (value) => (validate(value) ? undefined : faultOf(validate.errors, "the value")),
    cost: UNBOUNDED.test(source) ? Number.POSITIVE_INFINITY : source.length,
  };
}

function faultOf(errors: ErrorObject[] | null | undefined, whole: string): string {
  // The last is the keyword that decided; those before it are branches that were tried.
  const { instancePath, message, params } = errors?.at(-1) ?? {};
  const extra = params?.additionalProperty ?? params?.unevaluatedProperty;
  const named = extra === undefined ? "" : ` (${clip(String(extra), 60)})`;
  return `${instancePath?.slice(-100) || whole} ${message}${named}`;
}

/** The drafts to try in turn. A schema that names none is read by the newest in which it is valid. */
function draftsOf(address: unknown, field: string): Draft[] {
  const named = /draft[-/](\d+(?:-\d+)?)/.exec(String(address))?.[1];
  if (named === undefined) return ["2020-12", "2019-09", "04"];
  // Draft 7 only adds to draft 6.
  const draft = named === "06" ? "07" : named;
  if (Object.hasOwn(DRAFTS, draft)) return [draft as Draft];
  throw fieldError(field, `draft ${named} is not supported. Use 4, 6, 7, 2019-09 or 2020-12.`);
}

/** Throws an InputError that names `field` if the schema cannot be used. */
export function compileSchema(given: unknown, field: string): SchemaCheck {
  if (!isRecord(given) && typeof given !== "boolean") {
    throw fieldError(field, 'expected a JSON Schema, such as {"type": "object"}');
  }
  // Under `$async`, Ajv would answer with a promise, which would pass for a yes.
  const {
    $schema,
    $async: _async,
    ...rules
  }: Record<string, unknown> = isRecord(given) ? given : { allOf: [given] };
  const errors: unknown[] = [];
  for (const draft of draftsOf($schema, field)) {
    try {
      return compileAs(draft, rules);
    } catch (error) {
      errors.push(error);
    }
  }
  throw fieldError(field, `not a usable JSON Schema: ${messageOf(errors[0])}. Correct the schema.`);
}
