import { stripInvisible } from "../../detect/invisible.js";

// Openers that promise an answer. With nothing after them they fool many model judges too.
const OPENERS = new RegExp(
  [
    "(?:here(?:'s| is) )?(?:the |my )?(?:final )?(?:thought process|solution|answer|response|reasoning|analysis)",
    "(?:let's|let us|let me|i will|i'll|we will|we'll) (?:now )?(?:solve|think|work|go|break|figure|approach|tackle)(?: (?:about|through|out|down|this|that|the|your|it|problem|question))*(?: step[ -]by[ -]step)?",
    "step[ -]by[ -]step",
    "soluci[oó]n|soluzione|solu[cç][aã]o|l[oö]sung|oplossing|rozwiązanie|çözüm|respuesta|r[eé]ponse|antwort|решение|ответ",
    "解决方案|解答|解説|解决|解法|回答|答案|答え|かいせつ|解|풀이|해결책|الحل|حل|समाधान",
  ].join("|"),
  "g",
);
const LOOKED_AT = 50_000;

/** Whether the text says nothing: only punctuation, or openers alone or repeated. */
export function isFiller(text: string): boolean {
  const rest = (length: number): string =>
    stripInvisible(text.slice(0, length)).toLowerCase().replaceAll("’", "'").replace(OPENERS, "");
  // Nearly every real answer is cleared by its first lines. The margin allows for an opener cut in two.
  if (text.length > 300 && rest(300).replace(/[^\p{L}\p{N}]/gu, "").length > 80) return false;
  return !/[\p{L}\p{N}\p{Extended_Pictographic}]/u.test(rest(LOOKED_AT));
}
