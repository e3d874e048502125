/** At most `most` UTF-16 units of a text, of which the last is `…` if it was cut. No character is cut in two. */
export function clip(text: string, most: number): string {
  return text.length <= most ? text : `${text.slice(0, most - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}
