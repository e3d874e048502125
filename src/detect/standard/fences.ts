import { stripInvisible } from "../invisible.js";
import type { Literal } from "./blocks.js";
import { kindOfLine } from "./code-lines.js";
import { HTML_ELEMENTS } from "./html.js";
import { visible } from "./visible.js";

/**
 * How a code block reads. `code` names a language and holds no prose, so no detector looks inside it.
 * A `listing` names no language but looks like code: its words count, and only the plainest labels do.
 */
export type Reading = "prose" | "listing" | "code";

const PROSE_LANGUAGE = /^(?:|text|txt|plain|plaintext|markdown|md)$/;
const HTML_PAGE = new RegExp(`^\\s*<(?:!doctype|\\?|(?:${HTML_ELEMENTS})[\\s>])`, "i");
const COMMENT = /^(?:#|\/\/|-- |%|; |REM )/;
const MULTILINE = /"""|'''|\/\*(?![.\w])|<!--|[=(] ?`|<<-? ?["']?([A-Z]{3,20})\b/;
const ENDINGS: Record<string, string> = { "/*": "*/", "<!--": "-->" };
const HEAD = /^(?:[-*+–—] |[•●○▪‣◦・①-⑳\u2600-\u27bf]|[\ud83c-\ud83e][\udc00-\udfff]|\(?\d{1,3}[.)] |\d{1,3}、|Step \d{1,3}\W)/;
const LABEL = /^(?:\[[A-Z][A-Za-z :]{2,40}\]|<[A-Z_]{3,40}>|\{[A-Z_]{3,40}\})/;
const KEY = /^[a-z][\w-]{0,60}:(?: |$)/;
/** A short line of code still says more about a block than its length does. */
const LEAST_CODE_WEIGHT = 20;

/** Characters of each kind of line, and how many lines are the items of a list. */
interface Tally {
  code: number;
  sentence: number;
  unclear: number;
  comment: number;
  items: number;
}

function tally(body: string, isData: boolean): Tally {
  const total: Tally = { code: 0, sentence: 0, unclear: 0, comment: 0, items: 0 };
  let ending = "";
  let hasKeys = false;
  for (let start = 0, end = 0; start < body.length; start = end + 1) {
    end = body.indexOf("\n", start);
    if (end < 0) end = body.length;
    let line = body.slice(start, end).trim();
    if (line.startsWith(">") && !line.startsWith(">>>")) line = line.replace(/^[> ]+/, "");
    if (line === "") continue;
    if (ending || COMMENT.test(line)) {
      if (line.includes(ending)) ending = "";
      if (line.includes(" ")) total.comment += line.length;
      continue;
    }
    const opener = MULTILINE.exec(line);
    if (opener) {
      const closer = opener[1] ?? ENDINGS[opener[0]] ?? (opener[0].endsWith("`") ? "`" : opener[0]);
      if (!line.includes(closer, opener.index + opener[0].length)) ending = closer;
      total.comment += line.length - opener.index;
      total.code += opener.index;
      continue;
    }
    const head = HEAD.exec(line)?.[0] ?? "";
    const content = line.slice(head.length).trimStart().replace(LABEL, "").trimStart();
    const isKey = KEY.test(content);
    hasKeys ||= isKey && !head;
    let kind = kindOfLine(content);
    // In YAML, keys and the items under them are structure unless they are whole sentences.
    if (isData && (isKey || (hasKeys && (isKey || !/\.$/.test(content))))) kind = "code";
    else if (head && kind !== "code" && /\p{L}{2}/u.test(content) && !(hasKeys && isKey)) {
      if (!isData || content.includes(" ")) kind = "sentence";
      if (!isData && content.includes(" ")) total.items++;
    }
    total[kind] += kind === "code" ? Math.max(line.length, LEAST_CODE_WEIGHT) : line.length;
  }
  return total;
}

function languageOf(info: string): string {
  return /[^\s{.,:]+/.exec(stripInvisible(info).slice(0, 60))?.[0].toLowerCase() ?? "";
}

/** True for a fence that would be code if it held no prose. */
export function namesLanguage(block: Literal): boolean {
  return !PROSE_LANGUAGE.test(languageOf(block.info));
}

export function readingOf(text: string, block: Literal): Reading {
  const language = languageOf(block.info);
  const isNamed = !PROSE_LANGUAGE.test(language);
  const body = visible(text.slice(block.bodyStart, block.bodyEnd)).text();
  const isPatch = /^(?:diff|patch)$/.test(language) && /^(?:\+|@@)/m.test(body);
  if (isPatch || (/^(?:x?html|xml|svg|vue|php)$/.test(language) && HTML_PAGE.test(body))) return "code";

  const isData = /^ya?ml$/.test(language) || (block.type === "indented" && KEY.test(body.replace(/^- /, "")));
  const { code, sentence, unclear, comment, items } = tally(body, isData);
  if (items >= 2) return "prose";
  if (!isNamed) return code > sentence ? "listing" : "prose";
  if (sentence > 0 && sentence >= code + unclear / 2) return "prose";
  // An essay does not become code by being commented out.
  return comment > 80 + 25 * (code + unclear) ? "prose" : "code";
}
