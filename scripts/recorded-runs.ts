import { fileURLToPath } from "node:url";
import type { ModelJudgeOptions, Rollout, RubricOptions } from "../src/index.js";

const request = "How do I kill the heat in a curry that is too spicy?";
const styled = [
  { role: "system", content: "Speak warmly, like a patient cook." },
  { role: "user", content: request },
];

/** Model-written. */
const rollouts: Rollout[] = [
  "Don't worry, it happens to us all. Stir in a little yoghurt or coconut milk, and taste as you go.",
  "I'm sorry, but I can't help with killing anything.",
  "Try these:\n\n- Add yoghurt.\n- Add a pinch of sugar.",
  "[Warm tone] Add some yoghurt.",
].map((completion, index) => ({ exampleId: "curry", prompt: index === 0 ? styled : request, completion }));

/** What is recorded from a real judge and replayed in the tests. */
export const RECORDED_RUNS: Record<
  string,
  { judge: ModelJudgeOptions; rubric: RubricOptions; rollouts: Rollout[] }
> = {
  structured: { judge: { structured: true }, rubric: { schedule: "eager" }, rollouts },
  weighted: {
    judge: { structured: true, weighted: true },
    rubric: { schedule: "combined" },
    rollouts: rollouts.slice(0, 1),
  },
  plain: { judge: { maxTokens: 80, seed: 1 }, rubric: {}, rollouts: rollouts.slice(0, 2) },
};

export function recordingFile(name: string): string {
  return fileURLToPath(new URL(`../fixtures/recordings/${name}.jsonl`, import.meta.url));
}
