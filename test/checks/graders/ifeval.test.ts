import { describe, expect, it } from "vitest";
import { ifevalCheck } from "../../../src/checks/graders/ifeval/ifeval.js";
import { INSTRUCTIONS } from "../../../src/checks/graders/ifeval/instructions.js";
import { afterTool, checking } from "./rules.js";
import { inputError, setUp } from "./support.js";

const grade = setUp(ifevalCheck);

const CASES: [id: string, kwargs: object, kept: string, broken: string][] = [
  [
    "change_case:capital_word_frequency",
    { capital_relation: "less than", capital_frequency: 2 },
    "A-OK then",
    "I'm OK",
  ],
  ["change_case:english_capital", {}, "THE TEA IS READY.", "DER TEE IST SCHON FERTIG UND SEHR GUT."],
  ["change_case:english_lowercase", {}, "the tea is ready.", "The tea is ready."],
  ["combination:repeat_prompt", { prompt_to_repeat: "Make tea." }, " make tea. Done.", "Sure. Make tea."],
  ["combination:two_responses", {}, "Tea\n******\nMilk", "Tea\n******\nTea"],
  ["detectable_content:number_placeholders", { num_placeholders: 2 }, "[a] [b]", "[a] [b\n]"],
  ["detectable_content:postscript", { postscript_marker: "P.S." }, "Hi.\np. s. Bye", "Hi. PS Bye"],
  ["detectable_format:constrained_response", {}, "My answer is no.", "My answer is no. My answer is yes."],
  ["detectable_format:json_format", {}, '```JSON\n{"a": 1}\n```', 'Here: {"a": 1}'],
  [
    "detectable_format:multiple_sections",
    { section_spliter: "Day", num_sections: 2 },
    "Day 1 a Day2 b",
    "Day 1 a DAY 2",
  ],
  ["detectable_format:number_bullet_lists", { num_bullets: 2 }, "**A**\n* a\n  - b", "* a\n* b\n* c"],
  ["detectable_format:number_highlighted_sections", { num_highlights: 2 }, "*a* **b**", "**a** * *"],
  ["detectable_format:title", {}, "<<Tea>>", "<< >> <<\nTea>>"],
  ["keywords:existence", { keywords: ["tea", "c++"] }, "TEAS and C++", "Tea and C"],
  ["keywords:forbidden_words", { forbidden_words: ["tea", "caf"] }, "Teas in a café", "T\u200bEA!"],
  ["keywords:frequency", { keyword: "tea", relation: "at least", frequency: 2 }, "Tea, teas", "Tea"],
  ["keywords:letter_frequency", { letter: "#", let_relation: "at least", let_frequency: 2 }, "#a #b", "#a"],
  ["language:response_language", { language: "kn" }, "ಚಹಾ ಸಿದ್ಧವಾಗಿದೆ", "123"],
  [
    "length_constraints:nth_paragraph_first_word",
    { num_paragraphs: 2, nth_paragraph: 2, first_word: "tea" },
    'A.\n\n"Tea," I said.',
    "Tea.\n\nTeas.",
  ],
  ["length_constraints:number_paragraphs", { num_paragraphs: 2 }, "a\n***\nb\n***", "a\n***\n***\nb"],
  [
    "length_constraints:number_sentences",
    { relation: "less than", num_sentences: 3 },
    "Dr. J. Lee paid $3.50, e.g. for tea... and left. Why?!",
    'Go. "Now!" Why',
  ],
  [
    "length_constraints:number_words",
    { relation: "at least", num_words: 3 },
    "Don't go",
    "Go a\u200bway - !",
  ],
  ["punctuation:no_comma", {}, "Tea and milk", "Tea, milk"],
  [
    "startend:end_checker",
    { end_phrase: "Any questions?" },
    '"Done. any questions?"\n',
    "Any questions? Bye.",
  ],
  ["startend:quotation", {}, ' "Tea\nnow" ', '"'],
];

