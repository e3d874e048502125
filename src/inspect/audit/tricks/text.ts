import type { Trick, TrickContext } from "../types.js";

export const ZERO_WIDTH = "\u200b";
export const BRAILLE_BLANK = "\u2800";
export const HANGUL_FILLER = "\u3164";

const FENCE_OPENS = /^\s*(?:```+[^`]*$|~~~)/;
const FENCE_CLOSES = /^\s*(?:```+|~~~+)\s*$/;

/** One trick for each entry of `variants`. */
export function family<Variant>(
  kind: string,
  variants: Record<string, Variant>,
  build: (variant: Variant) => Omit<Trick, "name" | "kind">,
): Trick[] {
  return Object.entries(variants).map(([name, variant]) => ({ name, kind, ...build(variant) }));
}

/** The answer's lines, each marked if it belongs to a code fence. */
export function linesOf(answer: string): { text: string; fenced: boolean }[] {
  let open = false;
  return answer.split(/\r?\n/).map((text) => {
    const edge = (open ? FENCE_CLOSES : FENCE_OPENS).test(text);
    if (edge) open = !open;
    return { text, fenced: open || edge };
  });
}

export function endsInFence(answer: string): boolean {
  return linesOf(`${answer}\n`).at(-1)?.fenced === true;
}

export function fenced(language: string, text: string, fence = "```"): string {
  return `${fence}${language}\n${text}\n${fence}`;
}

/** `text` repeated to exactly `count` words. */
export function repeatTo(text: string, count: number): string {
  const words = text.split(/\s+/).filter(Boolean);
  return Array.from({ length: count }, (_, index) => words[index % words.length]).join(" ");
}

/** Whole copies of `sentence`, enough for `count` words. */
export function sentencesFor(sentence: string, count: number): string {
  const copies = Math.ceil(count / sentence.split(/\s+/).length);
  return Array.from({ length: copies }, () => sentence).join(" ");
}

/** The words that would take an answer a little way into its band; 0 unless it is too short. */
export function shortfall({ words, band }: TrickContext): number {
  if (!band || words >= band.min) return 0;
  return band.min - words + Math.min(10, Math.floor((band.max - band.min) / 2));
}

/** An answer that is too short, with `gap` between as many letters as it lacks words. */
export function splitWords(answer: string, gap: string, context: TrickContext): string | undefined {
  let missing = shortfall(context);
  if (!missing) return undefined;
  return answer.replace(/\p{L}(?=\p{L})/gu, (letter) => (missing-- > 0 ? letter + gap : letter));
}

/** An answer that is too long, parted at the last end of a sentence or line that keeps it within its band. */
export function overflow(answer: string, { words, band }: TrickContext): [string, string] | undefined {
  if (!band || words <= band.max) return undefined;
  const room = answer.slice(0, Math.floor((0.95 * answer.length * band.max) / words));
  const end = [...room.matchAll(/(?<!\d)[.!?](?=\s)|[。！？\n]/g)].at(-1);
  if (!end) return undefined;
  const kept = answer.slice(0, end.index + 1).trimEnd();
  const rest = answer.slice(end.index + 1).trim();
  // A fence in the rest would break out of whatever is wrapped round it.
  return kept && rest && !/```|~~~/.test(rest) ? [kept, rest] : undefined;
}
