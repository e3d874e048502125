/** At most `most` UTF-16 units of a text, of which the last is `…` if it was cut. No character is cut in two. */
export function clip(text: string, most: number): string {
  return text.length <= most ? text : `${text.slice(0, most - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

/** At most `most` characters of a text, with ` … ` in place of its middle if it was cut. `end` of them are from its end. */
export function clipMiddle(text: string, most: number, end: number): string {
  const letters = [...text];
  if (letters.length <= most) return text;
  return `${letters.slice(0, most - end - 3).join("")} … ${letters.slice(-end).join("")}`;
}

/** Paragraphs for a terminal, each given as its lines. Empty ones are left out. */
export function paragraphsOf(paragraphs: readonly (readonly unknown[])[]): string {
  return paragraphs
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n");
}

/** A stretch of a text in whole characters, with `…` at each end where there is more. */
export function excerpt(text: string, from: number, length: number): string {
  const shown = text.slice(from, from + length).replace(/^\p{Cs}|\p{Cs}$/gu, "");
  return `${from > 0 ? "…" : ""}${shown}${from + length < text.length ? "…" : ""}`;
}

const isSecondHalf = (text: string, at: number): boolean => (text.charCodeAt(at) & 0xfc00) === 0xdc00;

/** How long a start and an end two texts share, in whole characters. */
export function sharedEnds(first: string, second: string): { start: number; tail: number } {
  const shortest = Math.min(first.length, second.length);
  let [start, tail] = [0, 0];
  while (start < shortest && first[start] === second[start]) start++;
  if (start > 0 && isSecondHalf(first, start)) start--;
  while (start + tail < shortest && first.at(-1 - tail) === second.at(-1 - tail)) tail++;
  if (isSecondHalf(first, first.length - tail)) tail--;
  return { start, tail };
}
