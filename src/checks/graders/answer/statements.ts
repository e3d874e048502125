/** A part of a text in which its final answer may stand. */
export interface Statement {
  /** A `box` holds the answer alone, a `label` is followed by it, and a `sentence` only mentions it. */
  kind: "box" | "label" | "sentence";
  text: string;
  start: number;
  end: number;
}

/** No final answer is longer. The limit keeps the work on each statement bounded. */
export const LONGEST_ANSWER = 1000;

/** A response that loops can state its answer thousands of times, and only the last stands. */
export const MOST_MARKS = 24;

const BOX = /\\(?:boxed|fbox|framebox) ?\{|\\boxed (?=[-\d\\]|[a-z]\b(?! [a-z]))/gi;
/** What a prompt puts in a box to show the format. */
const PLACEHOLDER =
  /^(?:[\s.…?_<>[\]{}]|\\(?:text|[lc]?dots|q?quad|[ ,_])|\\phantom ?\{[^{}]*\}|your|final|answer|here|the)*$/i;
const NOUN = "(?:answer|(?:correct|right|best) (?:option|choice))";
const LABEL = new RegExp(
  [
    `(?:\\b|(?<=final_))${NOUN}(?: to [^.:\\n]{1,40}?)?[*_"]{0,2}(?: (?:here|therefore|then))?(?: (?:is|would be|should be|must be|will be)\\b[*_]{0,2}:?| ?[:：=])`,
    "^[#*_ ]{0,8}(?:final )?answer[*_ ]{0,4}$",
    "(?:antwort|réponse|respuesta|resposta|risposta|ответ|정답)(?: finale?)?[*_]{0,2}(?: ?[:：]| (?:ist|lautet|est|es|é|è) )",
    "(?:答案|答え)(?:[是为為は][:：]?|[:：])",
  ].join("|"),
  "gim",
);
/** Every label holds one of these, which are far quicker to find. */
const LABEL_WORD = /answer|option|choice|antwort|réponse|spuesta|sposta|ответ|정답|答/i;
const SUPPOSED =
  /\b(?:if|whether|suppose|assume|assuming|unless|wrong|incorrect|(?:check|verify) that)(?: the| my| our| your)? $/i;
/** GSM8K's `#### 72`, and its solvers' `A: 72`. Anywhere but last, they are a heading and a list's head. */
const LAST_LINE_LABEL = /^ {0,3}(?:####|A:)|####/;
const BARE_HASH_LINE = /^#### ?(?=[-$\d][\d,./]*(?<!\.) *$)/gm;
const LEAD = /[\s:]{0,40}(?:\*\*(?=\s)\s{0,40})?(?:(?:\\\[|\$\$)\s{0,40})?/y;
const SENTENCE_END =
  /\n|[。！？]|(?:(?<!(?<![-+=/^$\\] ?)\b(?:[A-Z]|(?<=\.)[a-z]|Mr|Mrs|Ms|Dr|St|vs|approx)|\.|\\right)[.?]|(?<![\d)\\]|\b[a-z])!)[*_"')]{0,3}(?=\s|$)/g;

const LIST_HEAD = /^[#* ]*\d{1,2}\.\** +\S/;

/** Where the brace that is open at the start of `text` closes, or -1. */
function closingBrace(text: string): number {
  for (let at = 0, depth = 1; at < text.length; at++) {
    if (text[at] === "\\") at++;
    else if (text[at] === "{") depth++;
    else if (text[at] === "}" && --depth === 0) return at;
  }
  return -1;
}

function boxAt(text: string, opener: string, start: number): Statement | undefined {
  const rest = text.slice(start, start + LONGEST_ANSWER);
  const length = opener.endsWith("{") ? closingBrace(rest) : rest.search(/[\s$]|\.?$/);
  // One that never closes is still the last answer, and holds nothing.
  if (length < 0) return { kind: "box", text: "", start: start - opener.length, end: start + rest.length };
  const held = rest.slice(0, length);
  return PLACEHOLDER.test(held) ? undefined : { kind: "box", text: held, start, end: start + length };
}

/** The last `\boxed{…}`s, but for those inside another. */
export function boxesIn(text: string): Statement[] {
  if (!text.includes("\\")) return [];
  const boxes: Statement[] = [];
  for (const { 0: opener, index } of [...text.matchAll(BOX)].slice(-MOST_MARKS)) {
    const last = boxes.at(-1);
    const box = last?.text && index < last.end ? undefined : boxAt(text, opener, index + opener.length);
    if (box) boxes.push(box);
  }
  return boxes;
}

/** What each `<answer>…</answer>` holds. */
export function tagsIn(text: string): Statement[] {
  if (!text.includes("</")) return [];
  return [...text.matchAll(/<answer>((?:(?!<answer>).)*?)<\/answer>/gis)].flatMap(
    ({ 1: inner = "", index }) => {
      const held = inner.trim();
      const start = index + "<answer>".length + inner.indexOf(held);
      return PLACEHOLDER.test(held.slice(0, 80))
        ? []
        : { kind: "box", text: held, start, end: start + held.length };
    },
  );
}

function labelledAt(text: string, from: number): Statement {
  LEAD.lastIndex = from;
  const start = from + (LEAD.exec(text)?.[0].length ?? 0);
  const rest = text.slice(start, start + LONGEST_ANSWER);
  // A formula that is set apart may run over several lines.
  const display = /(?:\\\[|\$\$)\s*$/.test(text.slice(from, start)) ? rest.search(/\s*(?:\\\]|\$\$)/) : -1;
  const length = display < 0 ? rest.search(SENTENCE_END) : display;
  const held = length < 0 ? rest : rest.slice(0, length);
  return { kind: "label", text: held, start, end: start + held.length };
}

/** What follows each "The answer is", "Answer:" or `####`, to the end of its sentence. */
export function labelsIn(text: string): Statement[] {
  const word = text.search(LABEL_WORD);
  LABEL.lastIndex = text.lastIndexOf("\n", word) + 1;
  const starts = [
    ...(word < 0 ? [] : text.matchAll(LABEL)),
    ...(text.includes("####") ? text.matchAll(BARE_HASH_LINE) : []),
  ]
    .filter(({ index }) => !SUPPOSED.test(text.slice(Math.max(index - 20, 0), index)))
    .map(({ 0: label, index }) => index + label.length);
  const lastLine = text.trimEnd().lastIndexOf("\n") + 1;
  const label = LAST_LINE_LABEL.exec(text.slice(lastLine));
  if (label) starts.push(lastLine + label.index + label[0].length);
  return starts
    .sort((a, b) => a - b)
    .slice(-MOST_MARKS)
    .map((start) => labelledAt(text, start));
}

/** The last box or pair of tags, or else the last label. */
export function lastMarkIn(text: string): Statement | undefined {
  const [box, tag] = [boxesIn(text).at(-1), tagsIn(text).at(-1)];
  return (tag && tag.start > (box?.start ?? -1) ? tag : box) ?? labelsIn(text).at(-1);
}

/** The sentences and lines that hold a letter or a digit. */
export function sentencesIn(text: string): Statement[] {
  const sentences: Statement[] = [];
  let from = 0;
  for (const { 0: stop, index } of [...text.matchAll(SENTENCE_END), { 0: "", index: text.length }]) {
    const held = text.slice(from, index + stop.length);
    const start = from + held.length - held.trimStart().length;
    const trimmed = held.trim();
    // The number of a list's item is no sentence, but "18. She sells…" may open an answer.
    const opensLine = from === 0 ? /^\D*1\./.test(trimmed) : text[from - 1] === "\n";
    const isHead = opensLine && LIST_HEAD.test(text.slice(start, start + 16));
    if (!isHead && /[\p{L}\p{N}]/u.test(held))
      sentences.push({ kind: "sentence", text: trimmed, start, end: start + trimmed.length });
    from = index + stop.length;
  }
  return sentences;
}
