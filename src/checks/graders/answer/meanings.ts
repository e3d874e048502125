// References are written by people, and some have more than one reading.
import { standardNotation } from "./notation.js";
import type { Problem } from "./problem.js";

/** What a reference that is a whole sentence adds to the words of the problem. */
function toldIn(sentence: string, { text: request }: Problem): string | undefined {
  if (/\b(?:if|when|only|unless|for|but|otherwise|and|or)\b/.test(sentence)) return undefined;
  const polar = /^(yes|no)[,.] [a-z ,']+\.?$/i.exec(sentence)?.[1];
  if (polar || !/[a-z] [a-z]/.test(sentence) || /\b(?:not|never|loses?)\b/.test(sentence)) return polar;
  const asked = request.toLowerCase();
  const [, name, verb] = /^([A-Z][a-z]+) ([a-z]+) [a-z ]+\.?$/.exec(sentence) ?? [];
  if (name && request.includes(name) && asked.includes(`who ${verb} `)) return name;
  const [, subject, predicate] = /^(The [^,;]+?) (?:is|are) ((?:[^.]|\.\d)+)\.?$/.exec(sentence) ?? [];
  const words = subject?.toLowerCase().match(/[a-z]{4,}/g) ?? [];
  return words.every((word) => asked.includes(word)) ? predicate : undefined;
}

/** The ways in which a reference may have been meant. */
export function meaningsOf(reference: string, problem: Problem): string[] {
  // `1,2` is a decimal to some, and a list of two solutions in MATH.
  if (/^-?\d+,\d\d?$/.test(reference) && !problem.asksForSeveral)
    return [reference, reference.replace(",", ".")];
  if (/^-?\d+(?:,\d{3})+$/.test(reference) && problem.asksForSeveral)
    return [reference, reference.replaceAll(",", ", ")];
  // The last digits of a double, as in 0.30000000000000004, are noise.
  if (/^-?\d+\.\d+$/.test(reference) && reference.length > 16)
    return [reference, String(Number(Number(reference).toPrecision(15)))];
  if (/^-?\d+$/.test(reference)) return [reference];
  const standard = standardNotation(reference);
  const told = toldIn(standard, problem);
  if (told) return [reference, told];
  // [n/2] is an old way to write a floor.
  const floors = standard.replace(
    /\[ ?(\\frac\{[^[\]]*[a-z][^[\]]*\}\{\d+\}) ?\](?!\^)/g,
    "\\lfloor $1\\rfloor ",
  );
  if (floors !== standard) return [reference, floors];
  // A remark may follow the answer, and several options may be run together.
  const bare = standard.replace(
    / \( ?(?:when|at|attained|i\.e\.|approx|about|rounded).*\)\.?$|(?<=:\d\d) ?[ap]\.?m\.?$/i,
    "",
  );
  if (/^[A-J]{2,}$/.test(bare) && [...bare].every((letter) => problem.options.has(letter)))
    return [bare, [...bare].join(",")];
  return bare === standard ? [reference] : [reference, bare];
}
