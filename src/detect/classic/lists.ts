import { digitValue } from "../digits.js";
import { Excerpt } from "../excerpt.js";
import { Findings } from "../findings.js";
import { ORDINAL_WORDS } from "../ordinal-words.js";
import type { Detection } from "../types.js";
import { eachLine, SPACE, withoutFences } from "./python-text.js";

const BULLETS = "•●○▪▫◘◙☰-☷✓✔✕✖✗✘➢➤➔→⇒›»*";
// Most lines are prose, which their first few characters give away.
const PROSE = new RegExp(`(?!step|${ORDINAL_WORDS})[a-z][a-z ](?![a-z]{0,9}[*_])`, "iy");
const EMPHASIS = /[*_]{1,2}([^*_]+)[*_]{1,2}/g;
// Lines are matched once their spaces and digits are ASCII: such patterns need no stack however long the line.
const ODD_SPACE = new RegExp(`(?! )[${SPACE}]`, "g");
const ODD_DIGIT = /(?![0-9])\p{Nd}/gu;
const MAYBE_ODD = /[^ -~]/;

const BULLET = new RegExp(`^ *(?:(?:[${BULLETS}]|📌|📍) +[^ ]|[-—–] +[^ -])`);
const COUNTED = /^ *\(?(\d+|[A-Za-z])\)?[.):-] +(?=[^ ])/;
const NOT_CONTENT = /^(?:\d{4} *\.|\d+ *: *\d|\d+\.\d+\.\d)/;
const STEP = /^ *(?:step +(\d+)[:.)]|(\d+)\.? +step)(?: |$)/i;
const ORDINAL = new RegExp(`^(?:${ORDINAL_WORDS})[.:,)](?: |$)`, "i");

function withoutBackticks(text: string): Excerpt {
  const excerpt = new Excerpt(text);
  for (let open = text.indexOf("`"); open >= 0; ) {
    const close = text.indexOf("`", open + 1);
    if (close > open + 1) {
      excerpt.cut(open, open + 1);
      excerpt.cut(close, close + 1);
      open = text.indexOf("`", close + 1);
    } else open = close;
  }
  return excerpt;
}

function plain(line: string): string {
  const bare = line.includes("*") || line.includes("_") ? line.replace(EMPHASIS, "$1") : line;
  if (!MAYBE_ODD.test(bare)) return bare;
  return bare.replace(ODD_SPACE, " ").replace(ODD_DIGIT, (digit) => String(digitValue(digit)));
}

function hasThreeCharacters(content: string): boolean {
  let end = content.length;
  while (content[end - 1] === " ") end--;
  return end >= 6 || [...content.slice(0, end)].length >= 3;
}

function hasGap(values: number[], most: number): boolean {
  const sorted = Float64Array.from(values).sort();
  return sorted.some((value, index) => index > 0 && value - (sorted[index - 1] as number) > most);
}

export function classicLists(original: string): Detection {
  const unfenced = withoutFences(original);
  const unticked = withoutBackticks(unfenced.text());
  const text = unticked.text();
  const findings = new Findings();
  findings.excerpts = [unticked, unfenced];
  const values = { numbered: [] as number[], lettered: [] as number[], step: [] as number[] };
  const ordinals: [number, number][] = [];

  eachLine(text, (start, end) => {
    PROSE.lastIndex = start;
    if (PROSE.test(text)) return;
    const line = plain(text.slice(start, end));
    if (BULLET.test(line)) return findings.add("bullet", start, end);
    const add = (kind: keyof typeof values, value: number): void => {
      values[kind].push(value);
      findings.add(kind, start, end);
    };
    const counted = COUNTED.exec(line);
    if (counted) {
      const head = counted[1] as string;
      const content = line.slice(counted[0].length);
      const value = Number(head);
      if (hasThreeCharacters(content)) {
        if (Number.isNaN(value)) add("lettered", Number.parseInt(head, 36));
        else if (value >= 1 && value <= 1000 && !NOT_CONTENT.test(content)) add("numbered", value);
      }
    }
    const step = STEP.exec(line);
    if (step) add("step", Number(step[1] ?? step[2]));
    else if (ORDINAL.test(line)) ordinals.push([start, end]);
  });

  if (values.step.length < 2) {
    findings.drop("step");
    for (const [start, end] of ordinals) findings.add("step", start, end);
  }
  findings.dropLone("bullet");
  for (const kind of ["numbered", "lettered", "step"] as const) {
    findings.dropLone(kind);
    if (values[kind].length > 1 && hasGap(values[kind], kind === "step" ? 2 : 5)) findings.drop(kind);
  }
  return findings.detection();
}
