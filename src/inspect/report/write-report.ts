import { createHash } from "node:crypto";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import { z } from "zod";
import { writeAtomically } from "../../file-io.js";
import { validate } from "../../validate.js";
import type { AuditResult } from "../audit/types.js";
import { auditViewOf } from "./audit-view.js";
import { compareRuns } from "./compare.js";
import { pack } from "./packing.js";
import { SCRIPT, STYLE } from "./page-bundle.generated.js";
import type { PageData } from "./page-data.js";
import { type Rows, readRun } from "./run-view.js";

export interface ReportOptions {
  title?: string;
  /** What the page calls the run. */
  name?: string;
  /** A second run, to compare with the first. */
  compare?: { rows: Rows; name?: string };
  /** Adds the audit's page. */
  audit?: AuditResult;
  /** Past this many rollouts in a run, the page shows a sample of the groups. Default 10,000. */
  maxRollouts?: number;
  /** The check or pass that should rise with the reward, for the alarms. By default, each check of weight 0. */
  check?: string;
  /** Columns to break the rewards down by, besides those that name a kind of example, such as `task`. */
  by?: string[];
}

const rowsSchema = z.custom<Rows>(
  (value) =>
    typeof value === "object" && value && (Symbol.iterator in value || Symbol.asyncIterator in value),
  "expected an array or an iterable of result rows",
);

const optionsSchema = z.strictObject({
  title: z.string().optional(),
  name: z.string().optional(),
  compare: z.strictObject({ rows: rowsSchema, name: z.string().optional() }).optional(),
  audit: z
    .custom<AuditResult>(
      (value) => Array.isArray((value as AuditResult | null)?.tricks),
      "expected what audit() gave",
    )
    .optional(),
  maxRollouts: z.int().positive().default(10_000),
  check: z.string().min(1).optional(),
  by: z.array(z.string().min(1)).default([]),
});

/** Writes one self-contained HTML page about a run. The rows are read once, in bounded memory. */
export async function writeReport(out: string, rows: Rows, options: ReportOptions = {}): Promise<void> {
  const { title, name, compare, audit, ...reading } = validate(optionsSchema, options, "options");
  const first = await readRun(
    name ?? (compare ? "first run" : ""),
    validate(rowsSchema, rows, "rows"),
    reading,
  );
  const second = compare && (await readRun(compare.name ?? "second run", compare.rows, reading));
  const auditOnly = audit && !second && first.summary.rollouts === 0;
  const html = await htmlOf({
    title: title ?? (auditOnly ? "Reward audit" : "Reward report"),
    runs: auditOnly ? [] : second ? [first, second] : [first],
    comparison: second && compareRuns(first, second),
    audit: audit && auditViewOf(audit),
  });
  await writeAtomically(out, html);
}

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
async function htmlOf(data: PageData): Promise<string> {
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
