/** Visits each match of a sticky pattern that starts with `first`. Far quicker than letting the pattern search. */
export function eachMatch(
  text: string,
  first: string,
  pattern: RegExp,
  visit: (match: RegExpExecArray) => void,
): void {
  for (let at = text.indexOf(first); at >= 0; ) {
    pattern.lastIndex = at;
    const match = pattern.exec(text);
    at = text.indexOf(first, match ? pattern.lastIndex : at + 1);
    if (match) visit(match);
  }
}
