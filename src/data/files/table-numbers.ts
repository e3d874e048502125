// `12.500` is twelve and a half in one country and twelve thousand five hundred in the next.
import { columnKey, fieldError, ID_COLUMNS, isTextColumn } from "../../rollout/columns.js";
import { REFERENCE_COLUMNS } from "../../rollout/reference.js";

const DOUBTFUL = /^[-+]?[1-9]\d{0,2}[.,]\d{3}$/;
const WITH_COMMA = /^[-+]?(?:(?:\d+|\d{1,3}(?:\.\d{3})+),\d+|\d{1,3}(?:\.\d{3}){2,})$/;
const WITH_POINT = /^[-+]?(?:(?:\d+|\d{1,3}(?:,\d{3})+)\.\d+|\d{1,3}(?:,\d{3}){2,})$/;

export type DecimalMark = "," | "." | "unknown";

/** Tells the decimal mark from the cells that can be read in only one way. */
export function decimalMarkOf(cells: readonly string[], delimiter: string): DecimalMark {
  // Where the comma is the decimal mark, spreadsheets separate with semicolons or tabs.
  if (delimiter !== ";" && delimiter !== "\t") return ".";
  const clear = cells.filter((cell) => !DOUBTFUL.test(cell));
  const [comma, point] = [WITH_COMMA, WITH_POINT].map((form) => clear.some((cell) => form.test(cell)));
  if (delimiter === "\t") return comma && !point ? "unknown" : ".";
  return comma === point ? "unknown" : comma ? "," : ".";
}

/** Spells a number that could be read in two ways so that it cannot. Any other cell is left as it is. */
export function withPlainNumber(cell: string, column: string, mark: DecimalMark): string {
  if (mark === "." || !DOUBTFUL.test(cell)) return cell;
  const key = columnKey(column.replace(/^info\./, ""));
  if (isTextColumn(column) || ID_COLUMNS.includes(key)) return cell;
  const [whole, fraction] = [cell.replace(/[.,]/, ""), cell.replace(",", ".")];
  if (mark === ",") return cell.includes(".") ? whole : fraction;
  if (!REFERENCE_COLUMNS.includes(key)) return cell;
  throw fieldError(
    column,
    `${cell} may be ${whole} or ${Number(fraction)}, since this table may have decimal commas. Write ${whole} or ${fraction}0, or save the table with commas between its cells.`,
  );
}
