import { clip } from "../../text.js";

/** A piece of text as a reason shows it: in quotes, on one line, and cut short. */
export function cited(text: string): string {
  return `"${clip(text.trim().slice(0, 200).replace(/\s+/g, " "), 61)}"`;
}