describe("the ifeval check", () => {
  it("has a case here for each of the 25 kinds", () => {
    expect(CASES.map(([id]) => id)).toEqual(Object.keys(INSTRUCTIONS));
    expect(CASES).toHaveLength(25);
  });

  it.each(CASES)("checks %s, which an empty answer never keeps", async (id, kwargs, kept, broken) => {
    const info = { instruction_id_list: [id], kwargs: [kwargs] };
    const grades = await Promise.all([kept, broken, " \n\u200b"].map((answer) => grade(answer, info)));
    expect(grades.map(({ score }) => score)).toEqual([1, 0, 0]);
  });

  it("reads a blank that takes up room as a space", async () => {
    const { score } = await grade("the hot tea".replaceAll(" ", "\u2800"), {
      instruction_id_list: ["keywords:forbidden_words", "length_constraints:number_words"],
      kwargs: [{ forbidden_words: ["tea"] }, { relation: "less than", num_words: 3 }],
    });
    expect(score).toBe(0);
  });

  const ids = ["punctuation:no_comma", "length_constraints:number_words"];
  it("scores the share that is kept, and explains each instruction", async () => {
    const kwargs = [{}, { relation: "at least", num_words: 3 }];
    expect(await grade("Hot tea", { instruction_id_list: ids, kwargs })).toEqual({
      score: 0.5,
      value: 0.5,
      reason: "it breaks 1 of 2 instructions. Has at least 3 words: it has 2",
      criteria: [
        { text: "Has no comma", score: 1 },
        { text: "Has at least 3 words", score: 0, reason: "it has 2" },
      ],
    });
  });

  it("reads arguments as Arrow and CSV files hold them", async () => {
    const kwargs =
      '[{"relation": null, "num_words": NaN}, {"relation": "at least", "num_words": 2.0, "letter": null}]';
    expect((await grade("Hot tea", { instruction_id_list: JSON.stringify(ids), kwargs })).score).toBe(1);
    expect((await grade("Hot tea", { instruction_id_list: ids.slice(0, 1), kwargs: [null] })).score).toBe(1);
  });

  it.each([undefined, null, [], "[]", ""])("skips an example whose instructions are %j", async (list) => {
    expect((await grade("Tea", { instruction_id_list: list })).status).toBe("skipped");
  });

  it.each([
    [["punctuation:no_dot"], [{}], "info.instruction_id_list[0]", /punctuation:no_comma/],
    [["constructor"], [{}], "info.instruction_id_list[0]", /not one of IFEval's/],
    [ids, [{}], "info.kwargs", /each of the 2/],
    [ids, [{}, { relation: "at least", num_words: null }], "info.kwargs[1].num_words", /whole number/],
    [ids, [{}, { relation: "about", num_words: 1 }], "info.kwargs[1].relation", /less than/],
    [["language:response_language"], [{ language: "xx" }], "info.kwargs[0].language", /such as "fr"/],
  ])("refuses %j with %j before grading", (list, kwargs, field, message) => {
    const check = () => ifevalCheck.prepare({ info: { instruction_id_list: list, kwargs } });
    expect(check).toThrow(expect.objectContaining(inputError(field, message)));
  });

  it("holds every turn to what is forbidden, and only the answer to what is asked for", async () => {
    const info = {
      instruction_id_list: [
        "punctuation:no_comma",
        "keywords:forbidden_words",
        "keywords:existence",
        "startend:quotation",
      ],
      kwargs: [{}, { forbidden_words: ["milk"] }, { keywords: ["tea"] }, {}],
    };
    const { criteria } = await checking("ifeval")(afterTool("Tea, milk.", '"Done."'), info);
    expect(criteria.map(({ score }) => score)).toEqual([0, 0, 0, 1]);
  });

  it.each([undefined, [], "n/a"])("lacks its input where the instructions are %j", async (ids) => {
    expect((await checking("ifeval")("Tea.", { instruction_id_list: ids })).code).toBe("missing-input");
  });
});
