/**
 * A fresh copy of `text` with blank lines after it, for loops over every character. V8 has many kinds of
 * string, and a loop that has seen more than four of them runs several times slower ever after.
 */
export function flat(text: string): string {
  return [text, "\n\n"].join("");
}
