import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { z } from "zod";
import { answerCheck } from "../../../src/checks/graders/answer/answer.js";
import { formatCheck } from "../../../src/checks/graders/format.js";
import { ifevalCheck } from "../../../src/checks/graders/ifeval/ifeval.js";
import { INSTRUCTIONS } from "../../../src/checks/graders/ifeval/instructions.js";
import { jsonCheck } from "../../../src/checks/graders/json.js";
import { languageCheck } from "../../../src/checks/graders/language/language.js";
import { regexCheck } from "../../../src/checks/graders/regex.js";
import { setUp } from "./support.js";

const kwargs = {
  ...{ relation: "at least", let_relation: "at least", capital_relation: "less than", language: "de" },
  ...{ keyword: "a", letter: "a", first_word: "a", keywords: ["a"], forbidden_words: ["a"], end_phrase: "a" },
  ...{ prompt_to_repeat: "a", postscript_marker: "P.S.", section_spliter: "Day", nth_paragraph: 1 },
  ...{ frequency: 2, let_frequency: 2, capital_frequency: 2, num_words: 2, num_sentences: 2 },
  ...{ num_paragraphs: 2, num_bullets: 2, num_highlights: 2, num_sections: 2, num_placeholders: 2 },
};
const ids = Object.keys(INSTRUCTIONS);
const info = { reference: ["18", "B", "Paris"], instruction_id_list: ids, kwargs: ids.map(() => kwargs) };

const PIECES = [
  ..."18 20 , . - / = ( ) { } [ ] ** __ ` ``` # | B or a Paris \\boxed{ \\frac #### <b> &#x1F600; 😀 漢 é".split(
    " ",
  ),
  ...[" ", " ", "\n", "\r\n", "\u200b", "\ud800", "The answer is ", "Answer: "],
];
const answers = fc.array(fc.constantFrom(...PIECES), { maxLength: 25 }).map((pieces) => pieces.join(""));

describe.each([
  ["regex", regexCheck, { pattern: "a+|\\d", want: "absent", in: "prose" }],
  ["format", formatCheck, {}],
  ["language", languageCheck, { language: "en" }],
  ["json", jsonCheck, {}],
  ["answer", answerCheck, {}],
  ["ifeval", ifevalCheck, {}],
])("%s", (_, grader, options) => {
  it("gives any answer a score in 0..1, a reason for what it loses, and spans inside it", async () => {
    const grade = setUp(grader, options);
    const property = fc.asyncProperty(answers, async (answer) => {
      const { score, reason, spans = [] } = await grade(answer, info);
      expect(score >= 0 && score <= 1).toBe(true);
      expect(score === 1 || reason.length > 0).toBe(true);
      expect(spans.filter(({ start, end }) => !(start >= 0 && start < end && end <= answer.length))).toEqual(
        [],
      );
    });
    await fc.assert(property, { seed: 1, numRuns: 100 });
  });

  it("describes each option in a JSON Schema", () => {
    const { properties } = z.toJSONSchema(z.object(grader.options ?? {}));
    expect(Object.entries(properties).filter(([, { description }]) => !description)).toEqual([]);
  });
});
