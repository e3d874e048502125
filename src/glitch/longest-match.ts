/** A token and where it stands in a text. */
export interface PlacedToken {
  id: number;
  start: number;
  end: number;
}

/** Splits text into the longest tokens that fit, from the left, passing over what no token spells. */
export function createLongestMatch(texts: readonly (string | undefined)[]): (text: string) => PlacedToken[] {
  const ids = new Map<string, number>();
  const longestFrom = new Map<string, number>();
  for (const [id, text] of texts.entries()) {
    if (!text || ids.has(text)) continue;
    ids.set(text, id);
    longestFrom.set(text.charAt(0), Math.max(text.length, longestFrom.get(text.charAt(0)) ?? 0));
  }
  return (text) => {
    const found: PlacedToken[] = [];
    for (let start = 0; start < text.length; ) {
      let end = Math.min(text.length, start + (longestFrom.get(text.charAt(start)) ?? 0));
      while (end > start && !ids.has(text.slice(start, end))) end--;
      if (end > start) found.push({ id: ids.get(text.slice(start, end)) as number, start, end });
      start = Math.max(end, start + 1);
    }
    return found;
  };
}
