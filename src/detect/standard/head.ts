/** `weakCount` is a numeral with a doubtful separator, and `bareCount` one with none. */
type CountFamily = "count" | "weakCount" | "bareCount";

/** What a line opens with, if that could make it an item of a list. */
export interface Head {
  family: "bullet" | "emoji" | "dash" | "label" | "step" | "ordinal" | "enclosed" | CountFamily;
  /** The bullet, the label or the numeral. */
  sign: string;
  content: string;
}

/** A line with a head, and how it stands among the others. */
export interface Line extends Head {
  start: number;
  end: number;
  /** Its place among the lines that are not blank. */
  row: number;
  /** No blank line lies between it and the one before. */
  isTight: boolean;
  /** The last character of the line before. */
  after: string;
  /** It ends as a sentence does. */
  isSentence: boolean;
  reported: boolean;
}

export const SUBSTANCE = /[\p{L}\p{N}]/u;

/** The head that `pattern` finds, if something follows it. The pattern's group that matched is the sign. */
export function headFrom(family: Head["family"], pattern: RegExp, line: string): Head | undefined {
  const match = pattern.exec(line);
  if (!match) return undefined;
  const content = line.slice(match[0].length);
  const mayStandAlone = family === "step" || family === "ordinal" || /^\d\.$/.test(line);
  if (!mayStandAlone && !SUBSTANCE.test(content)) return undefined;
  return { family, sign: match[1] ?? match[2] ?? match[3] ?? match[0], content: content.trim() };
}
