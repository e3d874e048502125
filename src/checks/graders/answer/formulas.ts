// Where the formulas stand in a line of words.
import { isWord, splitOutside } from "./notation.js";
import { unitOf } from "./units.js";

export interface Place {
  start: number;
  end: number;
}

const TOKEN =
  /\\begin\{(\w+\*?)\}.*?\\end\{\1\}|\\[a-zA-Z]+|[{⦃]|[}⦄]|(?:(?<=\d)-)?\p{L}+(?:['&-]\p{L}{2,}|'\p{L})*|[?;"“”—]|: |\.(?![\d\\])/gu;
const STRAY_START = /^(?:[ ,:=≈*/)\]'#!>]|- |[aAI] (?=[\d\p{Sc}]))+/u;
const STRAY_END = /(?:[ ,:=≈*/+&([-]| [aI]\b)$/;

function trimmed(text: string, { start, end }: Place): Place {
  const from = start + (STRAY_START.exec(text.slice(start, end))?.[0].replace(/>+ ?$/, "").length ?? 0);
  let to = end;
  while (to > from && STRAY_END.test(text.slice(Math.max(from, to - 2), to))) to--;
  const held = text.slice(from, to);
  const surplus = held.split(/[([]/).length - held.split(/[)\]]/).length;
  if ((surplus < 0 && held.endsWith(")")) || (held.endsWith("}") && !held.includes("{")))
    return { start: from, end: to - 1 };
  return { start: surplus > 0 && held.startsWith("(") ? from + 1 : from, end: to };
}

/** Where a text in standard notation has formulas between its words. */
export function formulasIn(text: string): Place[] {
  const places: Place[] = [];
  let [from, depth] = [0, 0];
  const close = (end: number) => {
    // A comma with a space after it, or a bracket with one before it, ends a formula.
    let start = from;
    for (const part of splitOutside(text.slice(from, end), /, |(?<=[\d%°]) (?=\(\p{Sc}?\d[^()]*$)/u)) {
      start = text.indexOf(part, start);
      places.push(trimmed(text, { start, end: start + part.length }));
      start += part.length;
    }
  };
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    if ("{⦃".includes(token)) depth++;
    else if ("}⦄".includes(token)) depth = Math.max(depth - 1, 0);
    else if (depth === 0 && token[0] !== "\\") {
      const isInFormula =
        /[\d^+=]/.test(text[index - 1] ?? "") || /[\^+_]/.test(text[index + token.length] ?? "");
      const isLetters = /^[a-zA-Z]+$/.test(token) && !isWord(token, !isInFormula);
      if (isLetters && (token.length === 1 || !unitOf(token)?.measure)) continue;
      close(index);
      from = index + token.length;
    }
  }
  close(text.length);
  return places.filter(({ start, end }) => /^(?!\^).*[\w∞∅ℝ]/.test(text.slice(start, end)));
}
