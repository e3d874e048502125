import type { Findings } from "../findings.js";
import { inlineCode, type Ranges, rangeAt } from "./inline-code.js";
import { readNumeral } from "./numerals.js";

// Every run of three holds a second number, which is quick to look for.
const MAYBE_SECOND = /[\d０-９bB二i]\\?[)）]|[2２]\\?[.．、]\D|[②-⑳❷-➓]/;
const NUMBER =
  /(?<![\w\\)^.])[(（](\d{1,2}|[０-９]|[a-hA-H]|[ivx]{1,4}|[一二三四五六七八九])\\?[)）]|(?<![\w(（.,^+=/-])(\d{1,2}|[０-９]|[a-h]|[ivx]{1,4})\\?[)）]|(?<![\w.,$-])(\d{1,2}|[０-９])\\?(?:\.(?=[\s*])|[．、](?!\d))|([①-⑳❶-➓])/g;
// Numbers with no more than this between them are being referred to, as in "equations (1), (2) and (3)".
const NO_CONTENT = /^[^\p{L}\p{N}]*(?:(?:and|or|to|with|into|from|in|und|et|и|和|与|と)[^\p{L}\p{N}]*)?$/u;
const REFERENCE = /\b(?:eqs?\.|equations?|formulas?|figures?|fig\.|sections?|chapters?|pages?|into|from|by|in) $/i;
const BREAK = /\n[ \t>]*\n|\| /;

interface Chain {
  value: number;
  /** Flat starts and ends of the numbers that are not reported yet. */
  pending: number[];
  length: number;
  end: number;
}

/** `1.` also ends sentences, so it opens a run only after punctuation, or in front of a small letter. */
function opensRun(text: string, start: number, end: number): boolean {
  const before = text.slice(Math.max(0, start - 4), start);
  return /(?:^|[\n:：;,.!?。—])[\s*]*$/.test(before) || /^(?:[\s*]+[a-z]|[^ -~\n])/.test(text.slice(end, end + 4));
}

/** Finds three or more consecutive numbers within one paragraph. */
export function findInlineNumbers(text: string, findings: Findings): void {
  if (!MAYBE_SECOND.test(text)) return;
  const chains = new Map<string, Chain>();
  let code: Ranges | undefined;
  NUMBER.lastIndex = 0;
  for (let match = NUMBER.exec(text); match; match = NUMBER.exec(text)) {
    const start = match.index;
    const end = NUMBER.lastIndex;
    const form = match.findIndex((group, index) => index > 0 && group !== undefined);
    const sign = match[form] as string;
    if (REFERENCE.test(text.slice(Math.max(0, start - 12), start))) continue;
    // The bracket of `(2, 1)` is already spoken for.
    if (form === 2 && /[(（][^()（）:：]*$/.test(text.slice(Math.max(0, start - 40), start))) continue;
    code ??= inlineCode(text);
    if (rangeAt(code, start) >= 0) continue;
    for (const { system, value } of readNumeral(form === 4 ? sign : sign.normalize("NFKC"))) {
      const key = `${form} ${system}`;
      const chain = chains.get(key);
      const between = chain?.value === value - 1 ? text.slice(chain.end, start) : "";
      if (chain && between && !BREAK.test(between) && (between.length > 40 || !NO_CONTENT.test(between))) {
        Object.assign(chain, { value, end, length: chain.length + 1 }).pending.push(start, end);
        // Numbers that end their lines, as those of equations do, introduce nothing.
        if (chain.length < 3 || !/^[^\n.]{0,6}[\p{L}\p{N}]/u.test(text.slice(end, end + 8))) continue;
        const spans = chain.pending.splice(0);
        for (let at = 0; at < spans.length; at += 2) findings.add("inline", spans[at] as number, spans[at + 1] as number);
      } else if (form === 1 || form === 4 || (value === 1 && (form === 2 || opensRun(text, start, end)))) {
        chains.set(key, { value, pending: [start, end], length: 1, end });
      }
    }
  }
}

const LIST_ITEM = /<li(?:\s[^<>]*)?>/gi;

export function findHtmlItems(text: string, findings: Findings): void {
  let code: Ranges | undefined;
  for (const { 0: tag, index } of text.matchAll(LIST_ITEM)) {
    code ??= inlineCode(text);
    if (rangeAt(code, index) < 0) findings.add("html", index, index + tag.length);
  }
  findings.dropLone("html");
}
