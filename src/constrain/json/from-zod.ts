import { z } from "zod";
import { messageOf } from "../../errors.js";
import { GrammarError } from "../errors.js";
import { FORMATS } from "./formats.js";
import { refuse } from "./schema-node.js";

/** The JSON Schema of what a zod schema accepts. Anything else is returned as it is. */
export function fromZod(schema: unknown): unknown {
  if (!("_zod" in Object(schema))) {
    if ("safeParse" in Object(schema)) refuse("#", "zod 3 is not supported; build the schema with zod 4");
    return schema;
  }
  try {
    const converted = z.toJSONSchema(schema as z.core.$ZodType, {
      io: "input",
      override({ zodSchema, jsonSchema, path }) {
        const lost = lostInConversion(zodSchema._zod.def);
        if (lost)
          refuse(["#", ...path].join("/"), `zod's ${lost} is not supported, since JSON Schema cannot say it`);
        // zod gives its own formats a name for show, and a pattern that says what it checks.
        if ((jsonSchema.pattern || jsonSchema.allOf) && !FORMATS.has(jsonSchema.format ?? ""))
          delete jsonSchema.format;
      },
    });
    return JSON.parse(JSON.stringify(converted));
  } catch (error) {
    if (error instanceof GrammarError) throw error;
    return refuse("#", `this zod schema is not supported: ${messageOf(error)}`);
  }
}

/** Names a check that `toJSONSchema` would drop without a word. */
function lostInConversion(definition: z.core.$ZodTypes["_zod"]["def"]): string | undefined {
  if (definition.type === "pipe") {
    if (definition.in._zod.def.type === "transform") return "preprocess";
    if (definition.out._zod.def.type !== "transform") return "pipe";
  }
  const checks = (definition.checks ?? []).map(
    (check) => check._zod.def as { check: string; pattern?: RegExp },
  );
  if (checks.some(({ check }) => check === "custom")) return "refine";
  if (checks.some(({ pattern }) => /[ims]/.test(pattern?.flags ?? ""))) return "regex with a flag";
  const rewrite = checks.findIndex(({ check }) => check === "overwrite");
  const checkedAfter = rewrite >= 0 && checks.slice(rewrite).some(({ check }) => check !== "overwrite");
  return checkedAfter ? "check after trim or another overwrite" : undefined;
}
