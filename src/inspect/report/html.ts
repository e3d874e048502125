import { createHash } from "node:crypto";
import { pack } from "./packing.js";
import { SCRIPT, STYLE } from "./page-bundle.generated.js";
import type { PageData } from "./page-data.js";

const hashOf = (source: string): string => `'sha256-${createHash("sha256").update(source).digest("base64")}'`;

/** The whole page. Its policy lets it run its own script and style, and nothing else, and reach nowhere. */
export function htmlOf(data: PageData): string {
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
<script type="application/json" id="data">${pack(data)}</script>
<script>${SCRIPT}</script>
</body>
</html>
`;
}
