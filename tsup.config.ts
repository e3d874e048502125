import { copyFile } from "node:fs/promises";
import { defineConfig } from "tsup";

const subpaths = ["detect", "constrain", "env", "inspect", "serve", "glitch", "testing"];
const entriesIn = (folder: string, ending: string): Record<string, string> => ({
  index: `${folder}/index${ending}`,
  ...Object.fromEntries(subpaths.map((name) => [name, `${folder}/${name}/index${ending}`])),
});

export default defineConfig({
  entry: {
    ...entriesIn("src", ".ts"),
    cli: "src/cli/main.ts",
    "rollgrade-thread": "src/threads/rollgrade-thread.ts",
  },
  format: ["esm", "cjs"],
  target: "node20",
  // Written by tsc in one pass. Given the sources, tsup would compile them anew for each entry point.
  dts: { entry: entriesIn(".cache/types", ".d.ts") },
  clean: true,
  // Shared chunks give every entry point the same error classes, so `instanceof` holds across them.
  splitting: true,
  // These are ESM only: left external, the CJS build fails at its first call.
  noExternal: ["p-limit", "p-map", /^eld\//, /^@cortex-js\//, /^@exodus\//],
  // Only the smallest of eld's four databases is bundled, and only the Compute Engine's LaTeX parser. Their licences must go with them.
  async onSuccess() {
    await copyFile("node_modules/eld/LICENSE", "dist/eld.LICENSE");
    await copyFile("node_modules/@exodus/bytes/LICENSE", "dist/exodus-bytes.LICENSE");
    await copyFile("node_modules/@cortex-js/compute-engine/LICENSE", "dist/compute-engine.LICENSE");
  },
  // The graders give `import.meta.url` to `createRequire`. tsup's own shim would put Node's modules into `detect`.
  esbuildOptions(options, { format }) {
    if (format === "cjs") options.define = { ...options.define, "import.meta.url": "__filename" };
  },
});
