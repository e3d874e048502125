import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { z } from "zod";
import { STOCK_TYPES } from "../../../src/checks/registry.js";
import { openaiModelOptionsSchema } from "../../../src/model/openai/options.js";
import { commonOptions } from "../../../src/reward/check.js";
import { ROOT } from "../../support/cli.js";

const PAGE = join(ROOT, "docs/types.md");
const code = (text) => `\`${text}\``;
const listOf = new Intl.ListFormat("en-GB");

/** The option with its default, and then its other choices. */
function labelOf(name: string, schema: z.ZodType) {
  const { default: value, enum: choices = [] } = z.toJSONSchema(schema, {
    io: "input",
    unrepresentable: "any",
  });
  if (!schema.safeParse(undefined).success) return `${code(name)} (required)`;
  if (value === undefined) return code(name) + (choices.length ? `: ${choices.map(code).join(", ")}` : "");
  const written = JSON.stringify(value).replaceAll('"', "").replace(/[,:]/g, "$& ");
  return [`${name}: ${written}`, ...choices.filter((choice) => choice !== value)].map(code).join(", ");
}

/** Each section's opening, by its heading. An option that several types share is explained under the first. */
function openings() {
  const explained = new Map<unknown, string>(
    Object.values(openaiModelOptionsSchema.shape).map((schema) => [schema, "[a model server](servers.md)"]),
  );
  const common = {
    type: "Every check",
    description: "A type may have its own `scale` or `cache`.",
    options: commonOptions,
  };
  return new Map(
    [common, ...STOCK_TYPES].map(({ type, description, options = {} }) => {
      const shared = new Map<string, string[]>();
      const rows = Object.entries<z.ZodType>(options).flatMap(([name, schema]) => {
        const place = explained.get(schema);
        if (place) {
          shared.set(place, [...(shared.get(place) ?? []), code(name)]);
          return [];
        }
        expect(schema.description, `the description of ${name} in ${type}`).toBeTruthy();
        explained.set(schema, `[${code(type)}](#${type.toLowerCase()})`);
        return `| ${labelOf(name, schema)} | ${schema.description} |\n`;
      });
      const notes = [...shared].map(
        ([place, names]) => ` It takes ${listOf.format(names)} as ${place} does.`,
      );
      const table = rows.length > 0 ? `\n| option | meaning |\n|---|---|\n${rows.join("")}` : "";
      return [type, `${description}${notes.join("")}\n${table}`];
    }),
  );
}

it("describes every stock type and option as it is defined", async () => {
  const generated = openings();
  const headings = [];
  const page = readFileSync(PAGE, "utf8").replace(
    /^## (.*)\n\n.*\n(\n\| option \| meaning \|\n(\|.*\n)*)?/gm,
    (_, heading) => {
      headings.push(heading);
      return `## ${heading}\n\n${generated.get(heading)}`;
    },
  );
  expect(headings).toEqual([...generated.keys()]);
  await expect(page).toMatchFileSnapshot(PAGE);
});
