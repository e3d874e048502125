import { createHash } from "node:crypto";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import { pack } from "./packing.js";
import { SCRIPT, STYLE } from "./page-bundle.generated.js";
import type { PageData } from "./page-data.js";

const hashOf = (source: string): string => `'sha256-${createHash("sha256").update(source).digest("base64")}'`;

/** Below this the data stays plain, so that grep can search it. */
const COMPRESS_FROM = 4_000_000;

// A browser inflates data several times faster than it parses it as HTML, and the file is easier to send.
async function dataElement(json: string): Promise<string> {
  if (json.length < COMPRESS_FROM) return `<script type="application/json" id="data">${json}</script>`;
  const base64 = (await promisify(gzip)(json)).toString("base64");
  return `<script type="application/gzip" id="data">${base64}</script>`;
}

/** The whole page. Its policy lets it run its own script and style, and nothing else, and reach nowhere. */
export async function htmlOf(data: PageData): Promise<string> {
  const policy = [
    "default-src 'none'",
    `script-src ${hashOf(SCRIPT)}`,
    `style-src ${hashOf(STYLE)}`,
    "img-src data:",
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
  ];
  const title = data.title.replace(/[&<>]/g, (char) => `&#${char.charCodeAt(0)};`);
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title} · rollgrade</title>
<link rel="icon" href="data:,">
<style>${STYLE}</style>
</head>
<body>
<noscript>This report draws itself with JavaScript. Open it in a browser; it needs no network.</noscript>
${await dataElement(pack(data))}
<script>${SCRIPT}</script>
</body>
</html>
`;
}
