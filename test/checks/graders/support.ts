import { expect } from "vitest";
import { setUpCheck } from "../../../src/reward/check.js";
import { subjectOf } from "../../../src/reward/subject.js";

/** Sets a type up as a reward file would, and gives a function that grades one answer as it stands. */
export function setUp(type, options: object = {}) {
  const { settings } = setUpCheck(type, { name: "it", ...options }, { rules: "standard", verdictTags: [] });
  return async (answer: string, info = {}, request = "") => {
    await type.load?.(settings);
    const prepared =
      type.prepare?.({ prompt: request, request, info, infoAlone: info }, settings) ?? settings;
    if (prepared.status === "skipped") return { status: "skipped", reason: prepared.reason };
    const rollout = { exampleId: 0, prompt: request, completion: answer, info };
    const { subject } = subjectOf(rollout, { rules: "standard", reasoning: "none" });
    return type.settle?.(subject, prepared) ?? type.score(subject, prepared, {});
  };
}

export const marked = (answer: string, { spans = [] }) =>
  spans.map(({ start, end }) => answer.slice(start, end));

export const inputError = (field: string, message: RegExp) => ({
  name: "InputError",
  field,
  message: expect.stringMatching(message),
});

/** The rows of every second prompt. The rules were developed on half 0; half 1 was held out. */
export function halfOf<Row extends { prompt: string }>(rows: Row[], half: number): Row[] {
  const prompts = [...new Set(rows.map(({ prompt }) => prompt))];
  return rows.filter(({ prompt }) => prompts.indexOf(prompt) % 2 === half);
}
