/** The words that open a step of a procedure. An alternation for patterns. */
export const ORDINAL_WORDS = "first|second|third|fourth|fifth|next|then|finally|lastly|afterwards";
