import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import { expect, it } from "vitest";
import { parse } from "yaml";
import { z } from "zod";
import { STOCK_TYPES } from "../../src/checks/registry.js";
import { optionsSchema } from "../../src/create-rubric.js";
import { openaiJudgeOptionsShape } from "../../src/judge/model-judge.js";
import { schemaOf } from "../../src/reward/check.js";
import { ROOT } from "../support/cli.js";

/** What a file can hold: no code, and no key. Flags may supply the main judge's address and model. */
function fileSchema() {
  const { passes, steps, groupRules, limiter, ...options } = optionsSchema.shape;
  const { fetch, apiKey, ...connection } = openaiJudgeOptionsShape;
  const cache = z.string().optional().describe("A folder in which replies are kept.");
  const judge = z.strictObject({ ...connection, cache });
  const checks = STOCK_TYPES.map((kind) => {
    const { shape } = schemaOf(kind, z.literal(kind.type));
    const inFile = {
      judge: z.string().optional().describe("A name in judges."),
      cache: z.union([z.string(), z.boolean()]).optional().describe(shape.cache.description),
      allow: z.array(z.string()).optional().describe("Texts that are not markers."),
    };
    const fields = Object.entries(shape).map(([name, schema]) => [name, inFile[name] ?? schema]);
    return z.strictObject(Object.fromEntries(fields)).describe(kind.description);
  });
  const stock = STOCK_TYPES.map(({ type }) => type);
  const own = z.looseObject({ name: z.string(), type: z.string().meta({ not: { enum: stock } }) });
  const markers = options.markers.unwrap().extend({ allow: z.array(z.string()).optional() });
  const file = z.strictObject({
    $schema: z.string().optional(),
    ...options,
    markers: markers.optional(),
    judge: judge.partial().optional(),
    judges: z.record(z.string(), judge).optional(),
    use: z.array(z.string()).optional().describe("Modules that export check types, by path or package name."),
    checks: z.array(z.union([...checks, own])).optional(),
  });
  const schema = z.toJSONSchema(file, {
    io: "input",
    target: "draft-7",
    unrepresentable: "any",
    reused: "ref",
  });
  const isNoise = (key, value) =>
    (key === "format" && value === "includes") ||
    (/imum$/.test(key) && Math.abs(value) === Number.MAX_SAFE_INTEGER);
  return JSON.stringify(
    { title: "A rollgrade reward file", ...schema },
    (key, value) => (isNoise(key, value) ? undefined : value),
    2,
  );
}

it("ships the schema of today's options", async () => {
  await expect(`${fileSchema()}\n`).toMatchFileSnapshot("../../reward.schema.json");
});

it("has a schema that takes the examples and finds mistakes", () => {
  const fits = new Ajv({ strict: false }).compile(JSON.parse(fileSchema()));
  const folder = join(ROOT, "examples/rewards");
  const examples = readdirSync(folder).map((name) => parse(readFileSync(join(folder, name), "utf8")));
  expect(examples.map((example) => fits(example))).toEqual(examples.map(() => true));
  const wrong = [
    { chekcs: [] },
    { checks: [{ name: "a", type: "regex" }] },
    { checks: [{ name: "a", type: "answer", wieght: 1 }] },
  ];
  expect(wrong.map((example) => fits(example))).toEqual([false, false, false]);
});
