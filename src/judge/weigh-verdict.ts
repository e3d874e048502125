import type { TokenLogprob } from "../model/types.js";
import type { Question } from "./types.js";

/** Only a graded scale of single digits has one token whose alternatives are the other verdicts. */
export function canBeWeighted({ scale }: Question): boolean {
  return scale.min >= 0 && scale.max <= 9 && scale.max - scale.min > 1;
}

/** The mean of the scale under the judge's own odds at the verdict's token, or `written` if they are unknown. */
export function weighVerdict(written: number, question: Question, tokens: readonly TokenLogprob[]): number {
  const text = tokens.map(({ token }) => token).join("");
  const match = [
    ...text.matchAll(new RegExp(`(?:<${question.tag}>|"${question.tag}"\\s*:)\\s*\\d`, "gi")),
  ].at(-1);
  if (!match?.[0].endsWith(String(written))) return written;

  let left = match.index + match[0].length;
  const verdictToken = tokens.find(({ token }) => {
    left -= token.length;
    return left <= 0;
  });

  let mass = 0;
  let sum = 0;
  let holdsWritten = false;
  for (const { token, logprob } of verdictToken?.top ?? []) {
    const value = Number(/^[\s>:]*(\d)[\s<,}/]*$/.exec(token)?.[1]);
    if (!(value >= question.scale.min && value <= question.scale.max)) continue;
    holdsWritten ||= value === written;
    mass += Math.exp(logprob);
    sum += Math.exp(logprob) * value;
  }
  // Odds off the scale are left out: such a reply would have been forbidden or asked for again.
  return holdsWritten && mass > 0
    ? Math.min(question.scale.max, Math.max(question.scale.min, sum / mass))
    : written;
}
