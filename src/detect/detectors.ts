import { exemptionFor } from "./allow.js";
import { checkKeys, checkText, type DetectOptions, type RuleSet, refuse, rulesFor } from "./check-options.js";
import { classicLists } from "./classic/lists.js";
import { classicMarkers } from "./classic/markers.js";
import { classicWords } from "./classic/python-text.js";
import { type Detection, Findings, type Span } from "./findings.js";
import type { Block } from "./standard/blocks.js";
import { standardLists } from "./standard/lists.js";
import { Markdown } from "./standard/markdown.js";
import { standardMarkers } from "./standard/markers.js";
import { showsNothing, standardWords } from "./standard/words.js";

export interface MarkerOptions extends DetectOptions {
  /** Exempts each marker that lies inside an occurrence of one of these strings or patterns. */
  allow?: readonly (string | RegExp)[] | undefined;
  /** The verdict tags of your own judges, which standard finds anywhere, like the built-in ones. */
  verdictTags?: readonly string[] | undefined;
  /** What the user wrote. Under standard, a marker that one of these holds was asked for, unless it is a verdict tag. */
  userTurns?: readonly string[] | undefined;
}

/** A text that is parsed once, on first need, however many questions are asked of it. */
export interface ParsedText {
  readonly text: string;
  /** As `parseBlocks` gives them. */
  readonly blocks: readonly Block[];
  /** As `countWords`. */
  words(): number;
  /** As `isEmptyResponse`. */
  isEmpty(): boolean;
  /** As `detectLists`. */
  lists(): Detection;
  /** As `detectMarkers`. */
  markers(options?: Omit<MarkerOptions, "rules">): Detection;
  /** All that is set as code, in order: spans of the kinds `fence`, `indented` and `inline`. */
  code(): Span[];
  /** The text with spaces in place of its code, so that offsets hold. What a prose fence holds is prose. */
  prose(): string;
}

const MARKER_KEYS = ["allow", "verdictTags", "userTurns"];
const MARKER_AND_RULES_KEYS = ["rules", ...MARKER_KEYS];
const isString = (turn: unknown): boolean => typeof turn === "string";
const isName = (tag: unknown): boolean => typeof tag === "string" && /^[^\s<>/]{1,100}$/.test(tag);

class TextReader implements ParsedText {
  readonly text: string;
  readonly #isClassic: boolean;
  #parsed: Markdown | undefined;
  #words: number | undefined;

  constructor(text: string, rules: RuleSet) {
    this.text = text;
    this.#isClassic = rules === "classic";
  }

  get blocks(): readonly Block[] {
    return this.#markdown().blocks.all;
  }

  words(): number {
    this.#words ??= this.#isClassic ? classicWords(this.text) : standardWords(this.#markdown());
    return this.#words;
  }

  isEmpty(): boolean {
    return this.#isClassic ? this.words() === 0 : showsNothing(this.#markdown());
  }

  lists(): Detection {
    return this.#isClassic ? classicLists(this.text) : standardLists(this.#markdown());
  }

  markers(options: Omit<MarkerOptions, "rules"> = {}): Detection {
    checkKeys(options, MARKER_KEYS);
    const { allow, verdictTags = [], userTurns = [] } = options;
    if (!Array.isArray(verdictTags) || !verdictTags.every(isName)) {
      refuse("verdictTags", 'an array of tag names without their brackets, such as ["grade"]', verdictTags);
    }
    if (!Array.isArray(userTurns) || !userTurns.every(isString))
      refuse("userTurns", "an array of strings", userTurns);
    const findings = new Findings(exemptionFor(this.text, allow));
    if (this.#isClassic) classicMarkers(this.text, findings);
    else standardMarkers(this.#markdown(), { verdictTags, userTurns }, findings);
    return findings.detection();
  }

  code(): Span[] {
    return this.#markdown().code();
  }

  prose(): string {
    return this.#markdown().prose();
  }

  #markdown(): Markdown {
    this.#parsed ??= new Markdown(this.text);
    return this.#parsed;
  }
}

/** Reads a text for several detectors or checks, which then share one parse. */
export function readText(text: string, options: DetectOptions = {}): ParsedText {
  return new TextReader(text, rulesFor(text, options));
}

/** The blocks of a Markdown text in the order in which they start, as CommonMark finds them, and its tables. */
export function parseBlocks(text: string): Block[] {
  checkText(text);
  return new Markdown(text).blocks.all;
}

const LONGEST_KEPT = 1 << 15;
const lastRead: Partial<Record<RuleSet, TextReader>> = {};

/** Detectors are mostly called one after another on one text, so the last short one keeps its parse. */
function readerOf(text: string, rules: RuleSet): TextReader {
  const last = lastRead[rules];
  if (last?.text === text) return last;
  const reader = new TextReader(text, rules);
  if (text.length <= LONGEST_KEPT) lastRead[rules] = reader;
  return reader;
}

/** Finds lists of two or more items. Each span is an item. */
export function detectLists(text: string, options: DetectOptions = {}): Detection {
  return readerOf(text, rulesFor(text, options)).lists();
}

/** Finds scaffolding that has no place in an answer: tags, bracketed labels and section labels. */
export function detectMarkers(text: string, options: MarkerOptions = {}): Detection {
  const rules = rulesFor(text, options, MARKER_AND_RULES_KEYS);
  const { allow, verdictTags, userTurns } = options;
  return readerOf(text, rules).markers({ allow, verdictTags, userTurns });
}

/** Counts the words that a length band is measured in. Code is left out. */
export function countWords(text: string, options: DetectOptions = {}): number {
  return readerOf(text, rulesFor(text, options)).words();
}

/** Under classic, a response with no words. Under standard, one that shows nothing, not even code. */
export function isEmptyResponse(text: string, options: DetectOptions = {}): boolean {
  return readerOf(text, rulesFor(text, options)).isEmpty();
}
