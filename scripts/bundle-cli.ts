import { rmSync } from "node:fs";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

/** Inside the project, so that packages resolve. */
export const BUNDLED_CLI = fileURLToPath(new URL("../.cache/cli/main.js", import.meta.url));

/** Bundles the command for tests and benchmarks, which start it many times: a loader would treble each start. */
export default async function bundleCli(): Promise<void> {
  const outdir = dirname(BUNDLED_CLI);
  rmSync(outdir, { recursive: true, force: true });
  await build({
    entryPoints: ["cli/main.ts", "threads/rollgrade-thread.ts"].map((path) =>
      fileURLToPath(new URL(`../src/${path}`, import.meta.url)),
    ),
    entryNames: "[name]",
    outdir,
    bundle: true,
    splitting: true,
    packages: "external",
    platform: "node",
    format: "esm",
  });
}
