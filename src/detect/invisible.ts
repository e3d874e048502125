/** Characters that take up room but draw nothing, as the inside of a character class. */
export const WIDE_BLANKS = "\\u115f\\u1160\\u2800\\u3164\\uffa0";

const CONTROLS = "\\0-\\x08\\x0e-\\x1f\\x7f-\\x84\\x86-\\x9f";
const OTHER_BLANKS = "\\ufffc\\u{13441}\\u{13442}\\u{16fe4}\\u{1d159}";

/** A run of invisible characters, for patterns with the `u` flag. Bounded, so that it needs little stack. */
export const INVISIBLE_RUN = `[\\p{Cf}\\p{Default_Ignorable_Code_Point}${CONTROLS}${WIDE_BLANKS}${OTHER_BLANKS}]{1,256}`;

/** Every code unit that can start an invisible character. Far quicker to search for than the properties. */
export const MAYBE_INVISIBLE =
  `${CONTROLS}${WIDE_BLANKS}\\xad\\u034f\\u0600-\\u0605\\u061c\\u06dd\\u070f\\u0890\\u0891\\u08e2\\u17b4\\u17b5` +
  "\\u180b-\\u180f\\u200b-\\u200f\\u202a-\\u202e\\u2060-\\u206f\\ud804\\ud80d\\ud81b\\ud82f\\ud834\\udb40-\\udb43" +
  "\\ufe00-\\ufe0f\\ufeff\\ufff0-\\ufffc";

const CANDIDATE = new RegExp(`[${MAYBE_INVISIBLE}]`);
const RUNS = new RegExp(INVISIBLE_RUN, "gu");

/** Removes format and default-ignorable characters, controls, and those that merely draw as blank. */
export function stripInvisible(text: string): string {
  return CANDIDATE.test(text) ? text.replace(RUNS, "") : text;
}
