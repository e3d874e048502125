import { createRubric } from "../../../src/index.js";

/** Sets up a reward of one check, and gives a function that scores one completion and returns that check's pass. */
export function checking(type: string, options: object = {}, reward: object = {}) {
  const rubric = createRubric({ preset: "none", checks: [{ name: "it", type, ...options }], ...reward });
  return async (completion: unknown, info: object = {}, prompt: unknown = "Go on.") =>
    (await rubric.score([{ exampleId: 1, prompt, completion, info }])).results[0].passes.it;
}

/** An episode whose first turn says `text` and calls a tool, and whose last says `answer`. */
export const afterTool = (text: string, answer: string) => [
  { role: "assistant", content: text, tool_calls: [{ function: { name: "noop", arguments: "{}" } }] },
  { role: "tool", content: "ok" },
  { role: "assistant", content: answer },
];
