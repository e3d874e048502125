import { flat } from "../flat.js";

const COMMENT = /^(?:#|\/\/|-- |%|; |REM )/;
const MULTILINE = /"""|'''|\/\*(?![.\w])|<!--|[=(] ?`|<<-? ?["']?([A-Z]{3,20})\b/;
const LONG_STRING = /^[^"]{0,40}"[^"]{160}/;
const ENDINGS: Record<string, string> = { "/*": "*/", "<!--": "-->" };
const CODE_STARTS = [
  "[a-zA-Z][^\\n=(;\"'`/<]{0,40}(?:[=;{]|\\w\\()", // an assignment, a statement or a call
  "[})\\]]|[{[](?=\\n)",
  '"\\w{1,30}":',
  "(?:return|import|else)(?=[^ \\n]*(?: [^ \\n]+){0,2}\\n)",
  "(?:if|elif|for|while) (?=[^\\n]{0,60}:\\n)",
];
const CODE_REST = "(?:[^\\n\"'`/<]|\"[^\\n\"]{1,40}\"|'[^\\n']{1,40}'){0,48}(?<![.!?])\\n";
/** Settles most lines of real code at a glance: short, with syntax, and no head, comment or long string. */
const PLAINLY_CODE = new RegExp(`(?:${CODE_STARTS.join("|")})${CODE_REST}`, "y");
/** A short line of code still says more about a block than its length does. */
export const LEAST_CODE_WEIGHT = 20;

/** A block's lines after a first look: characters of plain code and of comments, and the lines still in doubt. */
export interface Sifted {
  code: number;
  comment: number;
  doubtful: string[];
}

export function siftLines(source: string): Sifted {
  const body = flat(source);
  const sifted: Sifted = { code: 0, comment: 0, doubtful: [] };
  let ending = "";
  for (let start = 0, end = 0, length = source.length; start < length; start = end + 1) {
    while (body.charCodeAt(start) === 32) start++;
    end = body.indexOf("\n", start);
    if (end === start) continue;
    PLAINLY_CODE.lastIndex = start;
    if (!ending && PLAINLY_CODE.test(body)) {
      sifted.code += Math.max(end - start, LEAST_CODE_WEIGHT);
      continue;
    }
    let line = body.slice(start, end).trim();
    if (line.startsWith(">") && !line.startsWith(">>>")) line = line.replace(/^[> ]+/, "");
    if (ending || COMMENT.test(line)) {
      if (line.includes(ending)) ending = "";
      if (line.includes(" ")) sifted.comment += line.length;
      continue;
    }
    const opener = MULTILINE.exec(line);
    if (opener) {
      const closer = opener[1] ?? ENDINGS[opener[0]] ?? (opener[0].endsWith("`") ? "`" : opener[0]);
      if (!line.includes(closer, opener.index + opener[0].length)) ending = closer;
      sifted.comment += line.length - opener.index;
    } else if (line.length > 200 && LONG_STRING.test(line)) sifted.comment += line.length;
    else if (line !== "") sifted.doubtful.push(line);
  }
  return sifted;
}
