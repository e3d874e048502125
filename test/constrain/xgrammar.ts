import { copyFileSync, mkdtempSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** The package is CommonJS code marked as ESM, so it loads only from a copy named `.cjs`. */
export function loadXgrammar(): typeof import("@mlc-ai/web-xgrammar") {
  const require = createRequire(import.meta.url);
  const folder = mkdtempSync(join(tmpdir(), "rollgrade-"));
  try {
    copyFileSync(require.resolve("@mlc-ai/web-xgrammar"), join(folder, "xgrammar.cjs"));
    return require(join(folder, "xgrammar.cjs"));
  } finally {
    rmSync(folder, { recursive: true });
  }
}
