import { InputError, messageOf } from "../../errors.js";
import { parseJson } from "../files/parse-json.js";

export function fieldError(field: string, fault: string): InputError {
  return new InputError(`${field}: ${fault}`, { field });
}

/** The value of a column that holds JSON, whether as text or already parsed. */
export function jsonCell(value: unknown, field: string): unknown {
  if (typeof value !== "string") return value;
  try {
    return parseJson(value);
  } catch (error) {
    throw fieldError(field, messageOf(error));
  }
}

/** A whole number for text such as `12` or `12.0`. Anything else, `007` included, is left as it is. */
export function wholeNumberCell(value: unknown): unknown {
  const whole = typeof value === "string" && /^(?:0|-?[1-9]\d{0,14})(?:\.0)?$/.test(value.trim());
  return whole ? Number(value) : value;
}

/** A word as typed by hand: in any case or width, perhaps with a full stop. */
export function keywordCell(value: unknown): string {
  return String(value ?? "")
    .normalize("NFKC")
    .trim()
    .toLowerCase()
    .replace(/\.$/, "");
}
