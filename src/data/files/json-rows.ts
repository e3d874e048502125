import { messageOf } from "../../errors.js";
import type { Content } from "./content.js";
import { readJsonItems } from "./json-items.js";
import { type Line, readLines } from "./lines.js";
import { parseJson } from "./parse-json.js";
import { isRecord, RowError, type SourceRow } from "./source-row.js";
import { rowsWithin } from "./wrapped-rows.js";

const BLANK_OR_REMARK = /^\s*(?:$|\/\/|#|```)/;

/** The first lines that are not blank, a comment or a code fence. */
export function openingLines(head: Buffer): string[] {
  const lines = head.toString("utf8", 0, 1 << 16).split(/[\r\n]+/, 50);
  return lines.filter((line) => !BLANK_OR_REMARK.test(line));
}

/** JSON Lines, an array, or indented objects one after another, whatever the file is called. */
export async function* readJsonRows(content: Content, name: string): AsyncIterable<SourceRow | RowError> {
  const [first = "", second = ""] = openingLines(content.head).map((line) => line.trim());
  const spansLines =
    first.startsWith("[") ||
    first === "{" ||
    first.endsWith("[") ||
    (first.endsWith(",") && second[0] === '"');
  for await (const items of (spansLines ? readJsonItems : readLines)(content.bytes, name)) {
    for (const item of items) {
      if (item instanceof RowError) yield item;
      else if (!BLANK_OR_REMARK.test(item.text)) for (const row of rowsOf(item)) yield row;
    }
  }
}

function rowsOf({ text, where, ended }: Line): (SourceRow | RowError)[] {
  let value: unknown;
  try {
    value = parseJson(text);
  } catch (error) {
    const cause = ended ? "" : " The file may be cut off here.";
    return [new RowError(where, messageOf(error) + cause, { torn: !ended })];
  }
  const inner = isRecord(value) ? rowsWithin(value) : undefined;
  return (
    inner?.map((each, index) => toSourceRow(each, `${where}, row ${index + 1}`)) ?? [
      toSourceRow(value, where),
    ]
  );
}

export function toSourceRow(value: unknown, where: string): SourceRow | RowError {
  if (isRecord(value)) return { row: value, where };
  if (typeof value === "string") return { row: { text: value }, where };
  const found = Array.isArray(value) ? "an array" : String(value);
  return new RowError(where, `expected an object such as {"prompt": …}, but found ${found}.`);
}
