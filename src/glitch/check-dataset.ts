import { readRows } from "../data/rows.js";
import type { GlitchFinder, GlitchMatch } from "./glitch-tokens.js";

export interface CheckedRow {
  row: Record<string, unknown>;
  /** Such as `file.jsonl, line 3`. */
  where: string;
  /** Empty for a clean row. `field` is the path of the text that the match indexes. */
  matches: (GlitchMatch & { field: string })[];
}

/** Fields that name a speaker or a kind of content, and are not shown to a model as text. */
const LABEL_FIELDS = ["role", "from", "type"];

/** Every row of a data file, with the glitch tokens in any of its texts, however deeply nested. */
export async function* checkDataset(path: string, finder: GlitchFinder): AsyncIterable<CheckedRow> {
  for await (const { row, where } of readRows(path)) yield { row, where, matches: findWithin(row, finder) };
}

export function findWithin(value: unknown, finder: GlitchFinder, field = ""): CheckedRow["matches"] {
  if (typeof value === "string") return finder.find(value).map((match) => ({ ...match, field }));
  if (Array.isArray(value))
    return value.flatMap((item, index) => findWithin(item, finder, `${field}[${index}]`));
  if (typeof value !== "object" || value === null || ArrayBuffer.isView(value)) return [];
  return Object.entries(value)
    .filter(([key]) => field === "" || !LABEL_FIELDS.includes(key))
    .flatMap(([key, inner]) => findWithin(inner, finder, field ? `${field}.${key}` : key));
}
