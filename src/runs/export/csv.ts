import { stringify } from "csv-stringify/sync";
import { requestOf, responseOf, stepOf, systemPromptOf } from "../../rollout/rollout.js";
import type { ResultRow } from "../results.js";
import { chosenColumns, type ExportSurvey, multiplierOf, type Rows } from "./survey.js";

// A spreadsheet runs a cell that opens with one of these, even after blanks, and in East Asian widths too.
const FORMULA = /^(?:[\t\r\n]|[\s\p{Cc}\p{Cf}]*[=+\-@＝＋－＠])/u;

/** Without it, Excel reads the file in the system's own encoding. */
export const BYTE_ORDER_MARK = "\ufeff";

/** One line for each rollout, in which text stays text when a spreadsheet opens it. */
export async function* csvLines(
  rows: Rows,
  { passes, hasSteps }: ExportSurvey,
  columns: readonly string[],
): AsyncIterable<string> {
  let isFirst = true;
  for await (const row of rows) {
    const cells = new Map([
      ...Object.entries(plainColumns(row)),
      ...passes.map((pass) => [`${pass}_multiplier`, multiplierOf(row, pass)] as const),
      ...Object.entries(chosenColumns(row, columns)),
    ]);
    // Without it, the groups of different steps would merge when the table is read back.
    if (hasSteps && !cells.has("step")) cells.set("step", stepOf(row));
    const header = isFirst ? BYTE_ORDER_MARK + csvLine([...cells.keys()]) : "";
    isFirst = false;
    yield header + csvLine([...cells.values()]);
  }
}

function plainColumns(row: ResultRow): Record<string, unknown> {
  const { exampleId, prompt, info, finishReason, status, reward, advantage, reason, error } = row;
  const texts = { system: systemPromptOf(prompt), prompt: requestOf(prompt), completion: responseOf(row) };
  const asked = { expect: row.expect, length: info?.length ?? info?.word_requirement };
  return { exampleId, ...texts, ...asked, finishReason, status, reward, advantage, reason, error };
}

export function csvLine(values: readonly unknown[]): string {
  return stringify([values], {
    record_delimiter: "windows",
    quoted_string: true,
    // The library's own escape_formulas looks only at the first character.
    cast: { string: (text) => (FORMULA.test(text) ? `'${text}` : text), boolean: String },
  });
}
