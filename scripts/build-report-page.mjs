// Bundles the report's browser code and styles into strings that the library imports, so that the page is the
// same however the library itself is run or bundled.
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

const inReport = (path) => fileURLToPath(new URL(`../src/inspect/report/${path}`, import.meta.url));

function bundle(entry) {
  const { outputFiles } = buildSync({
    entryPoints: [inReport(entry)],
    bundle: true,
    minify: true,
    write: false,
    format: "iife",
    target: ["chrome123", "firefox121", "safari17.5"],
  });
  const source = outputFiles[0].text.trim();
  if (/<\/(script|style)|<!--/i.test(source))
    throw new Error(`${entry} holds text that would end its element.`);
  return JSON.stringify(source);
}

const target = inReport("page-bundle.generated.ts");
const generated = `// Written by scripts/build-report-page.mjs from the page folder. Do not edit.
export const SCRIPT: string = ${bundle("page/main.ts")};
export const STYLE: string = ${bundle("page/styles/index.css")};
`;

if (!existsSync(target) || readFileSync(target, "utf8") !== generated) {
  const draft = `${target}.${process.pid}`;
  writeFileSync(draft, generated);
  renameSync(draft, target);
}
