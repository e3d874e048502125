import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { describe, expect, it } from "vitest";
import { ROOT } from "../support/cli.js";

// The file that joins the engine and the preset, and the root entry point, stand between the folders.
const LAYERS =
  "detect constrain rollout model judge reward checks threads data runs create-rubric.ts reward-file.ts index.ts env inspect serve glitch testing cli".split(
    " ",
  );
const SRC = join(ROOT, "src");
const files = readdirSync(SRC, { recursive: true, encoding: "utf8" }).filter((file) => file.endsWith(".ts"));
const folderOf = (file: string) => (file.includes("/") ? file.split("/")[0] : undefined);

/** The other files beside the folders are shared by all. */
const layerOf = (file: string) => LAYERS.indexOf(folderOf(file) ?? file);

function importsOf(file: string) {
  const pattern = /^(?:import|export) (type )?[^;"]*?from "([^"]+)"|\bimport\("([^"]+)"\)/gm;
  return [...readFileSync(join(SRC, file), "utf8").matchAll(pattern)].map(([, typeOnly, eager, lazy]) => {
    const name = eager ?? lazy;
    const local = name.startsWith(".");
    const target = local ? relative(SRC, join(SRC, dirname(file), name)).replace(/\.js$/, ".ts") : name;
    return { target, local, loads: Boolean(eager) && !typeOnly };
  });
}

/** Every file and package that importing `entry` loads at once. */
function loadedBy(entry: string) {
  const loaded = new Set([entry]);
  for (const file of loaded) {
    if (files.includes(file)) for (const { target, loads } of importsOf(file)) if (loads) loaded.add(target);
  }
  return [...loaded];
}

describe("the source", () => {
  it("has no folder outside the layout", () => {
    expect([...new Set(files.map(folderOf))].filter(Boolean).sort()).toEqual(
      LAYERS.filter((layer) => !layer.endsWith(".ts")).sort(),
    );
  });

  it("imports only from its own layer or those above", () => {
    const upward = files.flatMap((file) =>
      importsOf(file).flatMap(({ target, local }) =>
        local && layerOf(target) > layerOf(file) ? `${file} → ${target}` : [],
      ),
    );
    expect(upward).toEqual([]);
  });

  it("has no circle of imports, not even of types", () => {
    const circling = files.filter((file) => {
      const reached = new Set<string>();
      const visit = (from: string) => {
        for (const { target } of importsOf(from))
          if (files.includes(target) && !reached.has(target)) visit(reached.add(target) && target);
      };
      visit(file);
      return reached.has(file);
    });
    expect(circling).toEqual([]);
  });

  it("names no pass of the preset, and no rule set, in the engine or the report", () => {
    const engine = files.filter((file) =>
      /^(?:reward|judge|runs|serve|inspect\/(?:report|watch))\//.test(file),
    );
    const named =
      /\b(?:adherence|coherency|listMajority)\b|passes\??\.(?:length\??\.|markers|refusal)|(?<!measures|finishReason) [=!]== "(?:markers|refusal)"|rules [=!]== "/;
    expect(
      engine.filter((file) =>
        named.test(readFileSync(join(SRC, file), "utf8").replace(/\/\*.*?\*\/|\/\/.*?$/gms, "")),
      ),
    ).toEqual([]);
  });

  it("keeps the detectors free of all but the error classes", () => {
    expect(loadedBy("detect/index.ts").filter((file) => layerOf(file) !== 0)).toEqual(["errors.ts"]);
  });

  it("loads nothing heavy from the root entry point", () => {
    const loaded = loadedBy("index.ts");
    const light =
      /^(?:(?:detect|rollout|model|judge|reward|checks|threads)\/|[\w-]+\.ts$|node:|(?:openai|zod|p-limit|fastest-levenshtein)$)/;
    expect(loaded).toContain("reward/engine.ts");
    expect(loaded.filter((file) => !light.test(file))).toEqual(["constrain/request-fields.ts"]);
  });

  it("holds no file that no entry point reaches", () => {
    const entries = files.filter((file) =>
      /^(?:(?:detect|constrain|env|inspect|serve|glitch|testing)\/)?index\.ts$/.test(file),
    );
    const reached = new Set([
      ...entries,
      "cli/main.ts",
      "threads/rollgrade-thread.ts",
      "inspect/report/page/main.ts",
    ]);
    for (const file of reached)
      for (const { target, local } of importsOf(file))
        if (local && files.includes(target)) reached.add(target);
    expect(files.filter((file) => !reached.has(file))).toEqual([]);
  });
});
