/** Bounded, since the segmenter is slow on a long text. */
const UNSPACED =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]{1,200}/gu;
let segmenter: Intl.Segmenter | undefined;

function spaced(run: string): string {
  segmenter ??= new Intl.Segmenter("en", { granularity: "word" });
  return ` ${Array.from(segmenter.segment(run), ({ segment }) => segment).join(" ")} `;
}

/** Parts a text at white space, and by the dictionary in scripts that have none. */
export const splitWords = (text: string): string[] => text.replace(UNSPACED, spaced).match(/\S+/g) ?? [];
