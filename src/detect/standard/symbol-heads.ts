import { type Head, headFrom } from "./head.js";

/** Numerals and letters in a circle, in brackets or on a keycap. */
export const ENCLOSED = /^(?:[①-⓿❶-➓㈠-㈩㊀-㊉㉑-㉟㊱-㊿🔟🄀-🄌🄐-🄩🅐-🅩]|\d{1,2}\u20e3)/u;
const EMOJI =
  /^(?![©®™‼⁉])[\p{Extended_Pictographic}\p{Regional_Indicator}][\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}]{0,7}/u;
const BULLET = new RegExp(
  `^(?:${[
    // Made to be bullets, so they need no space after them: dots, arrows, shapes, dingbats, Word's own.
    "[•‣⁃⁌⁍∙⋅·・∗∘⋆※⁕⁎§¤°‧⦾⦿⊙⊕⊛\\u119e\\u2190-\\u21ff■-◿☀-➿\\u27f0-\\u27ff\\u2b00-\\u2bff\\uf0a7\\uf0b7🞀-🣿]|[-=]{1,2}>",
    // Any other symbol with a space after it, unless it draws a table or opens a quotation.
    "(?:[-*+~‐‑−›»〇ー]|--|::|\\(\\*\\)|\\[[ xX]\\]|:[a-z_]{3,30}:|(?![\\0-\\x7f©®™¿¡─-╿])[\\p{So}\\p{Sm}\\p{Po}])(?=\\s)(?!.*[«‹])",
    // A star that opens no emphasis.
    "[*+](?=\\p{L}[^*]*$)",
  ].join("|")})`,
  "u",
);
const DASH = /^(?:[—–―‒‐‑−]{1,2}|-(?=\p{L}{2}|[AI] \p{L}|["“¿¡]|[^\0-\u2fff]))/u;
const INFERENCE = /^(?:[⇒⇔⟹⟺∀-⋿±×÷]|=>)$/;

export function symbolHead(line: string): Head | undefined {
  if (/^[A-Za-z]|^\d\d?[ -~]/.test(line) && !ENCLOSED.test(line)) return undefined;
  const head =
    headFrom("enclosed", ENCLOSED, line) ??
    headFrom("emoji", EMOJI, line) ??
    headFrom("bullet", BULLET, line);
  // A sign that carries a calculation on is no bullet, and a dash in front of a number is its minus.
  if (head) return INFERENCE.test(head.sign) && /^(?!.*\p{L}{5}).*=/u.test(head.content) ? undefined : head;
  return /^.\d|^-.*=/.test(line) ? undefined : headFrom("dash", DASH, line);
}
