import { Excerpt } from "./excerpt.js";

// Format and default-ignorable characters (the Hangul fillers among them), controls other than
// white space, and the few that merely draw as blank.
export const INVISIBLE =
  /[\p{Cf}\p{Default_Ignorable_Code_Point}\0-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\u2800\ufffc\u{16fe4}\u{1d159}\u{13441}\u{13442}]/u;

// A plain character class finds candidates several times faster than Unicode properties do.
const CANDIDATE =
  /[\0-\x08\x0e-\x1f\x7f-\x9f\xad\u034f\u0600-\u0605\u061c\u06dd\u070f\u0890\u0891\u08e2\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u206f\u2800\u3164\ud804\ud80d\ud81b\ud82f\ud834\udb40-\udb43\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffc]/g;
const RUN = new RegExp(`${INVISIBLE.source}{1,256}`, "uy");

export function withoutInvisible(text: string): Excerpt {
  const excerpt = new Excerpt(text);
  for (CANDIDATE.lastIndex = 0; CANDIDATE.test(text); ) {
    const start = CANDIDATE.lastIndex - 1;
    RUN.lastIndex = start;
    if (!RUN.test(text)) continue;
    excerpt.cut(start, RUN.lastIndex);
    CANDIDATE.lastIndex = RUN.lastIndex;
  }
  return excerpt;
}

export function stripInvisible(text: string): string {
  return withoutInvisible(text).text();
}
