import type { Findings } from "../findings.js";
import { areSpeakers, isDashList } from "./dialogue.js";
import type { Line } from "./head.js";
import { kindOfNumeral, readNumeral } from "./numerals.js";

/** A face or a greeting in front of a sentence is a mood more often than a bullet. */
const FACE = /[\u{1f600}-\u{1f64f}\u{1f910}-\u{1f92f}\u{1f970}-\u{1f97a}🎉👋]/u;
/** Runs are judged this many lines at a time, so that a million lines are never held. */
const LONGEST_RUN = 256;

/** Decides which lines with a head belong together. Lines are given in order. */
export class Grouper {
  readonly #findings: Findings;
  /** The latest line of each family, sign or system of numerals. */
  readonly #latest = new Map<string, { line: Line; value: number; before?: Line | undefined }>();
  #run: Line[] = [];
  #mixed: Line[] = [];

  constructor(findings: Findings) {
    this.#findings = findings;
  }

  add(line: Line): void {
    const last = this.#run.at(-1);
    const goesOn = last?.family === line.family && last.row + 1 === line.row;
    if (!goesOn || this.#run.length === LONGEST_RUN) this.endRun();
    this.#run.push(line);
    const { family } = line;
    // Heads that change their shape from line to line are still a list.
    const isItem =
      family === "bullet" || family === "enclosed" || (family === "count" && !/^[A-Z]$/.test(line.sign));
    this.#mixed = isItem ? [...this.#mixed.slice(-2), line] : [];
    if (this.#mixed[0]?.row === line.row - 2 && this.#mixed.length === 3 && !goesOn)
      this.#report("bullet", this.#mixed);
    if (family === "step" || family === "ordinal") this.#pair("step", family, line, Infinity);
    else if (family === "enclosed") this.#pair("numbered", family, line, Infinity);
    else if (family === "bullet" || family === "emoji") this.#addBullet(line);
    else if (family !== "dash" && family !== "label") this.#addCount(line);
  }

  /** Judges the latest run of neighbouring lines of one family. */
  endRun(): void {
    const run = this.#run;
    if (run.length === 0) return;
    this.#run = [];
    if (run.length < 2) return;
    const { family } = run[0] as Line;
    if (family === "dash" && isDashList(run)) this.#report("bullet", run);
    else if (family === "emoji" && run.length >= 3) this.#report("bullet", run);
    else if (family === "label" && run.length >= 3 && !areSpeakers(run)) this.#report("label", run);
    else if (family === "count") this.#judgeCapitals(run);
  }

  #report(kind: string, lines: readonly (Line | undefined)[]): void {
    for (const line of lines) {
      if (!line || line.reported) continue;
      line.reported = true;
      this.#findings.add(kind, line.start, line.end);
    }
  }

  /** Reports `line` with the latest of its key if that is within `reach` rows, or if it is the third. */
  #pair(kind: string, key: string, line: Line, reach: number): void {
    const latest = this.#latest.get(key);
    const isThird = latest?.before !== undefined && key !== "bullet";
    if (latest && (line.row - latest.line.row <= reach || isThird)) {
      this.#report(kind, [isThird ? latest.before : undefined, latest.line, line]);
    }
    this.#latest.set(key, { line, value: 0, before: latest?.line });
  }

  #addBullet(line: Line): void {
    // A dash under a quotation names its author.
    if (line.sign === "-" && /["”»]/.test(line.after) && /^\p{Lu}/u.test(line.content) && !line.isSentence)
      return;
    if (!line.isSentence || line.isTight || !FACE.test(line.sign)) this.#pair("bullet", "bullet", line, 1);
    this.#pair("bullet", line.sign, line, 3);
  }

  #addCount(line: Line): void {
    for (const numeral of readNumeral(line.sign)) {
      const { system, value } = numeral;
      const latest = this.#latest.get(system);
      const follows = latest !== undefined && latest.value + 1 === value;
      const kind = kindOfNumeral(numeral);
      if (system === "arabic" && line.family === "count")
        this.#pair(kind, "count", line, value <= 3 || follows ? Infinity : 1);
      else if (follows && line.family === "bareCount") {
        if (latest.before && line.row - latest.before.row === 2)
          this.#report(kind, [latest.before, latest.line, line]);
      } else if (follows && latest.line.family !== "bareCount") {
        // Capitals that stand side by side may be speakers, which only their whole run can tell.
        const maySpeak = system === "capital letter" && line.row === latest.line.row + 1;
        if (!maySpeak && (value <= 2 || latest.before || line.sign.length + latest.line.sign.length > 2))
          this.#report(kind, [latest.before, latest.line, line]);
      }
      this.#latest.set(system, { line, value, before: follows ? latest.line : undefined });
    }
  }

  #judgeCapitals(run: readonly Line[]): void {
    const signs = run.map(({ sign }) => sign).join(" ");
    if (/\b(?:A B|B C D)\b/.test(signs) && !/^A B A\b/.test(signs)) this.#report("lettered", run);
  }
}
