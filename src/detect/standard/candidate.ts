/** A would-be marker, at `start..end` of the visible text. `name` is what its brackets hold. */
export interface Candidate {
  kind: string;
  start: number;
  end: number;
  name: string;
}

export type Visit = (kind: string, start: number, end: number, name: string) => void;

/** Whether nothing but Markdown's own signs stands between the start of the line and `index`. */
export function opensLine(text: string, index: number): boolean {
  return /\n[ *_#>]*$/.test(`${index <= 8 ? "\n" : ""}${text.slice(Math.max(0, index - 8), index)}`);
}
