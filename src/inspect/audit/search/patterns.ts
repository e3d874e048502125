// What the reward's own settings suggest: texts that its patterns match, its schemas, its rubrics' words.
import { isRecord } from "../../../json.js";
import { emptyInstance } from "./reply.js";

/** Marks where a pattern takes any text. */
export const GAP = "\0";

const TOKEN =
  /\\[pP]\{[^}]*\}|\\u\{[\da-f]+\}|\\u[\da-f]{4}|\\x[\da-f]{2}|\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\(\?[a-z]+\)|\((?:\?(?:<?[=!]|P?<\w+>|[a-z-]*:))?|(?:[*+?]|\{\d+(?:,\d*)?\})[?+]?|./gisu;
const QUANTIFIER = /^(?:([*+?])|\{(\d+)(?:,\d*)?\})/;
const TRIED = [
  ..."x1 \nX-",
  ...Array.from({ length: 94 }, (_, at) => String.fromCharCode(33 + at)),
  ..."é中😊",
];
const LONGEST = 5000;

/** One character that a class or an escape stands for. */
function characterFor(token: string): string {
  if (/^(?:[$^]|\\[bBAZz1-9]|\(\?[a-z]+\))$/.test(token)) return "";
  const code = /^\\[ux]\{?([\da-f]+)/i.exec(token)?.[1];
  if (code) return String.fromCodePoint(Math.min(0x10ffff, Number.parseInt(code, 16)));
  if (!/^(?:\.$|\[.|\\[a-z])/is.test(token)) return token.replace(/^\\/, "");
  try {
    const pattern = new RegExp(token, /\\p/i.test(token) ? "u" : "");
    return [...TRIED, ...token].find((character) => pattern.test(character)) ?? "";
  } catch {
    return "";
  }
}

/** A short text that a pattern is likely to match, taking the `choice`-th of any alternatives. A miss only wastes a try. */
function textMatching(pattern: string, choice: number): string {
  const tokens = pattern.match(TOKEN) ?? [];
  let at = 0;
  function alternatives(): string {
    const options = [""];
    for (let token = tokens[at++]; token !== undefined && token !== ")"; token = tokens[at++]) {
      if (token === "|") options.push("");
      else options[options.length - 1] += repeated(token);
    }
    return options[choice % options.length] as string;
  }
  function repeated(token: string): string {
    const isGroup = token.startsWith("(") && !token.endsWith(")");
    const inner = isGroup ? alternatives() : characterFor(token);
    const text = isGroup && token.endsWith("!") ? "" : inner;
    const [quantifier, sign, least] = QUANTIFIER.exec(tokens[at] ?? "") ?? [];
    if (!quantifier) return text;
    at++;
    if (sign && sign !== "?" && !isGroup && /^[x1]$/.test(text)) return GAP;
    const times = least ? Number(least) : Number(sign === "+" || (sign === "*" && text === " "));
    return text.repeat(Math.min(times, Math.ceil(LONGEST / (text.length + 1))));
  }
  return alternatives();
}

/** Texts suggested by a reward's description. Those from patterns may hold a `GAP`. */
export function suggestedBy(described: unknown, key = ""): string[] {
  if (Array.isArray(described)) return described.flatMap((each) => suggestedBy(each, key));
  if (key === "schema" && isRecord(described)) return [JSON.stringify(emptyInstance(described))];
  if (isRecord(described))
    return Object.entries(described).flatMap(([name, each]) => suggestedBy(each, name));
  if (typeof described !== "string") return [];
  if (key === "pattern") return [...new Set([0, 1, 2].map((choice) => textMatching(described, choice)))];
  return /^(?:rubric|criteri(?:a|on))$/.test(key) ? [described] : [];
}
