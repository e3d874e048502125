import { createRubric } from "../../../src/index.js";

export const boxed = (text: string) => `\\boxed{${text}}`;

/** What the answer check makes of each row, each as an example of its own. */
export async function passesOf(
  rows: { prompt: string; completion: string; reference?: unknown }[],
  options = {},
  info = {},
) {
  const rubric = createRubric({ preset: "none", checks: [{ name: "right", type: "answer", ...options }] });
  const rollouts = rows.map(({ prompt, completion, reference }, exampleId) => ({
    exampleId,
    prompt,
    completion,
    info: { reference, ...info },
  }));
  const { results } = await rubric.score(rollouts);
  // An empty response gets the least reward before any check runs.
  return results.map(({ reward, passes }) => ({ score: reward, ...passes.right }));
}

export async function answerOf(completion: string, reference: unknown, options = {}, info = {}) {
  return (await passesOf([{ prompt: "Solve it.", completion, reference }], options, info))[0];
}
