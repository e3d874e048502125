import { z } from "zod";
import { readText } from "../../detect/index.js";
import { WIDE_BLANKS } from "../../detect/invisible.js";
import { messageOf } from "../../errors.js";
import { defineCheck, type Finding } from "../../reward/check-type.js";
import { fieldError } from "../../rollout/columns.js";
import { cited } from "./cited.js";
import { otherTexts } from "./every-turn.js";
import { Pattern } from "./pattern.js";
import { withinTimeLimit } from "./time-limit.js";
import { proseView, View } from "./view.js";

const options = {
  pattern: z
    .string()
    .min(1)
    .describe(
      "A regular expression in JavaScript's or Python's spelling, searched for anywhere in the text.",
    ),
  flags: z
    .string()
    .optional()
    .describe("Any of i (ignore case), m (^ and $ match at each line) and s (a dot matches a line ending)."),
  want: z.enum(["present", "absent"]).default("present").describe("Whether a match earns 1 or 0."),
  in: z
    .enum(["answer", "prose", "reasoning", "completion"])
    .default("answer")
    .describe(
      "Where to search: the answer, its prose without code, the reasoning, or the completion as it was sampled.",
    ),
};

const MAX_SPANS = 20;
/** Those other than a plain space. */
const BLANKS = new RegExp(`(?! )[\\p{Zs}${WIDE_BLANKS.join("")}]`, "gu");
/** Without one of these, a text is drawn as it is written. */
const MAY_DIFFER = /[^\t\n -%'-~]/;

function compile(source: string, flags = ""): Pattern {
  // g and u change nothing, and come along with patterns that are copied from code.
  const stray = /[^imsgu]/.exec(flags)?.[0];
  if (stray) throw fieldError("flags", `"${stray}" is not a flag. Use any of i, m and s.`);
  try {
    return new Pattern(source, flags, "unicode");
  } catch (error) {
    const cure = /\(\?[a-z-]+[:)]/.test(source.replace(/^\(\?[ims]+\)/, ""))
      ? "Put flags in `flags`, or as (?i) at the very start."
      : "Correct it, or put a backslash before a sign that is meant as it is.";
    throw fieldError("pattern", `${cited(source)} does not compile (${messageOf(error)}). ${cure}`);
  }
}

/** The text as it was written, as it is drawn, and with every blank as a plain space. A match in any counts. */
function readingsOf(view: View): View[] {
  if (!MAY_DIFFER.test(view.text)) return [view];
  const drawn = view.visible();
  const spaced = new View(view.text.replace(BLANKS, " "), view.excerpts).visible();
  return [view, drawn, spaced].filter(({ text }, at, all) => all.findIndex((v) => v.text === text) === at);
}

export const regexCheck = defineCheck({
  type: "regex",
  description: "Whether a pattern is present or absent.",
  options,
  setup: ({ name, pattern: source, flags, want, in: where, weight = 1 }) => ({
    ...{ name, source, want, where, pattern: compile(source, flags) },
    forbids: (want === "absent") !== weight < 0,
  }),
  score(subject, { source, pattern, want, where, forbids }) {
    const isAnswer = where === "answer" || where === "prose";
    const first = isAnswer ? subject.answer : where === "reasoning" ? subject.reasoning : subject.raw;
    const texts = [first, ...(forbids && isAnswer ? otherTexts(subject).map(({ text }) => text) : [])];
    const readings = texts.map((text) =>
      readingsOf(
        where === "prose" ? proseView(text === first ? subject.parsed : readText(text)) : new View(text),
      ),
    );

    const views = readings.length === 1 ? (readings[0] as View[]) : readings.flat();

    function search(): Finding {
      const view = views.find(({ text }) => pattern.test(text));
      if (!view) {
        if (want === "absent") return { score: 1, found: false };
        return { score: 0, found: false, reason: `nothing in the ${where} matches ${cited(source)}` };
      }
      const isInAnswer = isAnswer && readings[0]?.includes(view);
      // In long reasoning, finding where a match lies costs ten times as much as finding that there is one.
      if (want === "present" && !isInAnswer) return { score: 1, found: true, spans: [] };
      const matches = pattern.find(view.text, MAX_SPANS).filter(([start, end]) => end > start);
      const spans = isInAnswer ? matches.map(([start, end]) => view.span(start, end, "match")) : [];
      if (want === "present") return { score: 1, found: true, spans };
      const match = matches[0] ? cited(view.text.slice(...matches[0])) : `a match of ${cited(source)}`;
      const place = isInAnswer || !isAnswer ? `the ${where}` : "an earlier text of the response";
      return { score: 0, found: true, spans, reason: `${place} has ${match}` };
    }
    return views.every(({ text }) => pattern.isLinearOn(text)) ? search() : withinTimeLimit(search);
  },
  // Two checks of one type must not share a filter or a metric.
  display: ({ name }) => ({ finds: `${name} match` }),
});
