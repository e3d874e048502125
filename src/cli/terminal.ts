// Control and direction characters in model or user text could rewrite the terminal.
const UNPRINTABLE = /(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Writes a line for people to standard error, which keeps standard output for data. */
export function say(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

/** Writes a line of a command's own result to standard output. */
export function print(text: string): void {
  process.stdout.write(`${printable(text)}\n`);
}
